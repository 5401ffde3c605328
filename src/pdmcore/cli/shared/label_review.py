"""What `pdmcore label` writes for its user to look over: contact sheets, refusals and steps."""

import csv
import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from pdmcore import autolabel
from pdmcore._base.arrays import Array, ImageLike
from pdmcore._base.files import refuse_overwrite, write_file
from pdmcore._base.progress import progress_bar
from pdmcore._base.spreadsheet import as_text
from pdmcore.autolabel.review import draw_samples
from pdmcore.autolabel.sets import Refusal
from pdmcore.data.dataset import Dataset
from pdmcore.errors import LabelError
from pdmcore.images import write_image
from pdmcore.video import read_frames

# The samples on one contact sheet: eight by eight.
_SHEET_SAMPLES = 64


class ReviewFolder:
    """The output's review/ folder.

    Args:
        inputs: files that must not be replaced.
        labeller: if it is given, each of its steps is drawn for every picture.
    """

    def __init__(
        self, folder: Path, inputs: list[Path], labeller: Callable[..., autolabel.Labels] | None
    ) -> None:
        self.first_sheet = folder / "contact_sheet.jpg"
        self.refusal_table = folder / "refused.csv"
        self._folder = folder
        self._inputs = inputs
        self._labeller = labeller

    def files(self) -> list[Path]:
        """The files that are written even without --stages."""
        return [self.first_sheet, self.refusal_table]

    def write(self, data: Dataset | None, refusals: list[Refusal]) -> None:
        """Writes the folder. `data` is None if nothing could be labelled."""
        if data:
            self._write_sheets(data)
        self._write_refusals(refusals)
        if self._labeller:
            self._write_stages(self._labeller, _pictures(data, refusals))

    def _write_sheets(self, data: Dataset) -> None:
        for page, start in enumerate(range(0, len(data), _SHEET_SAMPLES), 1):
            path = self.first_sheet if page == 1 else self._folder / f"contact_sheet_{page}.jpg"
            self._write_image(path, draw_samples(data.subset(slice(start, start + _SHEET_SAMPLES))))

    def _write_refusals(self, refusals: list[Refusal]) -> None:
        text = io.StringIO()
        table = csv.writer(text)
        table.writerow(["name", "reason", "file"])
        for refusal in refusals:
            table.writerow(map(as_text, [refusal.name, refusal.reason, str(refusal.source)]))
        refuse_overwrite(self.refusal_table, self._inputs)
        write_file(self.refusal_table, text.getvalue().encode("utf-8-sig", errors="replace"))

    def _write_stages(
        self, labeller: Callable[..., autolabel.Labels], pictures: Iterator[tuple[str, ImageLike]]
    ) -> None:
        taken = set()
        for index, (name, image) in enumerate(progress_bar(pictures, "drawing")):
            stages: list[autolabel.Stage] = []
            with suppress(LabelError):
                labeller(image, stages=stages)
            if stages:
                stem = f"{name}_{index}" if name in taken else name
                taken.add(name)
                path = self._folder / "stages" / f"{stem}.jpg"
                self._write_image(path, autolabel.draw_stages(stages))

    def _write_image(self, path: Path, image: Array) -> None:
        refuse_overwrite(path, self._inputs)
        write_image(path, image)


def _pictures(data: Dataset | None, refusals: list[Refusal]) -> Iterator[tuple[str, ImageLike]]:
    """Every picture that was tried and could be read, with a name for it."""
    if data:
        yield from ((name, data.image(index)) for index, name in enumerate(data.names))
    refused_frames: dict[Path, dict[int, str]] = {}
    for refusal in refusals:
        if refusal.source and refusal.frame is not None:
            refused_frames.setdefault(refusal.source, {})[refusal.frame] = refusal.name
        elif refusal.source and not refusal.unreadable:
            yield f"refused_{refusal.source.stem}", refusal.source
    for video, names in refused_frames.items():
        with read_frames(video) as source:
            for frame in source:
                if frame.index in names:
                    yield f"refused_{names.pop(frame.index)}", frame.image
                if not names:
                    break
