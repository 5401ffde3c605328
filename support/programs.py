"""Running other programs from tests."""

import subprocess
from pathlib import Path

ROOT = Path(__file__).parent.parent


def run(*words, **options):
    """A program's standard output. If it fails, the test does, with all that it printed."""
    done = subprocess.run(list(map(str, words)), capture_output=True, check=False, **options)
    shown = (done.stdout + done.stderr).decode(errors="replace")
    assert done.returncode == 0, f"{words} gave {done.returncode}:\n{shown[-6000:]}"
    return done.stdout.decode()


def build(name, *definitions, source=ROOT, targets=()):
    """Configures and builds a CMake project in build/`name`, and returns that folder."""
    folder = ROOT / "build" / name
    run("cmake", "-S", source, "-B", folder, "-G", "Ninja", *(f"-D{one}" for one in definitions))
    run("cmake", "--build", folder, *(("--target", *targets) if targets else ()))
    return folder
