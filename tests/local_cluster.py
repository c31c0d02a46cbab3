"""A Dask cluster on loopback, whose workers are programs of their own in empty folders."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from tempfile import mkdtemp

from distributed import LocalCluster

LOOPBACK = "127.0.0.1"


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Cluster:
    def __init__(self, scheduler, folder):
        self.scheduler, self.address, self.folder, self.workers = scheduler, scheduler.address, folder, []

    def start_workers(self, count=1, threads=1, **environment):
        """There is no nanny, so a worker that is killed stays dead."""
        expected = len(self.scheduler.workers) + count
        for _ in range(count):
            home = mkdtemp(dir=self.folder)
            command = [
                sys.executable, "-m", "distributed.cli.dask_worker", self.address, f"--host={LOOPBACK}", "--no-nanny",
                f"--nthreads={threads}", "--no-dashboard", f"--dashboard-address={LOOPBACK}:0",
                f"--local-directory={home}",
            ]  # fmt: skip
            self.workers.append(subprocess.Popen(command, cwd=home, env=os.environ | environment))
        wait_until(lambda: len(self.scheduler.workers) == expected)
        return self.workers[-count:]


@contextmanager
def local_cluster(folder):
    with LocalCluster(
        n_workers=0, host=LOOPBACK, scheduler_port=0, dashboard_address=f"{LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
    ) as running:  # fmt: skip
        cluster = Cluster(running.scheduler, folder)
        try:
            yield cluster
        finally:
            for worker in cluster.workers:
                worker.kill()
                worker.wait()
