"""The accepted shapes as the label files that `train` reads: COCO keypoints, and their scheme."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from pdmcore.annotate.records import Scale, Scheme, Work
from pdmcore.io import coco, scheme_file
from pdmcore.io.records import Sample, name_after_images

LABELS = "labels.json"
SET_ASIDE = "set aside:"
"""Begins the key of work whose photo has given way to another. It is kept, and not exported."""


class LabelFiles:
    """Keeps each picture's part of the text, so that a change costs only its own."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / LABELS
        self._entries: dict[str, tuple[Work, Scale | None, list[coco.Entry]]] = {}

    def contents(
        self, scheme: Scheme, works: Mapping[str, Work], usual_scale: Scale | None
    ) -> dict[Path, bytes | None]:
        """Those of each file; None where there should be no file, as nothing is labelled."""
        entries = []
        for key, work in works.items():
            known = self._entries.get(key)
            if known is None or known[0] is not work or known[1] != usual_scale:
                samples = [] if key.startswith(SET_ASIDE) else _samples(key, work, usual_scale)
                known = self._entries[key] = work, usual_scale, list(map(coco.Entry.of, samples))
            entries += known[2]
        sidecar = scheme_file.beside(self._path, one_shape=False)
        if not entries:
            return {self._path: None, sidecar: None}
        stated = scheme.as_stated()
        return {
            self._path: coco.text_of(entries, stated, len(scheme)).encode(),
            sidecar: scheme_file.write(stated).encode(),
        }


def _samples(key: str, work: Work, usual_scale: Scale | None) -> list[Sample]:
    length, unit = work.scale or usual_scale or (None, None)
    samples = [
        Sample(
            shape.placed,
            shape.carried.get("name", ""),
            image=key,
            size=work.size,
            group=shape.group,
            visible=shape.visible,
            scale=length,
            unit=unit,
            individual=shape.carried.get("individual"),
            attributes=shape.carried.get("attributes"),
            curves=list(map(np.array, shape.carried.get("curves", ()))),
        )
        for shape in work.labels or ()
    ]
    name_after_images(samples)
    return samples
