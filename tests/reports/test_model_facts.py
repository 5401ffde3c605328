"""How a model's held-out figures are put into words."""

import pytest

import pdmcore
from pdmcore.evaluation.report import ONE_SCENE
from pdmcore.reports.model_facts import fact_lines, held_out_summary, model_facts
from pdmcore.training.held_out import record
from support.programs import ROOT

LIKE_THESE = {
    "held_out": "a quarter of the pictures, in turn",
    "error": 2.0,
    "median": 1.5,
    "failures": 0.0,
    "variance_share": 0.874,
    "object_size": 200.0,
    "found": 1.0,
    "found_error": 2.25,
    "found_error_scaled": 0.5,
    "scale_unit": "mm",
}
NEW_SUBJECT = LIKE_THESE | {
    "held_out": "1 of the 4 groups (ann\x1b[2J)",
    "error": 9.0,
    "failures": 0.25,
    "variance_share": None,
    "found": 0.0,
    "found_error": None,
}
BOTH = record({"like_these": LIKE_THESE, "new_subject": NEW_SUBJECT})


def test_the_summary_answers_each_question_apart_and_says_what_was_held_out():
    assert held_out_summary(BOTH) == [
        "pictures like these (held out: a quarter of the pictures, in turn)",
        "  with no box: 100.0% found, with a mean error of 2.25 px (0.5 mm)",
        "  from boxes: mean 2.00 px, median 1.50 px, on objects of 200 px; 0.0% of fits failed",
        "  those fits have 87% of the labels' shape variance",
        r"a new video or subject (held out: 1 of the 4 groups (ann\x1b[2J))",
        "  with no box: 0.0% found",
        "  from boxes: mean 9.00 px, median 1.50 px, on objects of 200 px; 25.0% of fits failed",
    ]


def test_the_summary_says_when_no_new_subject_was_held_out():
    lines = held_out_summary(record({"like_these": LIKE_THESE}) | {"one_scene": True})
    assert lines[-2].startswith("a new video or subject: not measured")
    assert lines[-1] == ONE_SCENE


def test_the_facts_give_each_figure_once_under_its_question():
    lines = dict(fact_lines({"training": BOTH | {"images": 40}}))
    assert lines["pictures like these: variance share"] == "87.4%"
    assert lines["a new video or subject: error"] == "9 px"
    assert lines["a new video or subject: held out"] == r"1 of the 4 groups (ann\x1b[2J)"
    assert [label for label in lines if ": " not in label] == ["images"]


@pytest.mark.parametrize("name", ["cascade", "network_2"])
def test_a_model_of_an_earlier_format_has_one_set_of_figures(name):
    model = pdmcore.load(ROOT / "tests" / "stored" / f"{name}.pdm")
    error = model.training["held_out_error"]
    assert f"held out, from boxes: mean {error:.2f} px" in "".join(held_out_summary(model.training))
    assert dict(fact_lines(model_facts(model)))["held out error"] == f"{error:.4g} px"
