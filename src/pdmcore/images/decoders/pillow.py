"""The everyday formats, through Pillow.

Pillow keeps 8 bits of each colour, which would leave 12-bit data 16 levels. So for the formats
that can hold more it reads only the header, and a library that keeps them reads the pixels.
"""

import io
import os
import struct
from importlib import import_module
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from pdmcore.images.decoders.base import Decoder, valid_orientation
from pdmcore.images.page import Page

# Where a PNG states its bits per sample: after the signature, and IHDR's length, name and size.
_PNG_DEPTH_OFFSET = 24


class PillowDecoder(Decoder):
    """JPEG, BMP, GIF, WebP and AVIF, and whatever else Pillow knows. `kind` names its plugin."""

    def __init__(self, file: BinaryIO, kind: str | None) -> None:
        self._file = file
        self._picture = _open(file, kind)
        self.size = self._picture.size
        self.orientation = self._read_orientation()

    def page(self, index: int) -> Page:
        return page_of(self._picture, self.orientation)

    def _read_orientation(self) -> int:
        return _orientation_of(self._picture)

    def _contents(self) -> bytes:
        self._file.seek(0)
        return self._file.read()


class PngDecoder(PillowDecoder):
    """PNG, with 16 bits through libpng."""

    def page(self, index: int) -> Page:
        self._file.seek(_PNG_DEPTH_OFFSET)
        if self._file.read(1)[0] <= 8:
            return super().page(index)
        import imagecodecs

        return Page.from_rgb(imagecodecs.png_decode(self._contents()), self.orientation)

    def _read_orientation(self) -> int:
        # EXIF may follow the pixels, and Pillow would decode them all to reach it.
        self._file.seek(0)
        metadata = self._file.read(8)
        while len(head := self._file.read(8)) == 8 and not head.endswith(b"IEND"):
            length, name = struct.unpack(">I4s", head)
            with_checksum = length + 4
            if name in (b"IHDR", b"eXIf", b"tEXt", b"zTXt", b"iTXt"):
                metadata += head + self._file.read(with_checksum)
            else:
                self._file.seek(with_checksum, os.SEEK_CUR)
        without_pixels = _open(io.BytesIO(metadata + struct.pack(">I4s", 0, b"IDAT")), "Png")
        return _orientation_of(without_pixels)


class Jpeg2000Decoder(PillowDecoder):
    """JPEG 2000, through OpenJPEG."""

    def page(self, index: int) -> Page:
        import imagecodecs

        return Page.from_rgb(imagecodecs.jpeg2k_decode(self._contents()), self.orientation)


class NetpbmDecoder(PillowDecoder):
    """PBM, PGM and PPM, through FFmpeg."""

    def page(self, index: int) -> Page:
        from pdmcore._base.pyav import av

        codec = av.CodecContext.create("ppm", "r")
        frame = codec.decode(av.Packet(self._contents()))[0]
        assert isinstance(frame, av.VideoFrame)
        is_deep = frame.format.components[0].bits > 8
        if frame.format.is_rgb:
            return Page(frame.to_ndarray(format="rgb48le" if is_deep else "rgb24")[..., ::-1])
        return Page(frame.to_ndarray(format="gray16le" if is_deep else "gray"))


DEEP_DECODERS: dict[str | None, type[PillowDecoder]] = {
    "Png": PngDecoder,
    "Jpeg2K": Jpeg2000Decoder,
    "Ppm": NetpbmDecoder,
}


def page_of(picture: Image.Image, orientation: int | None = None) -> Page:
    """The pixels of a PIL image, with its own orientation unless one is given."""
    picture.load()
    orientation = orientation or _orientation_of(picture)
    if picture.mode.startswith(("I", "F")):
        return Page(np.array(picture), orientation=orientation)
    is_grey = picture.mode in ("1", "L", "LA", "La")
    if picture.has_transparency_data:
        return Page.from_rgb(np.array(picture.convert("LA" if is_grey else "RGBA")), orientation)
    if is_grey:
        return Page(np.array(picture.convert("L")), orientation=orientation)
    rgb = picture if picture.mode == "RGB" else picture.convert("RGB")
    bgr = np.frombuffer(bytearray(rgb.tobytes("raw", "BGR")), np.uint8)
    return Page(bgr.reshape(picture.height, picture.width, 3), orientation=orientation)


def xmp_orientation(xmp: bytes | str | None) -> int:
    """The orientation that an XMP packet states."""
    holder = Image.Image()
    if xmp:
        holder.info["xmp"] = xmp.encode() if isinstance(xmp, str) else xmp
    return _orientation_of(holder)


def _open(file: BinaryIO, kind: str | None) -> Image.Image:
    if kind is None:
        try:
            return Image.open(file)
        except UnidentifiedImageError:
            raise ValueError("it is not an image, or is damaged") from None
    # `Image.open` would warn of an attack for any photo of more than 89 megapixels.
    plugin = import_module(f"PIL.{kind}ImagePlugin")
    picture: Image.Image = getattr(plugin, f"{kind}ImageFile")(file)
    return picture


def _orientation_of(picture: Image.Image) -> int:
    """From EXIF or XMP, in the metadata that has been read so far."""
    try:
        return valid_orientation(Image.Image.getexif(picture).get(ExifTags.Base.Orientation))
    except (SyntaxError, struct.error):
        return 1  # viewers show a picture whose EXIF is garbled as it is stored
