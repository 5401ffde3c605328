"""Which decoder reads a file. The first bytes tell, since phones and websites misname files."""

import re
from pathlib import Path
from typing import BinaryIO

from pdmcore.images.decoders.base import Decoder

# Enough for DICOM, whose mark follows a preamble of 128 bytes.
_HEAD_BYTES = 132
# The first that matches counts: DICOM's preamble may be a TIFF header, and AVIF is a kind of HEIF.
_SIGNATURES = {
    "Dicom": rb".{128}DICM",
    "Tiff": rb"II[*+]\x00|MM\x00[*+]",
    "Jpeg": rb"\xff\xd8\xff",
    "Png": rb"\x89PNG",
    "Bmp": rb"BM.{4}\x00{4}",
    "Gif": rb"GIF8[79]a",
    "WebP": rb"RIFF.{4}WEBP",
    "Avif": rb".{4}ftyp(.{4}){0,8}avi[fs]",
    "Heif": rb".{4}ftyp(hei[cmsx]|hev[cmsx]|mif1|msf1)",
    "Jpeg2K": rb"\x00\x00\x00\x0cjP  |\xff\x4f\xff\x51",
    "Ppm": rb"P[1-6]\s+[#\d]",
}
_DICOM_INDEX = "DICOMDIR"  # lists a disc's files, and holds no picture


def kind_of_file(path: Path) -> str | None:
    """The image format that a file begins with; None if there is none, or it cannot be read."""
    if path.name.upper() == _DICOM_INDEX or not path.is_file():
        return None
    try:
        with path.open("rb") as file:
            return _kind(file)
    except OSError:
        return None


def open_decoder(file: BinaryIO) -> Decoder:
    """The decoder for an open file."""
    match kind := _kind(file):
        case "Dicom":
            from pdmcore.images.decoders.dicom import DicomDecoder

            return DicomDecoder(file)
        case "Tiff":
            from pdmcore.images.decoders.tiff import TiffDecoder

            return TiffDecoder(file)
        case "Heif":
            from pdmcore.images.decoders.heif import HeifDecoder

            return HeifDecoder(file)
        case _:
            from pdmcore.images.decoders.pillow import DEEP_DECODERS, PillowDecoder

            return DEEP_DECODERS.get(kind, PillowDecoder)(file, kind)


def _kind(file: BinaryIO) -> str | None:
    head = file.read(_HEAD_BYTES)
    file.seek(0)
    for kind, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            return kind
    # Some scanners write DICOM with no preamble, and so no mark.
    return "Dicom" if str(file.name).lower().endswith((".dcm", ".dicom")) else None
