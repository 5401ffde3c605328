"""The core's tests under sanitizers and on other processors, and the fuzzer."""

import os
import shutil

import pytest

from tests.programs import ROOT, build, run

CLANG = ("PDMCORE_TESTS=ON", "CMAKE_CXX_COMPILER=clang++", "CMAKE_BUILD_TYPE=Checked")


@pytest.fixture(scope="module")
def sanitized():
    flags = "-O1 -g1 -D_GLIBCXX_ASSERTIONS"
    flags += " -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
    flags += " -fno-sanitize-coverage=trace-cmp"  # it would slow the kernels tenfold
    targets = ("fitting_test", "c_api_test", "fuzz_model")
    return build("asan", *CLANG, f"CMAKE_CXX_FLAGS={flags}", targets=targets) / "cpp" / "tests"


def test_address_and_undefined_behaviour_sanitizers_find_nothing(sanitized):
    assert "portable: as expected" in run(sanitized / "fitting_test")
    run(sanitized / "c_api_test")


def test_the_fuzzer_finds_nothing_in_the_model_reader(sanitized):
    corpus = ROOT / "build" / "fuzz-corpus"
    corpus.mkdir(exist_ok=True)
    for seed in (ROOT / "tests" / "stored").glob("*.pdm"):
        shutil.copy(seed, corpus)
    seconds = os.environ.get("PDMCORE_FUZZ_SECONDS", "45")
    limits = (
        f"-max_total_time={seconds}",
        "-max_len=400000",
        "-timeout=30",
        "-malloc_limit_mb=512",
    )
    printed = run(
        "sh", "-c", '"$@" 2>&1', "-", sanitized / "fuzz_model", *limits, corpus, cwd=corpus.parent
    )
    print(*printed.splitlines()[-2:], sep="\n")
    assert "DONE" in printed


def test_thread_sanitizer_finds_no_race():
    folder = build(
        "tsan", *CLANG, "CMAKE_CXX_FLAGS=-O1 -g1 -fsanitize=thread", targets=["threads_test"]
    )
    # Older ThreadSanitizers cannot start under the address randomisation of newer kernels.
    assert run("setarch", "-R", folder / "cpp" / "tests" / "threads_test") == ""


def test_the_neon_build_gives_the_stored_fits():
    cross = (
        "CMAKE_SYSTEM_NAME=Linux",
        "CMAKE_SYSTEM_PROCESSOR=aarch64",
        "CMAKE_CXX_COMPILER=aarch64-linux-gnu-g++",
    )
    folder = build(
        "arm64",
        "PDMCORE_TESTS=ON",
        "CMAKE_EXE_LINKER_FLAGS=-static",
        *cross,
        targets=["fitting_test"],
    )
    assert "portable: as expected" in run(
        "qemu-aarch64", folder / "cpp" / "tests" / "fitting_test", "scalar", "portable"
    )


def test_a_processor_without_avx_falls_back():
    program = (
        build("release", "PDMCORE_TESTS=ON", targets=["fitting_test"])
        / "cpp"
        / "tests"
        / "fitting_test"
    )
    assert "portable: as expected" in run(
        "qemu-x86_64", "-cpu", "Nehalem", program, "scalar", "portable"
    )
