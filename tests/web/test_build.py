"""What `make web` builds."""

import re

import pytest

from support.programs import ROOT, run

MOST_BYTES = 400_000


def test_the_whole_module_is_small(site):
    assert sum(path.stat().st_size for path in (site / "pdmcore").iterdir()) < MOST_BYTES


@pytest.mark.parametrize("name", ["kernels_test", "fitting_test"])
def test_the_cores_tests_pass_under_node(name):
    folder = ROOT / "build" / "web"
    run("cmake", "--build", folder, "--target", name)
    assert "portable" in run("node", folder / "cpp" / "tests" / f"{name}.js")


def test_the_declarations_name_what_the_classes_have(site, javascript):
    text = (site / "pdmcore" / "pdmcore.d.ts").read_text()
    declared = {
        name: set(re.findall(r"^  (?:static |readonly )?(\w+)[(:]", body, re.M)) - {"constructor"}
        for name, body in re.findall(r"^export class (\w+).*?\{(.*?)^\}", text, re.M | re.S)
    }
    present = javascript("""
      const model = await Model.load("model.pdm");
      const error = await Model.load(null).catch((error) => error);
      const objects = [model, new Tracker(model), await Picture.from(hand), error];
      return Object.fromEntries(objects.map((object) => {
        const type = object.constructor;
        return [type.name, [object, type, type.prototype].flatMap(Object.getOwnPropertyNames)];
      }));""")
    builtin = {"constructor", "length", "name", "prototype", "message", "stack"}
    assert {name: set(members) - builtin for name, members in present.items()} == declared
