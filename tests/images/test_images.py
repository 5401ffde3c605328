"""Any picture that a user brings becomes the same 8-bit pixels."""

import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from PIL import Image

import pdmcore
from pdmcore._base.opencv import cv2
from pdmcore.images import as_pixels, image_size, list_images, read_image, write_image

DEPTHS = {
    "uint16": lambda a: a.astype(np.uint16) * 257,
    "uint16 shifted": lambda a: a.astype(np.uint16) << 8,
    "12 bits in 16": lambda a: a.astype(np.uint16) << 4,
    "big-endian": lambda a: (a.astype(np.uint16) * 257).astype(">u2"),
    "int64": lambda a: a.astype(np.int64),
    "float 0..1": lambda a: a.astype(np.float32) / 255,
    "float 0..255": lambda a: a.astype(float),
}


@pytest.fixture(scope="module")
def picture():
    return pdmcore.synthetic.hand(0, size=(160, 120)).image


def gap(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(int) - b).max()


@pytest.mark.parametrize("depth", DEPTHS)
@pytest.mark.parametrize("dimming", [1, 2])
def test_one_picture_gives_the_same_pixels_at_every_depth(picture, depth, dimming):
    picture = picture // dimming
    assert gap(as_pixels(DEPTHS[depth](picture)), picture) <= 1


@pytest.mark.parametrize(
    ("low", "high", "kind"), [(30000, 30400, "u2"), (-1000, 400, "i2"), (0, 1e-4, "f4")]
)
def test_a_medical_image_keeps_its_contrast(low, high, kind):
    ramp = np.tile(np.linspace(0, 1, 250), (200, 1))
    assert gap(as_pixels((low + ramp * (high - low)).astype(kind)), ramp * 255) <= 2


def test_hot_pixels_do_not_darken_a_twelve_bit_image(picture):
    deep = picture.astype(np.uint16) << 4
    deep[10, 10] = deep[60, 80] = 65535
    assert gap(as_pixels(deep)[70:], picture[70:]) <= 1


def test_nan_and_infinite_pixels_leave_the_others_alone(picture):
    floats = picture / 255
    floats[:5], floats[5:10] = np.nan, np.inf
    pixels = as_pixels(floats)
    assert (pixels[:5] == 0).all()
    assert gap(pixels[10:], picture[10:]) == 0
    assert not as_pixels(np.full((4, 4), np.nan)).any()


def test_a_region_is_converted_as_it_is_in_the_whole_frame(picture):
    pixels = as_pixels(picture / 255, region=(-20, 30.5, 50, 60))
    assert gap(pixels[30:61, :51], picture[30:61, :51]) == 0
    assert not pixels[70:].any()


def test_eight_bit_views_pass_through_with_no_copy(picture):
    for view in (picture[::-1], picture[::2, ::2], picture[..., ::-1], picture[..., :1]):
        assert np.shares_memory(as_pixels(view), picture)


def test_converting_an_array_imports_no_image_library():
    script = (
        "import sys, numpy; from pdmcore.images import as_pixels; as_pixels(numpy.eye(3));"
        "assert not {'cv2', 'PIL', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (None, "imread"),
        (np.zeros((0, 4)), "empty"),
        (np.zeros((3, 9, 9)), "shape"),
        (np.eye(2) * 1j, "complex"),
    ],
)
def test_what_is_no_image_is_refused_with_the_cause(image, cause):
    with pytest.raises(pdmcore.Error, match=cause):
        as_pixels(image)


def test_a_pil_image_and_a_path_in_any_script_give_bgr(picture, tmp_path):
    write_image(tmp_path / "手 №1.PNG", picture)
    assert gap(as_pixels(str(tmp_path / "手 №1.PNG")), picture) == 0
    assert gap(as_pixels(Image.fromarray(picture[..., ::-1]).convert("RGBA")), picture) == 0


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("channels", [0, slice(None)])
def test_a_file_of_twelve_bits_keeps_its_levels(picture, tmp_path, suffix, channels):
    cv2.imwrite(str(tmp_path / f"deep{suffix}"), picture[..., channels].astype(np.uint16) << 4)
    assert gap(read_image(tmp_path / f"deep{suffix}"), picture[..., channels]) <= 1


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif"])
def test_exif_orientation_is_applied_as_a_viewer_does(picture, tmp_path, orientation, suffix):
    upright, turned = picture[..., ::-1], picture[..., ::-1].transpose(1, 0, 2)
    stored = [upright, upright[:, ::-1], upright[::-1, ::-1], upright[::-1]]
    stored += [turned, turned[::-1], turned[::-1, ::-1], turned[:, ::-1]]
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = tmp_path / f"photo{suffix}"
    options = {"quality": 100, "subsampling": 0} if suffix == ".jpg" else {}
    Image.fromarray(stored[orientation - 1]).save(path, exif=exif, **options)
    assert image_size(path) == (160, 120)
    with Image.open(path) as opened:
        assert max(gap(read_image(path), picture), gap(as_pixels(opened), picture)) <= 5


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".bmp"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_cut_off_image_is_named(picture, tmp_path, capfd, suffix, kept):
    path = tmp_path / f"broken{suffix}"
    write_image(path, picture)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(ValueError, match="broken"):
        read_image(path)
    assert capfd.readouterr().err == ""


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = chunk(b"IHDR" + struct.pack(">IIBBBBB", 60000, 60000, 8, 0, 0, 0, 0))
    (tmp_path / "huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT"))
    with pytest.raises(pdmcore.Error, match=r"huge\.png is too large"):
        read_image(tmp_path / "huge.png")


def test_a_folder_is_listed_in_natural_order_without_strays(tmp_path):
    for name in ("f10.JPG", "f2.png", "F1.jpeg", "Thumbs.db", "._f2.png", "notes.txt"):
        (tmp_path / name).touch()
    (tmp_path / "folder.png").mkdir()
    assert [path.name for path in list_images(tmp_path)] == ["F1.jpeg", "f2.png", "f10.JPG"]
