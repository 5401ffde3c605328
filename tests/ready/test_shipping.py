"""What an app that ships a ready model passes on."""

import pytest

import pdmcore


@pytest.mark.parametrize("name", pdmcore.ready.names())
def test_a_ready_model_is_small_and_anonymous_and_has_its_credits(name):
    model = pdmcore.load(name)
    assert len(model.to_bytes()) < 3e6
    assert "fingerprints" not in model.training
    assert "Permission is hereby granted" in model.credits
    assert model.credits in (pdmcore.ready.FOLDER / "NOTICE").read_text("utf-8")
