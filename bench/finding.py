"""Finding objects with no box, in the trials and among hard faces.

    python -m bench.finding [SET ...]

The hard faces come with lfpw. A set's "from boxes" is its error in the trials.
"""

import sys
import time

import cv2
import numpy as np

import pdmcore
from bench.systems import Pdmcore, default_model, print_table, ready
from pdmcore.shape.matching import match_finds, object_sizes
from support.hard_faces import HARDSHIPS, hard_faces, off_centre, without_face
from support.trials import SETS, Trials

ALL_SETS = tuple(dict.fromkeys([*SETS, "incisors"]))
MOST_STRANGERS = 40  # pictures from each of the other sets


def pictures(data, most=None):
    return [(data.image(index), labels) for index, labels in enumerate(data.shapes[:most])]


def search(model, trials, labelled):
    """For each picture: its object's error (NaN if it is missed), other finds, and seconds."""
    rows = []
    for image, labels in labelled:
        begun = time.thread_time()
        finds = model.find(image)
        seconds = time.thread_time() - begun
        points = np.array([fit.points for fit in finds])
        (match,) = match_finds(labels[None], points, object_sizes(labels[None]))
        if match < 0:
            rows.append((np.nan, len(finds), seconds))
        else:
            rows.append((trials.error(points[match], labels), len(finds) - 1, seconds))
    return rows


def share_found(rows):
    return f"{np.mean([not np.isnan(error) for error, _, _ in rows]):.1%}"


def summary(rows):
    errors, others, seconds = np.transpose(rows)
    milliseconds = 1e3 * np.median(seconds)
    return [
        share_found(rows),
        f"{np.nanmean(errors):.2f}",
        int(others.sum()),
        f"{milliseconds:.1f}",
    ]


def false_finds(model, images):
    return f"{sum(bool(model.find(image)) for image in images)} of {len(images)}"


def strangers(trials, sets):
    """Pictures of the other sets. The two sets of faces are not strangers to each other."""
    return [
        image
        for other in sets.values()
        if other is not trials and {other.name, trials.name} != {"lfpw", "imm_faces"}
        for image, _ in pictures(other.folds[0].train, MOST_STRANGERS)
    ]


def trial_row(trials, sets):
    rows, promised, from_boxes, false = [], [], [], []
    unrelated = strangers(trials, sets)
    for number, fold in enumerate(trials.folds):
        model = ready(Pdmcore(pdmcore.Cascade), trials, number).model
        rows += search(model, trials, pictures(fold.test))
        promised.append(model.training["held_out_found"])
        from_boxes.extend(errors_from_boxes(model, trials, fold))
        false += [bool(model.find(image)) for image in unrelated]
    return [
        trials.name,
        len(rows),
        *summary(rows),
        f"{sum(false)} of {len(false)}",
        f"{np.mean(promised):.1%}",
        f"{np.mean(from_boxes):.2f}",
    ]


def errors_from_boxes(model, trials, fold):
    return trials.errors(lambda image, box: model.fit(image, box).points, fold)


def hard_face_rows(lfpw):
    """LFPW's faces are near the middle, where the model looks first, so they are also moved."""
    model, test = default_model(lfpw), lfpw.folds[0].test
    rng = np.random.default_rng(0)
    all_rows, all_moved = [], []
    for name, hardship in HARDSHIPS.items():
        faces = hard_faces(test, hardship)
        elsewhere = [off_centre(image, labels, rng) for image, labels in faces]
        rows, moved = search(model, lfpw, faces), search(model, lfpw, elsewhere)
        all_rows += rows
        all_moved += moved
        yield [name, *summary(rows), share_found(moved)]
    yield ["all", *summary(all_rows), share_found(all_moved)]


def main(chosen):
    sets = {name: Trials(name) for name in ALL_SETS}
    columns = ["found", "error then", "other finds", "ms"]
    more_columns = ["finds in other sets' pictures", "found, as training said", "from boxes"]
    print_table(
        ["set", "pictures", *columns, *more_columns],
        [trial_row(sets[name], sets) for name in chosen],
    )
    if "lfpw" not in chosen:
        return
    lfpw = sets["lfpw"]
    print_table(["LFPW's test faces", *columns, "found off centre"], hard_face_rows(lfpw))
    emptied = [without_face(*picture) for picture in pictures(lfpw.folds[0].test)]
    print("Finds with the face painted out:", false_finds(default_model(lfpw), emptied))


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main(sys.argv[1:] or ALL_SETS)
