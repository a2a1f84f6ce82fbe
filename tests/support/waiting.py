"""Wait on conditions, never on the clock."""

import time


def eventually(check, timeout=60, interval=0.2):
    """Call `check` until it returns something true, and return that.

    A false result or an AssertionError is tried again, and the last one is reported at the deadline. A function that
    only asserts must end with `return True`.
    """
    __tracebackhide__ = True
    deadline = time.monotonic() + timeout
    while True:
        cause = None
        try:
            if result := check():
                return result
            last = f"it returned {result!r}"
        except AssertionError as error:
            cause, last = error, str(error) or "an assertion failed"
        if time.monotonic() > deadline:
            raise AssertionError(f"{_describe(check)} did not hold within {timeout} s: {last}") from cause
        time.sleep(interval)


def consistently(check, duration=5, interval=0.2):
    """Fail unless `check` returns something true on every call for `duration` seconds."""
    __tracebackhide__ = True
    start = time.monotonic()
    while True:
        result, elapsed = check(), time.monotonic() - start
        if not result:
            raise AssertionError(f"{_describe(check)} stopped holding after {elapsed:.1f} s: it returned {result!r}")
        if elapsed > duration:
            return result
        time.sleep(interval)


def _describe(check):
    code = getattr(check, "__code__", None)
    return f"{code.co_name} (line {code.co_firstlineno})" if code else repr(check)
