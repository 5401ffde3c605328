import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy

import pdmcore
from pdmcore.model.file import Contents, Exact, encode
from support.scenes import box_of, mean_distance
from tests.stored.make import NAMES

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(scope="module")
def file():
    return (STORED / "cascade.pdm").read_bytes()


@pytest.mark.parametrize("name", NAMES)
def test_a_stored_model_reproduces_its_fit(name):
    model, labels = pdmcore.load(STORED / f"{name}.pdm"), np.loadtxt(STORED / "hand.txt")
    assert model.kind == name.split("_")[0]
    (found,) = model.find(STORED / "hand.ppm")
    fit = model.fit(STORED / "hand.ppm", box_of(labels))
    assert mean_distance(found.points, labels) < 2.5
    assert mean_distance(fit.points, labels) < 2.5
    assert mean_distance(fit.points, np.loadtxt(STORED / f"{name}.txt")) < 0.25


@pytest.mark.parametrize(("name", "features"), [("cascade", "descriptors"), ("aam", "texture")])
def test_the_upgrade_names_each_kind_and_changes_no_value(name, features):
    released = safetensors.numpy.load_file(STORED / f"{name}.pdm")
    upgraded = Contents((STORED / f"{name}.pdm").read_bytes()).group()
    for old_name, values in released.items():
        new_name = (
            old_name.replace("features.", f"features.{features}.")
            .replace("judge.", "judge.linear.")
            .replace("detector.", "detector.template.")
        )
        np.testing.assert_array_equal(upgraded[new_name], values, strict=True)


@pytest.mark.parametrize("name", NAMES)
def test_upgraded_tensors_make_a_current_file_that_fits_alike(name):
    old = pdmcore.load(STORED / f"{name}.pdm")
    contents = Contents(old.to_bytes())
    file = encode(Exact(contents.group()), contents.kind, contents.about)
    assert b'"version":"3"' in file
    (before,), (after,) = (model.find(STORED / "hand.ppm") for model in (old, pdmcore.load(file)))
    np.testing.assert_array_equal(after.points, before.points)
    assert after.confidence == before.confidence


@pytest.mark.parametrize(
    ("old", "new", "unknown"),
    [
        ("asm.patches.", "asm.blobs.", "a tensor .*'steps.0.asm.blobs.biases'"),
        ("steps.1.asm.", "steps.1.snake.", "a kind of part .*'steps.1.snake'"),
        ("judge.linear.", "judge.oracle.", "a kind of part .*'judge.oracle'"),
        ("detector.template.", "detector.forest.", "a kind of part .*'detector.forest'"),
    ],
)
def test_a_part_that_is_not_known_asks_for_an_upgrade(old, new, unknown):
    contents = Contents((STORED / "asm.pdm").read_bytes())
    tensors = {name.replace(old, new): values for name, values in contents.group().items()}
    with pytest.raises(pdmcore.Error, match=f"{unknown}: upgrade pdmcore"):
        pdmcore.load(encode(tensors, contents.kind, contents.about))


@pytest.mark.parametrize("name", ["extra", "shape.extra", "appearance.modes", "steps.9.x"])
def test_a_tensor_that_nothing_reads_is_refused(file, name):
    contents = Contents(file)
    tensors = contents.group() | {name: np.zeros(3)}
    with pytest.raises(pdmcore.Error, match=f"a tensor .*'{name}': upgrade pdmcore"):
        pdmcore.load(encode(tensors, contents.kind, contents.about))


def test_an_unknown_kind_of_model_asks_for_an_upgrade(file):
    contents = Contents(file)
    with pytest.raises(pdmcore.Error, match=r"a kind of model .*'forest': upgrade pdmcore"):
        pdmcore.load(encode(contents.group(), "forest", contents.about))


def test_a_tensors_type_follows_from_its_value_and_not_its_name():
    values = {"wide": np.ones(2), "count": 3, "bytes": np.ones(2, np.int8), "absent": None}
    stored = safetensors.numpy.load(encode({"shape": values, "b": Exact(values)}))
    assert {name: array.dtype.name for name, array in stored.items()} == {
        "shape.wide": "float32",
        "shape.count": "int32",
        "shape.bytes": "int8",
        "b.wide": "float64",
        "b.count": "int64",
        "b.bytes": "int8",
    }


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
        (
            "steps.0.regression.features.descriptors.points",
            lambda points: points + 99,
            "out of range",
        ),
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
