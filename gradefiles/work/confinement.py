"""Opens submitted files in child processes with caps on time and memory.

A file of a few kilobytes can ask for hours of drawing or gigabytes of objects, inside native code that
nothing can interrupt, and PDFium is not thread-safe. The children stay warm between calls.
"""

import os
import queue
import resource
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any, TypeVar

from gradefiles.work.limits import MAX_MEMORY_BYTES, MAX_SECONDS
from mechanisms.errors import InputError

T = TypeVar("T")

CHILDREN = 4
"""At most. One more starts only when all the others are busy."""

# Pillow turns a photo a third faster in memory that it has kept from the last one.
_TUNING = {"PILLOW_BLOCKS_MAX": "8", "OPENBLAS_NUM_THREADS": "1"}
# The two packages are entered without running their __init__, which would load pandas and SciPy for nothing.
_START = f"""
import sys, importlib.util as util
for package in ("gradefiles", "mechanisms"):
    sys.modules[package] = util.module_from_spec(util.find_spec(package))
from {__name__} import serve
serve(int(sys.argv[1]))
"""


class _Child:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        # poll() also reports an end after a fork, so a forked server starts children of its own.
        if self.process and self.process.poll() is None:
            return
        self.pipe, theirs = Pipe()
        with theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, str(theirs.fileno())],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                env=os.environ | _TUNING | {"PYTHONPATH": os.pathsep.join(sys.path)},
                process_group=0,  # Ctrl-C is for the parent.
            )
        self.pipe.recv()

    def call(self, *job: Any) -> Any:
        try:
            self.pipe.send((MAX_SECONDS, *job))
            return self.pipe.recv()
        except BaseException:
            # Its answer must never reach the next caller.
            assert self.process
            self.process.kill()
            self.process.wait()
            raise


_idle: queue.LifoQueue[_Child] = queue.LifoQueue()
for _ in range(CHILDREN):
    _idle.put(_Child())


@contextmanager
def _child() -> Iterator[_Child]:
    child = _idle.get()
    try:
        child.start()
        yield child
    finally:
        _idle.put(child)


def warm_up(children: int = 1) -> None:
    """Starts children now, so that the first files need not wait for them."""
    with ExitStack() as held:
        for _ in range(children):
            held.enter_context(_child())


def confined(function: Callable[..., T], *arguments: Any) -> T:
    with _child() as child:
        try:
            result = child.call(function, arguments)
        except (EOFError, ConnectionError):
            result = MemoryError()
    if isinstance(result, MemoryError):
        raise InputError(
            f"This file needs more than the limit of {MAX_SECONDS} seconds or "
            f"{MAX_MEMORY_BYTES // 10**9} GB of memory. Simplify its figures, or print it to a new PDF."
        )
    if isinstance(result, Exception):
        raise result
    return result


def serve(descriptor: int) -> None:
    """The child's life. It ends when the parent closes the pipe, or when the alarm rings."""
    with suppress(ValueError):  # The system may refuse, or hold a lower cap already.
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
    with Connection(descriptor) as pipe, suppress(EOFError, ConnectionError):
        pipe.send("ready")
        while True:
            seconds, function, arguments = pipe.recv()
            signal.setitimer(signal.ITIMER_REAL, seconds)
            try:
                result = function(*arguments)
            except Exception as error:
                result = error.with_traceback(None)
            signal.setitimer(signal.ITIMER_REAL, 0)
            pipe.send(result)
