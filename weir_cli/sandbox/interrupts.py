"""End a sandbox command tidily, whatever stops it."""

import contextlib
import signal
import sys
from collections.abc import Iterator
from types import FrameType

from weir_cli.sandbox.errors import SandboxError

_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextlib.contextmanager
def tidy_exit() -> Iterator[None]:
    """Unwind the block on a signal or a SandboxError, then exit with a message and no traceback."""
    received = signal.SIGINT.value

    def interrupt(number: int, _: FrameType | None) -> None:
        nonlocal received
        received = number
        raise KeyboardInterrupt

    # SIGHUP stays ignored under nohup.
    caught = [number for number in _SIGNALS if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, interrupt) for number in caught}
    try:
        yield
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        raise SystemExit(128 + received) from None
    except SandboxError as error:
        raise SystemExit(f"Error: {error}") from None
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
