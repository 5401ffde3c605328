"""Runs the manual's shell examples and scripts. `make test-manual` sets up what they need."""

import os
import re
import shutil
import sys

import pytest

from support.manual import OTHER_PAGES, examples_of, is_script
from support.programs import run
from tests.manual.running import run_line
from tests.video.rtsp import rtsp_camera

# What is run in place of the few words that cannot be run as they stand.
SUBSTITUTES = {
    r"pip install": r"\g<0> --dry-run --no-deps",  # tests/packaging makes the real installs.
    r"make web": "make --dry-run web",  # `make test-manual` has just run it.
    r"python -m recipes\.\w+": r"\g<0> --help",  # These take hours, and their sources.
    r"http\.server": r"\g<0> 0",  # any free port
    r"your-program": "head -n 3",
    r"pdmcore .*--show": r"xvfb-run -a \g<0>",
}


@pytest.mark.parametrize(
    "page", [page for page in OTHER_PAGES if examples_of(page, "sh")], ids=lambda page: page.name
)
def test_the_commands_run(page, workplace, rendered_hand):
    # This page installs the library in the home folder.
    home = {"HOME": str(workplace)} if page.name == "embed.md" else {}
    environment = os.environ | home | {"BROWSER": "true", "PYTHONUNBUFFERED": "1"}
    where = {"cwd": workplace, "env": environment}
    with rtsp_camera(rendered_hand.image, "TCP") as camera:
        for command in "".join(examples_of(page, "sh")).splitlines():
            for words, substitute in (SUBSTITUTES | {r"rtsp://\S+": camera}).items():
                command = re.sub(words, substitute, command)
            if model := re.match(r"pdmcore train .*-o (\S+)", command):
                # The reader has no such file yet, and the command would not replace a stand-in.
                (workplace / model[1]).unlink(missing_ok=True)
            run_line(command, **where)
            if output := re.search(r"annotate .*-o (\S+)", command):
                # The user leaves the page with a model.
                shutil.copy(workplace / "hand.pdm", workplace / output[1] / "model.pdm")


@pytest.mark.parametrize(
    "script",
    [
        pytest.param(example, id=page.name)
        for page in OTHER_PAGES
        for example in filter(is_script, examples_of(page, "python"))
    ],
)
def test_a_script_runs_by_itself(script, workplace):
    (workplace / "script.py").write_text(script)
    assert run(sys.executable, "script.py", cwd=workplace, timeout=900).strip()
