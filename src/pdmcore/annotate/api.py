"""What the page may ask. Each function takes the project, the request's JSON and its numbers."""

from typing import Any

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.annotate.catalogue import VideoFrame
from pdmcore.annotate.edits import Edit
from pdmcore.annotate.pixels import PREVIEW_SIDE, TILE_SIDE
from pdmcore.annotate.project import Project
from pdmcore.annotate.proofreading import Proofreading
from pdmcore.annotate.proposals import middle_of, placed_in
from pdmcore.annotate.rearranging import order_from
from pdmcore.annotate.records import Json, Scale, Shape, expecting, points_from
from pdmcore.errors import InputError

_DECIMALS = 2  # of a pixel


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
    model = project.models.best
    return {
        "states": "".join(project.state(one)[0] for one in range(len(project.catalogue.pictures))),
        "labels": project.n_labels,
        "countIsFixed": project.count_is_fixed,
        "offer": project.offer(after=shown, in_turn="inTurn" in asked),
        "draft": project.learning.status(),
        "heldOut": project.store.notes.get("held_out", []),
        "final": project.final.status,
        "canTrack": model is not None and model.has_detector,
        "model": project.models.name,
        "tracked": [project.players.source_of(video) for video in project.catalogue.videos],
        "tracking": project.players.share_tracked,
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
        "scale": work.scale or project.store.usual_scale,
        "countIsFixed": project.count_is_fixed,
    }


def save(project: Project, asked: Json, number: int) -> Json:
    return project.save(number, Edit.from_json(asked), in_turn=bool(asked.get("inTurn")))


def set_scale(project: Project, asked: Json, number: int) -> None:
    """`scale` is a pixel's length with its unit, or null."""
    project.set_scale(
        number, Scale.from_json(asked.get("scale")), is_usual=bool(asked.get("usual"))
    )


def rearrange(project: Project, asked: Json) -> None:
    """`order` has the old index of each point, or null for a new one."""
    with expecting("a change of the points"):
        order, revision = order_from(asked["order"], len(project.store.scheme)), asked["revision"]
    project.rearrange(order, revision)


def propose(project: Project, asked: Json, number: int) -> Json:
    """A shape in `box`, or on the best object that is not among those `beside`.

    With neither, `others` has a shape for each further object that the picture is likely to show.
    """
    image = project.pixels.whole(project.catalogue[number].path)
    version, proposer = project.learning.version, project.learning.proposer
    with expecting("a request for a proposal"):
        beside = [_points(project, points) for points in asked.get("beside", ())]
        box = None
        if asked.get("box") is not None:
            left, top, right, bottom = points_from(asked["box"]).ravel().tolist()
            box = (left, top, right, bottom)
    if proposer is not None:
        if box is None and "beside" not in asked:
            fits = proposer.propose_all(image, project.counts)
        else:
            fits = [proposer.propose(image, box=box, beside=beside)]
        first, *others = (_answer(fit.points, proposer.doubt(fit)) for fit in fits)
        return first | {"others": others, "version": version}
    if len(project.store.scheme) == 0:
        raise InputError("there are no points to propose yet")
    points = placed_in(np.array(project.store.scheme.template), box or middle_of(image))
    return _answer(points, np.zeros(len(points))) | {"others": [], "version": version}


def refit(project: Project, asked: Json, number: int) -> Json:
    """The shape through its pins. With no model, it stays as it is."""
    shape, proposer = Shape.from_json(asked), project.learning.proposer
    if proposer is None or not shape.has_size:
        return _answer(shape.points, np.array(shape.doubt))
    image = project.pixels.whole(project.catalogue[number].path)
    held = np.flatnonzero(np.array(shape.pinned) & ~np.isnan(shape.placed[:, 0]))
    pins = {int(at): shape.points[at] for at in held}
    return _answer(*proposer.refit(image, shape.placed, pins, np.array(shape.doubt)))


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


def track_again(project: Project, _: Json, video: int) -> None:
    project.track(video, again=True)


def cancel_tracking(project: Project, _: Json) -> None:
    project.players.cancel()


def play(project: Project, _: Json, video: int, frame: int) -> Json | None:
    return project.players.frame(_proofreading(project, video).video, frame)


def timeline(project: Project, _: Json, video: int) -> Json:
    return project.players.timeline(_proofreading(project, video).video)


def swap(project: Project, asked: Json, video: int, frame: int) -> None:
    """Exchanges the two `objects` from this frame on."""
    with expecting("a swap"):
        (first, second), revision = map(int, asked["objects"]), int(asked["revision"])
    proofreading = _proofreading(project, video)
    with project.writing:
        proofreading.swap(first, second, frame, revision)


def rename(project: Project, asked: Json, video: int) -> None:
    proofreading = _proofreading(project, video)
    with project.writing:
        proofreading.rename(asked.get("names", []))


def export(project: Project, asked: Json, video: int) -> Json:
    proofreading = _proofreading(project, video)
    with project.writing:
        name = proofreading.export(str(asked.get("format", "csv")))
    return {"path": str(project.store.folder / name)}


def take_frame(project: Project, _: Json, video: int, frame: int) -> Json:
    return {"id": project.take_frame(video, frame)}


ROUTES = (
    ("GET", "/overview", overview),
    ("GET", "/status", status),
    ("GET", "/pictures/{number:int}", picture),
    ("PUT", "/pictures/{number:int}", save),
    ("PUT", "/pictures/{number:int}/scale", set_scale),
    ("POST", "/points", rearrange),
    ("POST", "/pictures/{number:int}/proposal", propose),
    ("POST", "/pictures/{number:int}/refit", refit),
    ("GET", "/pictures/{number:int}/thumbnail", thumbnail),
    ("GET", "/pictures/{number:int}/preview", preview),
    ("GET", "/pictures/{number:int}/tiles/{column:int}/{row:int}", tile),
    ("POST", "/training", train),
    ("DELETE", "/training", cancel_training),
    ("POST", "/videos/{video:int}/tracking", track_again),
    ("DELETE", "/tracking", cancel_tracking),
    ("POST", "/videos/{video:int}/timeline", timeline),
    ("PUT", "/videos/{video:int}/names", rename),
    ("POST", "/videos/{video:int}/export", export),
    ("POST", "/videos/{video:int}/frames/{frame:int}/playing", play),
    ("POST", "/videos/{video:int}/frames/{frame:int}/swap", swap),
    ("POST", "/videos/{video:int}/frames/{frame:int}/picture", take_frame),
)


def _proofreading(project: Project, video: int) -> Proofreading:
    """Waits for the video to be tracked, if it never has been."""
    project.track(video)
    return project.players.of[project.catalogue.video(video)]


def _points(project: Project, rows: Any) -> Array:
    points = points_from(rows)
    if len(points) != len(project.store.scheme):
        raise InputError(f"a shape has {len(project.store.scheme)} points here, not {len(points)}")
    return points


def _answer(points: Array, doubt: Array) -> Json:
    return {"points": points.round(_DECIMALS).tolist(), "doubt": doubt.round(_DECIMALS).tolist()}
