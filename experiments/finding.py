"""Finding, with no box

The default Cascade looks for the object in each fold's unseen pictures. Errors are in the units of
the trials.
"""

import numpy as np

from experiments.tables import Table
from pdmcore.shape.matching import match_finds, object_sizes
from support.hard_faces import HARDSHIPS, hard_faces, off_centre, without_face
from support.systems import model_of
from support.trials import SETS, Trials

ALL_SETS = tuple(dict.fromkeys([*SETS, "incisors"]))
MOST_STRANGERS = 40  # pictures from each of the other sets


def pictures(data, most=None):
    return [(data.image(index), labels) for index, labels in enumerate(data.shapes[:most])]


def search(model, trials, labelled):
    """For each picture: its object's error (NaN if it is missed), and the other finds."""
    rows = []
    for image, labels in labelled:
        finds = model.find(image)
        points = np.array([fit.points for fit in finds])
        (match,) = match_finds(labels[None], points, object_sizes(labels[None]))
        if match < 0:
            rows.append((np.nan, len(finds)))
        else:
            rows.append((trials.error(points[match], labels), len(finds) - 1))
    return rows


def share_found(rows):
    return f"{np.mean([not np.isnan(error) for error, _ in rows]):.1%}"


def summary(rows):
    errors, others = np.transpose(rows)
    return [share_found(rows), f"{np.nanmean(errors):.2f}", int(others.sum())]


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
    for fold in trials.folds:
        model = model_of(fold.train)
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
    model, test = model_of(lfpw.folds[0].train), lfpw.folds[0].test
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


def run(options):
    sets, chosen = {name: Trials(name) for name in ALL_SETS}, options.sets or ALL_SETS
    columns = ["found", "error then", "other finds"]
    more = ["finds in other sets' pictures", "found, as training said", "error from boxes"]
    rows = [trial_row(sets[name], sets) for name in chosen]
    yield Table("The trials' sets:", ["set", "pictures", *columns, *more], rows)
    if "lfpw" in chosen:
        fold = sets["lfpw"].folds[0]
        emptied = [without_face(*picture) for picture in pictures(fold.test)]
        caption = (
            "The test faces of `lfpw`, made hard. With the face painted out, "
            f"{false_finds(model_of(fold.train), emptied)} pictures give a find."
        )
        yield Table(caption, ["faces", *columns, "found off centre"], hard_face_rows(sets["lfpw"]))
