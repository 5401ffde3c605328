"""StereoMorph, NTS and Morphologika."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import pdmcore
from pdmcore import Contour, Dataset

NAN = [np.nan, np.nan]
SHAPES = [[[1, 2], [3, 4], [5, 6]], [[7, 8], [9, 10], [11, 12]]]


def stereomorph(*rows):
    settings = f"type=matrix rownames=TRUE colnames=FALSE nrow={len(rows)} ncol=2 as.numeric=TRUE"
    body = "".join(f"\t\t{row}\n" for row in rows)
    return f"""<shapes type=list>
\t<scaling.units type=vector names=FALSE length=1 as.numeric=FALSE >cm</scaling.units>
\t<scaling type=vector names=FALSE length=1 as.numeric=TRUE >0.25</scaling>
\t<landmarks.pixel {settings} >\n{body}\t</landmarks.pixel>
\t<curves.pixel type=list>
\t\t<rim type=matrix rownames=FALSE colnames=FALSE nrow=2 ncol=2 as.numeric=TRUE >
\t\t\t1\t1\n\t\t\t2\t2
\t\t</rim>
\t</curves.pixel>
</shapes>
"""


def test_stereomorph_matches_points_by_name_and_finds_its_images(tmp_path, load, photo):
    photo("Images/a.png")
    photo("Images/b.png")
    load("Shapes/a.txt", stereomorph("jaw tip\t1\t2", "eye\t3\t4", "fin\tNA\tNA"))
    load("Shapes/b.txt", stereomorph("fin\t5\t6", "jaw tip\t7\t8"))
    data = Dataset.load(tmp_path)
    assert_array_equal(data.shapes, [[[1, 2], [3, 4], NAN], [[7, 8], NAN, [5, 6]]])
    assert (data.point_names, data.has_images) == (["jaw tip", "eye", "fin"], True)
    assert (data.scales.tolist(), data.units) == ([0.25] * 2, ["cm"] * 2)
    assert data.curves[0][0].tolist() == [[1, 1], [2, 2]]


def test_stereomorph_reconstructions_are_in_3d(load):
    matrix = "<landmarks type=matrix rownames=TRUE colnames=TRUE nrow=2 ncol=3 as.numeric=TRUE >"
    text = f"<shapes type=list>\n{matrix}\n\tx\ty\tz\na\t1\t2\t3\nb\t4\t5\t6\n</landmarks></shapes>"
    assert load("a.txt", text).shapes.tolist() == [[[1, 2, 3], [4, 5, 6]]]


@pytest.mark.parametrize(
    "text",
    [
        '" a comment\n1 2L 6 0 DIM=2\na b\n1 2 3 4 5 6\n7 8 9 10 11 12\n',
        "1 2L 6L 0 dim=2\na\nb\nx1 y1 x2 y2 x3 y3\n1 2 3 4 5\n6 7 8 9 10 11 12\n",
        "1 2B 6 0\na\n1 2\n3 4\n5 6\nb\n7 8\n9 10\n11 12\n",
        "1 2E 6 1 -999 DIM=2\n1 2 3 4 5 6 a\n7 8 9 10 11 12 b\n",
    ],
)
def test_nts_is_read_wherever_its_labels_are(load, text):
    data = load("a.nts", text)
    assert (data.shapes.tolist(), data.names) == (SHAPES, ["a", "b"])


def test_nts_has_its_own_code_for_missing_points(load):
    data = load("a.dta", "1 1L 6 1 9999 Dim=3\n\nskull one\n\n1 2 3\n9999 9999 9999\n")
    assert_array_equal(data.shapes, [[[1, 2, 3], [np.nan] * 3]])
    assert data.names == ["skull one"]


def test_an_nts_file_whose_rows_are_points_is_one_specimen(load):
    data = load("wing.nts", "1 3 2 0 DIM=2\n1 2\n3 4\n5 6\n")
    assert (data.shapes.tolist(), data.names) == (SHAPES[:1], ["wing"])


MORPHOLOGIKA = """[Individuals]\n2\n[landmarks]\n3\n[dimensions]\n2\n[names]\nskull one\nb
[labels]\nSex\n[labelvalues]\nm\nf\n[wireframe]\n1 2\n2 3
[rawpoints]\n'#1\n1 2\n3 4\n5 6\n\n'#2\n7\t8\n9\t10\n11\t12\n"""


def test_morphologika_has_names_and_a_wireframe(load):
    data = load("a.txt", MORPHOLOGIKA)
    assert (data.shapes.tolist(), data.names) == (SHAPES, ["skull one", "b"])
    assert data.contours == [Contour(range(3))]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.nts", "1 1 6 0\n1 2 3 4 5 6\n", "line 1: .* add DIM=2 or DIM=3"),
        ("a.nts", "1 2 4 0\n1 2 3 4 5\n", "line 1: .* 8 values, but 5 follow"),
        ("a.nts", "3 2 2 0\n1\n2 1\n", "line 1: expected a header such as"),
        ("a.txt", MORPHOLOGIKA[:-6], "need 6 lines of points, but 5"),
        ("a.txt", MORPHOLOGIKA.replace("[dimensions]", ""), r"nothing under \[dimensions\]"),
        ("a.txt", stereomorph("a\t1\t2")[:-250], "cut off"),
    ],
)
def test_a_damaged_or_ambiguous_file_is_refused_with_the_cause(load, name, text, cause):
    with pytest.raises(pdmcore.Error, match=f"{name}.*{cause}"):
        load(name, text)


def test_the_sliders_and_exports_of_a_tps_project_are_passed_over(tmp_path, load):
    (tmp_path / "aligned.nts").write_text("1 1 4 0\n1 2 3 4\n")
    (tmp_path / "sliders.nts").write_text("1 2 3 0\n1 2 3\n2 3 4\n")
    load("a.tps", "LM=2\n1 2\n3 4\nID=w\n")
    assert Dataset.load(tmp_path).names == ["w"]
