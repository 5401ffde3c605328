"""The ready face

It is given no box, and has default options. It has learned from none of these pictures. An error is
the mean over the 51 points within the jaw, in percent of the distance between the outer eye
corners.
"""

import csv

import numpy as np
from scipy.ndimage import binary_dilation, find_objects, label

import pdmcore
from experiments import suite
from experiments.finding import false_finds, pictures
from experiments.tables import Table
from pdmcore.shape.matching import match_finds, object_sizes
from recipes.face.landmarks import eye_aspect_ratio, fixed_points
from recipes.face.photos import label_photos, photo_paths
from support.clips import frames_of, reference_of
from support.hard_faces import HARDSHIPS, hard_faces, off_centre, without_face
from support.trials import Trials

SHUT_BELOW = 0.2  # an eye aspect ratio
BLINK_SLACK = 2  # frames by which a blink may be early or late
RENDERED_HEADS = 300
CHEEKS = [50, 101, 118, 280, 330, 347]  # vertices of the teacher's mesh


def inner_error(points, labels):
    """Over the 51 points within the jaw, in percent of the distance between the eye corners."""
    distance = np.linalg.norm(points - labels, axis=1)[17:].mean()
    return 100 * distance / np.linalg.norm(labels[36] - labels[45])


def errors_of_finds(model, labelled):
    """Each face's inner error, or NaN if it is not found."""
    errors = []
    for image, labels in labelled:
        finds = np.array([fit.points for fit in model.find(image)])
        (match,) = match_finds(labels[None], finds, object_sizes(labels[None]))
        errors.append(inner_error(finds[match], labels) if match >= 0 else np.nan)
    return np.array(errors)


def finds_table(caption, errors_by_name):
    rows = [
        [name, len(errors), f"{np.isfinite(errors).mean():.1%}", f"{np.nanmean(errors):.2f}"]
        for name, errors in errors_by_name.items()
    ]
    return Table(caption, ["faces", "count", "found", "error"], rows)


def stills(model):
    test, rng = Trials("lfpw").folds[0].test, np.random.default_rng(0)
    hard = {
        name: errors_of_finds(model, [off_centre(*face, rng) for face in hard_faces(test, made)])
        for name, made in HARDSHIPS.items()
    }
    hard["all five"] = np.concatenate(list(hard.values()))
    emptied = [without_face(*picture) for picture in pictures(test)]
    others = [Trials(name).folds[0].train for name in ("hands", "wings", "incisors")]
    strangers = [image for data in others for image, _ in pictures(data)]
    caption = (
        "The test faces of `lfpw`, and the same made hard and moved off centre. With the face "
        f"painted out, {false_finds(model, emptied)} give a find. So do "
        f"{false_finds(model, strangers)} pictures of hands, wings and teeth."
    )
    return finds_table(caption, {"as they are": errors_of_finds(model, pictures(test)), **hard})


def blinks(model):
    def is_shut(points):
        return eye_aspect_ratio(points) < SHUT_BELOW

    def count_matched(runs, others):
        near = binary_dilation(others, iterations=BLINK_SLACK)
        matched = [near[run].any() for run in find_objects(label(runs)[0])]
        return sum(matched), len(matched)

    tracker = pdmcore.Tracker(model)
    frames = (tracker.update(frame.image, frame.time) for frame in frames_of("face_blinks"))
    ours = np.array([any(is_shut(track.points) for track in tracks) for tracks in frames])
    theirs = np.array([is_shut(faces[0]) for faces in reference_of("face_blinks")])
    (seen, present), (true, given) = count_matched(theirs, ours), count_matched(ours, theirs)
    caption = f"Blinks in `face_blinks`, when an eye's height is under {SHUT_BELOW} of its width:"
    return Table(caption, ["in the reference", "seen", "false"], [[present, seen, given - true]])


def errors_from_teacher(model, photos):
    return errors_of_finds(model, [(p.grey, fixed_points(p.mesh)[:, :2]) for p in photos])


def held_out(model, sources):
    photos = label_photos(photo_paths(sources, held_out=True))
    errors, is_studio = errors_from_teacher(model, photos), np.array([p.is_studio for p in photos])
    groups = {"portraits": errors[is_studio], "FairFace": errors[~is_studio]}
    return finds_table("Held-out parts of its sources, against the teacher:", groups)


def tones(model, sources):
    """The London set is evenly lit, so the grey level of a cheek stands for its tone."""
    london = sources / "webmorphR.stim"
    with (london / "data-raw/london_info.csv").open() as file:
        ethnicities = {row["face_id"]: row["face_eth"] for row in csv.DictReader(file)}
    photos = label_photos(sorted(london.glob("inst/*_front/[0-9]*.jpg")))
    errors = errors_from_teacher(model, photos)
    cheeks = [photo.grey[tuple(photo.mesh[CHEEKS, 1::-1].astype(int).T)].mean() for photo in photos]
    fifths = np.array_split(errors[np.argsort(cheeks)], 5)
    stated = np.array([ethnicities[photo.path.name[:3]] for photo in photos])
    groups = {name: errors[stated == name] for name in np.unique(stated) if "/" not in name}
    by_tone = {f"fifth {number}, from the darkest": own for number, own in enumerate(fifths, 1)}
    caption = (
        "The London set, in even light, by tone and by recorded ethnicity. The errors are against "
        "the teacher, so they do not show a bias that it has."
    )
    return finds_table(caption, by_tone | groups)


def pose(model, sources):
    from recipes.face.rendered_heads import rendered_heads  # needs OpenGL

    errors = {"true points": [], "the model's points": [], "its attributes": []}
    for picture, points, angles in rendered_heads(sources, RENDERED_HEADS, seed=1):
        errors["true points"].append(pdmcore.ready.head_pose(points) - angles)
        for fit in model.find(picture)[:1]:
            errors["the model's points"].append(pdmcore.ready.head_pose(fit.points) - angles)
            errors["its attributes"].append([*fit.attributes.values()] - angles)
    rows = []
    for name, own in errors.items():
        means, tails = np.abs(own).mean(axis=0), np.quantile(np.abs(own), 0.95, axis=0)
        rows.append([name, len(own), *map("{:.1f} / {:.1f}".format, means, tails)])
    caption = (
        "Head pose on rendered heads, in degrees off: the mean and the 95th percentile. They are "
        "ICT-FaceKit's, as half of the 3-D model's shapes are, so expect more on real people."
    )
    return Table(caption, ["from", "heads", "yaw", "pitch", "roll"], rows)


def run(options):
    model = pdmcore.load(options.model or "ready:face")
    yield suite.table("face", model, alone=options.alone)
    yield stills(model)
    yield blinks(model)
    if options.sources:
        yield from (part(model, options.sources) for part in (held_out, tones, pose))
