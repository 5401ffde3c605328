import base64

import cv2
import numpy as np
import pytest

from pdmcore import Dataset
from pdmcore.data.fingerprints import fingerprints_of, recognise
from pdmcore.data.signatures import signatures_of
from pdmcore.errors import FormatError
from pdmcore.shape.scenes import scene_folds

SQUARE = np.array([(-14, -14), (14, -14), (14, 14), (-14, 14)], float)


def texture(seed, size):
    cells = np.random.default_rng(seed).integers(0, 256, (size // 6, size // 6), np.uint8)
    return cv2.resize(cells, (size, size), interpolation=cv2.INTER_CUBIC)


def photo(subject, *, room=None, x=90):
    """A textured square in a room: its own, unless one is given. Returns pixels and labels."""
    image = texture(1000 + subject if room is None else room, 192)
    image[76:104, x - 14 : x + 14] = texture(subject, 28)
    return image, SQUARE + np.array([x - 0.5, 89.5])


def video(room, frames=20):
    return [photo(room + frame, room=room, x=30 + 5 * frame) for frame in range(frames)]


def dataset(samples, **options):
    return Dataset([image for image, _ in samples], [points for _, points in samples], **options)


def same(image, points):
    return image.copy(), points


def resaved(image, points):
    _, file = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 50])
    return cv2.imdecode(file, cv2.IMREAD_COLOR), points


def resized(image, points):
    smaller = cv2.resize(image, None, fx=0.75, fy=0.75, interpolation=cv2.INTER_AREA)
    return smaller, (points + 0.5) * 0.75 - 0.5


def darkened(image, points):
    return image // 2, points


def relabelled(image, points):
    return resaved(image, points + np.array([(0.6, 0), (0, -0.6), (0.5, 0.5), (-0.4, 0)]))


def cropped(image, points):
    return image[40:150, 50:], points - (50, 40)


def another_object(image, points):
    return image, points + 50


PHOTOS = [photo(subject) for subject in range(12)]
COPIES = [same, resaved, resized, darkened, relabelled]


@pytest.mark.parametrize("copy", [*COPIES, cropped, another_object])
def test_a_copy_shares_the_fold_of_its_original(copy):
    order = np.random.default_rng(0).permutation(12)
    plan = scene_folds(dataset(PHOTOS + [copy(*PHOTOS[index]) for index in order]), folds=4)
    assert plan.of_sample[12:].tolist() == plan.of_sample[order].tolist()
    assert np.bincount(plan.of_sample).tolist() == [6, 6, 6, 6]
    assert not plan.one_scene


def test_a_photo_and_its_copy_stay_together_however_often_each_is_listed():
    folds = scene_folds(dataset(PHOTOS * 6 + [resaved(*one) for one in PHOTOS] * 6), folds=4)
    assert (folds.of_sample.reshape(12, 12) == folds.of_sample[:12]).all()


@pytest.mark.parametrize("n_groups", [2, 3, 6])
def test_any_number_of_groups_stays_whole(n_groups):
    groups = np.arange(12) % n_groups
    plan = scene_folds(dataset(PHOTOS, groups=groups), folds=4)
    assert plan.count == min(n_groups, 4)
    assert len(set(zip(groups, plan.of_sample, strict=True))) == n_groups


def test_groups_that_are_given_replace_those_of_the_dataset():
    data = dataset(PHOTOS, groups=list("ab" * 6))
    assert scene_folds(data, folds=4, groups=list("abc" * 4)).count == 3
    assert scene_folds(data, folds=4, groups=["a"] * 12).count == 4


def test_a_copy_filed_under_another_group_joins_the_two():
    data = dataset([*PHOTOS, resaved(*PHOTOS[0])], groups=[*"aaabbbcccddd", "d"])
    folds = scene_folds(data, folds=4).of_sample
    assert (folds[0] == folds[9:]).all()
    assert len(set(folds)) == 3


def test_one_video_is_cut_into_stretches_and_called_one_scene():
    plan = scene_folds(dataset(video(1)), folds=4)
    assert plan.record()["one_scene"] is True
    assert np.flatnonzero(np.diff(plan.of_sample)).tolist() == [4, 9, 14]


def test_shuffled_frames_of_a_pan_are_cut_where_they_follow_each_other():
    room = cv2.resize(texture(5, 96), (480, 480), interpolation=cv2.INTER_CUBIC)
    order = np.random.default_rng(0).permutation(40)
    frames = [(room[:192, 2 * at : 2 * at + 192], 3 * SQUARE + 90) for at in order]
    plan = scene_folds(dataset(frames), folds=4)
    assert plan.one_scene
    assert np.count_nonzero(np.diff(plan.of_sample[np.argsort(order)])) == 3


def test_several_videos_are_held_out_whole():
    plan = scene_folds(dataset(video(100, 8) + video(200, 8) + video(300, 8)), folds=4)
    assert sorted(plan.of_sample.reshape(3, 8).tolist()) == [[0] * 8, [1] * 8, [2] * 8]
    assert not plan.one_scene


def test_a_single_picture_or_group_still_gives_folds():
    assert scene_folds(dataset([PHOTOS[0]] * 8), folds=4).count == 4
    assert scene_folds(dataset(PHOTOS, groups=["a"] * 12), folds=4).count == 4


@pytest.mark.parametrize("name", ["hands", "imm_faces", "wings", "incisors", "palms"])
def test_distinct_photos_on_one_rig_are_not_lumped_together(real_data, name):
    data = Dataset.load(real_data / name).subset(slice(60))
    plan = scene_folds(data, folds=4)
    assert np.bincount(plan.scenes).max() <= 2
    assert np.ptp(np.bincount(plan.of_sample)) <= 1
    assert not plan.one_scene


@pytest.mark.parametrize("copy", [*COPIES, another_object])
def test_fingerprints_know_copies_and_no_other_picture(copy):
    fingerprints = scene_folds(dataset(PHOTOS[:6]), folds=2).record()["fingerprints"]
    copies = signatures_of(dataset([copy(*sample) for sample in PHOTOS]))
    assert recognise(copies, fingerprints).tolist() == [True] * 6 + [False] * 6
    assert len(base64.b64decode(fingerprints)) == 6 * 52


def test_fingerprints_tell_small_objects_in_one_room_apart():
    signatures = signatures_of(dataset([photo(subject, room=99) for subject in range(8)]))
    assert recognise(signatures, fingerprints_of(signatures[:4])).tolist() == [1] * 4 + [0] * 4


def test_a_stored_fingerprint_still_matches():
    y, x = np.mgrid[:120, :160]
    image = (127 + 120 * np.sin(x * x / 400 + y / 5) * np.cos(y * y / 300)).astype(np.uint8)
    stored = "MiXvZZ5ExfkCiD6IiqD6ew9RHonjy9Deq15EzJKREdLDsBfu+X/MRl/m8sZhdYxTg7BChg=="
    assert recognise(signatures_of(dataset([(image, 2 * SQUARE + 60)])), stored).all()


def test_damaged_fingerprints_are_named():
    with pytest.raises(FormatError, match="fingerprints"):
        recognise(signatures_of(dataset(PHOTOS[:1])), "AAAA")
