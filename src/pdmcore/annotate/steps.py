"""What is done to a video's tracks, as the store keeps it: new frames, a swap, or names.

Each step is a NumPy archive. Doing the steps in order gives the tracks as they were last shown.
"""

import io
import json
from collections.abc import Sequence

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.annotate.rearranging import Order
from pdmcore.annotate.records import Json, Scheme
from pdmcore.tracks.table import Tracks

_BY_OBJECT = ("confidence", "mended", "ids")
_BY_POINT = ("points", "uncertainty", "visibility", "depth")
_ATTRIBUTE = "attribute "


def of_frames(tracks: Tracks, frames: slice, point_ids: Sequence[int]) -> bytes:
    """The step that makes these frames as they are now."""
    arrays = {name: getattr(tracks, name) for name in (*_BY_OBJECT, *_BY_POINT)}
    arrays |= {f"{_ATTRIBUTE}{at}": own for at, own in enumerate(tracks.attributes.values())}
    facts = {"start": frames.start or 0, "ids": point_ids, "attributes": list(tracks.attributes)}
    return _packed(facts, {name: own[frames] for name, own in arrays.items() if own is not None})


def of_swap(first: int, second: int, frame: int) -> bytes:
    return _packed({"swap": [first, second, frame]}, {})


def of_names(names: Sequence[str]) -> bytes:
    return _packed({"names": names}, {})


def replayed(
    steps: Sequence[bytes], scheme: Scheme, times: Sequence[float]
) -> tuple[Tracks, list[int]]:
    """The tracks with the scheme's points, and the frames from which objects were swapped."""
    tracks, swaps = Tracks.empty(0, 0, 0), []
    for number, step in enumerate(steps):
        with np.load(io.BytesIO(step)) as arrays:
            facts = json.loads(arrays["facts"].tobytes())
            if number == 0:
                tracks = Tracks.empty(
                    len(times),
                    arrays["ids"].shape[1],
                    len(scheme),
                    has_depth="depth" in arrays,
                    attributes=facts["attributes"],
                )
                tracks.times[:] = times
            if "swap" in facts:
                tracks.swap(*facts["swap"])
                swaps.append(facts["swap"][2])
            elif "names" in facts:
                tracks.names = facts["names"]
            else:
                _put(tracks, facts["start"], dict(arrays), scheme.places_in(facts["ids"]))
    return tracks, swaps


def _put(tracks: Tracks, start: int, arrays: dict[str, Array], order: Order) -> None:
    targets = {name: getattr(tracks, name) for name in (*_BY_OBJECT, *_BY_POINT)}
    targets |= {f"{_ATTRIBUTE}{at}": own for at, own in enumerate(tracks.attributes.values())}
    for name in targets.keys() & arrays.keys():
        values = arrays[name][: len(tracks) - start]
        if name in _BY_POINT:
            values = values[:, :, [at or 0 for at in order]]
            values[:, :, [at is None for at in order]] = np.nan
        targets[name][start : start + len(values)] = values


def _packed(facts: Json, arrays: dict[str, Array]) -> bytes:
    file = io.BytesIO()
    text = np.frombuffer(json.dumps(facts).encode(), np.uint8)
    np.savez(file, facts=text, **arrays)  # type: ignore[arg-type]
    return file.getvalue()
