"""LabelMe, CVAT and Label Studio, in the layouts that the tools export."""

import base64
import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pdmcore
from pdmcore import Contour, Dataset

NAN = [np.nan, np.nan]
HALF = 0.5  # These tools measure from the picture's corner.


def mark(label, *points, kind="point", **more):
    return {"label": label, "points": points, "shape_type": kind, "group_id": None} | more


@pytest.fixture
def labelme(tmp_path, photo):
    """Writes a picture and its LabelMe file for each list of marks, and loads the folder."""

    def write_and_load(*pictures, **options):
        for number, marks in enumerate(pictures):
            photo(f"p{number}.png")
            root = {"version": "5.4.1", "shapes": marks, "imagePath": f"p{number}.png"}
            root |= {"imageData": None, "imageHeight": 80, "imageWidth": 100}
            (tmp_path / f"p{number}.json").write_text(json.dumps(root))
        return Dataset.load(tmp_path, **options)

    return write_and_load


def test_labelme_points_are_matched_by_name_whatever_the_order_of_clicking(labelme):
    data = labelme(
        [mark("tail", [5, 6])],
        [mark("nose", [1, 2]), mark("tail", [3, 4], flags={"occluded": True})],
        [mark("tail", [7, 8]), mark("nose", [9, 10])],
    )
    assert_array_equal(data.shapes + HALF, [[NAN, [5, 6]], [[1, 2], [3, 4]], [[9, 10], [7, 8]]])
    assert data.visible.tolist() == [[False, True], [True, False], [True, True]]
    assert (data.point_names, data.has_images) == (["nose", "tail"], True)


def test_a_label_typed_in_another_case_is_the_same_point_and_a_misspelt_one_is_named(labelme):
    assert labelme(animal(20), [mark("Nose ", [1, 2])], animal(30)).point_names == ["nose", "tail"]
    assert labelme(*[[mark("a", [1, 2]), mark("A", [3, 4])]] * 3).point_names == ["a", "A"]
    with pytest.warns(UserWarning, match="p1.json: no other object has 'nsoe'"):
        labelme(animal(20), [mark("nsoe", [1, 2]), mark("tail", [3, 4])], animal(30))


def test_a_picture_that_is_only_embedded_is_read(tmp_path, load, photo):
    photo("gone.png", level=77)
    embedded = base64.b64encode((tmp_path / "gone.png").read_bytes()).decode()
    (tmp_path / "gone.png").unlink()
    root = {"shapes": animal(20), "imagePath": "gone.png", "imageData": embedded}
    assert_array_equal(load("a.json", json.dumps(root)).image(0), np.full((80, 100), 77))


def test_numbered_labels_are_in_the_order_of_their_numbers(labelme):
    data = labelme([mark("p10", [1, 2]), mark("p2", [3, 4]), mark("p1", [5, 6])])
    assert data.point_names == ["p1", "p2", "p10"]
    assert_array_equal(data.shapes[0, :, 0] + HALF, [5, 3, 1])


def test_points_with_one_label_are_in_the_order_of_drawing(labelme):
    data = labelme([mark("lm", [5, 6]), mark("lm", [1, 2]), mark("lm", [3, 4])])
    assert_array_equal(data.shapes[0, :, 0] + HALF, [5, 1, 3])
    with pytest.raises(pdmcore.Error, match=r"p2.json: 'lm' has 1 points, but 2"):
        labelme([mark("lm", [1, 2])] * 2, [mark("lm", [1, 2])] * 2, [mark("lm", [1, 2])])


def animal(x, box=None, **more):
    marks = [mark("nose", [x, 10], **more), mark("tail", [x, 30], **more)]
    if box:
        marks.append(mark(box, [x - 8, 5], [x + 8, 40], kind="rectangle", **more))
    return marks


@pytest.mark.parametrize(
    "marks",
    [animal(20, group_id=0) + animal(60, group_id=1), animal(20, "cat") + animal(60, "cat")],
    ids=["groups", "boxes"],
)
def test_objects_in_one_picture_are_told_apart(labelme, marks):
    data = labelme(marks)
    assert_array_equal(data.shapes[..., 0] + HALF, [[20, 20], [60, 60]])
    assert (data.names, data.has_images) == (["p0_1", "p0_2"], True)


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        (animal(20) + animal(60), "'nose' is there twice"),
        (animal(20, "cat") + animal(24, "cat"), "lies in two boxes"),
        (animal(20, "cat") + animal(60, "dog"), "choose one of cat, dog with category="),
    ],
)
def test_objects_that_cannot_be_told_apart_are_refused(labelme, marks, cause):
    with pytest.raises(pdmcore.Error, match=cause):
        labelme(marks)


