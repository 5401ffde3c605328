"""A real (0, 0) or (-1, -1) stays real, a mark is missing, and a doubt names the option."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pdmcore
from pdmcore import Dataset

CASES = Path(__file__).parent / "cases"
HANDS = pdmcore.synthetic.hands(8, size=(160, 120)).shapes.round(2)
HIDDEN = np.random.default_rng(0).random(HANDS.shape[:2]) < 0.05


def table(shapes, columns="id,note"):
    header = ",".join(f"x{at},y{at}" for at in range(shapes.shape[1]))
    rows = (f"s{at},," + ",".join(map(str, shape.ravel())) for at, shape in enumerate(shapes))
    return "\n".join([f"{columns},{header}", *rows])


def marked(mark, shapes=HANDS):
    return np.where(HIDDEN[..., None], mark, shapes)


@pytest.mark.parametrize("columns", ["id,note", "name,tag", "name,image"])
@pytest.mark.parametrize("mark", [0, -1, -999])
def test_a_plain_mark_is_missing_whatever_the_columns_are_called(load, columns, mark):
    with pytest.warns(UserWarning, match=rf"read as missing.*missing={mark}.*missing=\[\]"):
        data = load("t.csv", table(marked(mark), columns))
    assert_array_equal(data.shapes, marked(np.nan))


@pytest.mark.parametrize("mark", [0, -1])
def test_a_mark_in_pts_is_judged_as_the_file_has_it(tmp_path, mark):
    for at, shape in enumerate(marked(mark, HANDS + 1)):
        rows = "\n".join(f"{x} {y}" for x, y in shape)
        (tmp_path / f"{at}.pts").write_text(f"version: 1\n{{\n{rows}\n}}\n")
    with pytest.warns(UserWarning, match=f"missing={mark}"):
        assert_allclose(Dataset.load(tmp_path).shapes, marked(np.nan))
    assert_allclose(Dataset.load(tmp_path, missing=mark).shapes, marked(np.nan))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("columns", ["id,note", "id,tag"])
def test_shapes_that_are_registered_on_the_origin_keep_it(load, columns):
    shapes = np.array([[[0, 0], [1, 0], [0.5, 0.4]], [[0, 0], [1, 0], [0.6, 0.3]]])
    assert_array_equal(load("t.csv", table(shapes, columns)).shapes, shapes)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("value", [0, -1])
def test_a_point_that_lies_where_its_landmark_belongs_is_real(load, value):
    shapes = HANDS.copy()
    shapes[2] = shapes[2] - shapes[2, 0] + value
    assert_array_equal(load("t.csv", table(shapes)).shapes, shapes)


@pytest.mark.filterwarnings("error")
def test_minus_one_is_real_in_centred_tps_unless_it_lies_far_outside(load):
    assert Dataset.load(CASES / "tps_centred_minus_one").shapes[0, 0].tolist() == [-1, -1]
    data = load("t.tps", "LM=3\n-1 -1\n-0.3 0.2\n0.3 -0.2\n")
    assert_array_equal(data.shapes, [[[np.nan] * 2, [-0.3, 0.2], [0.3, -0.2]]])


def test_a_doubtful_point_is_kept_and_the_option_settles_it(load, recwarn):
    text = "x1,y1,x2,y2,x3,y3\n0,0,30,40,50,10\n"
    assert load("t.csv", text).shapes[0, 0].tolist() == [0, 0]
    assert "missing=0" in str(recwarn.pop().message)
    assert load("t.csv", text, missing=[]).shapes[0, 0].tolist() == [0, 0]
    assert np.isnan(load("t.csv", text, missing=0).shapes[0, 0]).all()
    assert not recwarn


def test_a_specimen_of_zeros_was_never_digitised():
    with pytest.warns(UserWarning, match=r"no landmarks: c\.jpg"):
        data = Dataset.load(CASES / "tps_geomorph_undigitised")
    assert data.image_names == ["a.jpg", "b.jpg"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["a.csv", "a.tps", "folder"])
def test_real_points_on_the_marks_come_back_from_a_save(tmp_path, name):
    shapes = HANDS.copy()
    shapes[0, :4] = [[0, 0], [-1, -1], [-2, -2], [np.nan, np.nan]]
    Dataset(None, shapes).save(tmp_path / name)
    assert_array_equal(Dataset.load(tmp_path / name).shapes, shapes)
