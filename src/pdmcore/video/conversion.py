"""From FFmpeg's pictures to upright 8-bit BGR."""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.opencv import cv2
from pdmcore._base.pyav import av
from pdmcore.errors import FormatError
from pdmcore.images.depth import to_eight_bits
from pdmcore.images.levels import SteadyRange
from pdmcore.images.yuv import Yuv

# The numbers that H.273, and FFmpeg after it, give to colour matrices.
_BT_709, _UNSTATED, _BT_601 = 1, 2, 5
# The matrices that FFmpeg can convert.
_MATRICES = (_BT_709, 4, _BT_601, 6, 7, 9)
# The matrices that the core can read, with their names in `Yuv`.
_CORE_MATRICES = {_BT_709: "bt709", _BT_601: "bt601", 6: "bt601"}
# Where no matrix is stated, players take BT.709 for a larger frame than this, unless it is JPEG.
_LARGEST_SD = (1279, 576)


class Converter:
    """Converts the pictures of one video. Deep ones are scaled by `steady`."""

    def __init__(self, steady: SteadyRange, name: str) -> None:
        self._name = name
        self._steady = steady
        self._reformatter = av.video.reformatter.VideoReformatter()
        self._display: Array | None = None

    def __call__(self, picture: av.VideoFrame) -> Array:
        display = self._display_of(picture)
        self._settle_matrix(picture)
        if is_deep(picture.format):
            pixels = to_eight_bits(deep_pixels(picture), steady=self._steady)
            if pixels.ndim == 2:
                pixels = cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR)
        else:
            bgr = self._reformatter.reformat(
                picture,
                format="bgr24",
                interpolation="BICUBIC",
                src_colorspace=picture.colorspace if picture.colorspace in _MATRICES else None,
                src_color_range=picture.color_range,
                dst_color_range=av.video.reformatter.ColorRange.JPEG,
            )
            pixels = bgr.to_ndarray()
        return np.require(_as_displayed(pixels, display), requirements=["C", "W"])

    def in_place(self, picture: av.VideoFrame) -> Array | Yuv:
        """The decoder's own planes, if a model can read those. That is far quicker than BGR."""
        self._settle_matrix(picture)
        name, matrix = picture.format.name, _CORE_MATRICES.get(picture.colorspace)
        (a, b), (c, d) = self._display_of(picture).tolist()
        if name not in ("yuv420p", "yuvj420p") or not matrix or b or c or min(a, d) <= 0:
            return self(picture)
        planes = (
            np.frombuffer(memoryview(one), np.uint8).reshape(one.height, -1)[:, : one.width]
            for one in picture.planes
        )
        is_full = "j" in name or picture.color_range == av.video.reformatter.ColorRange.JPEG
        return Yuv.from_planes(*planes, matrix=matrix, full_range=is_full)

    def _display_of(self, picture: av.VideoFrame) -> Array:
        if self._display is None:
            self._display = _display_matrix(picture)
        return self._display

    def _settle_matrix(self, picture: av.VideoFrame) -> None:
        if picture.format.is_rgb or len(picture.format.components) < 3:
            return
        if picture.colorspace == _UNSTATED:
            is_hd = picture.width > _LARGEST_SD[0] or picture.height > _LARGEST_SD[1]
            picture.colorspace = _BT_709 if is_hd and "yuvj" not in picture.format.name else _BT_601
        elif picture.colorspace not in (0, *_MATRICES):
            raise FormatError(
                f"cannot read {self._name}: its colour matrix, number {picture.colorspace} in "
                "H.273, is not one that FFmpeg converts. Encode it again as BT.709"
            )


def is_deep(format: av.VideoFormat | None) -> bool:
    """Whether the range must come from the values. A phone's 10-bit YUV states its own."""
    if format is None or not format.components:
        return False
    bits = format.components[0].bits
    is_yuv = not format.is_rgb and len(format.components) >= 3
    return bits >= 16 if is_yuv else bits > 8


def deep_pixels(picture: av.VideoFrame) -> Array:
    """Grey or BGR, with every bit kept."""
    if picture.format.name in ("grayf32le", "grayf32be"):
        return picture.to_ndarray()
    if len(picture.format.components) < 3:
        return picture.to_ndarray(format="gray16le")
    return picture.to_ndarray(format="rgb48le")[..., ::-1]


def _display_matrix(picture: av.VideoFrame) -> Array:
    """The 2×2 matrix that takes a stored (x, y), as a row, to where a player shows it."""
    stated = picture.side_data.get("DISPLAYMATRIX")
    if stated is None:
        return np.eye(2)
    return np.frombuffer(bytes(stated), np.int32).reshape(3, 3)[:2, :2].astype(float)


def _as_displayed(pixels: Array, matrix: Array) -> Array:
    """Applies the quarter turns and flips that are nearest to a display matrix."""
    if abs(matrix[0, 1]) > abs(matrix[0, 0]):
        pixels = cv2.transpose(pixels)
        matrix = matrix[::-1]
    if matrix[0, 0] < 0:
        pixels = cv2.flip(pixels, 1)
    if matrix[1, 1] < 0:
        pixels = cv2.flip(pixels, 0)
    return pixels
