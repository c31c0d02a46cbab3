"""The options of the relational value."""

from dataclasses import dataclass
from typing import Annotated, Literal

from relrl.base.errors import OptionError
from relrl.base.options import Ranged, Within


@dataclass(frozen=True)
class TableSettings(Ranged):
    fit: Literal["bayes", "td", "winnow"] = "td"
    structure: Literal["patterns", "faa", "fc", "tan", "none", "full"] = "fc"
    interval: Annotated[int, Within(1)] = 100
    """The episodes between two rounds of structure learning."""
    conjunctions: Annotated[int, Within(0, 100_000)] = 200
    radius: Annotated[float, Within(0, 0.99)] = 0.05
    """For `bayes`: the distance within which prototypes match."""
    rate: Annotated[float, Within(1e-9, 100)] = 0.25
    trace: Annotated[float, Within(0, 1)] = 0.7
    """For `td`: lambda."""
    fading: Annotated[float, Within(0, 1)] = 0.0
    """Lambda is divided by 1 + this times the episodes: a good value is a better target than a noisy result."""
    scale: Annotated[float, Within(1e-9, 10)] = 0.03
    """For `patterns`: a new one learns as fast as if its weight were this."""
    replay: Annotated[int, Within(0, 1000)] = 0
    """For `td`: the earlier episodes that are learned from again after each new one."""
    average: Annotated[float, Within(0, 1)] = 0.0
    """For `td`: a model keeps the weights' moving average over about this share of its episodes."""
    view: str = "atoms"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.fit != "td" and (self.structure == "patterns" or self.replay or self.average):
            raise OptionError(f"structure=patterns, replay and average need fit=td, not fit={self.fit}.")
