"""Keeping a model's predictions apart from people's labels.

A prediction is a sample with a confidence. Where a format has no room for one, a file beside the
labels lists the confidences by the checksums of the shapes. So a corrected shape becomes a label.
"""

import json
import math
import zlib
from pathlib import Path

import numpy as np

from pdmcore._base.warnings import warn
from pdmcore.io import json_file
from pdmcore.io.records import LabelFile, Sample
from pdmcore.io.text import some_of

LISTING = "pdmcore-predictions.json"


def is_prediction(sample: Sample) -> bool:
    """Whether a model has placed the points."""
    return sample.confidence is not None and not math.isnan(sample.confidence)


def recall(files: list[LabelFile], folders: set[Path]) -> None:
    """Gives each sample the confidence that the folders' listings hold for it, if any."""
    known = {key: value for folder in folders for key, value in _listed(folder).items()}
    for sample in (sample for file in files for sample in file.samples if known):
        sample.confidence = known.get(_checksum(sample), sample.confidence)


def listing(samples: list[Sample], folder: Path) -> dict[Path, str]:
    """The folder's listing with these samples added, unless none of them is a prediction."""
    new = {_checksum(sample): sample.confidence for sample in samples if is_prediction(sample)}
    return {folder / LISTING: json.dumps(_listed(folder) | new, indent=1) + "\n"} if new else {}


def leave_out(files: list[LabelFile]) -> None:
    """Takes the predictions out of the files, if there are labels too."""
    predicted = [file for file in files if any(map(is_prediction, file.samples))]
    samples = [sample for file in files for sample in file.samples]
    if not predicted or not any(len(one.points) and not is_prediction(one) for one in samples):
        return
    warn(
        f"left out {sum(map(is_prediction, samples))} samples that are a model's predictions and "
        f"not labels, in {some_of([file.path for file in predicted])}. To keep them, give "
        "predictions=True (--predictions)"
    )
    for file in predicted:
        file.samples = [sample for sample in file.samples if not is_prediction(sample)]


def _listed(folder: Path) -> dict[str, float]:
    path = folder / LISTING
    if not path.is_file():
        return {}
    with json_file.expecting(path, "a list of predictions"):
        return {key: float(value) for key, value in json_file.parse(path).items()}


def _checksum(sample: Sample) -> str:
    rounded = np.nan_to_num(sample.points).round(4) + 0.0  # This makes a zero of minus zero.
    return f"{zlib.crc32(rounded.astype('<f8').tobytes()):08x}"
