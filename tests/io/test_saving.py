"""What is written reads back, here and in other tools; mangled files give errors of our own."""

import csv
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal

import pdmcore
from pdmcore import Contour, Dataset
from pdmcore.io.schemes import contours_of, edges_of

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=20)
OUTPUTS = dict.fromkeys(("pts", "asf", "ljson"), "out") | {
    "tps": "out/a.tps",
    "dlib": "out/a.xml",
    "coco": "out/a.json",
    "csv": "out/a.csv",
    "deeplabcut": "out/a.csv",
}
SHAPES = np.random.default_rng(0).uniform(0, 30, (3, 12, 2))
SHAPES[1, 4] = SHAPES[:, 11] = np.nan
AWKWARD = ["=1+1", '<script>a, "b"</script>', "'@é 手"]


def example(images=None, **extras):
    images = images or [np.full((30, 40 + at, 3), at, np.uint8) for at in range(3)]
    contours = [Contour(range(4), closed=True), Contour([9, 5, 7])]
    names = [f"point {letter}" for letter in "lkjihgfedcba"]
    return Dataset(
        images, SHAPES, contours=contours, mirror=range(11, -1, -1), point_names=names, **extras
    )


def again(data, folder, format):
    data.save(Path(folder, OUTPUTS[format]), format=format)
    return Dataset.load(Path(folder, OUTPUTS[format]))


@pytest.mark.parametrize("format", OUTPUTS)
@pytest.mark.parametrize("on_disk", [False, True])
def test_points_images_and_scheme_come_back(tmp_path, photo, monkeypatch, format, on_disk):
    monkeypatch.chdir(tmp_path)
    paths = [f"{folder}/photo.png" for folder in "abc"]
    for level, path in enumerate(paths):
        photo(path, level)
    data = example(paths if on_disk else None)
    data.save(OUTPUTS[format], format=format)
    moved = tmp_path.rename(tmp_path.with_name(f"{tmp_path.name}-moved"))
    back = Dataset.load(moved / OUTPUTS[format])
    assert_allclose(back.shapes, SHAPES, rtol=0, atol=1e-13)
    assert [back.image(at).max() for at in range(3)] == [0, 1, 2]
    assert (back.contours, back.mirror) == (data.contours, data.mirror)
    assert back.point_names == data.point_names


@pytest.mark.parametrize("format", sorted(set(OUTPUTS) - {"asf"}))
@seeded
@given(
    arrays(
        float,
        st.tuples(st.integers(1, 3), st.integers(1, 5), st.just(2)),
        elements=st.floats(-1e9, 1e9),
    )
)
def test_any_coordinates_come_back_exactly(format, shapes):
    with tempfile.TemporaryDirectory() as folder:
        back = again(Dataset(None, shapes), folder, format).shapes
    # Counting from 1 in decimals of 28 digits loses the last of a coordinate under 1e-11.
    assert_allclose(back, shapes, rtol=0, atol=1e-27 if format == "pts" else 0)


@pytest.mark.parametrize("format", ["pts", "ljson", "tps", "csv", "deeplabcut"])
def test_three_dimensions_come_back(tmp_path, format):
    shapes = np.arange(12.0).reshape(2, 2, 3)
    assert_array_equal(again(Dataset(None, shapes), tmp_path, format).shapes, shapes)


@pytest.mark.parametrize("format", ["tps", "csv", "dlib", "coco"])
def test_awkward_names_come_back(tmp_path, format):
    assert again(example(names=AWKWARD), tmp_path, format).names == AWKWARD


def test_names_stay_text_in_a_spreadsheet(tmp_path):
    Dataset(None, SHAPES[:, :3], names=AWKWARD, groups=AWKWARD, point_names=AWKWARD).save(
        tmp_path / "a.csv"
    )
    with (tmp_path / "a.csv").open(encoding="utf-8", newline="") as file:
        assert not any(cell.startswith(("=", "@")) for row in csv.reader(file) for cell in row)
    assert Dataset.load(tmp_path / "a.csv").groups == AWKWARD


def test_a_name_cannot_lead_out_of_the_folder(tmp_path):
    example(names=["../a", "/b", "..\\c"]).save(tmp_path / "out")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert len(Dataset.load(tmp_path / "out")) == 3


def test_tps_is_written_back_as_it_was(tmp_path, photo, load):
    text = "LM=2\n1.5 10.3\n-1.0 -1.0\nCURVES=1\nPOINTS=1\n3.0 4.1\nIMAGE=a.png\nID=7\nSCALE=0.25\n"
    for name in ("without.tps", "with.tps"):
        load("a.tps", text).save(tmp_path / name)
        assert (tmp_path / name).read_text() == text
        photo("a.png")


def test_labels_with_y_up_are_turned_over_once_their_images_are_there(tmp_path, photo, load):
    data = load("a.tps", "LM=1\n1 2\nIMAGE=a.png\n")
    with pytest.raises(pdmcore.Error, match=r"y up.*a\.png"):
        data.save(tmp_path / "a.xml")
    data.save(tmp_path / "a.csv")
    photo("a.png")
    assert Dataset.load(tmp_path / "a.csv").shapes.tolist() == [[[1, 78]]]


