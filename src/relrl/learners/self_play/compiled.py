"""Matches that stay in compiled code, for a view with a `Playout`. `GameLearner` and `Game` have the plain twins."""

from dataclasses import dataclass

import numpy as np

from relrl.base.arrays import Floats, Ints, with_room
from relrl.base.bits import draw
from relrl.base.bundles import Bundle
from relrl.base.clock import checkpoint
from relrl.base.kernels import kernel
from relrl.base.logistic import probability
from relrl.base.numba_internals import address_of, call_at
from relrl.policies.exploration import TIE
from relrl.regressors.svrrl.experience import ON_POLICY, Trajectory
from relrl.regressors.svrrl.patterns.matching import Boards, add_weights
from relrl.regressors.svrrl.scoring import Scorer, look_up, score_ends, score_tables
from relrl.regressors.svrrl.value import RelationalValue
from relrl.worlds.games import DRAW, LOSS, result_for
from relrl.worlds.views import GOES_ON, NO_MOVE, Playout

TURNS = 128  # In one call of the kernel.
FINENESS = 1 << 30  # Of epsilon.


@dataclass
class Record(Bundle):
    """The after-states so far as in a `Trajectory`, and room to choose the next."""

    atoms: Ints
    starts: Ints
    players: Ints
    passed_over: Floats
    seen: Ints  # The atoms of all the moves of this turn.
    log_odds: Floats
    move: Ints
    steps: int = 0
    result: float = GOES_ON  # For the playout's mover.


class CompiledMatches:
    def __init__(self, value: RelationalValue, playout: Playout) -> None:
        self._value, self._playout = value, playout
        self._record = Record(
            np.zeros(0, np.int32),
            np.zeros(1, np.int64),
            np.zeros(0, np.int64),
            np.zeros(0),
            np.zeros(len(playout.codes), np.int32),
            np.zeros(len(playout.results)),
            np.zeros(1, np.int64),
        )
        self._turn = address_of(type(playout).turn, playout, self._record.move)
        self._most_atoms = len(playout.codes) // len(playout.results)

    @property
    def has_ended(self) -> bool:
        """Whether the last match ended by the game's rules, and was not cut off."""
        return self._record.result != GOES_ON

    def play(self, seed: int, epsilon: float, opening: int, max_moves: int) -> tuple[Trajectory, float]:
        """An epsilon-greedy match after so many random moves of `opening`, and its result for player 0."""
        record, result = self._record, self._run(seed, ~seed, epsilon, opening, max_moves)
        steps, last = record.steps, DRAW if record.result == GOES_ON else record.result
        starts, players = record.starts[: steps + 1].copy(), record.players[:steps].copy()
        outcomes, passed_over = np.where(players, 1 - result, result), record.passed_over[:steps].copy()
        return Trajectory(record.atoms[: starts[-1]].copy(), starts, players, outcomes, passed_over, last, 1.0), result

    def play_out(self, seed: int, ties: int, max_moves: int) -> tuple[float, int]:
        """A greedy match against the playout's opponent: its result for player 0, and the moves of both."""
        result = self._run(seed, ties, 0, 0, max_moves // 2)
        return result, self._playout.turns + (self._playout.moves > 0) if self.has_ended else max_moves

    def _run(self, seed: int, luck: int, epsilon: float, opening: int, max_steps: int) -> float:
        value, playout, record = self._value, self._playout, self._record
        playout.begin(seed)
        record.steps, record.result = 0, GOES_ON
        record.move[0] = NO_MOVE
        while record.result == GOES_ON and record.steps < max_steps:
            end, patterns = min(record.steps + TURNS, max_steps), value.patterns
            if end > len(record.players):
                record.atoms = with_room(record.atoms, 2 * end * self._most_atoms)
                record.starts = with_room(record.starts, 2 * end + 1)
                record.players = with_room(record.players, 2 * end)
                record.passed_over = with_room(record.passed_over, 2 * end)
            scorers = value.layout.scorer, patterns.matcher.boards, patterns.weights
            if not _play(playout, self._turn, *scorers, record, end, luck, int(epsilon * FINENESS), opening):
                checkpoint()
                value.meet(playout.codes[: playout.starts[playout.moves]])
        return result_for(playout.mover, record.result) if self.has_ended else DRAW


@kernel
def _greedy(log_odds: Floats, luck: int, counter: int) -> int:
    """Ties are broken at random."""
    best, ties = -np.inf, 0
    for each in log_odds:
        best = max(best, each)
    least = best - TIE * abs(best)
    for each in log_odds:
        ties += each >= least
    left, move = draw(luck, counter, ties), 0
    while move < len(log_odds) - 1 and (left := left - (log_odds[move] >= least)) >= 0:
        move += 1
    return move


@kernel
def _play(
    playout: Playout,
    turn: int,
    scorer: Scorer,
    boards: Boards,
    weights: Floats,
    record: Record,
    end: int,
    luck: int,
    epsilon: int,
    opening: int,
) -> bool:
    """Play until the match ends or has `end` steps. False if it must stop for an atom that the value has not met."""
    while record.result == GOES_ON and record.steps < end:
        call_at(turn, playout, record.move)
        record.move[0], step, moves = NO_MOVE, record.steps, playout.moves
        if not moves:
            record.result = LOSS
            break
        starts, log_odds = playout.starts[: moves + 1], record.log_odds[:moves]
        if not look_up(scorer, playout.codes[: starts[moves]], record.seen):
            return False
        score_tables(scorer, record.seen, starts, log_odds)
        if len(weights) and moves > 1:
            add_weights(boards, weights, record.seen, starts, log_odds)
        score_ends(playout.results[:moves], log_odds)
        best, explores = _greedy(log_odds, luck, 3 * step), draw(luck, 3 * step + 1, FINENESS) < epsilon
        move = draw(luck, 3 * step + 2, moves) if explores or step < opening else best
        record.passed_over[step] = probability(log_odds[best]) if log_odds[move] < log_odds[best] else ON_POLICY
        for entry in range(starts[move + 1] - starts[move]):
            record.atoms[record.starts[step] + entry] = record.seen[starts[move] + entry]
        record.starts[step + 1] = record.starts[step] + starts[move + 1] - starts[move]
        record.players[step], record.move[0] = playout.mover, move
        record.steps, record.result = step + 1, playout.results[move]
    return True
