"""TIFF and DICOM stacks give the frames and the times that they state."""

import os

import imagecodecs
import numpy as np
import pytest
import tifffile
from pydicom import uid

import pdmcore
from pdmcore.video import read_frames
from support.dicom import write_dicom
from tests.video.numbered import read

PAGES = np.arange(12, dtype="u1")[:, None, None] * np.ones((16, 16), "u1")


def levels(frames):
    return [int(frame.image[0, 0, 0]) for frame in frames]


@pytest.mark.parametrize(
    ("name", "shape", "stated", "pages", "last"),
    [
        ("a.tif", (12,), {"axes": "TYX", "finterval": 2, "tunit": "ms"}, range(12), 0.022),
        ("a.tif", (12,), {"axes": "TYX", "finterval": 2, "tunit": "min"}, range(12), 1320),
        ("a.tif", (3, 2, 2), {"axes": "TZCYX", "finterval": 1}, [0, 4, 8], 2),
        ("a.tif", (6, 2), {"axes": "ZCYX"}, range(0, 12, 2), 5 / 30),
        ("a.ome.tif", (2, 6), {"axes": "CTYX", "TimeIncrement": 1}, range(6), 5),
        (
            "a.ome.tif",
            (12,),
            {"axes": "TYX", "Plane": {"DeltaT": [*range(3, 14), 20]}},
            range(12),
            17,
        ),
    ],
)
def test_a_tiffs_axes_and_times_are_its_own(tmp_path, name, shape, stated, pages, last):
    stack = PAGES.reshape(*shape, 16, 16)
    tifffile.imwrite(tmp_path / name, stack, imagej=name == "a.tif", metadata=stated)
    frames, said, _ = read(tmp_path / name)
    assert (levels(frames), frames[-1].time) == (list(pages), pytest.approx(last))
    assert ["2 slices" in one for one in said] == [True] * (stated["axes"] == "TZCYX")


@pytest.mark.parametrize("options", [{"imagej": True}, {"photometric": "minisblack"}])
def test_a_stack_with_one_header_gives_every_frame(tmp_path, options):
    tifffile.imwrite(tmp_path / "a.tif", PAGES, truncate=True, **options)
    assert levels(read_frames(tmp_path / "a.tif")) == list(range(12))


def test_dicom_may_time_each_frame(tmp_path):
    write_dicom(tmp_path / "a.dcm", PAGES[:3], FrameTimeVector=[0, 250, 500])
    assert [frame.time for frame in read_frames(tmp_path / "a.dcm")] == [0, 0.25, 0.75]


@pytest.mark.parametrize("compression", [None, (uid.JPEGLSLossless, imagecodecs.jpegls_encode)])
def test_a_cut_off_dicom_gives_its_frames_and_then_says_so(tmp_path, compression):
    path = write_dicom(tmp_path / "a.dcm", PAGES.astype("u2"), compression=compression)
    os.truncate(path, path.stat().st_size - 120)
    frames, _, error = read(path)
    assert 9 <= len(frames) < 12
    assert "cut off" in error


def test_a_stated_count_past_the_limit_is_refused(tmp_path):
    write_dicom(tmp_path / "a.dcm", PAGES[:1], NumberOfFrames=2_000_000_000)
    with pytest.raises(pdmcore.Error, match="2,000,000,000 pages"):
        read_frames(tmp_path / "a.dcm")


def test_given_levels_hold_for_every_frame(tmp_path):
    write_dicom(tmp_path / "a.dcm", PAGES.astype("u2") * 100, WindowCenter=50, WindowWidth=10)
    assert levels(read_frames(tmp_path / "a.dcm", levels=(0, 2550))) == list(range(0, 120, 10))