def test_a_category_names_classes_or_the_labels_of_marks(labelme):
    marks = animal(20, "cat") + animal(60, "dog")
    assert labelme(marks, category="dog").shapes[:, 0, 0] + HALF == [60]
    assert len(labelme(marks, category="cat,dog")) == 2
    assert labelme([*animal(20), mark("ruler", [1, 1])], category="nose,tail").shapes.shape[1] == 2


def test_outlines_are_landmarks_only_where_there_are_no_points(labelme):
    outline = mark("leaf", [1, 2], [9, 2], [5, 8], kind="polygon")
    assert labelme([outline]).contours == [Contour(range(3), closed=True)]
    data = labelme([*animal(20), outline])
    assert data.point_names == ["nose", "tail"]
    assert_array_equal(data.curves[0][0] + HALF, outline["points"])


def test_objects_with_no_point_in_common_must_be_chosen_between(labelme):
    wing = mark("wing", [1, 2], [3, 4], kind="linestrip")
    leaf = mark("leaf", [5, 6], [7, 8], kind="linestrip")
    with pytest.raises(pdmcore.Error, match="choose 'wing' or 'leaf'"):
        labelme([wing], [leaf])
    with pytest.warns(UserWarning, match="wing,leaf are read as parts of one object"):
        labelme([wing, leaf], [wing, leaf])


SKELETON = """<meta><task><id>3</id><labels>
<label><name>bird</name><type>skeleton</type><svg>
&lt;line data-type="edge" data-node-from="2" data-node-to="3"&gt;&lt;/line&gt;
&lt;circle data-node-id="1" data-label-name="beak"&gt;&lt;/circle&gt;
&lt;circle data-node-id="2" data-label-name="wing"&gt;&lt;/circle&gt;
&lt;circle data-node-id="3" data-label-name="tail"&gt;&lt;/circle&gt;</svg></label>
<label><name>beak</name><parent>bird</parent></label>
<label><name>wing</name><parent>bird</parent></label>
<label><name>tail</name><parent>bird</parent></label></labels>
<original_size><width>100</width><height>80</height></original_size></task></meta>"""


def skeleton(x, attributes='label="bird"', keyframe=1, outside=0):
    return f"""<skeleton {attributes} z_order="0">
<points label="tail" keyframe="{keyframe}" outside="{outside}" occluded="1" points="{x},30.00"/>
<points label="beak" keyframe="{keyframe}" outside="{outside}" occluded="0" points="{x},10.00"/>
<points label="wing" keyframe="{keyframe}" outside="1" occluded="0" points="{x},20.00"/>
</skeleton>"""


def cvat(body):
    return f'<?xml version="1.0" encoding="utf-8"?>\n<annotations>{SKELETON}{body}</annotations>'


def test_cvat_skeletons_have_their_declared_order_edges_and_hidden_points(load, photo):
    photo("images/Train/a.png")
    image = '<image id="0" name="a.png" subset="Train" width="100" height="80">'
    data = load("annotations.xml", cvat(f"{image}{skeleton(20)}{skeleton(60)}</image>"))
    assert_array_equal(data.shapes[1] + HALF, [[60, 10], NAN, [60, 30]])
    assert data.visible.tolist() == [[True, False, False]] * 2
    assert (data.point_names, data.contours) == (["beak", "wing", "tail"], [Contour([1, 2])])
    assert data.has_images


def test_cvat_runs_of_points_with_one_label_are_each_an_object(load):
    runs = '<points label="fly" points="1,2;3,4"/><points label="fly" points="5,6;7,8"/>'
    data = load("a.xml", cvat(f'<image name="a.png">{runs}<tag label="day"/></image>'))
    assert_array_equal(data.shapes + HALF, [[[1, 2], [3, 4]], [[5, 6], [7, 8]]])
    assert data.point_names is None


def test_cvat_tracks_give_their_key_frames(load, photo):
    photo("images/frame_000000.PNG")
    photo("images/frame_000002.PNG")
    frames = [
        skeleton(20, 'frame="0" keyframe="1"'),
        skeleton(30, 'frame="1" keyframe="0"', keyframe=0),
        skeleton(40, 'frame="2" keyframe="0"'),
        skeleton(40, 'frame="3" keyframe="1"', outside=1),
    ]
    with pytest.warns(UserWarning, match="left out 1 shape that CVAT interpolated"):
        data = load("annotations.xml", cvat(f'<track label="bird">{"".join(frames)}</track>'))
    assert_array_equal(data.shapes[:, 0, 0] + HALF, [20, 40])
    assert data.image_names == ["frame_000000.PNG", "frame_000002.PNG"]


def test_cvat_tracks_of_single_points_make_one_shape_a_frame(load):
    def track(label, y):
        placed = f'<points frame="4" keyframe="1" outside="0" points="5,{y}"/>'
        gone = f'<points frame="5" keyframe="1" outside="1" points="5,{y}"/>'
        return f'<track label="{label}">{placed}{gone}</track>'

    data = load("a.xml", cvat(track("nose", 1) + track("ear", 2)))
    assert_array_equal(data.shapes + HALF, [[[5, 1], [5, 2]]])
    assert data.names == ["frame_000004"]


