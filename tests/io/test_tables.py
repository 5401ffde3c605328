"""Tables in each layout, as tools and spreadsheets write them."""

import shutil
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pdmcore
from pdmcore import Dataset

CASES = Path(__file__).parent / "cases"
NAN = [np.nan, np.nan]
HANDS = np.loadtxt(CASES / "csv_no_header/labels.csv", delimiter=",").reshape(3, 7, 2)
TWO = [[[1.5, 2], [3, 4.25]], [[5, 6], [7, 8]]]


@pytest.mark.filterwarnings("ignore:.*has no header")
@pytest.mark.parametrize(
    ("case", "pictured"),
    [
        ("csv_numbered_header", True),
        ("csv_no_header", False),
        ("csv_one_point_a_row", True),
        ("imagej_results", True),
        ("imagej_xy_text", True),
        ("openface_2d_and_3d", False),
    ],
)
def test_every_layout_gives_the_same_hands(case, pictured):
    data = Dataset.load(CASES / case)
    assert_array_equal(data.shapes, HANDS)
    assert data.image_names == (["s0.jpg", "s1.jpg", "s2.jpg"] if pictured else [None] * 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", ["csv_digit_names", "csv_box_xy"])
def test_a_box_is_not_taken_for_points(case):
    data = Dataset.load(CASES / case)
    assert data.point_names == ["nose", "tail", "ear"]
    assert data.shapes.tolist() == [[[10, 20], [30, 21], [31, 40]]]


def test_coordinates_that_are_not_read_are_named(load):
    with pytest.warns(UserWarning, match="centre_x and their y columns are not read"):
        data = load("a.csv", "x1,y1,x2,y2,x3,y3,centre_x,centre_y\n1,2,3,4,5,6,3,4\n")
    assert data.shapes.shape == (1, 3, 2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "text",
    [
        "specimen,landmark,x,y\na,2,3,4.25\nb,2,7,8\na,1,1.5,2\nb,1,5,6\n",
        "id;label;X (px);Y (px)\na;nose;1,5;2\na;tail;3;4,25\nb;tail;7;8\nb;nose;5;6\n",
        "file,x,y\na,1.5,2\na,3,4.25\nb,5,6\nb,7,8\n",
        " \tLabel\tX\tY\n1\ta.tif:0002-0001\t1.5\t2\n2\ta.tif:0004-0003\t3\t4.25\n"
        "3\tb.tif\t5\t6\n4\tb.tif\t7\t8\n5\tMean\t4\t5\n6\tSD\t2\t2\n7\tMin\t1\t2\n8\tMax\t7\t8\n",
        "a.png,1,1.5,2\na.png,2,3,4.25\nb.png,1,5,6\nb.png,2,7,8\n",
        "id,x,y,x,y\na,1.5,2,3,4.25\nb,5,6,7,8\n",
    ],
)
def test_rows_are_gathered_into_their_samples(load, text):
    data = load("t.csv", text)
    assert (data.shapes.tolist(), data.names) == (TWO, ["a", "b"])


def test_a_point_that_a_long_table_leaves_out_is_missing(load):
    data = load("t.csv", "image,part,x,y\na,nose,1,2\na,tail,3,4\nb,tail,7,8\n")
    assert_array_equal(data.shapes, [[[1, 2], [3, 4]], [NAN, [7, 8]]])
    assert data.point_names == ["nose", "tail"]


def test_the_slices_of_a_stack_do_not_take_its_first_page(load, photo):
    photo("s.tif")
    rows = ("1,s.tif:1,1.5,2,1", "2,s.tif:1,3,4.25,1", "3,s.tif:2,5,6,2", "4,s.tif:2,7,8,2")
    data = load("Results.csv", "\n".join([" ,Label,X,Y,Slice", *rows]))
    assert (data.shapes.tolist(), data.image_paths) == (TWO, [None, None])


def test_imagej_results_for_each_picture_find_it_by_their_name(tmp_path, photo):
    for name, (first, second) in zip("ab", TWO, strict=True):
        photo(f"{name}.png")
        rows = f" ,Area,X,Y\n1,0,{first[0]},{first[1]}\n2,0,{second[0]},{second[1]}\n"
        (tmp_path / f"{name}_results.csv").write_text(rows)
    data = Dataset.load(tmp_path)
    assert (data.shapes.tolist(), data.image_names) == (TWO, ["a.png", "b.png"])


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2,3,4.25\n5,6,7,8\n",
        "1,5;2;3;4,25\n5;6;7;8\n",
        "1.5 2 3 4.25\n5 6 7 8\n",
        "Wings\n\na,1.5,2,3,4.25,\nb,5,6,7,8,\n",
        "1,1.5,2,3,4.25\n2,5,6,7,8\n",
        '"","V1","V2","V3","V4"\n"1",1.5,2,3,4.25\n"2",5,6,7,8\n',
    ],
)
def test_a_table_with_no_header_says_how_it_is_read(load, text):
    with pytest.warns(UserWarning, match=r"read as x, y, x, y.*dims=3"):
        assert load("t.csv", text).shapes.tolist() == TWO


