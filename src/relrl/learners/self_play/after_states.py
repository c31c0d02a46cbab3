"""Choosing moves by the value of their after-states, and recording an episode for that value to learn from."""

import math
from collections.abc import Iterator
from random import Random
from typing import TypeAlias, cast

import numpy as np

from relrl.base.arrays import Floats, Ints
from relrl.base.logistic import probability
from relrl.learners.self_play.compiled import CompiledMatches
from relrl.policies.exploration import greedy, least_tied
from relrl.policies.protocol import RIVALS
from relrl.regressors.svrrl.experience import ON_POLICY, Trajectory
from relrl.regressors.svrrl.explanation import differences
from relrl.regressors.svrrl.scoring import CERTAIN
from relrl.regressors.svrrl.value import RelationalValue
from relrl.worlds.game_search.values import BEST_ESTIMATE
from relrl.worlds.games import Game, Match, Player, View
from relrl.worlds.views import GOES_ON

AfterState: TypeAlias = tuple[Ints, int, float]
"""Its atoms, who moved into it, and the value that was `passed_over`."""


def passed_over(log_odds: list[float], choice: int) -> float:
    """The value of the best move, if `choice` is a worse one."""
    best = max(log_odds)
    return probability(best) if log_odds[choice] < least_tied(best) else ON_POLICY


class ValuePlayer:
    """Plays a game greedily."""

    def __init__(self, value: RelationalValue) -> None:
        self._value, self._view = value, cast(View, value.index)
        self._opponent: Player | None = None
        self._compiled: list[CompiledMatches] = []  # Against that opponent, by seat.

    def __reduce__(self) -> tuple[type["ValuePlayer"], tuple[RelationalValue]]:
        """Compiled matches hold an address in this process."""
        return type(self), (self._value,)

    def play_out(self, game: Game, opponent: Player, seat: int, seed: int, rng: Random) -> tuple[float, int] | None:
        """As `Game.play_out`, if the view has the opponent compiled."""
        if opponent is not self._opponent:
            playouts = filter(None, (self._view.playout(opponent, each) for each in (0, 1)))
            self._opponent, self._compiled = opponent, [CompiledMatches(self._value, each) for each in playouts]
        return self._compiled[seat].play_out(seed, rng.getrandbits(63), game.max_moves) if self._compiled else None

    def move(self, match: Match, rng: Random) -> int:
        if match.moves == 1:
            return 0
        if (ruled := self._view.ruled_move(match)) is not None:
            return ruled
        return greedy(self._log_odds(match).tolist(), rng)

    def values(self, match: Match) -> list[float] | None:
        """For a search: each move's chance of winning less that of losing."""
        if self._view.ruled_move(match) is not None:
            return None
        log_odds = self._log_odds(match).tolist()
        return [math.tanh(each / 2) * (BEST_ESTIMATE if abs(each) < CERTAIN else 1) for each in log_odds]

    def chances(self, match: Match) -> list[tuple[int, float]] | None:
        """The moves from the best down, each with its estimated chance of winning; or None if there is none.

        Only TD's values are chances: naive Bayes counts the same evidence many times over.
        """
        if self._value.settings.fit != "td" or self._view.ruled_move(match) is not None:
            return None
        log_odds = self._log_odds(match)
        return [(move, probability(log_odds[move])) for move in np.argsort(-log_odds, kind="stable").tolist()]

    def explain(self, match: Match, move: int) -> Iterator[str]:
        """Each move with the atoms and patterns that set it apart, and what each adds to the log-odds of winning."""
        if match.moves == 1 or self._view.ruled_move(match) is not None:
            yield f"Chosen: {match.name(move)}, {'the only move' if match.moves == 1 else 'by a fixed rule'}."
            return
        log_odds = self._value.log_odds(states := self._view.after_states(match))
        shown = [move, *(each for each in np.argsort(-log_odds, kind="stable").tolist() if each != move)][: 1 + RIVALS]
        reasons = differences(self._value, [self._value.atoms_of(states, each) for each in shown])
        for each, lines in zip(shown, reasons, strict=True):
            is_end = states.results[each] != GOES_ON
            verdict = "which ends the game" if is_end else f"whose log-odds of winning are {log_odds[each]:+.2f}"
            yield f"{'Chosen' if each == move else 'Passed over'}: {match.name(each)}, {verdict}"
            yield from () if is_end else lines

    def _log_odds(self, match: Match) -> Floats:
        return self._value.log_odds(self._view.after_states(match))


def trajectory_of(steps: list[AfterState], result: float, discount: float, last_target: float | None) -> Trajectory:
    """`result` is for player 0."""
    atoms, movers, passed = zip(*steps, strict=True)
    players, starts = np.array(movers, np.int64), np.cumsum([0, *map(len, atoms)], dtype=np.int64)
    outcomes = np.where(players, 1 - result, result)
    target = float(outcomes[-1] if last_target is None else last_target)
    return Trajectory(np.concatenate(atoms), starts, players, outcomes, np.array(passed, np.float64), target, discount)
