import subprocess
import sys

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
