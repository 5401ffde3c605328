"""DICOM, through pydicom. Section numbers are those of the standard's part 3."""

import os
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pydicom
from pydicom import uid
from pydicom.dataset import Dataset
from pydicom.pixels import processing
from pydicom.pixels.utils import get_expected_length, iter_pixels, pixel_array

from pdmcore._base.arrays import Array
from pdmcore.images.decoders.base import Decoder, checked_count
from pdmcore.images.decoders.dicom_codecs import plugin_for
from pdmcore.images.page import Page

# An ultrasound region's code for centimetres (C.8.5.5.1.15).
_CENTIMETRES = 3
# The bytes of the tag and the length that come before the pixels.
_HEADER_BYTES = 8
# The tag that follows compressed frames.
_END_OF_FRAMES = b"\xfe\xff\xdd\xe0"
# The end of the frames is looked for in this many bytes at the end of the file.
_TRAILER_BYTES = 1 << 16


class DicomDecoder(Decoder):
    """Every frame of a file, under the first window that it states."""

    def __init__(self, file: BinaryIO) -> None:
        self._data = data = pydicom.dcmread(file, stop_before_pixels=True, force=True)
        if "Rows" not in data or "Columns" not in data:
            raise ValueError("it is not a DICOM picture, or is damaged")
        self.size = (int(data.Columns), int(data.Rows))
        self.spacing = self._read_spacing()
        self._n_stated = self._n_frames = checked_count(int(data.get("NumberOfFrames") or 1))
        self._lacks_end = False
        syntax = data.file_meta.get("TransferSyntaxUID") or uid.ImplicitVRLittleEndian
        # pydicom reads a frame at a time from a path, unless the whole file is compressed.
        self._source: Any = file.name
        if syntax.is_deflated:
            self._source = pydicom.dcmread(file.name, force=True)
        elif not syntax.is_encapsulated:
            room = os.fstat(file.fileno()).st_size - file.tell() - _HEADER_BYTES
            self._n_frames = min(self._n_stated, room * self._n_stated // get_expected_length(data))
        else:
            file.seek(max(file.tell(), os.fstat(file.fileno()).st_size - _TRAILER_BYTES))
            self._lacks_end = _END_OF_FRAMES not in file.read()
        self._options: dict[str, Any] = {
            "transfer_syntax_uid": syntax,
            "decoding_plugin": plugin_for(syntax),
            "stated_space": data.get("PhotometricInterpretation"),
        }
        self._in_order: Iterator[Array] = iter_pixels(self._source, **self._options)
        self._next = 0

    def count_pages(self) -> int:
        return max(1, self._n_frames)

    def is_cut_off(self) -> bool:
        return self._n_frames < self._n_stated

    def times(self) -> Array | None:
        data = self._data
        steps = np.array(data.get("FrameTimeVector") or [], float).ravel()  # milliseconds
        if len(steps) >= self._n_stated:
            return np.asarray((np.cumsum(steps) - steps[0]) / 1000)
        if milliseconds := data.get("FrameTime"):
            return np.arange(self.count_pages()) * float(milliseconds) / 1000
        rate = data.get("CineRate") or data.get("RecommendedDisplayFrameRate")
        return np.arange(self.count_pages()) / float(rate) if rate else None

    def page(self, index: int) -> Page:
        stored = self._stored(index)
        space = self._data.PhotometricInterpretation
        if space == "PALETTE COLOR":
            return Page.from_rgb(processing.apply_color_lut(stored, self._data))
        if stored.ndim == 3:
            return Page.from_rgb(stored)
        rescaling = self._group("PixelValueTransformationSequence", index)
        values = processing.apply_modality_lut(stored, rescaling)
        windowed = _windowed(values, self._group("FrameVOILUTSequence", index))
        padding = self._data.get("PixelPaddingValue")
        if isinstance(padding, int) and values.dtype != np.uint8:
            values = np.where(stored == padding, np.nan, values)
        is_inverse = space == "MONOCHROME1" or self._data.get("PresentationLUTShape") == "INVERSE"
        return Page(values, windowed=windowed, white_is_zero=is_inverse)

    def _stored(self, index: int) -> Array:
        """One frame's values, before any rescaling; colour comes as RGB."""
        if index != self._next:
            return pixel_array(self._source, index=index, **self._options)
        # A compressed frame may be found only by passing all before it, so the place is kept.
        self._next = -1
        try:
            stored = next(self._in_order)
        except Exception as error:
            if self._lacks_end or isinstance(error, StopIteration):
                self._n_frames = index
                raise ValueError("it is cut off") from error
            raise
        self._next = index + 1
        return stored

    def _group(self, name: str, index: int) -> Dataset:
        """A frame's own attributes, else those of all frames, else the file's (C.7.6.16)."""
        own = self._data.get("PerFrameFunctionalGroupsSequence", [])[index : index + 1]
        shared = self._data.get("SharedFunctionalGroupsSequence", [])
        for groups in (*own, *shared):
            if groups.get(name):
                group: Dataset = groups.get(name)[0]
                return group
        return self._data

    def _read_spacing(self) -> tuple[float, float] | None:
        measures = self._group("PixelMeasuresSequence", 0)
        for name in ("PixelSpacing", "ImagerPixelSpacing", "NominalScannedPixelSpacing"):
            stated = np.array(measures.get(name) or [], float).ravel()
            if len(stated) == 2 and (stated > 0).all():
                # A spacing that repeats the detector's has not been calibrated (10.7.1.1).
                if measures.get(name) == measures.get("ImagerPixelSpacing"):
                    stated /= self._magnification()
                return float(stated[1]), float(stated[0])  # The distance between rows comes first.
        spacings = {
            (10 * abs(region.PhysicalDeltaX), 10 * abs(region.PhysicalDeltaY))
            for region in self._data.get("SequenceOfUltrasoundRegions", [])
            if region.get("PhysicalUnitsXDirection") == _CENTIMETRES
            and region.get("PhysicalUnitsYDirection") == _CENTIMETRES
        }
        return spacings.pop() if len(spacings) == 1 else None

    def _magnification(self) -> float:
        """Of a radiograph, from the object to the detector."""
        data = self._data
        if factor := data.get("EstimatedRadiographicMagnificationFactor"):
            return float(factor)
        far, near = data.get("DistanceSourceToDetector"), data.get("DistanceSourceToPatient")
        return float(far / near) if far and near else 1.0


def _windowed(values: Array, source: Dataset) -> Array | None:
    """8-bit grey under the window or the look-up table that `source` states, if any (C.11.2)."""
    widths = np.array(source.get("WindowWidth") or [0], float).ravel()
    if widths[0] > 0 and source.get("WindowCenter") is not None:
        # pydicom windows onto the range of the stored values, so it is told that they have 8 bits.
        window = Dataset()
        window.PhotometricInterpretation = "MONOCHROME2"
        window.BitsStored = 8
        window.PixelRepresentation = 0
        window.WindowCenter = source.WindowCenter
        window.WindowWidth = source.WindowWidth
        window.VOILUTFunction = source.get("VOILUTFunction") or "LINEAR"
        if widths[0] <= 1 and values.dtype.kind == "f":
            window.VOILUTFunction = "LINEAR_EXACT"  # LINEAR is defined for whole numbers
        grey: Array = processing.apply_windowing(values, window)
        return grey.round().astype(np.uint8)
    if source.get("VOILUTSequence"):
        table = source.VOILUTSequence[0]
        _, first, bits = table.LUTDescriptor
        # pydicom's own look-up indexes in the type of the entries, which wraps round at 8 bits.
        entries = table.LUTData
        entries = np.frombuffer(entries, "<u2") if isinstance(entries, bytes) else entries
        looked_up = np.take(entries, np.rint(values).astype(int) - first, mode="clip")
        scaled: Array = np.rint(looked_up * (255 / (2**bits - 1)))
        return scaled.astype(np.uint8)
    return None
