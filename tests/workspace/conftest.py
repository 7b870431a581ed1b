from functools import partial

import pytest

from tests.desk import TABLE, Desk


@pytest.fixture
def opened(tmp_path):
    return partial(Desk, tmp_path / "work.review")


@pytest.fixture
def desk(opened, write):
    return opened(write("review.csv", TABLE))
