"""What a thread of a Dask worker does: it hands its trial to a process, and stops that if the trial is cancelled."""

import os
import subprocess
import sys
import threading
from multiprocessing import Pipe
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from distributed import Reschedule, get_worker
from distributed.core import Status

from relrl.experiments.cluster.messages import Run, unpack

POLL_SECONDS = 0.1
IDLE_SECONDS = 30


class _Process:
    def __init__(self, scratch: str) -> None:
        self.run: Run | None = None
        self.pipe, far_end = Pipe()
        self._folder = TemporaryDirectory(prefix="relrl-", dir=scratch, ignore_cleanup_errors=True)
        root = Path(self._folder.name).resolve() / "mirror"
        arguments = map(str, (far_end.fileno(), root, os.getpid()))
        # A worker is a daemon, which `multiprocessing` allows no children. With -P, its own files shadow no module.
        with far_end:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.process", *arguments],
                stdin=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
                start_new_session=True,
            )

    def suits(self, run: Run) -> bool:
        return self.run is None or self.run == run or not self.run.has_code

    def stop(self) -> None:
        self._child.kill()
        self._child.wait()
        self.pipe.close()
        self._folder.cleanup()


_idle: dict[_Process, threading.Timer] = {}
_lock = threading.Lock()


def perform(packed_run: bytes, shared: bytes, task: bytes) -> bytes:
    """The packed `Reply`. Raises `ChildProcessError` if the process dies, so that Dask tries again."""
    run, worker = unpack(packed_run), get_worker()
    process = _take_idle(run) or _Process(worker.local_directory)
    try:
        process.pipe.send((run, None if process.run == run else shared, task))
        process.run = run
        while not process.pipe.poll(POLL_SECONDS):
            if _is_unwanted(worker):
                raise Reschedule  # Dask forgets a cancelled task, and gives any other to a worker that is left.
        reply = process.pipe.recv_bytes()
    except BaseException as error:
        process.stop()
        if isinstance(error, EOFError | OSError):
            raise ChildProcessError(f"its process on {worker.address} died") from None
        raise
    _keep_idle(process)
    return reply


def _is_unwanted(worker: Any) -> bool:
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled" or worker.status in (Status.closing, Status.closed)


def _take_idle(run: Run) -> _Process | None:
    with _lock:
        process = max((each for each in _idle if each.suits(run)), key=lambda each: each.run == run, default=None)
        if process is not None:
            _idle.pop(process).cancel()
        return process


def _keep_idle(process: _Process) -> None:
    """Starting one takes about a second, so it waits a while for another trial."""

    def retire() -> None:
        with _lock:
            if _idle.get(process) is timer:
                del _idle[process]
                process.stop()

    timer = threading.Timer(IDLE_SECONDS, retire)
    timer.daemon = True
    with _lock:
        _idle[process] = timer
    timer.start()