def test_inputs_and_other_images_are_never_overwritten(tmp_path, photo):
    data = again(example(), tmp_path, "pts")
    with pytest.raises(pdmcore.Error, match="is an input"):
        data.save(tmp_path / "out")
    with pytest.raises(pdmcore.Error, match="is there already"):
        Dataset(data.image_paths, SHAPES + 1).save(tmp_path / "out")
    photo("other/2.png", 99)
    with pytest.raises(pdmcore.Error, match=r"2\.png is another image"):
        data.save(tmp_path / "other")
    assert [path.name for path in (tmp_path / "other").iterdir()] == ["2.png"]


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (example(), "a.pts", "holds one shape"),
        (example(), "a.xlsx", "cannot write labels as"),
        (example(), "a.fcsv", "cannot write labels as"),
        (Dataset(None, np.ones((1, 2, 3))), "a.xml", "3-D"),
        (Dataset(None, SHAPES[:1]), "a.asf", "needs every image"),
    ],
)
def test_what_a_format_cannot_hold_is_refused(tmp_path, data, name, cause):
    with pytest.raises(pdmcore.Error, match=cause):
        data.save(tmp_path / name)
    assert not any(tmp_path.iterdir())


@seeded
@given(st.sets(st.frozensets(st.integers(0, 7), min_size=2, max_size=2), min_size=1))
def test_contours_cover_each_edge_of_a_graph_once(edges):
    found = edges_of(contours_of(map(tuple, edges)))
    assert (len(found), set(map(frozenset, found))) == (len(edges), edges)


@pytest.mark.parametrize("format", OUTPUTS)
def test_a_mangled_file_is_read_or_refused_by_an_error_of_ours(tmp_path, format):
    path = example().save(tmp_path / OUTPUTS[format], format=format)[0]
    clean, random, refused = path.read_bytes(), np.random.default_rng(1), 150
    junk = [
        b"",
        b"\n",
        b",",
        b'"',
        b"-",
        b"=",
        b"null",
        b"1e999",
        b"[]",
        b"{}",
        b"\xff",
        b"9" * 30,
        b"<",
    ]
    for _ in range(150):
        start = random.integers(len(clean))
        end = start + random.choice([0, 1, 4, 30, len(clean)])
        path.write_bytes(clean[:start] + junk[random.integers(len(junk))] + clean[end:])
        with suppress(pdmcore.Error):
            assert not np.isinf(Dataset.load(path).shapes).any()
            refused -= 1
    assert 0 < refused < 150


def test_dlib_reads_and_trains_on_what_is_written(tmp_path):
    dlib = pytest.importorskip("dlib")
    data = pdmcore.synthetic.hands(2, size=(160, 120))
    data.names = AWKWARD[:2]
    data.save(tmp_path / "a.xml")
    theirs = dlib.image_dataset_metadata.load_image_dataset_metadata(str(tmp_path / "a.xml"))
    parts = [sorted(image.boxes[0].parts.items()) for image in theirs.images]
    assert_array_equal([[(p.x, p.y) for _, p in box] for box in parts], np.rint(data.shapes))
    options = dlib.shape_predictor_training_options()
    options.cascade_depth = options.num_trees_per_cascade_level = 1
    dlib.train_shape_predictor(str(tmp_path / "a.xml"), str(tmp_path / "a.dat"), options)
    assert (
        dlib.shape_predictor(str(tmp_path / "a.dat"))(
            data.image(0), dlib.rectangle(0, 0, 9, 9)
        ).num_parts
        == 56
    )


@pytest.mark.parametrize("dims", [2, 3])
def test_ktch_reads_what_is_written(tmp_path, dims):
    pytest.importorskip("ktch", minversion="0.11")  # the lowest SciPy brings an older one
    ktch = pytest.importorskip("ktch.io")
    shapes = np.random.default_rng(0).normal(size=(2, 5, dims)) * [[[1e-7]], [[100]]]
    curves = [[shape[:3]] for shape in shapes]
    Dataset(None, shapes, names=["a", "b c"], scales=[0.5, 1e-6], curves=curves).save(
        tmp_path / "a.tps"
    )
    theirs = ktch.read_tps(tmp_path / "a.tps")
    assert_array_equal([one.landmarks for one in theirs], shapes)
    assert_array_equal([one.curves for one in theirs], curves)
    assert [(one.specimen_name, one.scale) for one in theirs] == [("a", 0.5), ("b c", 1e-6)]


def test_a_txt_file_is_written_as_a_table(tmp_path):
    path = tmp_path / "labels.txt"
    assert example().save(path) == [path]
    loaded = Dataset.load(path)
    assert_array_equal(loaded.shapes, SHAPES)
    assert loaded.has_images


def test_asking_for_curves_where_there_are_none_keeps_the_scheme(tmp_path):
    data = example()
    data.save(tmp_path / "a.tps")
    loaded = Dataset.load(tmp_path / "a.tps", curves=True)
    assert loaded.point_names == data.point_names
    assert loaded.contours == data.contours
    assert loaded.mirror == data.mirror


def test_each_animals_name_is_kept_or_its_loss_is_told(tmp_path, hands):
    data = hands.subset(range(2)).replace(individuals=["male", "=female"])
    data.save(tmp_path / "a.json")
    assert Dataset.load(tmp_path / "a.json").individuals == ["male", "=female"]
    with pytest.warns(UserWarning, match="which animal"):
        data.save(tmp_path / "a.tps")
