"""Finding and tracking.

    python -m bench.tracking [videos] [unlabelled] [paths] [steadiness] [finding] [cost]

`videos` needs dlib's pretrained 68-point model (Debian's libdlib-data), whose points serve as a
model-labelled reference.
"""

import sys
from itertools import islice

import cv2
import dlib
import numpy as np

import pdmcore
from bench.peers.dlib_peer import Dlib, grey
from bench.systems import Pdmcore, default_model, median_seconds, print_table, ready
from pdmcore.video import read_frames
from support.scenes import box_of, mean_distance, moved, noisy
from support.trials import DATA, Trials

VIDEOS = [DATA / "talking_face" / "franck.mp4", DATA / "face_video" / "cap13_edit2.mp4"]
PRETRAINED = "/usr/share/dlib/shape_predictor_68_face_landmarks.dat"
VGA = (640, 480)


def staged(test, index, size=VGA, width=180):
    """A test photo with its object this wide, in the middle of a frame."""
    labels = test.shapes[index]
    zoom = width / np.ptp(labels, axis=0).max()
    image = (
        test.image(index)
        if zoom > 0.7
        else cv2.GaussianBlur(test.image(index), (0, 0), 0.35 / zoom)
    )
    return moved(image, labels, np.divide(size, 2) - labels.mean(axis=0), zoom=zoom, size=size)


def track_video(model, path):
    tracker = pdmcore.Tracker(model)
    with read_frames(path) as frames:
        for frame in frames:
            yield frame, tracker.update(frame.image, frame.time)


def videos():
    trials = Trials("lfpw")
    detector, reference, rows = (
        dlib.get_frontal_face_detector(),
        dlib.shape_predictor(PRETRAINED),
        [],
    )
    for path in VIDEOS:
        held, gaps = [], []
        for frame, tracks in track_video(default_model(trials), path):
            held.append(tracks[0].id if tracks else -1)
            for box in detector(grey(frame.image))[:1] if tracks and frame.index % 10 == 0 else ():
                gaps.append(
                    trials.error(
                        tracks[0].points, Dlib.points(None, reference(grey(frame.image), box))
                    )
                )
        rows.append(
            [
                path.name,
                f"{len(held) - held.count(-1)} of {len(held)}",
                len(set(held) - {-1}),
                f"{np.mean(gaps):.2f} / {np.max(gaps):.1f}",
            ]
        )
    print_table(
        ["video", "frames held", "ids", "from dlib's points, % of eye distance: mean / worst"], rows
    )


def unlabelled():
    data, _ = pdmcore.autolabel.label_set(VIDEOS[0], pdmcore.autolabel.face_adaptive_mesh)
    held = [len(tracks) for _, tracks in track_video(pdmcore.Cascade.train(data), VIDEOS[0])]
    print(
        f"Trained on {len(data)} automatically labelled frames: held {sum(held)} of {len(held)}.\n"
    )


