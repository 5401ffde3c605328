"""The accepted shapes as the label files that `train` reads: COCO keypoints, and their scheme."""

from collections.abc import Mapping
from pathlib import Path

from pdmcore.annotate.records import Scheme, Work
from pdmcore.io import coco, records, scheme_file

LABELS = "labels.json"


def label_files(
    folder: Path, scheme: Scheme, works: Mapping[str, Work]
) -> dict[Path, bytes | None]:
    """The contents of each file; None where there should be no file, as nothing is labelled."""
    path = folder / LABELS
    sidecar = scheme_file.beside(path, one_shape=False)
    samples = [
        records.Sample(
            shape.placed, "", image=key, size=work.size, group=shape.group, visible=shape.visible
        )
        for key, work in works.items()
        for shape in work.labels or ()
    ]
    if not samples:
        return {path: None, sidecar: None}
    records.name_after_images(samples)
    names = [name or str(index) for index, name in enumerate(scheme.names)]
    stated = records.Scheme(
        contours=[records.Chain(contour.points, contour.closed) for contour in scheme.contours],
        mirror=scheme.mirror,
        point_names=names if any(scheme.names) else None,
        missing=(),  # A point at (0, 0) is as real as any other.
    )
    return {
        path: coco.write(records.LabelFile(path, samples, stated)).encode(),
        sidecar: scheme_file.write(stated).encode(),
    }
