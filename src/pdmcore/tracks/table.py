"""`Tracks`: the arrays of a whole recording, and their ways in and out."""

from pathlib import Path
from typing import Any, Self

import numpy as np

from pdmcore._base.arrays import PathLike
from pdmcore._base.extras import formats_library
from pdmcore.tracks import files
from pdmcore.tracks.arrays import TrackArrays
from pdmcore.tracks.rows import Columns


class Tracks(TrackArrays):
    """What `pdmcore.track` gives: `points` by frame, object and point, and all that goes with them.

    `TrackArrays` lists the arrays.
    """

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each object in each frame, and the columns of the CSV."""
        pandas = formats_library("pandas", "to_pandas")
        frames, columns = np.nonzero(self.present)
        chosen = [
            array[frames, columns].reshape(len(frames), array[:1, :1].size)
            for array in self.measures()
        ]
        points, confidence, uncertainty, visibility, *learned = chosen
        mended = self.mended[frames, columns, None]
        parts = [frames[:, None], self.times[frames, None], self.ids[frames, columns, None]]
        parts += [confidence, points, visibility, *learned, uncertainty, mended]
        if self.names:
            parts.append(np.array(self.names, object)[columns, None])
        values = (column for part in parts for column in part.T)
        return pandas.DataFrame(dict(zip(Columns.of(self).headings(), values, strict=True)))

    def save(self, path: PathLike, *, format: str | None = None, force: bool = False) -> None:
        """Writes .csv, .jsonl, SLEAP's .slp or DeepLabCut's .h5, whole or not at all.

        `format="deeplabcut"` gives a .csv that layout. A file that is there needs `force`.
        """
        files.save(self, Path(path), format, force=force)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Reads a video's tracks from SLEAP's or DeepLabCut's files, or from `save`'s CSV."""
        from pdmcore.tracks import reading  # It brings the reader of every format.

        return reading.load(cls, Path(path))
