"""Runs trials for one thread of a Dask worker. Its arguments: a pipe, a folder, and the worker's id."""

import sys
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection

from relrl.base.errors import ClusterError, RelrlError, WorldError
from relrl.base.scripts import users_mistake
from relrl.base.signals import exit_with
from relrl.experiments.cluster.messages import Reply, pack, unpack
from relrl.experiments.cluster.mirror import Mirror
from relrl.experiments.release import release


def serve(pipe: Connection, root: str) -> None:
    """The shared files come with the first trial of each run."""
    while True:
        run, shared, task = pipe.recv()
        mirror = Mirror(root, run.folder)
        try:
            if run.release != release():
                raise ClusterError("relrl's source has changed under a running worker. Restart the workers.")
            if shared is not None:
                mirror.enter()
                mirror.add(unpack(shared))
            function, trial, own = unpack(task)
            mirror.add(own)
            reply = Reply(mirror.in_users_terms(function(trial)))
        except Exception as error:
            reply = Reply(error=_portable(error, mirror))
        pipe.send_bytes(pack(reply))


def _portable(error: Exception, mirror: Mirror) -> Exception:
    """The error as one of a class that the client has, with all that it needs in its message."""
    if isinstance(error, RelrlError):
        kind: type[Exception] = next(each for each in type(error).__mro__ if each.__module__.startswith("relrl.base."))
        return kind(mirror.in_users_terms(str(error)))
    if isinstance(error, MemoryError):
        return MemoryError()
    if mistake := users_mistake(error):
        return WorldError(mirror.in_users_terms(mistake))
    return RuntimeError("a trial failed on a worker:\n" + "".join(traceback.format_exception(error)))


if __name__ == "__main__":
    exit_with(int(sys.argv[3]))
    with suppress(EOFError, ConnectionError):  # The worker has gone.
        serve(Connection(int(sys.argv[1])), sys.argv[2])
