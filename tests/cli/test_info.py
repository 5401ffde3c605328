import json

from pdmcore.cli import main


def test_info_describes_each_kind_of_model(model, tmp_path, capsys):
    path = tmp_path / "hand.pdm"
    model.save(path)
    assert main(["info", str(path), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["kind"], facts["points"]) == (model.kind, 56)
    assert (facts["file_bytes"], facts["training"]) == (path.stat().st_size, model.training)
    assert main(["info", str(path)]) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["shape", "modes", str(model.shape_model.n_modes)] in lines


def test_an_aams_page_shows_its_shape_texture_and_appearance_modes(aam, tmp_path, capsys):
    path = tmp_path / "hand.pdm"
    aam.save(path)
    assert main(["info", str(path), "-o", str(tmp_path / "hand.html")]) == 0
    page = (tmp_path / "hand.html").read_text()
    assert page.count('type="range"') == aam.shape_model.n_modes
    assert page.count('alt="Texture"') == page.count('alt="Appearance"') == 18
    assert main(["info", str(path), "-o", str(path)]) == 1
    assert "is an input" in capsys.readouterr().err
