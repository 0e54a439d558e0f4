"""Runs the mathematics in warm child processes.

That keeps it off the web process's interpreter lock and out of a forking Celery parent, and a fit that
runs out of memory takes nothing else with it. `multiprocessing` is refused inside a prefork worker.
"""

import contextlib
import logging
import os
import pickle
import queue
import subprocess
import sys
import traceback
from collections.abc import Callable
from typing import Any, TypeVar

from mechanisms.errors import InputError

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_idle: queue.LifoQueue[subprocess.Popen[bytes]] = queue.LifoQueue()


def warm_up() -> None:
    _idle.put(_start())


def compute(
    function: Callable[..., Result], *arguments: Any, progress: Callable[..., None], **named: Any
) -> Result:
    """Calls `function(*arguments, progress=..., **named)` in a child. If `progress` raises, the child is ended."""
    child = _borrow()
    assert child.stdin and child.stdout
    try:
        pickle.dump((function, arguments, named), child.stdin)
        child.stdin.flush()
        while (reply := pickle.load(child.stdout))[0] == "progress":
            progress(*reply[1])
    except BaseException as error:
        child.kill()
        child.communicate()
        if isinstance(error, EOFError | BrokenPipeError | pickle.UnpicklingError):
            raise InputError(
                "The process that was computing it stopped, perhaps for lack of memory."
            ) from error
        raise
    _idle.put(child)
    if reply[0] == "result":
        return reply[1]
    if reply[0] == "refused":
        raise InputError(reply[1])
    logger.error("A computation failed:\n%s", reply[1])
    raise RuntimeError(function.__name__)


def _borrow() -> subprocess.Popen[bytes]:
    with contextlib.suppress(queue.Empty):
        while (child := _idle.get_nowait()).poll() is not None:
            pass
        return child
    return _start()


def _start() -> subprocess.Popen[bytes]:
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    # Its own process group keeps Ctrl-C from it. It ends when its parent's pipe closes.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        process_group=0,
    )


def _serve() -> None:
    import mechanisms.estimate  # noqa: F401  Paid for before the first fit is asked for.

    os.nice(10)  # Pages come first.
    replies, sys.stdout = sys.stdout.buffer, sys.stderr

    def reply(kind: str, value: Any) -> None:
        pickle.dump((kind, value), replies)
        replies.flush()

    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, arguments, named = pickle.load(sys.stdin.buffer)
        try:
            reply("result", function(*arguments, progress=lambda *state: reply("progress", state), **named))
        except InputError as error:
            reply("refused", str(error))
        except BrokenPipeError:
            os._exit(0)
        except Exception as error:
            # The message could hold a student's data, so only the type and the place are passed on.
            reply("failed", "".join([*traceback.format_tb(error.__traceback__), type(error).__name__]))


if __name__ == "__main__":
    _serve()
