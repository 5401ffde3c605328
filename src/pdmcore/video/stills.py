"""Frames from a folder of images, or from the pages of a TIFF or DICOM file."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.errors import FileError, FormatError, InputError
from pdmcore.images import list_images
from pdmcore.images.levels import SteadyRange
from pdmcore.images.page import Page
from pdmcore.images.reading import ImageFile
from pdmcore.video.frame import RANGE_FRAMES, Frame, Frames, Reader


class Stills(Reader):
    """Pictures that can be read in any order, so that deep ones can share a range from all."""

    count: int
    name: str
    times: Array | None = None

    @abstractmethod
    def page(self, index: int) -> Page:
        """Decodes one picture."""

    def actual_count(self) -> int:
        """How many pictures there prove to be. It is less than `count` if the file is cut off."""
        return self.count

    def shown(self, page: Page, steady: SteadyRange | None) -> Array:
        """The pixels of a frame."""
        return page.shown(steady)

    def frames(self, first: int = 0) -> Frames:
        for index in range(first, self.count):
            try:
                page = self.page(index)
            except (FormatError, FileError) as error:
                if index >= self.actual_count():
                    return
                warn(f"{error}; frame {index} is passed over")
                self.bad_frames += 1
                continue
            time = index / self.fps if self.times is None else float(self.times[index])
            steady = self._steady if page.is_deep or self.levels else None
            yield Frame(self.shown(page, steady), index, time)
        if self.bad_frames == self.count:
            raise FormatError(f"none of the images in {self.name} can be read")

    @cached_property
    def _steady(self) -> SteadyRange:
        return SteadyRange(self._deep_samples(), self.levels)

    def _deep_samples(self) -> Iterator[Array]:
        for index in np.unique(np.linspace(0, self.count - 1, RANGE_FRAMES, dtype=int)):
            # A picture that cannot be read is named when its turn comes.
            with suppress(FormatError, FileError):
                page = self.page(int(index))
                if page.is_deep:
                    yield page.colour


class FolderReader(Stills):
    """A folder's images, in natural order."""

    def __init__(self, folder: Path) -> None:
        self.name = str(folder)
        self._paths = list_images(folder)
        if not self._paths:
            raise InputError(f"{folder} has no images")
        self.count = len(self._paths)

    def page(self, index: int) -> Page:
        with ImageFile(self._paths[index]) as file:
            file.warn_of_more_pages()
            return file.page(0)

    def close(self) -> None:
        """Nothing stays open between two frames."""


class PagesReader(Stills):
    """The pages of one image file."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        with ExitStack() as opened:
            self._file = opened.enter_context(ImageFile(path))
            self.count = self._file.count_pages()
            times = self._file.times()
            self._opened = opened.pop_all()
        if times is not None and len(times) > 1 and (np.diff(times) > 0).all():
            self.times = times
            self.fps = (len(times) - 1) / float(times[-1])
            self.peak_fps = 1 / float(np.diff(times).min())

    def page(self, index: int) -> Page:
        return self._file.page(index)

    def actual_count(self) -> int:
        return self._file.count_pages()

    def shown(self, page: Page, steady: SteadyRange | None) -> Array:
        pixels = page.shown(steady)
        return np.dstack([pixels] * 3) if pixels.ndim == 2 else pixels

    def frames(self, first: int = 0) -> Frames:
        yield from super().frames(first)
        if self._file.decoder.is_cut_off():
            given = self.actual_count() - self.bad_frames
            raise FormatError(f"{self.name} is cut off: it ends after {given} frames")

    def close(self) -> None:
        self._opened.close()
