"""Where the learner practises: a list of problems, from small to large."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from relrl.base.arrays import Flags, Floats, Singles
from relrl.learners.gradient.columns import Columns, Pool
from relrl.policies.rules.scoring import Scorer

MOST_THREADS = 8


class Case(NamedTuple):
    """How episodes begin. Detours and stretch vary a problem, so that a policy cannot rest on what small ones share."""

    problem: int
    seed: int
    detour: int = 0
    """They start where this many random choices lead."""
    stretch: float = 0.0
    """How much longer than they are the long ways seem."""


class Batch(NamedTuple):
    """Some episodes of one case."""

    gradients: Singles  # [episode, column]: of the log-probability of its choices
    returns: Floats
    solved: Flags
    steps: int
    rewards: int
    """The number of steps whose reward was not 0."""
    earned: Sequence[float]
    """The undiscounted returns of those that began at the start."""
    taught: Singles | None = None
    """As from `teach`, where the problem's episodes keep failing."""


class Score(NamedTuple):
    """One greedy episode."""

    solved: bool
    value: float
    problem: int = 0
    payoff: float = 0.0
    """A reward, or minus a cost, that must be averaged over the problem's episodes before it is judged."""
    cost: float = 0.0
    """That of a plan that it has found."""
    reward: float = 0.0
    """What it has earned, where that is the objective."""


class Pace(NamedTuple):
    """How to learn from a collector's examples, which differ in their cost and their noise."""

    cases_per_round: int
    most_per_case: int = 8
    spread_memory: float = 0.7
    """Advantages are divided by their spread, which keeps this share of its past from round to round.

    With none, a round without a rare, large reward counts as much as one with it.
    """
    evidence_memory: float = 0.7
    decay: float = 0.0
    """The share of each weight that a round takes away, which keeps the policy exploring."""
    rounds_per_validation: int = 5
    most_tested: int = 100
    """The problems that policies are compared on."""
    leaps: bool = True
    """Whether to try other biases when it stalls."""
    price_of_a_rule: float = 0.1
    """It is divided by the number of problems: the fewer they are, the easier a rule fits their accidents."""
    pruned_below: float = 5.0
    """A stronger rule may guard against something that the validation happens not to hold."""
    patience: int = 8
    """A restart ends after this many validations without a gain."""
    doubt: float = 0.0
    """In standard errors: by how much validation must speak against what the examples have taught."""
    joins_unused: bool = False
    """Whether to try products of expressions that tell nothing by themselves."""


class Collector(Protocol):
    threads: int
    """How many problems may be worked on at once."""
    pace: Pace

    def begin(self, restart: int) -> bool:
        """Whether, in this restart, success says nothing about the returns."""

    def __len__(self) -> int: ...

    def pool(self) -> Pool:
        """The features for what has been seen so far. It is the same object for as long as they are the same."""

    def collect(self, case: Case, scorer: Scorer, columns: Columns, episodes: int) -> Batch: ...

    def with_plans(self) -> list[int]:
        """The problems for which search has found a plan."""

    def teach(self, case: Case, scorer: Scorer, columns: Columns) -> Singles:
        """[choice, column]: the gradients of some choices of the problem's plan. There may be none."""

    def test(self, case: Case, scorer: Scorer | None) -> Score:
        """With no scorer, the score for a problem that has not been let in yet."""

    def choices(self, case: Case, scorer: Scorer) -> Iterator[tuple[Floats, int]]:
        """For each choice of a greedy run: what each rule adds to each action's score, and which action it took."""

    def parameters(self) -> Mapping[str, Sequence[str]]:
        """Names for the actions' arguments, if the world has none."""

    def merit(self, scores: Sequence[Score]) -> float:
        """One figure for a policy's scores, in which a gain of 1% is worth about 0.01."""
