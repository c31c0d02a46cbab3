import relrl
from relrl.cli.arguments import ModelFile
from relrl.cli.console import say


def explain(model: ModelFile) -> None:
    """Print a model in the world's own words.

    For RIB, each line is a prototype: its value, its action, and the atoms of its state. For SVRRL, it
    lists the joins in the order learned, and the strongest atoms.
    """
    say(relrl.load(model).explain())