def paths():
    rng, waves = np.random.default_rng(0), np.sin(np.arange(60) * 2 * np.pi / 60)
    plans = {
        "a full turn at 3° a frame": [{"degrees": degrees} for degrees in range(0, 360, 3)],
        "half to twice the size": [{"zoom": 2**wave} for wave in waves],
        "a tenth of the width a frame": [
            {"shift": (18 * (abs((at + 24) % 32 - 16) - 8), 0)} for at in range(48)
        ],
        "blur of 1% of the width": [{"shift": (20 * wave, 0), "blur": 1.8} for wave in waves[::2]],
        "noise of 8 grey levels": [{"shift": (20 * wave, 0), "noise": 8} for wave in waves[::2]],
    }
    columns = []
    for trials in (Trials("lfpw"), Trials("hands")):
        model, test = default_model(trials), trials.folds[0].test
        stills = [staged(test, index) for index in range(0, len(test), -(-len(test) // 16))]
        usual = np.mean(
            [
                mean_distance(model.fit(image, box_of(labels)).points, labels)
                for image, labels in stills
            ]
        )
        columns.append([])
        for plan in plans.values():
            errors = []
            for image, labels in stills:
                tracker = pdmcore.Tracker(model)
                for step in plan:
                    frame, truth = moved(
                        image, labels, **{key: step[key] for key in step.keys() - {"blur", "noise"}}
                    )
                    frame = (
                        cv2.GaussianBlur(frame, (0, 0), step["blur"]) if "blur" in step else frame
                    )
                    tracks = tracker.update(
                        noisy(frame, step["noise"], rng) if "noise" in step else frame
                    )
                    errors.append(
                        mean_distance(tracks[0].points, truth) / step.get("zoom", 1)
                        if tracks
                        else np.nan
                    )
            columns[-1].append(
                f"{np.nanmean(errors) / usual:.2f} ({1 - np.isnan(errors).mean():.1%} held)"
            )
    print_table(
        ["error over that on the stills", "faces", "hands"], zip(plans, *columns, strict=True)
    )


def steadiness():
    trials, rng = Trials("lfpw"), np.random.default_rng(0)
    model, peer, test = default_model(trials), ready(Dlib("default"), trials), trials.folds[0].test
    results, recoveries = {"smoothed": [], "raw": [], "dlib default, from the true box": []}, []
    for index in range(0, len(test), 14):
        image, labels = staged(test, index)
        tracker, series = pdmcore.Tracker(model), []
        tracker.start(image, box_of(labels))
        for at in range(60):
            shift = 20 * (at >= 45)
            frame = noisy(np.roll(image, shift, axis=1), 2, rng)
            (track,) = tracker.update(frame)
            theirs = peer.points(
                peer.call(*peer.arguments(frame, box_of(np.add(labels, (shift, 0)))))
            )
            series.append([track.points, track.raw_points, theirs])
        for own, points in zip(results.values(), np.swapaxes(series, 0, 1), strict=True):
            rest = points[15:45]
            own.append(
                [
                    np.sqrt(rest.var(axis=0).sum(axis=1).mean()),
                    mean_distance(points[46] - (20, 0), rest.mean(axis=0)),
                ]
            )
        gone = next(
            at
            for at in range(1, 99)
            if not tracker.update(pdmcore.synthetic.background(index, size=VGA))
        )
        elsewhere = moved(image, labels, (-150, 60), zoom=0.6)[0]
        recoveries.append(
            [gone, next((at for at in range(1, 99) if tracker.update(elsewhere)), 99)]
        )
    rows = [
        [
            name,
            *(
                f"{mean:.3f} / {worst:.3f}"
                for mean, worst in zip(np.mean(own, 0), np.max(own, 0), strict=True)
            ),
        ]
        for name, own in results.items()
    ]
    print_table(
        ["pixels: mean / worst face", "jitter, RMS", "lag 2 frames after a 20 px jump"], rows
    )
    losses, returns = np.sort(recoveries, axis=0).T
    print(f"Frames to report each loss: {losses}; to hold each return (99: never): {returns}.\n")


def finding():
    sets, rows = {name: Trials(name) for name in ("lfpw", "imm_faces", "hands", "wings")}, []
    for name, trials in sets.items():
        found = []
        for number, fold in enumerate(trials.folds):
            model = ready(Pdmcore(pdmcore.Cascade), trials, number).model
            for index, labels in enumerate(fold.test.shapes):
                errors = [
                    trials.error(fit.points, labels) for fit in model.find(fold.test.image(index))
                ]
                found.append(min(errors, default=np.inf) < 2 * trials.fails_above)
        folders = (
            ["hands", "wings", "skin"]
            if name in ("lfpw", "imm_faces")
            else ["lfpw/test", "imm_faces"]
        )
        others = [path for folder in folders for path in sorted((DATA / folder).glob("*.jpg"))]
        false = [bool(model.find(path)) for path in others]
        rows.append([name, f"{sum(found)} of {len(found)}", f"{sum(false)} of {len(false)}"])
    print_table(["set", "objects found", "false finds in images of other things"], rows)


def cost():
    trials = Trials("lfpw")
    model, peer, test = default_model(trials), ready(Dlib("default"), trials), trials.folds[0].test
    photos = Trials("imm_faces").folds[0].test
    frames = [photos.image(index) for index in range(len(photos))]
    theirs = median_seconds(dlib.get_frontal_face_detector(), list(map(grey, frames)))
    ours = median_seconds(model.find, frames * 3)
    print(
        f"find at 640×480: {ours * 1e3:.2f} ms; "
        f"dlib's detector {theirs * 1e3:.1f} ms, {theirs / ours:.1f} times as long."
    )

    calls = [
        peer.arguments(test.image(index), box)
        for index, box in enumerate(trials.folds[0].boxes[:, 0])
    ]
    with read_frames(VIDEOS[0]) as source:
        clip = [cv2.resize(frame.image, None, fx=1.4, fy=1.4) for frame in islice(source, 100, 160)]
    padded = {
        size: [
            np.pad(frame, [(0, size[1] - frame.shape[0]), (0, size[0] - frame.shape[1]), (0, 0)])
            for frame in clip
        ]
        for size in (VGA, (3840, 2160))
    }
    (first,) = model.find(clip[0])
    seconds = []
    for _ in range(7):
        seconds.append([median_seconds(lambda call: peer.call(*call), calls)])
        for own in padded.values():
            tracker = pdmcore.Tracker(model)
            tracker.start(own[0], start=first.points)
            seconds[-1].append(median_seconds(tracker.update, (own + own[::-1]) * 3))
            assert tracker.update(own[0])
    fit, small, large = np.median(seconds, axis=0) * 1e6
    print(
        f"A tracked frame, face {np.ptp(first.points, axis=0).max():.0f} px: "
        f"{small:.0f} µs at 640×480, "
        f"{large:.0f} µs at 4K; "
        f"a dlib fit {fit:.0f} µs, {fit / small:.1f} times as long.\n"
    )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    for part in (videos, unlabelled, paths, steadiness, finding, cost):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
