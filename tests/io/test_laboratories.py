"""SLEAP, DeepLabCut, Excel and NumPy, each through its own library, with the frames they label."""

import pickle
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pdmcore
from pdmcore import Dataset
from pdmcore.video import VideoWriter
from tests.video.numbered import number_on, numbered

sleap = pytest.importorskip("sleap_io")
h5py, openpyxl, pandas = map(pytest.importorskip, ("h5py", "openpyxl", "pandas"))

NAMES = ["nose", "left_ear", "right_ear"]
SHAPE = np.array([[20.5, 30], [45, 22.25], [80, 40]])


@pytest.fixture
def clip(tmp_path):
    with VideoWriter(tmp_path / "clip.mp4") as video:
        for index in range(80):
            video.write(numbered(index))
    return tmp_path / "clip.mp4"


def project(video):
    """Two labels on frame 70, and a label beside a prediction on frame 3."""
    skeleton = sleap.Skeleton(list(NAMES), edges=[NAMES[:2]], symmetries=[NAMES[1:]])
    hidden = np.vstack([SHAPE[:2] + 2, [np.nan] * 2])
    label = lambda points, **more: sleap.Instance.from_numpy(points, skeleton, **more)  # noqa: E731
    guess = sleap.PredictedInstance.from_numpy(SHAPE + 3, skeleton, np.ones(3), score=0.75)
    two = [label(SHAPE, track=sleap.Track("ann")), label(SHAPE + 1, track=sleap.Track("bo"))]
    frames = [
        sleap.LabeledFrame(video, 70, two),
        sleap.LabeledFrame(video, 3, [label(hidden), guess]),
    ]
    return sleap.Labels(frames)


def shown(data):
    return [number_on(np.atleast_3d(data.image(at))) for at in range(len(data))]


@pytest.mark.parametrize("packed", [False, True])
def test_a_sleap_project_gives_its_labels_and_their_frames(tmp_path, clip, packed):
    project(sleap.Video(str(clip))).save(str(tmp_path / "a.slp"), embed=packed)
    if packed:
        clip.unlink()
    with pytest.warns(UserWarning, match="left out 1 samples that are a model's predictions"):
        data = Dataset.load(tmp_path / "a.slp")
    assert_array_equal(data.shapes[:, 2], [SHAPE[2], SHAPE[2] + 1, [np.nan] * 2])
    assert (shown(data), data.confidences) == ([70, 70, 3], None)
    assert (data.point_names, data.mirror, data.contours[0].points) == (NAMES, (0, 2, 1), (0, 1))
    assert data.individuals == ["ann", "bo", None]
    both = Dataset.load(tmp_path / "a.slp", predictions=True)
    assert_array_equal(both.confidences, [np.nan] * 3 + [0.75])


@pytest.mark.filterwarnings("ignore:left out")
def test_a_video_from_another_machine_is_found_by_its_name(tmp_path, clip):
    far = sleap.Video(r"D:\lab\clip.mp4", open_backend=False)
    project(far).save(str(tmp_path / "a.slp"))
    assert shown(Dataset.load(tmp_path / "a.slp")) == [70, 70, 3]
    clip.unlink()
    with pytest.warns(UserWarning, match=r"clip\.mp4' was not found.*--images"):
        assert not Dataset.load(tmp_path / "a.slp").has_images


@pytest.mark.filterwarnings("ignore:left out", "ignore:the .* format cannot")
@pytest.mark.parametrize("name", ["b.slp", "b.h5", "b.csv"])
def test_a_project_comes_back_whole_from_a_save(tmp_path, clip, name):
    project(sleap.Video(str(clip))).save(str(tmp_path / "a.slp"))
    data = Dataset.load(tmp_path / "a.slp")
    data.save(tmp_path / name, format="deeplabcut" if name == "b.csv" else None)
    again = Dataset.load(tmp_path / name)
    assert_array_equal(again.shapes, data.shapes)
    assert (shown(again), again.point_names) == ([70, 70, 3], NAMES)
    assert again.individuals[:2] == ["ann", "bo"]


def test_sleap_io_opens_labels_on_photos(tmp_path, photo):
    photo("a.png", 10)
    photo("b.png", 20)
    paths = [tmp_path / "a.png", tmp_path / "b.png"]
    Dataset(paths, [SHAPE, SHAPE + 1], point_names=NAMES).save(tmp_path / "a.slp")
    labels = sleap.load_slp(str(tmp_path / "a.slp"))
    assert [frame.image.max() for frame in labels] == [10, 20]
    assert_array_equal(labels[1].instances[0].numpy(), SHAPE + 1)
    assert Dataset.load(tmp_path / "a.slp").image_paths == paths


