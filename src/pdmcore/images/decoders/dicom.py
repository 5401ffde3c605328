"""DICOM, through pydicom. Section numbers are those of the standard's part 3."""

from typing import BinaryIO

import numpy as np
import pydicom
from pydicom import uid
from pydicom.dataset import Dataset
from pydicom.encaps import get_frame
from pydicom.pixels import processing
from pydicom.pixels.utils import pixel_array

from pdmcore._base.arrays import Array
from pdmcore.images.decoders.base import Decoder
from pdmcore.images.page import Page

# Elements longer than this, and so the pixels, stay on the disk until they are asked for.
_DEFERRED_BYTES = 4096
# The compressions for which pydicom needs a plugin, and imagecodecs has the decoder.
_JPEG_SYNTAXES = (uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1)
_JPEG_LS_SYNTAXES = (uid.JPEGLSLossless, uid.JPEGLSNearLossless)
# An ultrasound region's code for centimetres (C.8.5.5.1.15).
_CENTIMETRES = 3


class DicomDecoder(Decoder):
    """Every frame of a file, under the first window that it states."""

    def __init__(self, file: BinaryIO) -> None:
        self._data = data = pydicom.dcmread(file, defer_size=_DEFERRED_BYTES, force=True)
        if "Rows" not in data or "Columns" not in data:
            raise ValueError("it is not a DICOM picture, or is damaged")
        if "TransferSyntaxUID" not in data.file_meta:
            data.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian  # the standard's default
        self.size = (int(data.Columns), int(data.Rows))
        self.spacing = self._read_spacing()
        if milliseconds := data.get("FrameTime"):
            self.interval = float(milliseconds) / 1000
        elif rate := data.get("CineRate") or data.get("RecommendedDisplayFrameRate"):
            self.interval = 1 / float(rate)

    def count_pages(self) -> int:
        return int(self._data.get("NumberOfFrames") or 1)

    def page(self, index: int) -> Page:
        stored = self._stored(index)
        space = self._data.PhotometricInterpretation
        if space == "PALETTE COLOR":
            return Page.from_rgb(processing.apply_color_lut(stored, self._data))
        if stored.ndim == 3:
            return Page.from_rgb(stored)
        rescaling = self._group("PixelValueTransformationSequence", index)
        values = processing.apply_modality_lut(stored, rescaling)
        grey = _windowed(values, self._group("FrameVOILUTSequence", index))
        if grey is None:
            grey = values
            padding = self._data.get("PixelPaddingValue")
            if isinstance(padding, int) and grey.dtype != np.uint8:
                grey = np.where(stored == padding, np.nan, values)
        return Page(grey, white_is_zero=space == "MONOCHROME1")

    def _stored(self, index: int) -> Array:
        """One frame's values, before any rescaling; colour comes as RGB."""
        data = self._data
        syntax = data.file_meta.TransferSyntaxUID
        if syntax not in (*_JPEG_SYNTAXES, *_JPEG_LS_SYNTAXES):
            return pixel_array(data, index=index)
        import imagecodecs

        encoded = get_frame(data.PixelData, index, number_of_frames=self.count_pages())
        stored: Array
        if syntax in _JPEG_SYNTAXES:
            stored = imagecodecs.jpeg8_decode(encoded)
        else:
            stored = imagecodecs.jpegls_decode(encoded)
        if not data.PixelRepresentation:
            return stored
        # JPEG knows no sign. Shifting up and down again extends it from the highest stored bit.
        spare_bits = 32 - int(data.BitsStored)
        return (stored.astype(np.int32) << spare_bits) >> spare_bits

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
            # The distance between rows comes first (10.7.1.3).
            stated = np.array(measures.get(name) or [], float).ravel()
            if len(stated) == 2 and (stated > 0).all():
                return float(stated[1]), float(stated[0])
        spacings = {
            (10 * abs(region.PhysicalDeltaX), 10 * abs(region.PhysicalDeltaY))
            for region in self._data.get("SequenceOfUltrasoundRegions", [])
            if region.get("PhysicalUnitsXDirection") == _CENTIMETRES
            and region.get("PhysicalUnitsYDirection") == _CENTIMETRES
        }
        return spacings.pop() if len(spacings) == 1 else None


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
        bits = source.VOILUTSequence[0].LUTDescriptor[2]
        looked_up = processing.apply_voi(np.rint(values).astype(int), source)
        scaled: Array = np.rint(looked_up * (255 / (2**bits - 1)))
        return scaled.astype(np.uint8)
    return None
