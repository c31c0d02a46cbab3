import os
import subprocess
import sys

import pytest

CALLER = """
from callee import inner
from relrl.base.kernels import kernel

@kernel
def outer():
    return inner()

print(outer())
"""
CALLEE = "from relrl.base.kernels import kernel\n\n@kernel\ndef inner():\n    return {}\n"


def test_compiling_is_announced_once_and_redone_when_a_callee_in_another_file_changes(write):
    script = write("caller.py", CALLER)

    def run():
        result = subprocess.run([sys.executable, "-B", script], capture_output=True, text=True, check=True)
        return result.stdout.strip(), result.stderr.count("Compiling")

    write("callee.py", CALLEE.format(1))
    assert [run(), run()] == [("1", 1), ("1", 0)]
    write("callee.py", CALLEE.format(2))
    assert run() == ("2", 1)


def run_script(script, before=""):
    code = f"{before}\nimport {script.stem}"
    result = subprocess.run(
        [sys.executable, "-Bc", code], cwd=script.parent, capture_output=True, text=True, check=True
    )
    return result.stdout.strip(), result.stderr.count("Compiling")


@pytest.mark.parametrize(("line", "value"), [("from near import N", "N"), ("import near", "near.N")])
def test_a_constant_changed_in_a_module_without_kernels_is_compiled_in(write, line, value):
    script = write("user.py", f"{line}\n{CALLEE.format(value)}print(inner())")
    write("near.py", "from far import (\n    N,\n)")
    for number in "12":
        write("far.py", f"N = {number}")
        assert run_script(script) == (number, 1)


ROUTINES = """
from relrl.base.kernels import kernel, routine

@kernel
def twice(x):
    return 2 * max(x, 0)

@routine
def share(x):
    return 12 // twice(x)

@routine
def first(x):
    return share(x) + 1

@kernel
def second(x):
    return share(x) + twice(x)
"""


@pytest.mark.parametrize("damaged", ["*.object", "twice*.llvm"])
def test_a_later_process_links_to_the_routines_that_were_kept_and_rebuilds_the_damaged(write, monkeypatch, damaged):
    script = write("user.py", ROUTINES)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(folder := script.parent / "kept"))
    assert run_script(script, "import user; print(user.first(2))") == ("4", 1)
    for file in folder.glob(damaged):
        file.write_bytes(file.read_bytes()[:-9] + bytes(9))
    [shared] = folder.glob("share*.object")
    before = shared.stat().st_mtime_ns
    assert run_script(script, "import user; print(user.first(3), user.second(1))") == ("3 8", 1)
    assert (shared.stat().st_mtime_ns != before) == (damaged == "*.object")


def test_an_error_passes_through_routines_that_are_built_without_the_workers(write):
    script = write("user.py", ROUTINES + "try: first(0)\nexcept ZeroDivisionError: print('raised')")
    assert run_script(script, "import sys; sys.executable = 'missing'") == ("raised", 1)


@pytest.mark.skipif(not hasattr(os, "getuid"), reason="needs owners of files")
def test_without_a_writable_installation_or_home_kernels_are_kept_in_a_private_folder(write, monkeypatch):
    script = write("user.py", CALLEE.format(1) + "print(inner())")
    for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(write("__pycache__", "A file, so that not even root can write below it.")))
    monkeypatch.setenv("TMPDIR", str(script.parent))
    assert [run_script(script), run_script(script)] == [("1", 1), ("1", 0)]
    (script.parent / f"relrl-kernels-{os.getuid()}").chmod(0o777)
    assert run_script(script) == ("1", 1)


def test_a_cache_that_cannot_be_written_is_done_without(write):
    script = write("user.py", CALLEE.format(1) + "print(inner())")
    assert run_script(script, "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))") == ("1", 1)
