"""TIFF, through tifffile."""

import struct
from dataclasses import replace
from functools import cached_property
from typing import BinaryIO

import numpy as np
import tifffile
from PIL import Image
from tifffile import EXTRASAMPLE, PHOTOMETRIC

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.images.decoders.base import Decoder, check_size, valid_orientation
from pdmcore.images.decoders.pillow import xmp_orientation
from pdmcore.images.decoders.tiff_stack import Stack, stated_times
from pdmcore.images.depth import to_eight_bits
from pdmcore.images.page import Page

# The compressions whose decoder turns YCbCr into RGB by itself.
_JPEG = (tifffile.COMPRESSION.JPEG, tifffile.COMPRESSION.OJPEG)
# The colour spaces that Pillow converts to RGB, by its names for them.
_PILLOW_MODES = {
    PHOTOMETRIC.SEPARATED: "CMYK",
    PHOTOMETRIC.YCBCR: "YCbCr",
    PHOTOMETRIC.CIELAB: "LAB",
}
_GREY = (PHOTOMETRIC.MINISBLACK, PHOTOMETRIC.MINISWHITE)


class TiffDecoder(Decoder):
    """Every picture of a file, but not its thumbnails or masks."""

    def __init__(self, file: BinaryIO) -> None:
        # The other files of an OME set are pictures in their own right.
        self._tiff = tifffile.TiffFile(file, _multifile=False)
        self._name = file.name
        if not self._tiff.pages:
            raise ValueError("it is cut off or damaged")
        first = self._tiff.pages.first
        self._first = first if _is_picture(first) else self._pictures[0]
        self.size = (self._first.imagewidth, self._first.imagelength)
        self.orientation = _orientation_of(self._first)

    def count_pages(self) -> int:
        return len(self._stack.planes) if self._stack else len(self._pictures)

    def times(self) -> Array | None:
        if self._stack is None:
            return None
        if left_out := self._stack.left_out:
            warn(f"{self._name} has {left_out}, and only the first of each is read")
        return stated_times(self._tiff, len(self._stack.planes), self._name)

    def is_cut_off(self) -> bool:
        if self._stack is None and (self._tiff.imagej_metadata or {}).get("images", 0) > 1:
            return True  # tifffile has found too few pictures for the stack that is stated.
        if self._stack and self._stack.is_cut_off:
            return True
        # The last page ends with the place of the next one, which in a whole file is zero.
        self._tiff.filehandle.seek(self._tiff.pages.next_page_offset or 0)
        size = self._tiff.tiff.offsetsize
        return self._tiff.filehandle.read(size) != bytes(size)

    def page(self, index: int) -> Page:
        stored = self._first if index == 0 or self._stack else self._pictures[index]
        check_size(stored.imagewidth, stored.imagelength)
        # tifffile's five axes are: samples in planes, depth, rows, columns, samples side by side.
        values = self._stack.read(index) if index and self._stack else stored.asarray(maxworkers=1)
        planes = values.reshape(stored.shaped)[:, 0]
        samples = np.moveaxis(planes, 0, -1).reshape(*planes.shape[1:3], -1)
        colour = _colour(stored, samples)
        page = Page(
            colour,
            white_is_zero=stored.photometric == PHOTOMETRIC.MINISWHITE,
            orientation=_orientation_of(stored),
        )
        first_extra = samples.shape[2] - len(stored.extrasamples)
        for channel, meaning in enumerate(stored.extrasamples, first_extra):
            if meaning != EXTRASAMPLE.UNSPECIFIED:
                premultiplied = meaning == EXTRASAMPLE.ASSOCALPHA
                return replace(page, alpha=samples[..., channel], premultiplied=premultiplied)
        return page

    @cached_property
    def _stack(self) -> Stack | None:
        return Stack.of(self._tiff)

    @cached_property
    def _pictures(self) -> list[tifffile.TiffPage]:
        pages = []
        try:
            for page in self._tiff.pages:
                pages.append(page.aspage())
        except (tifffile.TiffFileError, struct.error):
            pass  # the pages so far are good, and `is_cut_off` tells of the rest
        return [page for page in pages if _is_picture(page)] or pages[:1]


def _is_picture(page: tifffile.TiffPage) -> bool:
    return not page.is_reduced and not page.is_mask


def _orientation_of(page: tifffile.TiffPage) -> int:
    """From the TIFF tag or, where there is none, from XMP."""
    if (tag := page.tags.valueof("Orientation")) is not None:
        return valid_orientation(tag)
    return xmp_orientation(page.tags.valueof("XMP"))


def _colour(page: tifffile.TiffPage, samples: Array) -> Array:
    """Grey or BGR, from (H, W, samples) in any of TIFF's colour spaces."""
    if samples.dtype.kind not in "buif":
        raise ValueError(f"its pixels are {samples.dtype}, not integers or floats")
    space = page.photometric
    if space == PHOTOMETRIC.PALETTE and page.colormap is not None:
        # The standard's palettes have 16 bits, but some programs write 8.
        palette = page.colormap >> 8 if page.colormap.max() > 255 else page.colormap
        bgr: Array = palette[::-1].T.astype(np.uint8).take(samples[..., 0], axis=0)
        return bgr
    if page.bitspersample < 8:
        samples = (samples * (255 / (2**page.bitspersample - 1))).round().astype(np.uint8)
    if space in _GREY:
        return samples[..., 0]
    if space == PHOTOMETRIC.RGB or (space == PHOTOMETRIC.YCBCR and page.compression in _JPEG):
        return samples[..., 2::-1]
    if space not in _PILLOW_MODES:
        raise ValueError(f"its colour space, {space!r}, cannot be read: save it as RGB or grey")
    mode = _PILLOW_MODES[PHOTOMETRIC(space)]
    inks = samples[..., : Image.getmodebands(mode)]
    if inks.dtype != np.uint8:
        inks = to_eight_bits(inks)
    picture = Image.frombytes(mode, (page.imagewidth, page.imagelength), inks.tobytes())
    return np.array(picture.convert("RGB"))[..., ::-1]
