import relrl
from relrl.cli.arguments import ModelFile
from relrl.cli.console import say


def explain(model: ModelFile) -> None:
    """Print a whole model in the world's own words.

    For RIB, each line is a prototype: its value, its action, and the atoms of its state.
    """
    say(relrl.load(model).explain())
