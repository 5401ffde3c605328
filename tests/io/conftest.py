import numpy as np
import pytest

from pdmcore import Dataset
from pdmcore.images import write_image


@pytest.fixture
def load(tmp_path):
    """Writes a label file and loads it."""

    def write_and_load(name, contents, **options):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return Dataset.load(tmp_path / name, **options)

    return write_and_load


@pytest.fixture
def photo(tmp_path):
    """Writes a 100×80 image of one grey level."""
    return lambda name, level=0: write_image(tmp_path / name, np.full((80, 100), level, np.uint8))
