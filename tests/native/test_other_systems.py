"""The core, cross-built for Arm, Windows and macOS. tests/web has WebAssembly."""

import os
import re
import sys

import pytest

from pdmcore.timing import instruction_sets
from support.programs import ROOT, build, run

on_arm = pytest.mark.xdist_group("arm64")
on_windows = pytest.mark.xdist_group("windows")


def cross(system, processor, compiler):
    return (
        f"CMAKE_SYSTEM_NAME={system}",
        f"CMAKE_SYSTEM_PROCESSOR={processor}",
        f"CMAKE_CXX_COMPILER={compiler}",
    )


@pytest.fixture(scope="module")
def arm_tests():
    folder = build(
        "arm64",
        *cross("Linux", "aarch64", "aarch64-linux-gnu-g++"),
        "PDMCORE_TESTS=ON",
        "CMAKE_EXE_LINKER_FLAGS=-static",
        targets=["kernels_test", "fitting_test"],
    )
    return folder / "cpp" / "tests"


@on_arm
@pytest.mark.parametrize(
    ("processor", "tables"),
    [("cortex-a53", ["scalar", "portable"]), ("max", ["scalar", "portable", "neon_dot"])],
)
def test_neon_gives_the_scalar_bits_and_the_stored_fits(arm_tests, processor, tables):
    emulator = ("qemu-aarch64", "-cpu", processor)
    assert tables[-1] in run(*emulator, arm_tests / "kernels_test")
    assert f"{tables[-1]}: as expected" in run(*emulator, arm_tests / "fitting_test", *tables)


@pytest.fixture(scope="module")
def windows():
    folder = build(
        "windows",
        *cross("Windows", "AMD64", "x86_64-w64-mingw32-g++-posix"),
        "PDMCORE_TESTS=ON",
        "CMAKE_EXE_LINKER_FLAGS=-static",
        "CMAKE_SHARED_LINKER_FLAGS=-static",
        targets=["kernels_test", "fitting_test", "c_api_shared_test"],
    )
    return folder / "cpp"


@pytest.fixture(scope="module")
def wine():
    """Runs a Windows program, and gives its output."""
    environment = os.environ | {
        "WINEPREFIX": str(ROOT / "build" / "wine"),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",  # no .NET, browser or menus
    }
    return lambda program: run("wine", program, env=environment, cwd=ROOT)


def headers_of(program):
    return run("x86_64-w64-mingw32-objdump", "--private-headers", program)


@on_windows
def test_the_c_tests_pass_against_the_dll(windows, wine):
    assert "DLL Name: libpdmcore.dll" in headers_of(windows / "c_api_shared_test.exe")
    wine(windows / "c_api_shared_test.exe")


@on_windows
def test_windows_runs_the_kernels_that_linux_does(windows, wine):
    best = instruction_sets()[-1]
    assert best in wine(windows / "tests" / "kernels_test.exe")
    assert f"{best}: as expected" in wine(windows / "tests" / "fitting_test.exe")


@on_windows
def test_the_dll_exports_the_c_api_and_the_static_library_exports_nothing(windows):
    header = (ROOT / "cpp/include/pdmcore/pdmcore.h").read_text()
    declared = set(re.findall(r"PDMCORE_API [^(]*?(pdm_\w+)\(", header))
    assert "pdm_fit_box" in declared
    assert set(re.findall(r"\] (pdm_\w+)", headers_of(windows / "libpdmcore.dll"))) == declared
    assert "The Export Tables" in headers_of(windows / "libpdmcore.dll")
    assert "The Export Tables" not in headers_of(windows / "tests" / "fitting_test.exe")


@pytest.mark.parametrize(
    ("system", "processor", "target", "magic"),
    [
        ("Darwin", "arm64", "aarch64-macos.13.3", "cffaedfe0c000001"),
        ("Darwin", "x86_64", "x86_64-macos.13.3", "cffaedfe07000001"),
        ("Windows", "ARM64", "aarch64-windows-gnu", "64aa"),
    ],
)
def test_the_core_compiles_with_no_warning_where_it_cannot_be_run(system, processor, target, magic):
    folder = build(
        target,
        *cross(system, processor, f"{sys.executable};-m;ziglang;c++;-target;{target}"),
        "CMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY",  # nothing is linked
        "CMAKE_INSTALL_NAME_TOOL=false",
        "CMAKE_BUILD_TYPE=Unoptimised",
        "CMAKE_CXX_FLAGS=-O0 -g0 -fno-sanitize=all -pedantic -Werror"
        " -Wno-unused-command-line-argument",  # Zig passes one of its own.
        targets=["pdmcore_static"],
    )
    objects = list(folder.glob("cpp/CMakeFiles/pdmcore_*.dir/**/*.o*"))
    objects = [path for path in objects if path.suffix in (".o", ".obj")]
    assert "vectorised.cpp" in [path.stem for path in objects]
    assert all(path.read_bytes().startswith(bytes.fromhex(magic)) for path in objects)


def test_no_extension_of_gcc_stands_outside_a_conditional():
    """There is no MSVC to test with, and -pedantic lets these pass."""
    extension = re.compile(r"__attribute__|__builtin_|__int128|__asm|\[\[gnu::|[Pp]ragma.{1,2}GCC")
    sources = [
        *ROOT.glob("cpp/src/**/*pp"),
        *ROOT.glob("cpp/include/*/*pp"),
        *ROOT.glob("python/*pp"),
    ]
    assert sources
    bare = []
    for source in sources:
        depth = 0
        for number, line in enumerate(source.read_text().splitlines(), 1):
            depth += line.startswith("#if") - line.startswith("#endif")
            if depth == 0 and extension.search(line):
                bare.append(f"{source.name}:{number}")
    assert bare == []
