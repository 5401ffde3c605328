"""A TIFF file whose metadata arrange its pages by time, slice and channel, as ImageJ's do."""

import math
import struct
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import tifffile

from pdmcore._base.arrays import Array
from pdmcore._base.warnings import warn
from pdmcore.images.decoders.base import checked_count

# Seconds in each unit of time, as ImageJ's users and OME spell them.
_SECONDS = {
    **dict.fromkeys(("us", "µs", "μs", "usec", "\\u00b5s"), 1e-6),
    **dict.fromkeys(("ms", "msec", "millisecond"), 1e-3),
    **dict.fromkeys(("s", "sec", "second"), 1.0),
    **dict.fromkeys(("min", "minute"), 60.0),
    **dict.fromkeys(("h", "hr", "hour"), 3600.0),
    **dict.fromkeys(("d", "day"), 86400.0),
}


@dataclass(frozen=True)
class Stack:
    """A file's frames, of its first channel: its moments, or if it has none its slices."""

    series: tifffile.TiffPageSeries
    planes: list[int]  # each frame's place in the series
    left_out: str  # such as "4 slices and 2 series"
    is_cut_off: bool

    @classmethod
    def of(cls, tiff: tifffile.TiffFile) -> Self | None:
        """None if the file is only a row of pages."""
        try:
            series, *others = tiff.series
        except (tifffile.TiffFileError, struct.error, ValueError):
            return None
        if series.kind in ("generic", "uniform") or (others and series.kind == "shaped"):
            return None
        axes = series.axes[: series.axes.index("Y")]
        shape = series.shape[: len(axes)]
        # A colour picture's planes are one page.
        sizes = {axis: size for axis, size in zip(axes, shape, strict=True) if size > 1}
        sizes.pop("S", None)
        count = checked_count(series.size // series.keyframe.size)
        # Channels alone are mostly frames that were saved with no axes.
        along = {"T"} if "T" in sizes else set(sizes) - {"C"} or {"C"}
        planes = np.arange(count)
        if count == math.prod(sizes.values()):
            first_of_others = tuple(slice(None) if axis in along else 0 for axis in sizes)
            planes = planes.reshape(tuple(sizes.values()))[first_of_others].ravel()
        unread = sorted(sizes.keys() - along - {"C"})
        left_out = [f"{sizes[axis]} {'slices' if axis == 'Z' else 'parts'}" for axis in unread]
        left_out += [f"{1 + len(others)} series"] if others else []
        held = planes.tolist()
        if series.dataoffset is None:
            held = [plane for plane in held if plane < len(series) and series[plane] is not None]
        else:
            room = (tiff.filehandle.size - series.dataoffset) // series.keyframe.nbytes
            held = [plane for plane in held if plane < room]
        is_cut_off = series.dataoffset is not None and len(held) < len(planes)
        return cls(series, held or [0], " and ".join(left_out), is_cut_off)

    def read(self, index: int) -> Array:
        """One frame's values. A file may have one header for all its pages."""
        series, page = self.series, self.series.keyframe
        if series.dataoffset is None:
            return np.asarray(series.asarray(key=self.planes[index], maxworkers=1))
        tiff = page.parent
        start = series.dataoffset + self.planes[index] * page.nbytes
        return tiff.filehandle.read_array(tiff.byteorder + series.dtype.char, page.size, start)


def stated_times(tiff: tifffile.TiffFile, count: int, name: object) -> Array | None:
    """The seconds from the first frame, as OME or ImageJ states them."""
    steps: Any = np.arange(count)
    if tiff.ome_metadata:
        pixels = _listed(tifffile.xml2dict(tiff.ome_metadata)["OME"]["Image"])[0]["Pixels"]
        interval, unit = pixels.get("TimeIncrement"), pixels.get("TimeIncrementUnit", "s")
        moments = {}
        for plane in _listed(pixels.get("Plane", [])):
            if "DeltaT" in plane and plane.get("TheZ", 0) == plane.get("TheC", 0) == 0:
                moments[plane["TheT"]] = plane
        if len(moments) == count > 1:
            steps = np.array([moments[at]["DeltaT"] for at in sorted(moments)], float)
            interval, unit = 1, moments[min(moments)].get("DeltaTUnit", "s")
    else:
        stated = tiff.imagej_metadata or {}
        interval, unit = stated.get("finterval"), stated.get("tunit", "s")
        if not interval and stated.get("fps"):
            interval, unit = 1 / stated["fps"], "s"
    if not interval:
        return None
    seconds = _SECONDS.get(str(unit).lower()) or _SECONDS.get(str(unit).lower().removesuffix("s"))
    if seconds is None:
        warn(f"{name} counts time in {unit!r}, which is not known: give its rate with fps= (--fps)")
        return None
    return np.asarray((steps - steps[0]) * float(interval) * seconds)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
