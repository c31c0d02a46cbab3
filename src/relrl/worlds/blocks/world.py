"""The blocks world with its three goals: Rodrigues et al., section 5.1."""

import re
from functools import cache
from itertools import pairwise
from math import comb, factorial
from random import Random
from string import ascii_lowercase

from relrl.base.errors import OptionError, quote, suggest
from relrl.base.options import Options
from relrl.logic.atoms import Atom, State
from relrl.logic.vocabulary import Vocabulary
from relrl.worlds.blocks.distance import EditDistance
from relrl.worlds.blocks.stacks import FLOOR, to_stacks, to_state
from relrl.worlds.protocol import Distance
from relrl.worlds.simple import SimpleWorld, Step
from relrl.worlds.situations import Situation

GOALS = ("stack", "unstack", "on")
MAX_SIZE = 500
A_ON_B = ("on", "a", "b")
PAPER_SETTINGS = {
    "discount": 0.9,
    "exploration": "boltzmann",
    "temperature": 5.0,
    "min_temperature": 1.0,
    "decay": 0.95,
    "predictor": "variance",
    "slope": 0.1,
    "update": "max",
}


class Blocks(SimpleWorld):
    """Blocks `a`, `b`, ... with the atoms `on(X, Y)` and `clear(X)`, and the action `move(X, Y)`.

    `size` is a number of blocks, or a range such as `"3..5"` from which each episode draws one. The `goal` is
    `stack` (one stack, in any order), `unstack` (all on the floor) or `on` (`a` on `b`); reaching it earns 1.
    """

    constants = (FLOOR,)

    def __init__(self, size: int | str | range = 5, goal: str = "stack") -> None:
        if goal not in GOALS:
            raise OptionError(f"blocks has no goal {quote(goal)}.{suggest(str(goal), GOALS)}")
        self.sizes = _parse_sizes(size)
        self.task = goal
        first, last = self.sizes[0], self.sizes[-1]
        self.name = f"blocks:size={first if first == last else f'{first}..{last}'},goal={goal}"

    def start(self, rng: Random) -> State:
        """Uniform over the states that do not meet the goal."""
        size = rng.choice(self.sizes)
        blocks = [ascii_lowercase[i] if i < len(ascii_lowercase) else f"b{i + 1}" for i in range(size)]
        while True:
            rng.shuffle(blocks)
            [stacks] = rng.choices(range(1, size + 1), _weights(size))
            cuts = [0, *sorted(rng.sample(range(1, size), stacks - 1)), size]
            state = to_state(blocks[low:high] for low, high in pairwise(cuts))
            if not self.is_goal(state):
                return state

    def actions(self, state: State) -> list[Atom]:
        clear = [atom[1] for atom in state if atom[0] == "clear"]
        moves: list[Atom] = [("move", x, y) for x in clear for y in clear if x != y]
        return moves + [("move", x, FLOOR) for x in clear if ("on", x, FLOOR) not in state]

    def step(self, state: State, action: Atom, rng: Random) -> Step:
        _, block, target = action
        for atom in state:
            if atom[1] == block and atom[0] == "on":
                break
        changed: set[Atom] = {atom, ("on", block, target), ("clear", atom[2]), ("clear", target)}
        changed.discard(("clear", FLOOR))
        state ^= changed
        return Step(state, 1.0, success=True) if self.is_goal(state) else Step(state)

    def is_goal(self, state: State) -> bool:
        if self.task == "on":
            return A_ON_B in state
        stacks = [atom[0] for atom in state].count("clear")
        return stacks == (1 if self.task == "stack" else len(state) - stacks)

    def goal(self, state: State) -> list[Atom]:
        if self.task == "unstack":
            return [("on", atom[1], FLOOR) for atom in state if atom[0] == "on"]
        return [A_ON_B] if self.task == "on" else []

    def step_limit(self, state: State) -> int:
        return self.max_steps or 3 * (sum(atom[0] == "on" for atom in state) - 1)

    def distance(self) -> Distance:
        return EditDistance()

    @property
    def vocabulary(self) -> Vocabulary:
        """A subclass may show further atoms."""
        return Vocabulary(frozenset({"on/2", "clear/1"}), frozenset({"move/2"}), complete=type(self) is Blocks)

    def optimal_steps(self, situation: Situation) -> int | None:
        if not self._is_the_papers:
            return None
        stacks = to_stacks(situation.state)
        size = sum(map(len, stacks))
        if self.task == "stack":
            return size - max(map(len, stacks))
        if self.task == "unstack":
            return size - len(stacks)
        if A_ON_B in situation.state:
            return 0
        above = (stack[height + 1 :] for stack in stacks for height, block in enumerate(stack) if block in A_ON_B[1:])
        return 1 + len(set().union(*above))

    def published_settings(self, system: str, earlier: str | None) -> Options:
        """Values learned for another goal may be too high, and the paper's RIB could never lower them."""
        same_goal = earlier is None or earlier.endswith(f",goal={self.task}")
        return PAPER_SETTINGS if system in ("rib-s", "rib-q", "rib-rl") and self._is_the_papers and same_goal else {}

    @property
    def _is_the_papers(self) -> bool:
        """False for a subclass with other rules: what is known of the paper's world may be wrong there."""
        return all(
            getattr(type(self), rule) is getattr(Blocks, rule) for rule in ("actions", "step", "is_goal", "begin")
        )


@cache
def _weights(size: int) -> list[float]:
    """In proportion to the states that have 1, 2, ... stacks."""
    return [comb(size - 1, k - 1) / factorial(k) for k in range(1, size + 1)]


def _parse_sizes(size: int | str | range) -> range:
    if isinstance(size, range):
        sizes = size
    elif bounds := re.fullmatch(r"([0-9]{1,9})(?:\.\.([0-9]{1,9}))?", str(size)):
        sizes = range(int(bounds[1]), int(bounds[2] or bounds[1]) + 1)
    else:
        sizes = range(0)
    if not sizes or not 2 <= sizes[0] <= sizes[-1] <= MAX_SIZE:
        raise OptionError(
            f"the size of blocks is a number from 2 to {MAX_SIZE}, or a range such as 3..5, not {quote(size)}."
        )
    return sizes
