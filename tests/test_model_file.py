import json
from pathlib import Path

import numpy as np
import pytest
import safetensors

import pdmcore
from pdmcore.model_file import Contents, encode
from tests.scenes import box_of, mean_distance

STORED = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def file():
    return (STORED / "cascade.pdm").read_bytes()


@pytest.mark.parametrize("name", ["cascade", "asm", "aam", "aam_appearance"])
def test_a_stored_model_of_format_1_reproduces_its_fit(name):
    model, labels = pdmcore.load(STORED / f"{name}.pdm"), np.loadtxt(STORED / "hand.txt")
    assert model.kind == name.split("_")[0]
    for fit in (
        model.fit(STORED / "hand.ppm", box_of(labels)),
        *model.find(STORED / "hand.ppm")[:1],
    ):
        assert mean_distance(fit.points, labels) < 2.5
    fit = model.fit(STORED / "hand.ppm", box_of(labels))
    assert mean_distance(fit.points, np.loadtxt(STORED / f"{name}.txt")) < 0.25


def test_a_saved_model_comes_back_whole(model, hands, tmp_path):
    model.save(tmp_path / "ręka 手.pdm")
    loaded = pdmcore.load(tmp_path / "ręka 手.pdm")
    assert (type(loaded), loaded.to_bytes(), loaded.contours) == (
        type(model),
        model.to_bytes(),
        hands.contours,
    )


def test_the_safetensors_package_reads_the_file():
    with safetensors.safe_open(STORED / "asm.pdm", "numpy") as opened:
        assert (opened.metadata()["kind"], opened.metadata()["version"]) == ("asm", "1")
        assert json.loads(opened.metadata()["about"])["training"]["images"] > 0
        np.testing.assert_array_equal(
            opened.get_tensor("shape.mean"), pdmcore.load(STORED / "asm.pdm").shape_model.mean
        )


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: b"", "empty or cut off"),
        (lambda file: file[:200], "cut off"),
        (lambda file: file[:-1], "cut off"),
        (lambda file: file + b"\n", "bytes after"),
        (lambda file: file[:-9] + bytes([file[-9] ^ 4]) + file[-8:], "checksum"),
        (lambda file: file.replace(b'"version":"1"', b'"version":"7"'), "version 7, from a newer"),
        (lambda file: b"\x89PNG\r\n\x1a\n" + file, "not a pdmcore model"),
    ],
)
def test_a_spoilt_file_says_what_is_wrong_with_it(file, tmp_path, spoil, cause):
    (tmp_path / "model.pdm").write_bytes(spoil(file))
    with pytest.raises(pdmcore.Error, match=f"model.pdm: .*{cause}"):
        pdmcore.load(tmp_path / "model.pdm")


def test_no_flipped_bit_goes_unnoticed(file):
    rng = np.random.default_rng(0)
    header = 8 + int.from_bytes(file[:8], "little")
    for at in [*range(36), *rng.integers(45, header, 400), *rng.integers(header, len(file), 50)]:
        with pytest.raises(pdmcore.Error):
            pdmcore.load(file[:at] + bytes([file[at] ^ 1 << rng.integers(5)]) + file[at + 1 :])


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("steps.0.regression.features.points", lambda points: points + 99, "out of range"),
        ("steps.0.regression.update", lambda update: update[1:], "wrong shape"),
        ("steps.0.regression.update", lambda update: update * np.nan, "out of range"),
        ("tracking_step", lambda step: step + 64, "out of range"),
        ("shape.mean", lambda mean: np.zeros((5000, 2)), "from 2 to 1800"),
    ],
)
def test_a_file_with_a_true_checksum_is_still_checked(file, name, change, cause):
    contents = Contents(file)
    tensors = contents.group("")
    tensors[name] = change(tensors[name])
    with pytest.raises(pdmcore.Error, match=f"{name} .*{cause}"):
        pdmcore.load(encode(tensors, contents.kind, contents.about))


def test_a_failed_save_leaves_the_old_file(file, tmp_path, monkeypatch):
    def fill_the_disk(path, contents):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    (tmp_path / "model.pdm").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    with pytest.raises(pdmcore.Error, match="No space"):
        pdmcore.load(file).save(tmp_path / "model.pdm")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_missing_file_is_the_built_in_error_too(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"nothing\.pdm"):
        pdmcore.load(tmp_path / "nothing.pdm")
