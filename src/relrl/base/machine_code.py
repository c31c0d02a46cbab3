"""From LLVM's text to object code, on spare cores where there are any.

Run as a script, this file is one of those workers. It imports nothing of relrl or numba, so that they start at once.
"""

import pickle
import subprocess
import sys
import threading
import zlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

from llvmlite import binding as llvm

Source = tuple[bytes, ...]
"""Compressed modules: that of one function, and then those of the parts of numba that it calls."""
Target = tuple[tuple[str, Any], ...]
"""The options of LLVM's target machine."""
Order = tuple[str, list[Source], Target]


def build(symbol: str, sources: list[Source], target: Target) -> bytes:
    """An object file that exports the function `symbol`. It calls by name whatever the sources do not define."""
    module = _parsed(sources[0]).clone()
    for source in sources[1:]:
        module.link_in(_parsed(source), preserve=True)
    _hide(module, {symbol})
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization, tuning.slp_vectorization = True, False  # As numba has them.
    tuning.loop_unrolling = False  # Our loops are short: unrolled, they take longer to compile and run no faster.
    passes = llvm.create_pass_builder(_machine(target), tuning)
    passes.getModulePassManager().run(module, passes)
    return bytes(_machine(target).emit_object(module))


@cache
def _parsed(source: Source) -> Any:
    module, *parts = (llvm.parse_assembly(zlib.decompress(text).decode()) for text in source)
    module.verify()
    own = {function.name for function in module.functions if not function.is_declaration}
    for part in parts:
        module.link_in(part)
    _hide(module, own)  # numba numbers its parts anew in each process, so their names may clash.
    return module


def _hide(module: Any, exported: set[str]) -> None:
    for function in module.functions:
        if not function.is_declaration and function.name not in exported:
            function.linkage = "internal"


@cache
def _machine(target: Target) -> Any:
    return llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(**dict(target))


class Builders:
    """Worker processes that build while this one goes on to the next function. Threads would share llvmlite's lock."""

    def __init__(self, workers: int) -> None:
        self._pool = ThreadPoolExecutor(workers) if workers else None
        self._own = threading.local()
        self._orders: dict[str, tuple[Order, Callable[[bytes], None], Any]] = {}

    def order(self, order: Order, on_built: Callable[[bytes], None]) -> None:
        self._orders[order[0]] = order, on_built, self._pool and self._pool.submit(self._send, order, on_built)

    def finish(self) -> None:
        """Build here what no worker has begun, and then what one has failed at."""
        for symbol, (order, on_built, future) in reversed(list(self._orders.items())):
            if not future or future.cancel():
                on_built(build(*order))
                del self._orders[symbol]
        for symbol, (order, on_built, future) in list(self._orders.items()):
            if future.exception():
                on_built(build(*order))
            del self._orders[symbol]

    def _send(self, order: Order, on_built: Callable[[bytes], None]) -> None:
        if not hasattr(self._own, "worker"):
            pipe = subprocess.PIPE
            command = [sys.executable, "-P", __file__]
            self._own.worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        worker = self._own.worker
        try:
            pickle.dump(order, worker.stdin)
            worker.stdin.flush()
            on_built(pickle.load(worker.stdout))
        except Exception:
            worker.kill()  # Its next answer could be the one to this order.
            raise


if __name__ == "__main__":
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    while True:  # Until the pipe is closed.
        pickle.dump(build(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()
