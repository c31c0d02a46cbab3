"""Learning a game by playing it, against oneself or an opponent."""

from random import Random
from typing import cast

from relrl.base.arrays import Ints
from relrl.base.clock import checkpoint
from relrl.base.seeds import stream
from relrl.learners.protocol import ByEpisode
from relrl.learners.self_play.after_states import AfterState, passed_over, trajectory_of
from relrl.learners.self_play.compiled import CompiledMatches
from relrl.learners.td.learner import TdSettings
from relrl.regressors.svrrl.experience import Trajectory
from relrl.regressors.svrrl.value import RelationalValue
from relrl.worlds.games import DRAW, WIN, Game, Player, View, result_for
from relrl.worlds.views import GOES_ON

LONGEST_OPENING = 8
"""In random moves. Without chance, self-play would keep to a few lines, and patterns know nothing of the others."""


class GameLearner(ByEpisode):
    """Against an opponent it takes each side in turn, and learns from its own after-states only."""

    def __init__(
        self, value: RelationalValue, settings: TdSettings, opponent: Player | None, seed: int, episodes: int
    ) -> None:
        self._value, self._settings, self._opponent, self._seed = value, settings, opponent, seed
        playout = cast(View, value.index).playout() if not opponent and settings.exploration == "epsilon" else None
        self._compiled = playout and CompiledMatches(value, playout)
        super().__init__(episodes)

    def run_episode(self, game: Game) -> None:
        checkpoint()
        rng, seat = stream(self._seed, "train", self.episodes), self.episodes % 2
        opening = rng.randint(0, LONGEST_OPENING) if self._grows_without_chance(game) else 0
        if self._compiled:
            epsilon = self._settings.epsilon_in(self.episodes)
            trajectory, result = self._compiled.play(rng.getrandbits(63), epsilon, opening, game.max_moves)
            self.steps += len(trajectory.players)
            self._learn(game, trajectory, self._compiled.has_ended, [])
        else:
            result = self._play_and_learn(game, rng, opening)
        self.record_returns([result_for(seat, result)])
        self.episodes += 1
        self.rewards += 1
        self.successes += result_for(seat, result) == WIN

    def _play_and_learn(self, game: Game, rng: Random, opening: int) -> float:
        value, view = self._value, cast(View, self._value.index)
        match, seat = game.new_match(rng.getrandbits(63)), self.episodes % 2
        record, explore = list[AfterState](), self._settings.explorer(self.episodes)
        blames, has_ended = list[tuple[int, float]](), False
        latest: list[tuple[list[int], Ints] | None] = [None, None]  # The codes and atoms of each player's last move.
        for turn in range(game.max_moves):
            if match.result is not None:
                break
            mover = match.mover
            if self._opponent and mover != seat:
                move = self._opponent.move(match, rng)
            elif (ruled := view.ruled_move(match)) is not None:
                move = ruled
            else:
                states = view.after_states(match)
                log_odds = value.log_odds(states).tolist()
                move = rng.randrange(match.moves) if turn < opening else explore(log_odds, rng)
                atoms = value.atoms_of(states, move)
                record.append((atoms, mover, passed_over(log_odds, move)))
                has_ended = bool(states.results[move] != GOES_ON)
                if view.blames:
                    latest[mover] = states.codes[states.starts[move] : states.starts[move + 1]].tolist(), atoms
            if other := latest[1 - mover]:
                for code, losses in view.blame(match, move, other[0]):
                    blames.append((int(other[1][other[0].index(code)]), losses))
            match.play(move)
            self.steps += 1
        result = DRAW if match.result is None else match.result
        if record:
            self._learn(game, trajectory_of(record, result, discount=1.0, last_target=None), has_ended, blames)
        return result

    def _learn(self, game: Game, trajectory: Trajectory, has_ended: bool, blames: list[tuple[int, float]]) -> None:
        """Patterns would be spent on the rule for a win. With chance, leaving it out measured worse."""
        if self._grows_without_chance(game) and has_ended and len(trajectory.players) > 1:
            trajectory = trajectory.before_the_end()
        self._value.learn(trajectory, blames)

    def _grows_without_chance(self, game: Game) -> bool:
        return self._value.settings.structure == "patterns" and not game.has_chance
