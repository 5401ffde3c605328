"""The installed library, and the examples built against it."""

import os
import re
from pathlib import Path

import numpy as np
import pytest

import pdmcore
from pdmcore.images import read_image
from support.programs import ROOT, build, run

EXAMPLES = ROOT / "cpp" / "examples"
MODEL, PICTURE = (ROOT / "tests" / "stored" / name for name in ("cascade.pdm", "hand.ppm"))

pytestmark = pytest.mark.xdist_group("release")


@pytest.fixture(scope="module")
def prefix():
    folder = ROOT / "build" / "installed"
    library = build("release", "PDMCORE_TESTS=ON", "CMAKE_INSTALL_LIBDIR=lib")
    run("cmake", "--install", library, "--prefix", folder, "--strip")
    return folder


def check_finder(program, **options):
    (fit,) = pdmcore.load(MODEL).find(PICTURE)
    confidence, *points = map(float, run(program, MODEL, PICTURE, **options).split())
    assert confidence == pytest.approx(fit.confidence, abs=1e-3)
    np.testing.assert_allclose(points, fit.points.ravel(), atol=1e-3)


def check_ready_models(folder):
    copies = {file.name: file.read_bytes() for file in folder.glob("*.pdm")}
    files = map(pdmcore.ready.file_of, pdmcore.ready.names())
    assert "face.pdm" in copies
    assert copies == {file.name: file.read_bytes() for file in files}


def test_the_cores_own_tests_pass(prefix):
    assert "100% tests passed" in run(
        "ctest", "--test-dir", prefix.parent / "release", "--output-on-failure"
    )


@pytest.mark.parametrize(
    ("processor", "tables"), [("core2duo", ["scalar"]), ("Nehalem", ["scalar", "portable"])]
)
def test_an_old_processor_gets_the_kernels_that_it_can_run(prefix, processor, tables):
    program = prefix.parent / "release" / "cpp" / "tests" / "fitting_test"
    assert f"{tables[-1]}: as expected" in run("qemu-x86_64", "-cpu", processor, program, *tables)


def test_the_examples_get_the_same_points_as_python(prefix):
    programs = build("examples", f"CMAKE_PREFIX_PATH={prefix}", source=EXAMPLES)
    check_finder(programs / "find")
    frames = [np.roll(read_image(PICTURE), shift, axis=1) for shift in range(8)]
    tracker = pdmcore.Tracker(pdmcore.load(MODEL))
    expected = [
        [at, track.id, *track.points.ravel()]
        for at, frame in enumerate(frames)
        for track in tracker.update(frame)
    ]
    printed = run(
        programs / "track", MODEL, *frames[0].shape[1::-1], input=np.array(frames).tobytes()
    )
    assert len(expected) >= 4
    np.testing.assert_allclose(np.loadtxt(printed.splitlines()), expected, atol=1e-3)


@pytest.mark.parametrize("linking", [[], ["--static"]], ids=["shared", "static"])
def test_pkg_config_links_a_c_program_that_starts_from_a_private_prefix(prefix, tmp_path, linking):
    environment = os.environ | {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
    flags = run("pkg-config", *linking, "--cflags", "--libs", "pdmcore", env=environment).split()
    run(
        "cc",
        "-std=c99",
        "-Wall",
        "-pedantic",
        "-Werror",
        *linking,
        EXAMPLES / "find.c",
        *flags,
        "-o",
        tmp_path / "find",
    )
    check_finder(tmp_path / "find", env={})


def test_a_c_program_for_the_released_header_and_soname_still_runs(prefix, tmp_path):
    released, program = Path(__file__).with_name("released"), tmp_path / "program"
    linking = f"-L{prefix}/lib", "-l:libpdmcore.so.0.1", f"-Wl,-rpath,{prefix}/lib"
    run("cc", f"-I{released}", released / "program.c", *linking, "-o", program)
    grey = np.ascontiguousarray(read_image(PICTURE)[..., 1])
    printed = run(program, MODEL, *grey.shape[::-1], input=grey.tobytes())
    model = pdmcore.load(MODEL)
    expected = [
        one[0].points.ravel() for one in (model.find(grey), pdmcore.Tracker(model).update(grey))
    ]
    np.testing.assert_allclose(np.loadtxt(printed.splitlines()), expected, atol=1e-3)


def test_cmake_and_pkg_config_give_the_folder_of_the_ready_models(prefix):
    environment = os.environ | {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
    folder = Path(run("pkg-config", "--variable=modelsdir", "pdmcore", env=environment).strip())
    assert folder.samefile(prefix / "share" / "pdmcore")
    assert {file.suffix or file.name for file in folder.iterdir()} == {".pdm", "NOTICE"}
    check_ready_models(folder)
    programs = build("examples", f"CMAKE_PREFIX_PATH={prefix}", source=EXAMPLES)
    check_ready_models(programs)
    for model in folder.glob("*.pdm"):
        found = run(programs / "find", model, PICTURE).splitlines()
        assert len(found) == len(pdmcore.load(model).find(PICTURE))


def test_add_subdirectory_works_too():
    definitions = (f"PDMCORE_SOURCE={ROOT}", "CMAKE_BUILD_TYPE=Unoptimised")
    programs = build("subdirectory", *definitions, source=EXAMPLES)
    check_finder(programs / "find")
    check_ready_models(programs)


def test_the_shared_library_is_small_and_exports_only_the_public_api(prefix):
    library = prefix / "lib" / "libpdmcore.so"
    assert library.stat().st_size < 1e6
    exported = run("nm", "-DCj", "--defined-only", library).splitlines()
    # What takes or gives a struct has the C++ interface's version in its name.
    names = "abi2::(Model|Fitter|Tracker|view|smooth)|Error|(use_)?instruction_sets?"
    public = rf"pdm_\w+$|(\w+ (name )?for )?pdmcore::({names})\b(?!::State)"
    assert "pdm_fit_box" in exported
    assert [name for name in exported if not re.match(public, name)] == []


def test_the_library_needs_no_lock_thread_or_other_library(prefix):
    library = prefix / "lib" / "libpdmcore.so"
    assert not re.findall(
        "mutex|rwlock|pthread_|std::thread|sem_wait", run("nm", "-DC", "--undefined-only", library)
    )
    needed = re.findall(r"NEEDED +(\S+)\.so", run("objdump", "-p", library))
    assert {"libc"} <= set(needed) <= {"libc", "libm", "libstdc++", "libgcc_s", "ld-linux-x86-64"}
