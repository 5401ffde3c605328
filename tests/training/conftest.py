import pytest

import pdmcore
from support.scenes import pictures_of


@pytest.fixture(scope="session")
def new_cascade(trained, hands):
    """What today's training makes of the stored Cascade's hands."""
    return trained("cascade", pdmcore.train, hands)


@pytest.fixture(scope="session")
def pictures():
    """Unseen hands, and enough of them that one odd fit moves no figure far."""
    return pictures_of(pdmcore.synthetic.hands(60, seed=1000))