def dlc_table(index, values=("x", "y")):
    levels = [["me"], NAMES, values]
    columns = pandas.MultiIndex.from_product(levels, names=["scorer", "bodyparts", "coords"])
    row = np.column_stack([SHAPE, np.full(3, 0.5)])[:, : len(values)].ravel()
    return pandas.DataFrame([row] * len(index), index, columns)


@pytest.mark.parametrize("given", ["config.yaml", "."])
def test_a_deeplabcut_project_may_mix_csv_and_hdf5(tmp_path, photo, given):
    for video in "ab":
        photo(f"labeled-data/{video}/img0.png")
        table = dlc_table(pandas.MultiIndex.from_tuples([("labeled-data", video, "img0.png")]))
        table.to_hdf(tmp_path / f"labeled-data/{video}/CollectedData_me.h5", key="df_with_missing")
    table.to_csv(tmp_path / "labeled-data/b/CollectedData_me.csv")
    (tmp_path / "config.yaml").write_text(
        f"scorer: me\nbodyparts: {NAMES}\nskeleton: [{NAMES[1:]}]"
    )
    data = Dataset.load(tmp_path / given)
    assert_array_equal(data.shapes, [SHAPE] * 2)
    assert [path.parent.name for path in data.image_paths] == ["a", "b"]
    assert data.contours[0].points == (1, 2)
    (tmp_path / "config.yaml").unlink()
    assert len(Dataset.load(tmp_path)) == 2


def test_a_merged_table_counts_its_paths_from_the_root(tmp_path, photo, load):
    photo("labeled-data/v/img0.png")
    text = dlc_table(["labeled-data/v/img0.png"]).to_csv()
    assert load("training-datasets/iteration-0/set/CollectedData_me.csv", text).has_images


def test_deeplabcuts_predictions_find_their_video(tmp_path, clip):
    path = tmp_path / "clipDLC_resnet50_100.h5"
    dlc_table([5, 60], ("x", "y", "likelihood")).to_hdf(path, key="df_with_missing", format="table")
    data = Dataset.load(path)
    assert (shown(data), data.confidences) == ([5, 60], [0.5, 0.5])


@pytest.mark.parametrize("protocol", [0, 2, 4])
def test_a_table_that_would_run_code_is_refused(tmp_path, protocol):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    dlc_table(["a.png"]).to_hdf(tmp_path / "a.h5", key="df_with_missing")
    with h5py.File(tmp_path / "a.h5", "r+") as file:
        file["df_with_missing"].attrs["note"] = np.bytes_(pickle.dumps(Touch(), protocol))
    with pytest.raises(pdmcore.Error, match="holds Python code"):
        Dataset.load(tmp_path / "a.h5")
    assert not (tmp_path / "ran").exists()


def test_a_workbook_gives_the_sheet_that_has_landmarks(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes", "on the wings"])
    sheet = book.create_sheet("left")
    for row in (["Wings"], [], ["ID", "X1", "Y1", "X2", "Y2"], [7, 1.234, 2, None, None]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    data = Dataset.load(tmp_path / "a.xlsx")
    assert_array_equal(data.shapes, [[[1.234, 2], [np.nan] * 2]])
    assert data.names == ["7"]
    book.copy_worksheet(sheet).title = "right"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(pdmcore.Error, match="2 sheets: choose one of left, right"):
        Dataset.load(tmp_path / "a.xlsx")
    assert len(Dataset.load(tmp_path / "a.xlsx", category="right")) == 1


def test_arrays_are_a_set_or_one_shape_a_picture(tmp_path, photo):
    np.save(tmp_path / "all.npy", [SHAPE, SHAPE + 1])
    assert_allclose(Dataset.load(tmp_path / "all.npy").shapes, [SHAPE, SHAPE + 1])
    photo("each/a.png")
    np.save(tmp_path / "each/a.npy", SHAPE)
    assert Dataset.load(tmp_path / "each").image_names == ["a.png"]
    np.save(tmp_path / "all.npy", np.array([{}], object))
    with pytest.raises(pdmcore.Error, match="not an array of numbers"):
        Dataset.load(tmp_path / "all.npy")


@pytest.mark.parametrize("name", ["a.slp", "a.h5", "a.xlsx", "a.npy"])
def test_a_damaged_file_is_named_and_does_not_spoil_its_folder(load, tmp_path, name):
    with pytest.raises(pdmcore.Error, match=name):
        load(name, b"PK\x03\x04 cut off")
    load("a.csv", "x1,y1\n1,2\n")
    assert len(Dataset.load(tmp_path)) == 1


@pytest.mark.parametrize(("name", "library"), [("a.slp", "sleap_io"), ("a.xlsx", "openpyxl")])
def test_a_missing_library_names_its_install(load, monkeypatch, name, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(pdmcore.Error, match=r"pip install 'pdmcore\[formats\]'"):
        load(name, b"?")
