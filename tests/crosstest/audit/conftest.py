import pytest

from tests.crosstest.audit.theirs import Theirs


@pytest.fixture
def theirs(tmp_path):
    return Theirs(tmp_path)
