"""What the page may ask. Each function takes the project, the request's JSON and its numbers."""

from typing import Any

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.annotate.catalogue import VideoFrame
from pdmcore.annotate.edits import Edit
from pdmcore.annotate.pixels import PREVIEW_SIDE, TILE_SIDE
from pdmcore.annotate.project import Project
from pdmcore.annotate.proposals import middle_of, placed_in
from pdmcore.annotate.records import Json, Shape, expecting, points_from
from pdmcore.errors import InputError

_DECIMALS = 2  # of a pixel
_DOUBT_WITH_NO_MODEL = 0.1  # as a share of the object's size


def overview(project: Project, _: Json) -> Json:
    """What seldom changes."""
    catalogue = project.catalogue
    pictures = []
    for number in catalogue.in_turn():
        picture = catalogue[number]
        entry: Json = {"id": number, "name": picture.name}
        if isinstance(picture, VideoFrame):
            entry |= {"video": catalogue.videos.index(picture.video), "frame": picture.frame}
        pictures.append(entry)
    return {
        "pictures": pictures,
        "videos": [
            {"name": video.path.name, "length": video.length, "fps": video.fps}
            for video in catalogue.videos
        ],
        "folder": str(project.store.folder),
        "previewSide": PREVIEW_SIDE,
        "tileSide": TILE_SIDE,
    }


def status(project: Project, asked: Json) -> Json:
    """What the page keeps asking for. `states` has the first letter of each picture's state."""
    with expecting("a picture's number"):
        shown = int(asked["after"]) if "after" in asked else None
    return {
        "states": "".join(project.state(one)[0] for one in range(len(project.catalogue.pictures))),
        "labels": project.n_labels,
        "countIsFixed": project.count_is_fixed,
        "offer": project.offer(after=shown, in_turn="inTurn" in asked),
        "draft": project.learning.status(),
        "heldOut": project.store.notes.get("held_out", []),
        "final": project.final.status,
        "canPlay": project.playing_model is not None,
    }


def picture(project: Project, _: Json, number: int) -> Json:
    """A picture's size, its work and the scheme. `shapes` is None if it should get a proposal."""
    work, scheme = project.work(number), project.store.scheme
    edits = work.edits
    if any(len(shape.points) != len(scheme) for shape in edits or ()):
        edits = None  # Points have since been added or removed, on another picture.
    shapes = work.labels if edits is None else edits
    return {
        "size": work.size,
        "revision": work.revision,
        "shapes": None if shapes is None else [shape.to_json() for shape in shapes],
        "scheme": scheme.to_json(),
        "countIsFixed": project.count_is_fixed,
    }


def save(project: Project, asked: Json, number: int) -> Json:
    return project.save(number, Edit.from_json(asked), in_turn=bool(asked.get("inTurn")))


def propose(project: Project, asked: Json, number: int) -> Json:
    """A shape in `box`, or on the best object that is not among those `beside`."""
    image = project.pixels.whole(project.catalogue[number].path)
    version, proposer = project.learning.version, project.learning.proposer
    with expecting("a request for a proposal"):
        beside = [_points(project, points) for points in asked.get("beside", ())]
        box = None
        if asked.get("box") is not None:
            left, top, right, bottom = points_from(asked["box"]).ravel().tolist()
            box = (left, top, right, bottom)
    if proposer is not None:
        fit = proposer.propose(image, box=box, beside=beside)
        return _answer(fit.points, fit.uncertainty) | {"version": version}
    if len(project.store.scheme) == 0:
        raise InputError("there are no points to propose yet")
    points = placed_in(np.array(project.store.scheme.template), box or middle_of(image))
    doubt = np.full(len(points), _DOUBT_WITH_NO_MODEL * np.ptp(points, axis=0).max())
    return _answer(points, doubt) | {"version": version}


def refit(project: Project, asked: Json, number: int) -> Json:
    """The shape through its pins. With no model, it stays as it is."""
    shape, proposer = Shape.from_json(asked), project.learning.proposer
    if proposer is None or not shape.has_size:
        return _answer(shape.points, np.array(shape.doubt))
    image = project.pixels.whole(project.catalogue[number].path)
    held = np.flatnonzero(np.array(shape.pinned) & ~np.isnan(shape.placed[:, 0]))
    fit = proposer.refit(image, shape.placed, {int(at): shape.points[at] for at in held})
    return _answer(fit.points, fit.uncertainty)


def thumbnail(project: Project, _: Json, number: int) -> bytes:
    return project.pixels.thumbnail(project.catalogue[number].path)


def preview(project: Project, asked: Json, number: int) -> bytes:
    return project.pixels.preview(project.catalogue[number].path, enhanced="enhanced" in asked)


def tile(project: Project, asked: Json, number: int, column: int, row: int) -> bytes:
    path = project.catalogue[number].path
    return project.pixels.tile(path, column, row, enhanced="enhanced" in asked)


def train(project: Project, _: Json) -> None:
    project.train()


def cancel_training(project: Project, _: Json) -> None:
    project.final.cancel()


def play(project: Project, _: Json, video: int, frame: int) -> Json | None:
    return project.play(video, frame)


def take_frame(project: Project, _: Json, video: int, frame: int) -> Json:
    return {"id": project.take_frame(video, frame)}


ROUTES = (
    ("GET", "/overview", overview),
    ("GET", "/status", status),
    ("GET", "/pictures/{number:int}", picture),
    ("PUT", "/pictures/{number:int}", save),
    ("POST", "/pictures/{number:int}/proposal", propose),
    ("POST", "/pictures/{number:int}/refit", refit),
    ("GET", "/pictures/{number:int}/thumbnail", thumbnail),
    ("GET", "/pictures/{number:int}/preview", preview),
    ("GET", "/pictures/{number:int}/tiles/{column:int}/{row:int}", tile),
    ("POST", "/training", train),
    ("DELETE", "/training", cancel_training),
    ("POST", "/videos/{video:int}/frames/{frame:int}/playing", play),
    ("POST", "/videos/{video:int}/frames/{frame:int}/picture", take_frame),
)


def _points(project: Project, rows: Any) -> Array:
    points = points_from(rows)
    if len(points) != len(project.store.scheme):
        raise InputError(f"a shape has {len(project.store.scheme)} points here, not {len(points)}")
    return points


def _answer(points: Array, doubt: Array) -> Json:
    return {"points": points.round(_DECIMALS).tolist(), "doubt": doubt.round(_DECIMALS).tolist()}
