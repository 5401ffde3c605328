"""DICOM is shown under its window, and gives its pixel spacing."""

from functools import partial

import imagecodecs
import numpy as np
import pytest
from pydicom import uid

from pdmcore.images import image_size, list_images, pixel_spacing, read_image, write_image
from support.dicom import item, write_dicom

RAMP = np.tile(np.arange(-1000, 1000, 10, dtype="i2"), (50, 1))
WINDOWED = np.clip((RAMP - 39.5) / 399 + 0.5, 0, 1) * 255
WINDOW = {"WindowCenter": [40, 500], "WindowWidth": [400, 2000]}


def gap(path, expected):
    return np.abs(read_image(path) - expected).max()


def test_the_first_window_applies_to_rescaled_values(tmp_path):
    stored = ((RAMP + 1000) // 2).astype("u2")
    path = write_dicom(
        tmp_path / "a.dcm", [stored], RescaleSlope=2, RescaleIntercept=-1000, **WINDOW
    )
    assert gap(path, WINDOWED) <= 0.5
    assert image_size(path) == (200, 50)


def test_monochrome1_has_white_at_zero(tmp_path):
    path = write_dicom(tmp_path / "a.dcm", [RAMP], "MONOCHROME1", **WINDOW)
    assert gap(path, 255 - WINDOWED) <= 0.5


@pytest.mark.parametrize(
    "compression",
    [
        (uid.JPEGLosslessSV1, partial(imagecodecs.jpeg8_encode, lossless=True, bitspersample=16)),
        (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
    ],
)
def test_lossless_jpeg_with_signed_values(tmp_path, compression):
    path = write_dicom(tmp_path / "a.dcm", [RAMP], compression=compression, **WINDOW)
    assert gap(path, WINDOWED) <= 0.5


def test_with_no_window_the_stated_padding_is_left_out(tmp_path):
    padded = RAMP.copy()
    padded[:10] = -1500
    path = write_dicom(tmp_path / "a.dcm", [padded], PixelPaddingValue=-1500)
    assert read_image(path)[30] == pytest.approx(np.linspace(0, 255, 200), abs=2)


def test_colour_comes_as_bgr(tmp_path):
    rgb = np.full((4, 6, 3), (10, 20, 30), "u1")
    assert (read_image(write_dicom(tmp_path / "a.dcm", [rgb], "RGB")) == (30, 20, 10)).all()


def test_an_enhanced_file_keeps_window_and_spacing_in_its_groups(tmp_path):
    shared = item(
        FrameVOILUTSequence=[item(**WINDOW)], PixelMeasuresSequence=[item(PixelSpacing=[2, 3])]
    )
    path = write_dicom(tmp_path / "a.dcm", [RAMP, -RAMP], SharedFunctionalGroupsSequence=[shared])
    assert gap(path, WINDOWED) <= 0.5
    assert pixel_spacing(path) == (3, 2)


def test_spacing_is_across_and_then_down(tmp_path):
    write_image(tmp_path / "a.png", RAMP)
    write_dicom(tmp_path / "IM0001", [RAMP], ImagerPixelSpacing=[0.1, 0.2])
    write_dicom(tmp_path / "1.2.840.7", [RAMP], PixelSpacing=[0, 0])
    assert [pixel_spacing(path) for path in list_images(tmp_path)] == [None, None, (0.2, 0.1)]


def test_a_table_of_bytes_is_looked_up_by_twelve_bits(tmp_path):
    table = item()
    table.add_new("LUTDescriptor", "US", [4096, 0, 8])
    table.add_new("LUTData", "US", (np.arange(4096) // 16).tolist())
    stored = (RAMP + 1000).astype("u2") * 2
    assert gap(write_dicom(tmp_path / "a.dcm", [stored], VOILUTSequence=[table]), stored // 16) == 0


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ({"EstimatedRadiographicMagnificationFactor": 1.1}, 0.1),
        ({"DistanceSourceToDetector": 1100, "DistanceSourceToPatient": 1000}, 0.1),
        ({"PixelSpacing": [0.09] * 2, "EstimatedRadiographicMagnificationFactor": 1.1}, 0.09),
    ],
)
def test_a_radiographs_spacing_is_that_at_the_object(tmp_path, stated, expected):
    path = write_dicom(tmp_path / "a.dcm", [RAMP], ImagerPixelSpacing=[0.11, 0.11], **stated)
    assert pixel_spacing(path) == pytest.approx((expected, expected))


@pytest.mark.filterwarnings("ignore:.*component IDs")
@pytest.mark.parametrize(
    "compression",
    [
        (uid.JPEGLosslessSV1, partial(imagecodecs.jpeg8_encode, lossless=True)),
        (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
        (uid.HTJ2KLossless, partial(imagecodecs.htj2k_encode, reversible=True, rgb=False)),
    ],
)
def test_compressed_colours_are_those_of_the_plain_file(tmp_path, compression):
    ybr = np.full((32, 40, 3), (100, 94, 200), "u1")
    path = write_dicom(tmp_path / "a.dcm", [ybr], "YBR_FULL", compression)
    assert gap(path, np.array((40, 60, 201))) <= 1
