import pytest

import relrl


def test_a_class_gets_its_options_and_can_import_the_files_beside_it(write):
    write("beside_the_world.py", "from tests.worlds_for_tests import Corridor")
    path = write("mine.py", "import beside_the_world\nclass Hall(beside_the_world.Corridor): pass")
    world = relrl.make(f"{path}:Hall:length=3,slip=0.5", reward=-2)
    assert (world.length, world.slip, world.reward) == (3, 0.5, -2)
    with pytest.raises(relrl.OptionError, match="Did you mean 'Hall'"):
        relrl.make(f"{path}:hall")


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("blokcs", "Did you mean 'blocks'"),
        ("blocks:sise=3", "Did you mean 'size'"),
        ("blocks:goal=stak", "Did you mean 'stack'"),
        ("blocks:size=1", "from 2 to"),
        ("blocks:size=5..3", "from 2 to"),
        ("blocks:size", "key=value"),
        ("absent.pddl", "cannot be read"),
        ("absent.py:World", "no such file"),
    ],
)
def test_a_bad_world_is_explained(spec, message):
    with pytest.raises(relrl.RelrlError, match=message):
        relrl.make(spec)
