"""A folder that holds a rendered stand-in for every file that the manual's commands name."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import cv2
import numpy as np
import pytest
from matplotlib.cbook import get_sample_data

import pdmcore
from pdmcore import synthetic
from pdmcore.images import read_image, write_image
from pdmcore.video import VideoWriter
from support.programs import ROOT, run

SIZE = (320, 240)


def write_clip(path, frames):
    with VideoWriter(path) as video:
        for scene in synthetic.clip(frames, size=SIZE, tone=0.4):
            video.write(scene.image)


def hands_beside_a_face(count, seed):
    """So that one folder serves the examples of both ready models."""
    face = cv2.resize(read_image(get_sample_data("grace_hopper.jpg", asfileobj=False)), (205, 240))
    hands = synthetic.hands(count, seed=seed, size=SIZE)
    images = [np.hstack([hands.image(index), face]) for index in range(count)]
    names = [f"person{index}_left" for index in range(count)]
    return pdmcore.Dataset(images, hands.shapes, names=names, contours=hands.contours)


def write_cvat(path, data):
    root = ElementTree.Element("annotations")
    for index, (image, points) in enumerate(zip(data.image_paths, data.shapes, strict=True)):
        write_image(path.parent / "images" / image.name, data.image(index))
        picture = ElementTree.SubElement(root, "image", id=str(index), name=image.name)
        listed = ";".join(f"{x},{y}" for x, y in points)
        ElementTree.SubElement(picture, "points", label="hand", points=listed)
    ElementTree.ElementTree(root).write(path)


def write_label_studio(path, data):
    height, width = data.image(0).shape[:2]
    common = {"type": "keypointlabels", "original_width": width, "original_height": height}

    def task(image, points):
        regions = [
            common | {"value": {"x": x, "y": y, "keypointlabels": [f"point {number}"]}}
            for number, (x, y) in enumerate(100 * points / (width, height))
        ]
        return {"data": {"img": image.name}, "annotations": [{"result": regions}]}

    path.write_text(json.dumps(list(map(task, data.image_paths, data.shapes))))


@pytest.fixture(scope="session")
def stand_ins(tmp_path_factory, cascade, rendered_hand):
    folder = tmp_path_factory.mktemp("stand-ins")
    hands_beside_a_face(20, seed=0).save(folder / "photos")
    hands_beside_a_face(5, seed=500).save(folder / "test-photos")
    photos = pdmcore.Dataset.load(folder / "photos")
    for name in ("wings.tps", "taught.csv"):
        photos.save(folder / name)
    pdmcore.Dataset.load(folder / "test-photos").save(folder / "new.tps")
    write_cvat(folder / "cvat-export" / "annotations.xml", photos)
    write_label_studio(folder / "project-1.json", photos)
    for name in ("new.png", "photo.png"):
        write_image(folder / name, rendered_hand.image)
    for name in ("hand.pdm", "paw.pdm"):
        cascade.save(folder / name)
    write_clip(folder / "clip.mp4", 60)
    for name in ("a.mp4", "b.mp4"):
        write_clip(folder / "clips" / name, 10)
    shutil.copy(
        folder / "clips" / "a.mp4", folder / "0"
    )  # A file of that name is read as camera 0.
    return folder


@pytest.fixture
def workplace(stand_ins, tmp_path):
    """A copy of the stand-ins, beside links that make the folder a clone as well."""
    shutil.copytree(stand_ins, tmp_path, dirs_exist_ok=True)
    for name in {Path(file).parts[0] for file in run("git", "ls-files", cwd=ROOT).splitlines()}:
        (tmp_path / name).symlink_to(ROOT / name)
    return tmp_path
