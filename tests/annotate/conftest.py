import pytest

from pdmcore.annotate.learning import Learning
from support.annotating import small_hands


@pytest.fixture(scope="session")
def photos(tmp_path_factory):
    """Ten small photos in a folder of their own, with labels that are not in it."""
    return small_hands(tmp_path_factory.mktemp("photos"), 10)


@pytest.fixture(scope="session")
def folder(photos):
    return photos.image_paths[0].parent


@pytest.fixture
def output(tmp_path):
    return tmp_path / "labels"


@pytest.fixture
def no_learning(monkeypatch):
    """Spares a test the worker's process, which takes a second or two to start."""
    monkeypatch.setattr(Learning, "submit", lambda *_: None)