@pytest.mark.filterwarnings("error")
def test_dims_settles_a_table_with_no_header(load):
    assert load("t.csv", "7,2,3,4,5,6\n", dims=3).shapes.tolist() == [[[7, 2, 3], [4, 5, 6]]]


def test_openfaces_gaze_and_failed_frames_are_not_landmarks(load):
    text = (
        "frame,face_id,timestamp,confidence,success,gaze_0_x,gaze_0_y,gaze_0_z,x_0,x_1,y_0,y_1\n"
        "1,0,0.0,0.98,1,0.1,0.2,-0.9,1.5,3,2,4.25\n2,0,0.04,0.02,0,0,0,0,9,9,8,8\n"
    )
    with pytest.warns(UserWarning, match="no landmarks: clip_2"):
        data = load("clip.csv", text)
    assert (data.shapes.tolist(), data.confidences) == (TWO[:1], [0.98])


@pytest.mark.parametrize(
    "text", ["id,length,width\na,3.5,4\nb,5,6\n", "7,2,3,4,5\n9,1,2,3,4\n", "nothing here\n"]
)
def test_an_unknown_layout_is_answered_with_those_that_are_known(load, tmp_path, text):
    with pytest.raises(pdmcore.Error, match=r"(?s)t\.csv has no header.*image,x0,y0.*point,x,y"):
        load("t.csv", text)
    with pytest.raises(pdmcore.Error, match=r"(?s)no label files.*t\.csv.*image,x0,y0"):
        Dataset.load(tmp_path)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("part,x,y\nnose,1,2\ntail,3,4\nnose,5,6\n", "line 2: .* point 'nose' 2 times"),
        ("id;x1;y1\na;1.234;567\n", "line 2: the point in '1.234' may mark"),
        ("x1,y1,X1,Y1\n1,2,3,4\n", "two columns are 'X1'"),
    ],
)
def test_a_table_with_two_readings_is_refused(load, text, cause):
    with pytest.raises(pdmcore.Error, match=cause):
        load("t.csv", text)


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16"])
def test_text_is_right_or_the_error_names_the_option(load, tmp_path, encoding):
    contents = "id,x1,y1\nкрыло,1,2\n".encode(encoding)
    with pytest.raises(pdmcore.Error, match=r"not UTF-8 text.*encoding="):
        load("t.csv", contents)
    with pytest.raises(pdmcore.Error, match=r"not UTF-8 text.*encoding="):
        Dataset.load(tmp_path)
    assert Dataset.load(tmp_path, encoding=encoding).names == ["крыло"]


@pytest.mark.filterwarnings("ignore:.*no labels")
def test_deeplabcuts_own_guesses_are_not_labels():
    with pytest.warns(UserWarning, match=r"predictions.*machinelabels"):
        assert Dataset.load(CASES / "dlc_machinelabels").names == ["img001", "img002"]


