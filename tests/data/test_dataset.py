"""A Dataset checks what it is given, and keeps its parts together."""

import pickle
import weakref

import numpy as np
import pytest

import pdmcore
from pdmcore import Contour, Dataset

SHAPES = np.arange(24.0).reshape(4, 3, 2)


def test_a_subset_keeps_everything_about_its_samples_and_pickles():
    images = [np.full((4, 5), at, np.uint8) for at in range(4)]
    data = Dataset(
        images,
        SHAPES,
        names=list("abcd"),
        groups=[1, 1, 2, 2],
        scales=[1, 2, None, 4],
        mirror=[2, 1, 0],
    )
    part = pickle.loads(pickle.dumps(data.subset([3, 0])))
    assert (part.names, part.groups, part.mirror) == (["d", "a"], [2, 1], (2, 1, 0))
    assert (part.image(0)[0, 0], part.image_size(0)) == (3, (5, 4))
    assert np.array_equal(part.scaled_shapes(), [4 * SHAPES[3], SHAPES[0]])
    assert data.subset(np.array([False, True, False, True])).names == ["b", "d"]


def test_shapes_alone_give_an_error_only_when_an_image_is_needed():
    data = Dataset(None, SHAPES)
    assert (len(data), data.has_images) == (4, False)
    with pytest.raises(FileNotFoundError, match="sample 2 has no image"):
        data.image(2)


def test_half_a_point_is_a_missing_point():
    assert np.isnan(Dataset(None, [[[1, np.nan], [2, 3]]]).shapes[0, 0]).all()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"shapes": SHAPES[0]}, r"\(n, points, 2 or 3\)"),
        ({"shapes": [SHAPES[0], SHAPES[1, :2]]}, "shape 1 has 2 points"),
        ({"shapes": SHAPES + np.inf}, "infinite"),
        ({"images": ["a.png"]}, "1 images for 4"),
        ({"images": "photos/"}, "must be a list"),
        ({"contours": [Contour(range(4))]}, "point 3"),
        ({"contours": [[0, 1]]}, "Contour"),
        ({"mirror": [0, 0, 1]}, "once"),
        ({"mirror": [1, 2, 0]}, "takes point 0 to 1"),
        ({"scales": [1, 1, -1, 1]}, "positive"),
        ({"attributes": [1, 0, 1, 0]}, "attributes must be a dict"),
        ({"attributes": {"age": [1, 2, 3]}}, "'age' must be a number for each of the 4"),
        ({"attributes": {"age": 3}}, "'age' must be a number for each"),
        ({"attributes": {"age": list("wxyz")}}, "'age' must be a number for each"),
        ({"attributes": {"age": [1, 2, 3, np.inf]}}, "'age' must be a number for each"),
        ({"attributes": {7: [1, 2, 3, 4]}}, "name must be printable text, not 7"),
        ({"attributes": {"": [1, 2, 3, 4]}}, "name must be printable text"),
        ({"attributes": {"a\nb": [1, 2, 3, 4]}}, "name must be printable text"),
        ({"groups": "folder"}, "sample 0 has neither"),
        ({"groups": "subject"}, "must be a list"),
    ],
)
def test_a_bad_argument_is_refused_with_the_cause(arguments, cause):
    with pytest.raises(pdmcore.Error, match=cause):
        Dataset(**{"images": None, "shapes": SHAPES} | arguments)


def test_pictures_from_a_generator_are_not_kept_in_memory():
    alive = []

    def pictures():
        for level in range(4):
            picture = np.full((4, 5 + level, 3), level, np.uint8)
            alive.append(weakref.ref(picture))
            yield picture

    data = Dataset(pictures(), SHAPES)
    assert not any(reference() is not None for reference in alive)
    part = pickle.loads(pickle.dumps(data.subset([3, 1])))
    assert [data.image(2).max(), part.image(0).max(), part.image_size(1)] == [2, 3, (6, 4)]


def test_replace_changes_only_what_is_named():
    data = Dataset(None, SHAPES, scales=[2] * 4, names=list("abcd"))
    scaled = data.replace(shapes=data.scaled_shapes(), scales=None)
    assert (scaled.names, scaled.scales, data.scales[0]) == (data.names, None, 2)
    assert np.array_equal(scaled.shapes, 2 * SHAPES)
    with pytest.raises(pdmcore.Error, match="no 'scale'"):
        data.replace(scale=None)


def test_scales_in_different_units_are_never_mixed():
    with pytest.raises(pdmcore.Error, match="mm and an unnamed unit"):
        Dataset(None, SHAPES, scales=[1] * 4, units=["mm", "mm", "mm", None]).scaled_shapes()


def test_a_closed_contours_path_ends_where_it_began():
    assert (Contour([2, 0, 1], closed=True).path, Contour([2, 0]).path) == ((2, 0, 1, 2), (2, 0))


def test_covered_and_missing_points_are_not_visible():
    shapes = SHAPES.copy()
    shapes[1, 0] = np.nan
    data = Dataset(None, shapes, visible=np.tile([True, True, False], (4, 1)))
    assert data.subset([1, 0]).visible.tolist() == [[False, True, False], [True, True, False]]
    assert data.replace(shapes=SHAPES).visible[1].tolist() == [True, True, False]
    with pytest.raises(pdmcore.Error, match=r"visibility >= 0\.5"):
        Dataset(None, SHAPES, visible=np.full((4, 3), 0.7))


def test_attributes_follow_their_samples():
    ages = np.array([30.0, 40, np.nan, 60])
    data = Dataset(None, SHAPES, attributes={"age": ages, "left": [True, False, None, True]})
    ages[:] = 0
    part = pickle.loads(pickle.dumps(data.subset([3, 2]).replace(names=["a", "b"])))
    np.testing.assert_equal(part.attributes, {"age": [60, np.nan], "left": [1, np.nan]})
    assert data.replace(attributes=None).attributes == {}


@pytest.mark.parametrize(
    ("rule", "groups"),
    [
        ("folder", ["ann", "ann", "ann", "bo"]),
        ("video", ["ann/walk", "ann/walk", "ann/run", "bo/walk"]),
    ],
)
def test_groups_can_be_the_folder_or_the_video(rule, groups):
    names = ["all/ann/walk_001.png", "all/ann/walk_12.png", "all/ann/run7.png", "all/bo/walk_1.png"]
    assert Dataset(names, SHAPES, groups=rule).groups == groups
    from_windows = [name.replace("/", "\\") for name in names]
    assert Dataset(None, SHAPES, image_names=from_windows).replace(groups=rule).groups == groups


def test_without_depth_keeps_all_but_the_third_coordinate():
    deep = np.dstack([SHAPES, np.ones((4, 3))])
    flat = Dataset(None, deep, attributes={"age": range(4)}).without_depth()
    np.testing.assert_equal((flat.shapes, flat.attributes), (SHAPES, {"age": np.arange(4)}))
