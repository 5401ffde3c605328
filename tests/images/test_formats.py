"""Each image format is read as a viewer shows it."""

import os
import shutil
import struct
import zlib
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, PngImagePlugin

import pdmcore
from pdmcore.images import as_pixels, image_size, list_images, orientation, read_image, write_image

CASES = Path(__file__).parent / "cases"
GREY = np.array(Image.open(CASES / "expected_grey.png"))
RGB = np.array(Image.open(CASES / "expected_rgb.png"))
BGR = RGB[..., ::-1]
XMP = '<x:xmpmeta><rdf:Description tiff:Orientation="6"/></x:xmpmeta>'


def check(path, expected, within=1):
    pixels = read_image(path)
    assert (pixels.shape, pixels.dtype) == (expected.shape, np.uint8)
    assert image_size(path) == expected.shape[1::-1]
    assert np.abs(pixels.astype(int) - expected).mean() <= within


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("grey_turned.tif", np.rot90(GREY, -1)),
        ("rgb16_planar.tif", BGR),
        ("rgbf32.tif", BGR),
        ("rgb12.ppm", BGR),
        ("rgb12.jp2", BGR),
        ("white0_16.tif", GREY),
        ("gf64.tif", GREY),
        ("rgb_upside_down.tif", BGR[::-1, ::-1]),
        ("stack.tif", GREY),
    ],
)
def test_deep_planar_and_turned_files(name, expected):
    check(CASES / name, expected)


def test_a_turned_avif():
    check(CASES / "a.avif", BGR[::-1, ::-1], within=6)


def test_a_turned_tiff_that_pillow_has_opened():
    with Image.open(CASES / "grey_turned.tif") as picture:
        assert (as_pixels(picture) == np.rot90(GREY, -1)).all()


@pytest.mark.parametrize(
    ("mode", "compression"),
    [
        ("1", "group4"),
        ("1", "group3"),
        ("1", "raw"),
        ("L", "tiff_lzw"),
        ("P", "packbits"),
        ("RGB", "jpeg"),
        ("RGBA", "tiff_adobe_deflate"),
        ("CMYK", "tiff_lzw"),
        ("YCbCr", "raw"),
        ("YCbCr", "jpeg"),
        ("LAB", "raw"),
    ],
)
def test_tiffs_of_every_colour_space_and_compression(tmp_path, mode, compression):
    picture = Image.fromarray(RGB).convert(mode)
    picture.save(tmp_path / "a.tif", compression=compression)
    with Image.open(tmp_path / "a.tif") as saved:
        source = saved if compression == "jpeg" else picture
        expected = np.array(source.convert("L" if mode in ("1", "L") else "RGB"))
    check(tmp_path / "a.tif", expected if expected.ndim == 2 else expected[..., ::-1])


def test_a_thumbnail_that_comes_first_is_not_the_picture(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(GREY[::4, ::4], subfiletype=1)
        tiff.write(GREY)
    check(tmp_path / "a.tif", GREY)


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (b"P1 2 1 1 0\n", [[0, 255]]),
        (b"P2\n# note\n2 1\n15\n0 15\n", [[0, 255]]),
        (b"P5 2 1 15\n\x00\x0f", [[0, 255]]),
        (b"P6 1 1 255\n\x01\x02\x03", [[[3, 2, 1]]]),
    ],
)
def test_netpbm_is_scaled_by_its_stated_white(tmp_path, contents, expected):
    (tmp_path / "a.pnm").write_bytes(contents)
    assert read_image(tmp_path / "a.pnm").tolist() == expected


def test_size_and_pixels_agree_wherever_the_orientation_is_stored(tmp_path):
    picture = Image.fromarray(GREY)
    exif = Image.Exif()
    exif[0x0112] = 6
    text = PngImagePlugin.PngInfo()
    text.add_itxt("XML:com.adobe.xmp", XMP)
    picture.save(tmp_path / "xmp.png", pnginfo=text)
    picture.save(tmp_path / "xmp.jpg", xmp=XMP.encode(), quality=100)
    picture.save(tmp_path / "exif.jpg", exif=exif, quality=100)
    tifffile.imwrite(tmp_path / "xmp.tif", GREY, extratags=[(700, 1, len(XMP), XMP.encode())])
    plain = imagecodecs.png_encode(GREY.astype("u2") * 257)
    body = b"eXIf" + exif.tobytes()[6:]
    chunk = struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
    (tmp_path / "after_the_pixels.png").write_bytes(plain[:-12] + chunk + plain[-12:])
    for path in tmp_path.iterdir():
        assert orientation(path) == 6, path.name
        check(path, np.rot90(GREY, -1))


@pytest.mark.parametrize("suffix", [".png", ".tif", ".gif", ".webp"])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_a_silhouette_differs_from_its_clear_surround(tmp_path, suffix, level):
    pixels = np.full((40, 60, 4), level, np.uint8)
    pixels[..., 3] = 0
    pixels[10:30, 20:40, 3] = 255
    Image.fromarray(pixels).save(tmp_path / f"a{suffix}", lossless=True)
    seen = read_image(tmp_path / f"a{suffix}").astype(int)
    assert (seen[20, 30] == level).all()
    assert (abs(seen[0, 0] - level) > 120).all()


def test_the_black_silhouette_lies_on_white():
    assert read_image(CASES / "silhouette.png")[[0, 20], [0, 30], 0].tolist() == [255, 0]


def test_heic_is_listed_and_read():
    paths = list_images(CASES / "heic_in_folder")
    assert [path.name for path in paths] == ["s0.jpg", "s1.HEIC"]
    jpeg, heic = map(read_image, paths)
    assert heic.shape == jpeg.shape
    assert image_size(paths[1]) == heic.shape[1::-1]
    assert heic.mean(axis=(0, 1)) == pytest.approx([111.8, 111.8, 113.6], abs=0.7)


@pytest.mark.parametrize("name", ["rgbf32.tif", "heic_in_folder/s1.HEIC", "rgb12.jp2", "rgb12.ppm"])
def test_a_misnamed_file_is_read_and_a_cut_off_one_is_named(tmp_path, name):
    shutil.copy(CASES / name, tmp_path / "a.jpg")
    check(tmp_path / "a.jpg", read_image(CASES / name), within=0)
    os.truncate(tmp_path / "a.jpg", (CASES / name).stat().st_size // 2)
    with pytest.raises(pdmcore.Error, match=r"a\.jpg"):
        read_image(tmp_path / "a.jpg")


@pytest.mark.filterwarnings("error")
def test_a_photo_of_a_hundred_megapixels_gives_no_warning(tmp_path):
    Image.new("1", (11648, 8736)).save(tmp_path / "big.png", compress_level=1)
    assert image_size(tmp_path / "big.png") == (11648, 8736)


def test_no_picture_in_a_folder_is_passed_over_in_silence(tmp_path):
    for name in ("a.png", "no_suffix", "b.png.bak", ".hidden.png", "raw.NEF"):
        shutil.copy(CASES / "expected_grey.png", tmp_path / name)
    (tmp_path / "notes.txt").write_text("P1 is the tip")
    with pytest.warns(UserWarning, match=r": \.hidden\.png, b\.png\.bak, raw\.NEF\. "):
        assert [path.name for path in list_images(tmp_path)] == ["a.png", "no_suffix"]


def test_a_suffix_that_is_not_unicode_is_refused(tmp_path):
    with pytest.raises(pdmcore.Error, match=r"use \.png"):
        write_image(tmp_path / "a.caf\udce9", GREY)
