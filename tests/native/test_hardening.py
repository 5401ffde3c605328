"""The core's tests under sanitizers, and the fuzzer."""

import os
import shutil

import pytest

import pdmcore
from pdmcore.model.file import Exact, encode
from support.programs import ROOT, build, run

CLANG = ("PDMCORE_TESTS=ON", "CMAKE_CXX_COMPILER=clang++", "CMAKE_BUILD_TYPE=Checked")

pytestmark = pytest.mark.xdist_group("sanitizers")


@pytest.fixture(scope="module")
def sanitized():
    flags = "-O1 -g1 -D_GLIBCXX_ASSERTIONS"
    flags += " -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
    flags += " -fno-sanitize-coverage=trace-cmp"  # it would slow the kernels tenfold
    targets = ("kernels_test", "fitting_test", "c_api_test", "fuzz_model")
    return build("asan", *CLANG, f"CMAKE_CXX_FLAGS={flags}", targets=targets) / "cpp" / "tests"


def test_address_and_undefined_behaviour_sanitizers_find_nothing(sanitized):
    assert "portable: as expected" in run(sanitized / "fitting_test")
    run(sanitized / "kernels_test")
    run(sanitized / "c_api_test")


def small_model_with_a_network_detector():
    """The hand model is too large for the fuzzer, so a stored model is given its detector."""
    stored = pdmcore.load(ROOT / "tests" / "stored" / "network_2.pdm")._contents
    ready = pdmcore.load(
        ROOT / "tests" / "stored" / "version_2" / "ready_hand.pdm"
    )._contents.group()
    tensors = {name: one for name, one in stored.group().items() if "detector" not in name}
    tensors |= {name: one for name, one in ready.items() if "detector" in name}
    return encode(Exact(tensors), stored.kind, stored.about)


def test_the_fuzzer_finds_nothing_in_the_model_reader(sanitized):
    corpus = ROOT / "build" / "fuzz-corpus"
    corpus.mkdir(exist_ok=True)
    for seed in (ROOT / "tests" / "stored").glob("*.pdm"):
        shutil.copy(seed, corpus)
    (corpus / "network_detector.pdm").write_bytes(small_model_with_a_network_detector())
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
