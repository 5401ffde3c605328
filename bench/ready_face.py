"""The ready face model, with no box and default options.

    python -m bench.ready_face [PART ...] [--sources FOLDER] [--model FILE]

The parts are stills, blinks and speed. With the recipe's sources and its teacher (see
docs/ready-face.md) there are also webcams, held_out, tones and pose. The default is all.
bench.suite has the clips.
"""

import argparse
import csv
import time
from itertools import islice
from pathlib import Path
from types import SimpleNamespace

import cv2
import numpy as np
from scipy.ndimage import binary_dilation, find_objects, label

import pdmcore
from bench.clips import frames_of, is_right, reference_of
from bench.finding import false_finds, pictures
from bench.peers.mediapipe_peer import frame_seconds
from bench.systems import print_table
from pdmcore.shape.matching import match_finds, object_sizes
from pdmcore.video import read_frames
from recipes.face.landmarks import eye_aspect_ratio, fixed_points
from recipes.face.photos import label_photos, photo_paths
from recipes.teacher import Teacher
from support.hard_faces import HARDSHIPS, hard_faces, off_centre, without_face
from support.trials import DATA, Trials

CONFIDENT = 0.9
SHUT_BELOW = 0.2  # an eye aspect ratio
BLINK_SLACK = 2  # frames by which a blink may be early or late
WEBCAMS = [DATA / "talking_face" / "franck.mp4", DATA / "face_video" / "cap13_edit2.mp4"]
LABELLED_EVERY = 10  # frames of those
TIMED_CLIP = DATA / "clips" / "face_blinks.mp4"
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


def print_finds(heading, errors_by_name):
    rows = [
        [name, len(errors), f"{np.isfinite(errors).mean():.1%}", f"{np.nanmean(errors):.2f}"]
        for name, errors in errors_by_name.items()
    ]
    print_table([heading, "faces", "found", "inner error, %"], rows)


def stills(model, _):
    test, rng = Trials("lfpw").folds[0].test, np.random.default_rng(0)
    hard = {
        name: errors_of_finds(model, [off_centre(*face, rng) for face in hard_faces(test, made)])
        for name, made in HARDSHIPS.items()
    }
    hard["all five"] = np.concatenate(list(hard.values()))
    print_finds("lfpw", {"as they are": errors_of_finds(model, pictures(test)), **hard})
    emptied = [without_face(*picture) for picture in pictures(test)]
    print("Finds with the face painted out:", false_finds(model, emptied))
    others = [Trials(name).folds[0].train for name in ("hands", "wings", "incisors")]
    strangers = [image for data in others for image, _ in pictures(data)]
    print("Finds in pictures of other things:", false_finds(model, strangers), end="\n\n")


def tracked(model, frames, max_objects=1):
    """Each frame, with its tracks."""
    tracker = pdmcore.Tracker(model, max_objects=max_objects)
    for frame in frames:
        yield frame, tracker.update(frame.image, frame.time)


def clip_row(name, frames):
    """`frames` has each frame's tracks and reference faces. A track counts if it lies on one."""
    present = held = right = confident = confident_wrong = 0
    for tracks, faces in frames:
        present += len(faces)
        if not tracks or len(faces) == 0:
            continue
        points = np.array([track.points for track in tracks])
        for face, match in zip(faces, match_finds(faces, points, object_sizes(faces)), strict=True):
            if match >= 0:
                good, sure = is_right(points[match], face), tracks[match].confidence >= CONFIDENT
                held += 1
                right += good
                confident += sure
                confident_wrong += sure and not good
    shares = (f"{count / present:.1%}" for count in (held, right))
    return [name, present, *shares, f"{confident_wrong} of {confident}"]


def print_clips(rows):
    print_table(["clip", "faces", "held", "right", "wrong at confidence 0.9"], rows)


def webcams(model, _):
    def labelled(frames, teacher):
        for frame, tracks in islice(tracked(model, frames), 0, None, LABELLED_EVERY):
            meshes = teacher.label(frame.image)
            yield tracks, np.array([fixed_points(mesh)[:, :2] for mesh in meshes])

    rows = []
    for path in WEBCAMS:
        with Teacher("face") as teacher, read_frames(path) as frames:
            rows.append(clip_row(path.name, labelled(frames, teacher)))
    print_clips(rows)


