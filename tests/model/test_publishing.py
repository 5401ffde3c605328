import numpy as np
import pytest

import pdmcore
from pdmcore.model.file import Exact, encode
from support.programs import ROOT

STORED = ROOT / "tests" / "stored"


@pytest.mark.parametrize("name", ["cascade", "aam", "cascade_2", "network_2", "network_3"])
def test_a_published_model_of_any_format_fits_alike_and_keeps_its_credits(name, tmp_path):
    model = pdmcore.load(STORED / f"{name}.pdm")
    model.published('© Zoë\'s laboratory\n"CC BY"').save(tmp_path / "public.pdm")
    public = pdmcore.load(tmp_path / "public.pdm")
    start = np.loadtxt(STORED / "hand.txt").reshape(-1, 2) + 1
    own, theirs = (one.fit(STORED / "hand.ppm", start=start) for one in (model, public))
    assert np.array_equal(own.points, theirs.points)
    assert own.confidence == theirs.confidence
    assert "fingerprints" not in public.training
    assert model.credits == ""
    assert public.published().credits == '© Zoë\'s laboratory\n"CC BY"'


def test_the_names_of_its_groups_are_left_out():
    contents = pdmcore.load(STORED / "cascade_3.pdm")._contents
    words = {"held_out": "1 of the 5 groups (patient 17)"}
    about = contents.about | {"training": words | {"new_subject": words}}
    public = pdmcore.load(encode(Exact(contents.group()), "cascade", about)).published()
    assert b"patient" not in public.to_bytes()
    assert public.training["new_subject"] == {"held_out": "1 of the 5 groups"}
