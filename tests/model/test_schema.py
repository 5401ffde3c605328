"""docs/reference/model-file.md must list every record's tensors, and no others."""

import importlib
import pkgutil
import re
from dataclasses import fields, is_dataclass
from pathlib import Path

import pdmcore
from pdmcore.model import parts
from pdmcore.model.parts.base import Part

ROOT = Path(__file__).parents[2]


def records():
    """Each record's name, with its kind and the fields that it does not inherit."""
    found = {}
    for module in pkgutil.iter_modules(parts.__path__, f"{parts.__name__}."):
        for name, record in vars(importlib.import_module(module.name)).items():
            if is_dataclass(record) and isinstance(record, type) and issubclass(record, Part):
                own = {field.name for field in fields(record)} & record.__annotations__.keys()
                if own:
                    found[name] = (record.kind, own)
    return found


def documented():
    """The same, from each heading that ends in a record's name, and from the table under it."""
    found = {}
    for section in re.split(
        r"^#+ ", (ROOT / "docs/reference/model-file.md").read_text("utf-8"), flags=re.M
    ):
        heading = re.match(r"(?:`(\w+)`: )?.*`([A-Z]\w+)`\n", section)
        if heading:
            first_cells = " ".join(re.findall(r"^\| (`.*?) \|", section, flags=re.M))
            found[heading[2]] = (heading[1], set(re.findall(r"`(\w+)`", first_cells)))
    return found


def test_the_manual_lists_each_records_kind_and_tensors():
    shape_model = pdmcore.load(ROOT / "tests" / "stored" / "cascade.pdm").shape_model
    assert documented() == records() | {"ShapeModel": (None, set(shape_model.to_arrays()))}
