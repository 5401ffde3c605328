"""SLEAP's projects (.slp) and analysis files (.h5), through sleap-io."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.extras import formats_library
from pdmcore._base.warnings import warn
from pdmcore.images import as_pixels
from pdmcore.images.levels import Levels
from pdmcore.io import categories, hdf5
from pdmcore.io.pictures import StoredPicture, VideoFrame, find_video, frame_name
from pdmcore.io.records import LabelFile, ReadOptions, Sample, Scheme, names_for_writing
from pdmcore.io.schemes import contours_of, edges_of

LAYOUT = "SLEAP's analysis file, with 'tracks' and 'node_names'"

_HDF5_VIDEOS = (".slp", ".h5", ".hdf5")  # A package holds its own frames.


@dataclass(frozen=True, eq=False)
class _PackedFrame(StoredPicture):
    video: Any
    index: int

    def pixels(self, levels: Levels | None = None) -> Array:
        with hdf5.opened(Path(self.video.filename), "a file of frames"):
            if not self.video.is_open:
                self.video.open()
            return as_pixels(self.video[self.index][..., ::-1], levels=levels and levels[:2])


def recognises_analysis(path: Path, options: ReadOptions) -> bool:
    """Whether this HDF5 file is SLEAP's."""
    with hdf5.opened(path, "an HDF5 file") as file:
        return "node_names" in file


def read(path: Path, options: ReadOptions) -> LabelFile:
    """One sample for each instance. A predicted one has its score as its confidence."""
    sleap = formats_library("sleap_io", path)
    # sleap-io is not left to open the videos, since it would fetch one that is named by a URL.
    with hdf5.opened(path, "a SLEAP file") as file:
        hdf5.check_size(path, file, ["tracks", "points", "pred_points", "instances", "frames"])
        if "node_names" in file:
            stated = file["video_path"][()].decode() if "video_path" in file else ""
            video = sleap.Video(stated, open_backend=False)
            labels = sleap.load_analysis_h5(str(path.absolute()), video=video)
        else:
            labels = sleap.load_slp(path.absolute(), open_videos=False)
        return _label_file(path, labels, options)


def _label_file(path: Path, labels: Any, options: ReadOptions) -> LabelFile:
    used = {id(one.skeleton): one.skeleton for frame in labels for one in frame.instances}
    kinds = {str(one.name or f"skeleton {at}"): one for at, one in enumerate(used.values(), 1)}
    if not kinds:
        return LabelFile(path, [])
    skeleton = kinds[min(categories.choose(path, kinds, options.category))]
    locate = cache(lambda stated: _located(stated, path, options))
    samples = []
    for frame in labels:
        video, index = frame.video, int(frame.frame_idx)
        picture: StoredPicture | None = None
        if isinstance(video.filename, list):
            image = str(video.filename[index])
        else:
            source = (video.source_video or video).filename
            image = frame_name(source if isinstance(source, str) else source[0], index) + ".png"
            if found := locate(video.filename):
                video.filename = str(found)
                is_packed = found.suffix.lower() in _HDF5_VIDEOS
                picture = _PackedFrame(video, index) if is_packed else VideoFrame(found, index)
        instances = [one for one in frame.instances if one.skeleton is skeleton]
        for number, instance in enumerate(instances, 1):
            individual = instance.track and str(instance.track.name)
            name = PureWindowsPath(image).stem + (f"_{number}" if len(instances) > 1 else "")
            sample = Sample(instance.numpy(), name, f"{path}, frame {index}", image)
            sample.picture, sample.frame, sample.individual = picture, index, individual
            if hasattr(instance, "score"):
                sample.confidence = float(np.nan_to_num(instance.score))
                sample.scores = np.array(instance.points["score"], float)
            samples.append(sample)
    mirror = tuple(skeleton.get_flipped_node_inds()) if skeleton.symmetries else None
    scheme = Scheme(contours_of(skeleton.edge_inds), mirror, list(skeleton.node_names))
    return LabelFile(path, samples, scheme)


def _located(stated: str, path: Path, options: ReadOptions) -> Path | None:
    if Path(stated) == path.absolute():
        return path.absolute()
    found = find_video(stated, path, options.images)
    if found is None:
        warn(f"{path}: its video {stated!r} was not found: name its folder with images= (--images)")
    return found


def write(labels: LabelFile) -> bytes:
    """The contents of a project. It refers to the videos and the images by their absolute paths."""
    sleap = formats_library("sleap_io", labels.path)
    scheme, samples = labels.scheme, labels.samples
    names = names_for_writing(scheme.point_names, len(samples[0].points))
    twins = [(names[at], names[twin]) for at, twin in enumerate(scheme.mirror or ()) if at < twin]
    edges = [(names[first], names[second]) for first, second in edges_of(scheme.contours or ())]
    skeleton = sleap.Skeleton(list(names), edges=edges, symmetries=twins)
    track = cache(sleap.Track)

    # SLEAP takes images of one size for the frames of a video.
    stills: dict[object, dict[str, int]] = {}
    instances: dict[tuple[object, int], list[Any]] = {}
    for sample in samples:
        if isinstance(sample.picture, VideoFrame):
            video: object = sample.picture.path
            index = sample.picture.index
        else:
            video, files = sample.size, stills.setdefault(sample.size, {})
            file = (labels.path.parent / (sample.image or f"{sample.name}.png")).resolve()
            index = files.setdefault(str(file), len(files))
        common = {"skeleton": skeleton, "track": sample.individual and track(sample.individual)}
        if sample.confidence is None or math.isnan(sample.confidence):
            instance = sleap.Instance.from_numpy(sample.points, **common)
        else:
            scores = sample.confidence if sample.scores is None else sample.scores
            instance = sleap.PredictedInstance.from_numpy(
                sample.points, point_scores=scores, score=sample.confidence, **common
            )
        instances.setdefault((video, index), []).append(instance)
    videos = {
        key: sleap.Video(list(stills[key]) if key in stills else str(key))
        for key in dict.fromkeys(video for video, _ in instances)
    }
    frames = [sleap.LabeledFrame(videos[key], at, own) for (key, at), own in instances.items()]
    return hdf5.written(lambda to: sleap.save_slp(sleap.Labels(frames), to, verbose=False), ".slp")