def blinks(model, _):
    def is_shut(points):
        return eye_aspect_ratio(points) < SHUT_BELOW

    def count_matched(runs, others):
        near = binary_dilation(others, iterations=BLINK_SLACK)
        matched = [near[run].any() for run in find_objects(label(runs)[0])]
        return sum(matched), len(matched)

    frames = tracked(model, frames_of("face_blinks"))
    ours = np.array([any(is_shut(track.points) for track in tracks) for _, tracks in frames])
    theirs = np.array([is_shut(faces[0]) for faces in reference_of("face_blinks")])
    (seen, present), (true, given) = count_matched(theirs, ours), count_matched(ours, theirs)
    print(f"Blinks: {seen} of {present} seen, and {given - true} false.")
    print(f"Frames shut: {ours.sum()}, and {theirs.sum()} in the reference.\n")


def speed(model, _):
    def frame_time(frames):
        tracker, seconds = pdmcore.Tracker(model), []
        for frame in frames:
            image, begun = frame.image, time.perf_counter()
            tracker.update(image, frame.time)
            seconds.append(time.perf_counter() - begun)
        return np.median(seconds)

    with read_frames(TIMED_CLIP) as frames:
        while_decoding = frame_time(frames)
    with read_frames(TIMED_CLIP) as frames:
        decoded = [SimpleNamespace(image=frame.image, time=frame.time) for frame in frames]
    times = {"as it is decoded": while_decoding, "decoded beforehand": frame_time(decoded)}
    theirs = np.median(frame_seconds(TIMED_CLIP, "face"))
    for name, ours in times.items():
        print(f"A tracked frame, {name}: {1e6 * ours:.0f} µs, {theirs / ours:.0f} times as fast.")
    print(
        f"MediaPipe takes {1e6 * theirs:.0f} µs. The model has {len(model.to_bytes()):,} bytes.\n"
    )


def errors_from_teacher(model, photos):
    return errors_of_finds(model, [(p.grey, fixed_points(p.mesh)[:, :2]) for p in photos])


def held_out(model, sources):
    photos = label_photos(photo_paths(sources, held_out=True))
    errors, is_studio = errors_from_teacher(model, photos), np.array([p.is_studio for p in photos])
    print_finds("held out", {"portraits": errors[is_studio], "FairFace": errors[~is_studio]})


def tones(model, sources):
    """The London set is evenly lit, so the grey level of a cheek stands for its tone."""
    london = sources / "webmorphR.stim"
    with (london / "data-raw/london_info.csv").open() as file:
        ethnicities = {row["face_id"]: row["face_eth"] for row in csv.DictReader(file)}
    photos = label_photos(sorted(london.glob("inst/*_front/[0-9]*.jpg")))
    errors = errors_from_teacher(model, photos)
    cheeks = [photo.grey[tuple(photo.mesh[CHEEKS, 1::-1].astype(int).T)].mean() for photo in photos]
    fifths = np.array_split(errors[np.argsort(cheeks)], 5)
    print_finds("skin, darkest fifth first", dict(enumerate(fifths, 1)))
    stated = np.array([ethnicities[photo.path.name[:3]] for photo in photos])
    groups = {name: errors[stated == name] for name in np.unique(stated) if "/" not in name}
    print_finds("stated ethnicity", groups)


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
    print_table(["degrees off: mean / 95th percentile", "heads", "yaw", "pitch", "roll"], rows)


PARTS = (stills, blinks, speed)
PARTS_WITH_SOURCES = (webcams, held_out, tones, pose)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--sources", type=Path)
    parser.add_argument("--model", default="ready:face")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    able = {part.__name__: part for part in PARTS + PARTS_WITH_SOURCES * bool(arguments.sources)}
    if not able.keys() >= set(arguments.parts):
        parser.error(f"the parts that can run are {', '.join(able)}")
    for name in arguments.parts or able:
        able[name](pdmcore.load(arguments.model), arguments.sources)
