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
    """The objects of a whole recording as arrays, which `pdmcore.track` gives.

    A frame's number is its row, and each object has a column. Every float is NaN where an object is
    absent. `len(tracks)` is the number of frames.

    Two more arrays are computed on use. `present`, (frames, objects), is true where there is an
    object. `likelihood`, (frames, objects, points), is the confidence times the visibility.
    `swap(first, second, start)` exchanges two objects from a frame on.

    Attributes:
        times: (frames,). Seconds from the first frame.
        points: (frames, objects, points, 2). The x and y of each point, in pixels.
        confidence: (frames, objects). The chance that the fit is right; 0 in a gap that was filled.
        uncertainty: (frames, objects, points). Each point's expected error, in pixels.
        visibility: (frames, objects, points). The chance that each point is in view.
        mended: (frames, objects). True where a short gap was filled in.
        ids: (frames, objects). Each object's id, or -1 where it is absent. With `objects=`, a
            column has one id throughout. Otherwise objects that come and go share the columns, and
            this tells them apart.
        depth: (frames, objects, points), or None if the model has not learned depth.
        attributes: A dict with a (frames, objects) array for each attribute that the model learned.
        names: The objects' names, or None if they were given none.
        scheme: The points' `point_names`, `contours` and `mirror` order.
        video: The path of the recording that was tracked, or None.
    """

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each object in each frame, and the columns of the CSV.

        It needs the extra `formats`.
        """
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
        """Writes the tracks, whole or not at all.

        Args:
            path: A `.csv` or `.jsonl` file, with a row for each object in each frame; SLEAP's
                `.slp`; or DeepLabCut's `.h5`. The last two need the extra `formats`.
            format: `"csv"`, `"jsonl"`, `"sleap"` or `"deeplabcut"`, in place of the suffix's. The
                last gives a `.csv` file DeepLabCut's layout.
            force: Allows a file that is there already to be replaced. The video never is.
        """
        files.save(self, Path(path), format, force=force)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        """Reads one video's tracks from SLEAP's or DeepLabCut's files, or from the CSV of `save`.

        That CSV gives back every array, up to its last frame with an object. Each id gets a column
        of its own. The other files hold no times, so their frames come 30 to the second. A person's
        label stands in place of a prediction for the same object and frame.
        """
        from pdmcore.tracks import reading  # It brings the reader of every format.

        return reading.load(cls, Path(path))
