"""A camera's YUV frame, which models read in colour and in place."""

from typing import Any, Self

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore._base.checks import check_choice, check_count
from pdmcore._base.warnings import warn
from pdmcore.errors import InputError, InputTypeError

LAYOUTS = ("nv12", "nv21", "i420", "yuyv", "uyvy")
MATRICES = ("bt601", "bt709")
# The arrays that hold planar frames of the usual sizes. No usual grey picture has these shapes.
YUV_SHAPES = frozenset([(360, 320), (720, 640), (1080, 1280), (1620, 1920), (3240, 3840)])
_PACKED = ("yuyv", "uyvy")


class Yuv:
    """A view of a camera's YUV buffer, which goes wherever an image does.

    Models read it in colour and in place, with no conversion. `np.asarray(frame)` gives a BGR copy.

    Args:
        buffer: Bytes, or an array of uint8 shaped as OpenCV has it. That is (height × 3 / 2, width)
            for NV12, NV21 and I420, and (height, width, 2) for YUYV and UYVY.
        layout: `"nv12"`, `"nv21"`, `"i420"`, `"yuyv"` or `"uyvy"`.
        width: The width in pixels, which must be even. Flat bytes need it, and so do rows that end
            in padding.
        matrix: The colour matrix, `"bt601"` or `"bt709"`. Most cameras use the first.
        full_range: Whether luma runs from 0 to 255, and not over the limited range of 16 to 235.

    Attributes:
        y: A view of the luma plane, (height, width).
        u: A view of the blue chroma plane. It is half as wide, and half as high too in NV12, NV21
            and I420.
        v: A view of the red chroma plane, which has the shape of `u`.
    """

    __slots__ = ("full_range", "matrix", "u", "v", "y")

    def __init__(
        self,
        buffer: Any,
        layout: str = "nv12",
        *,
        width: int | None = None,
        matrix: str = "bt601",
        full_range: bool = False,
    ) -> None:
        check_choice("layout", layout, LAYOUTS)
        check_choice("matrix", matrix, MATRICES)
        self.matrix, self.full_range = matrix, bool(full_range)
        if width is not None:
            check_count("width", width, 2)
        step = 2 if layout in _PACKED else 1
        rows = _rows_of(buffer, None if width is None else step * width)
        width = width or rows.shape[1] // step
        if width % 2 or not 0 < step * width <= rows.shape[1] or len(rows) == 0:
            raise InputError(f"{rows.shape} bytes are no {layout} frame of the even width {width}")
        if layout in _PACKED:
            luma, u = (0, 1) if layout == "yuyv" else (1, 0)
            planes = rows[:, luma::2], rows[:, u::4], rows[:, u + 2 :: 4]
        else:
            planes = _planes_of(rows, layout)
        self.y = planes[0][:, :width]
        self.u, self.v = planes[1][:, : width // 2], planes[2][:, : width // 2]

    @classmethod
    def from_planes(
        cls, y: Array, u: Array, v: Array, *, matrix: str = "bt601", full_range: bool = False
    ) -> Self:
        """A view of three separate planes of uint8, as decoders give them.

        The planes are shaped as the attributes `y`, `u` and `v` are.
        """
        check_choice("matrix", matrix, MATRICES)
        frame = cls.__new__(cls)
        frame.y, frame.u, frame.v = y, u, v
        frame.matrix, frame.full_range = matrix, bool(full_range)
        return frame

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        """A copy in BGR, as for drawing on."""
        return _core.yuv_to_bgr(self)


def warn_of_yuv(array: Array) -> None:
    """Warns that an array with one of the `YUV_SHAPES` may be a YUV frame, and not a grey one."""
    warn(f"a {array.shape} array is read as grey: if it is NV12 or I420, wrap it in images.Yuv")


def _rows_of(buffer: Any, row_bytes: int | None) -> Array:
    try:
        values = buffer if isinstance(buffer, np.ndarray) else np.asarray(memoryview(buffer))
    except TypeError:
        given = type(buffer).__name__
        raise InputTypeError(f"a YUV frame must be bytes or an array, not {given}") from None
    if values.dtype != np.uint8:
        raise InputTypeError(f"a YUV frame must hold uint8, not {values.dtype}")
    if values.ndim == 3 and values.shape[2] <= 2:
        return values.reshape(len(values), values.shape[1] * values.shape[2])
    if values.ndim == 2 and (len(values) > 1 or row_bytes is None):
        return values
    if values.ndim > 2:
        raise InputError(f"an array of the shape {values.shape} is no YUV frame")
    if row_bytes is None or values.size % row_bytes:
        raise InputError(f"a flat buffer needs a width= that divides its {values.size} bytes")
    return values.reshape(-1, row_bytes)


def _planes_of(rows: Array, layout: str) -> tuple[Array, Array, Array]:
    if len(rows) % 3 or rows.shape[1] % 2:
        raise InputError(
            f"{layout} has the shape (height × 3 / 2, width), both even, and not {rows.shape}"
        )
    height = len(rows) // 3 * 2
    luma, chroma = rows[:height], rows[height:]
    if layout == "i420":
        u, v = chroma.reshape(2, height // 2, -1)
        return luma, u, v
    first, second = chroma[:, ::2], chroma[:, 1::2]
    return (luma, first, second) if layout == "nv12" else (luma, second, first)
