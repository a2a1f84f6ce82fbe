import pytest

# So that an assert in a helper shows its values.
pytest.register_assert_rewrite("tests.support")

pytest_plugins = ["tests.support.suites", "tests.support.fixtures", "tests.support.installs"]