def test_within_a_deeplabcut_project_paths_count_from_its_root(tmp_path):
    project = shutil.copytree(CASES / "dlc_written", tmp_path / "project")
    (path,) = Dataset.load(project).save(project / "labeled-data/a/new.csv", format="deeplabcut")
    assert path.read_text().splitlines()[3].startswith("labeled-data/a/img001.png,10.0,")
    assert Dataset.load(path).has_images


def test_predictions_in_deeplabcuts_layout_have_names_and_likelihoods(load):
    data = Dataset(None, TWO, point_names=["nose", "tail"], confidences=[0.5, 0.25])
    text = data.as_text("deeplabcut")
    assert text.splitlines()[1:3] == [
        "bodyparts,nose,nose,nose,tail,tail,tail",
        "coords,x,y,likelihood,x,y,likelihood",
    ]
    back = load("t.csv", text)
    assert (back.shapes.tolist(), back.confidences) == (TWO, [0.5, 0.25])


@pytest.mark.parametrize("number", ["{:.0f}", "{:.2f}"])
def test_a_table_loads_in_under_six_times_its_size(tmp_path, number):
    row = ",".join(number.format(100 + 1.37 * at) for at in range(136))
    header = ",".join(f"x{at},y{at}" for at in range(68))
    path = tmp_path / "t.csv"
    path.write_text(f"id,{header}\n" + "".join(f"s{at},{row}\n" for at in range(500)))
    tracemalloc.start()
    try:
        assert len(Dataset.load(path)) == 500
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 6 * path.stat().st_size


@pytest.mark.parametrize(
    "text",
    [
        "x0,y0,x1,y1,x2,y2,visibility0,visibility1,visibility2\n1,2,3,4,,,0.9,0.2,0\n",
        "a_x,a_y,a_v,b_x,b_y,b_v,c_x,c_y,c_v\n1,2,2,3,4,1,0,0,0\n",
        "point,x,y,visible\n2,3,4,False\n1,1,2,True\n3,,,True\n",
    ],
)
def test_a_point_can_be_placed_and_yet_covered(load, text):
    data = load("t.csv", text)
    assert_array_equal(data.shapes, [[[1, 2], [3, 4], NAN]])
    assert data.visible.tolist() == [[True, False, False]]


@pytest.mark.parametrize("names", [None, ["x", "=tail"]])
def test_visibility_comes_back_from_a_table(load, names):
    data = Dataset(None, TWO, visible=[[True, False], [True, True]], point_names=names)
    assert load("t.csv", data.as_text()).visible.tolist() == data.visible.tolist()


def test_a_flawed_first_row_is_not_taken_for_a_title(load):
    assert_array_equal(load("a.txt", "NaN\tNaN\n\t2\n3\t4\n").shapes, [[NAN, NAN, [3, 4]]])
    with pytest.raises(pdmcore.Error, match="line 1: '#DIV/0!' is not a number"):
        load("a.txt", "1\t#DIV/0!\n3\t4\n")


def test_a_misspelt_point_is_pointed_out(load):
    with pytest.warns(UserWarning, match="only one sample has the points 'noze'"):
        load("t.csv", "image,part,x,y\na,nose,1,2\nb,nose,3,4\nc,noze,7,8\n")


@pytest.mark.parametrize(
    "text",
    [
        '"x1" "y1" "x2" "y2"\n"a" 1 2 3 4\n"b" 5 6 7 8\n',
        "Id\tRawCoord1\tRawCoord2\tRawCoord3\tRawCoord4\na\t1\t2\t3\t4\nb\t5\t6\t7\t8\n",
    ],
)
def test_names_stay_with_their_rows_under_a_short_or_numbered_header(load, text):
    data = load("t.txt", text, dims=2)
    assert (data.names, data.shapes.ravel().tolist()) == (["a", "b"], list(range(1, 9)))