def region(label, x, y, **more):
    value = {"x": x, "y": y, "width": 0.4, "keypointlabels": [label]}
    size = {"original_width": 100, "original_height": 80, "image_rotation": 0}
    return (
        {"type": "keypointlabels", "from_name": "kp", "to_name": "img", "value": value}
        | size
        | more
    )


def task(*annotations, image="/data/upload/1/3f2a91c0-a.png"):
    return {"id": 1, "data": {"img": image}, "annotations": annotations}


POSE = [region("nose", 10, 25), region("tail", 50, 50)]
POSE_PIXELS = [[[10, 20], [50, 40]]]


@pytest.mark.parametrize(
    ("address", "file"),
    [
        ("/data/upload/1/3f2a91c0-a.png", "a.png"),
        ("/data/upload/1/3f2a91c0-a.png", "images/3f2a91c0-a.png"),
        ("/data/local-files/?d=flies/day%201/a.png", "day 1/a.png"),
        ("s3://bucket/flies/a.png", "a.png"),
    ],
)
def test_label_studio_finds_the_picture_behind_an_address(load, photo, address, file):
    photo(file)
    data = load("export.json", json.dumps([task({"result": POSE}, image=address)]))
    assert_allclose(data.shapes + HALF, POSE_PIXELS)
    assert data.has_images


def test_label_studio_uploads_of_one_name_do_not_share_a_picture(load, photo):
    photo("a.png")
    addresses = "/data/upload/1/3f2a91c0-a.png", "/data/upload/1/00000000-a.png"
    data = load("export.json", json.dumps([task({"result": POSE}, image=a) for a in addresses]))
    assert data.image_paths == [None, None]


def test_label_studio_reads_the_latest_annotation_and_no_prediction(load):
    wrong = [region("nose", 1, 1), region("tail", 2, 2)]
    annotations = [
        {"id": 1, "result": wrong},
        {"id": 2, "result": POSE},
        {"id": 3, "result": wrong, "was_cancelled": True},
    ]
    tasks = [task(*annotations), task() | {"predictions": [{"result": wrong}]}]
    with pytest.warns(UserWarning, match="several annotations"):
        assert_allclose(load("export.json", json.dumps(tasks)).shapes + HALF, POSE_PIXELS)


def test_label_studio_json_min_gives_the_same_shape(load):
    values = [one["value"] | {"original_width": 100, "original_height": 80} for one in POSE]
    data = load("export.json", json.dumps([{"img": "/data/upload/1/a.png", "id": 1, "kp": values}]))
    assert_allclose(data.shapes + HALF, POSE_PIXELS)


def test_label_studio_boxes_are_turned_about_their_first_corner(load):
    box = {"x": 60, "y": 10, "width": 50, "height": 75, "rotation": 90, "rectanglelabels": ["fly"]}
    text = json.dumps([task({"result": [region("", 0, 0, value=box), *POSE]})])
    assert_allclose(load("export.json", text, category="fly").shapes + HALF, POSE_PIXELS)


def test_label_studio_points_belong_to_their_parent_or_their_related_box(load):
    box = {"x": 0, "y": 0, "width": 100, "height": 100, "rectanglelabels": ["fly"]}
    results = [
        region("", 0, 0, id="A", value=box),
        region("", 0, 0, id="B", value=box),
        region("nose", 10, 25, id="1", parentID="A"),
        region("nose", 20, 25, id="2", parentID="B"),
        region("tail", 30, 25, id="3", parentID="B"),
        region("tail", 40, 25, id="4"),
        {"type": "relation", "from_id": "4", "to_id": "A"},
        region("", 0, 0, id="4", type="choices", value={"choices": ["Occluded"]}),
    ]
    data = load("export.json", json.dumps([task({"result": results})]))
    assert_allclose(data.shapes[..., 0] + HALF, [[10, 40], [20, 30]])
    assert data.visible.tolist() == [[True, False], [True, True]]


@pytest.mark.parametrize(
    ("name", "contents", "expected"),
    [
        ("a.json", '{"regions": []}', ["labelme", '"imagePath"', "label-studio", "coco"]),
        ("a.xml", "<annotation><object/></annotation>", ["dlib", "cvat", "<points label="]),
        ("a.txt", "some notes\n", ["stereomorph", "[rawpoints]", "nts", "yolo"]),
    ],
)
def test_an_unknown_layout_is_answered_with_those_expected(load, name, contents, expected):
    with pytest.raises(pdmcore.Error, match=name) as raised:
        load(name, contents)
    assert [word for word in expected if word not in str(raised.value)] == []
