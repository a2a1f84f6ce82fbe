from pathlib import Path

import pytest

from tests.support.fixtures import needs_sandbox

TESTS = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("arguments", "needed"),
    [
        (["services"], False),
        (["unit", "services/test_http.py::test_a[b/c]"], False),
        (["services", "sandbox/test_demo.py"], True),
        (["services/.."], True),
    ],
)
def test_a_sandbox_starts_only_for_tests_that_may_use_it(arguments, needed):
    assert needs_sandbox(arguments, TESTS) is needed
