"""An event loop whose clock jumps to the next timer, so that minutes pass at once and every time is exact."""

import asyncio
import functools
from selectors import DefaultSelector
from types import SimpleNamespace
from unittest.mock import patch


class _Jumping(DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "every task waits, and no timer is set"
        self.now += timeout
        return super().select(0)


def _loop():
    selector = _Jumping()
    loop = asyncio.SelectorEventLoop(selector)
    loop.time = lambda: selector.now
    return loop


def now():
    return asyncio.get_running_loop().time()


def on_fake_time(module):
    """Runs an async test on such a loop, whose time is also `time.monotonic()` in `module`."""

    def decorate(test):
        @functools.wraps(test)
        def run(*args, **kwargs):
            with (
                patch.object(module, "time", SimpleNamespace(monotonic=now)),
                asyncio.Runner(loop_factory=_loop) as runner,
            ):
                runner.run(test(*args, **kwargs))

        return run

    return decorate
