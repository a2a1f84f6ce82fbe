import asyncio
import json
import subprocess
import sys

import pytest

from weir_core.errors import TransientError
from weir_core.logins.oauth import parse_grant
from weir_core.net.http import Reply
from weir_core.net.renewal import Renewed


class Issuer:
    """Gives serial numbers that last 100 s, on a clock that the test moves."""

    def __init__(self):
        self.now, self.asked, self.down, self.takes = 0, [], False, 0
        self.answering = asyncio.Event()
        self.answering.set()
        self.credential = Renewed(self._fetch, lambda: self.now)

    async def _fetch(self):
        self.asked.append(self.now)
        await self.answering.wait()
        self.now += self.takes
        if self.down:
            raise TransientError("Unreachable", "down")
        return len(self.asked), 100

    async def at(self, now):
        self.now = now
        try:
            return await self.credential.get()
        except TransientError as error:
            return error.reason
        finally:
            await asyncio.sleep(0)  # the turn of a renewal that has just begun


async def test_renewal_comes_before_expiry():
    issuer = Issuer()
    assert [await issuer.at(now) for now in (0, 74, 75, 76, 500)] == [1, 1, 1, 2, 3]


async def test_a_hung_renewal_holds_up_nobody():
    issuer = Issuer()
    await issuer.at(0)
    issuer.answering.clear()
    assert ([await issuer.at(now) for now in (80, 90, 99)], issuer.asked) == ([1, 1, 1], [0, 80])
    await issuer.credential.close()


async def test_failures_back_off_and_show_only_after_expiry():
    issuer = Issuer()
    await issuer.at(0)
    issuer.down = True
    assert [await issuer.at(now) for now in range(75, 170)] == [1] * 25 + ["Unreachable"] * 70
    assert issuer.asked == [0, 75, 77, 81, 89, 105, 135, 165]
    issuer.down = False
    assert await issuer.at(195) == 9


async def test_a_caller_who_gives_up_does_not_end_the_fetch():
    issuer = Issuer()
    issuer.answering.clear()
    first, second = (asyncio.create_task(issuer.credential.get()) for _ in range(2))
    await asyncio.sleep(0)
    first.cancel()
    issuer.answering.set()
    assert (await second, issuer.asked) == (1, [0])


async def test_a_refused_credential_is_replaced_early_but_not_in_a_loop():
    issuer = Issuer()
    for now in range(70):
        await issuer.at(now)
        issuer.credential.refused()
    assert issuer.asked == [0, 30, 60]


async def test_a_credential_that_is_dead_on_arrival_is_not_used():
    issuer = Issuer()
    issuer.takes = 100
    assert ([await issuer.at(now) for now in (0, 101)], issuer.asked) == (["AuthenticationFailed"] * 2, [0])


@pytest.mark.parametrize(("stated", "lifetime"), [(60, 60), ("60", 60), (None, 300), (10**400, 86_400)])
def test_a_grants_lifetime(stated, lifetime):
    body = json.dumps({"access_token": "t", "expires_in": stated}).encode()
    assert parse_grant(Reply(200, body)) == ("t", lifetime)


@pytest.mark.parametrize(
    "grant",
    [[], "t", {}, {"access_token": 1}, {"access_token": "a\nb"}, {"access_token": "t", "expires_in": "NaN"}],
)
def test_a_useless_grant(grant):
    with pytest.raises(TransientError, match="no live access_token"):
        parse_grant(Reply(200, json.dumps(grant).encode()))


def test_the_aws_module_is_light():
    code = "import sys, weir_core.logins.aws; print(*{'aiohttp', 'botocore', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True, timeout=30).split() == []
