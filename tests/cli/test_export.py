"""With a stand-in for the built site. tests/web exports the real one."""

import json
import shutil

import pytest

import pdmcore
from pdmcore import _core, ready
from pdmcore.cli import export, main
from support.programs import ROOT

CASCADE, ASM = (ROOT / "tests" / "stored" / name for name in ("cascade.pdm", "asm.pdm"))


@pytest.fixture(autouse=True)
def built(tmp_path, monkeypatch):
    folder = tmp_path / "built"
    (folder / "pdmcore").mkdir(parents=True)
    (folder / "index.html").write_text("the page")
    (folder / "pdmcore" / "core.wasm").write_text("the core")
    (folder / "sources.sha256").write_text(f"{_core.SOURCE_DIGEST}\n")
    monkeypatch.setattr(export, "SITE", folder)
    return folder


@pytest.fixture
def site(tmp_path):
    return tmp_path / "my site"


def exported(model, site, *options):
    return main(["export", str(model), "-o", str(site), *options]) == 0


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_export_writes_the_page_and_takes_a_new_model_later(site, capsys):
    page = {"index.html": b"the page", "pdmcore/core.wasm": b"the core"}
    for model in (CASCADE, ASM):
        assert exported(model, site)
        files = files_in(site)
        assert json.loads(files.pop("models.json")) == [{"name": "model.pdm", "file": "model.pdm"}]
        assert files == page | {"model.pdm": model.read_bytes()}
    assert f"--directory '{site}'" in capsys.readouterr().out


def test_with_no_model_the_page_offers_the_ready_ones(site, monkeypatch):
    monkeypatch.setattr(ready, "FOLDER", CASCADE.parent)
    assert main(["export", "-o", str(site)]) == 0
    choices = json.loads((site / "models.json").read_text())
    assert [choice["name"] for choice in choices] == ready.names()
    for choice in choices:
        published = pdmcore.load(choice["name"]).published()
        assert (site / choice["file"]).read_bytes() == published.to_bytes()
    assert exported("ready:asm", site)
    (choice,) = json.loads((site / "models.json").read_text())
    assert (site / choice["file"]).read_bytes() == ASM.read_bytes()


def test_an_exported_model_does_not_tell_its_pictures(site):
    own = CASCADE.with_name("cascade_3.pdm")
    assert exported(own, site)
    assert "fingerprints" in pdmcore.load(own).training
    assert b"fingerprints" not in (site / "model.pdm").read_bytes()


def test_the_credits_go_with_the_ready_models(site):
    assert main(["export", "-o", str(site)]) == 0
    for name in ready.names():
        beside = site / "ready" / f"{ready.file_of(name).name}.NOTICE"
        assert beside.read_text("utf-8") == pdmcore.load(name).credits
        assert "creativecommons.org/licenses/by/4.0" in beside.read_text("utf-8")


@pytest.mark.parametrize("name", ["index.html", "model.pdm", "models.json"])
def test_a_file_of_the_users_is_replaced_only_by_force(site, name, capsys):
    site.mkdir()
    (site / name).write_text("mine")
    (site / "notes.txt").write_text("notes")
    assert not exported(CASCADE, site)
    assert f"{name} is there already" in capsys.readouterr().err
    assert files_in(site) == {name: b"mine", "notes.txt": b"notes"}
    assert exported(CASCADE, site, "--force")
    assert files_in(site)[name] != b"mine"
    assert files_in(site)["notes.txt"] == b"notes"


@pytest.mark.parametrize("name", ["index.html", "models.json"])
def test_a_page_that_was_edited_is_kept(site, name):
    assert exported(CASCADE, site)
    (site / name).write_text("edited")
    before = files_in(site)
    assert not exported(ASM, site)
    assert files_in(site) == before


def test_the_model_itself_is_never_overwritten(site, capsys):
    site.mkdir()
    shutil.copy(CASCADE, site / "model.pdm")
    assert not exported(site / "model.pdm", site, "--force")
    assert "is an input" in capsys.readouterr().err
    assert not exported(site / "model.pdm", site / "model.pdm", "--force")
    assert "needs a folder" in capsys.readouterr().err
    assert files_in(site) == {"model.pdm": CASCADE.read_bytes()}


def test_a_failure_half_way_writes_nothing(site):
    (site / "model.pdm").mkdir(parents=True)
    assert not exported(CASCADE, site)
    assert files_in(site) == {}


def test_a_module_that_is_stale_or_missing_is_refused(site, built, capsys):
    (built / "sources.sha256").write_text("0" * 64)
    assert not exported(CASCADE, site)
    assert "come from different sources" in capsys.readouterr().err
    shutil.rmtree(built)
    assert not exported(CASCADE, site)
    assert "run `make web && pip install .`" in capsys.readouterr().err
    assert not site.exists()
