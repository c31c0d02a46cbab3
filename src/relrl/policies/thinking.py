"""Thinking at run time: one step of look-ahead, with the policy's own runs to judge what follows.

This is a rollout policy (Tesauro and Galperin, NIPS 1996). All candidates are tried with the same luck, and those that
are clearly behind drop out. The policy's own choice stands unless another has earned more, beyond doubt from luck.
"""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from random import Random

from relrl.base.errors import OptionError
from relrl.base.options import require_range
from relrl.logic.atoms import Atom
from relrl.policies.bound import BoundChooser
from relrl.policies.protocol import Chooser, Policy
from relrl.policies.racing import DEPTH, MOST_RIVALS, better_rival
from relrl.policies.trails import EpisodeTrail, Trail
from relrl.worlds.checker import can_branch, is_about_rewards
from relrl.worlds.protocol import Episode, World, name_of
from relrl.worlds.situations import Situation

DISCOUNT, GOAL_DISCOUNT = 0.93, 0.99


@dataclass
class Thinker:
    """Any policy, improved by thinking for about `seconds` at each choice. The world's episodes must have `fork`."""

    policy: Chooser
    seconds: float
    _player: Chooser = field(init=False, repr=False)
    _world: World | None = field(default=None, init=False, repr=False)

    def __post_init__(self) -> None:
        require_range("think", self.seconds, 0)
        # One that remembers its run must not be shown the imagined ones.
        self._player = copy.copy(self.policy) if isinstance(self.policy, Policy) else copy.deepcopy(self.policy)

    def bind(self, world: World) -> BoundChooser:
        return _BoundThinker(self, world)

    def act(self, world: World, episode: Episode, luck: Random, rng: Random, steps_left: int | None = None) -> Atom:
        """`luck` is what the episode was begun with. It is left as it was, and nothing is learned of its next draws."""
        steps_left, policy = steps_left or episode.max_steps, self.policy
        if isinstance(policy, Policy) and (
            action := policy.deliberate(episode.situation, rng, self.seconds, steps_left)
        ):
            return action
        if world is not self._world:
            self._suit(world)
        own, state, depth = policy.choose(episode.situation, rng), luck.getstate(), min(self._depth, steps_left)
        trail = self._trail(world, episode, luck, steps_left)

        def sample(seed: int, rivals: Iterable[Atom]) -> Iterator[float]:
            trail.follow(seed, depth, self._discount, own)
            return (trail.branch(0, rival, depth, self._discount) for rival in rivals)

        try:
            return better_rival(self._rivals(episode.situation, own, rng), sample, self.seconds, rng) or own
        finally:
            luck.setstate(state)

    def _suit(self, world: World) -> None:
        if not can_branch(world):
            cause = "a fork that draws from the same rng"
            raise OptionError(
                f"thinking needs a world that can be simulated. {name_of(world)}'s episodes lack {cause}."
            )
        self._depth, self._discount = (DEPTH, DISCOUNT) if is_about_rewards(world) else (2**30, GOAL_DISCOUNT)
        self._world = world

    def _rivals(self, situation: Situation, own: Atom, rng: Random) -> list[Atom]:
        """Those that the policy thinks best, where it can tell."""
        actions = [action for action in situation.narrowed().actions if action != own]
        rng.shuffle(actions)
        if len(actions) > MOST_RIVALS and isinstance(self._player, Policy):
            values = dict(zip(situation.actions, self._player.values(situation).tolist(), strict=True))
            actions.sort(key=values.__getitem__, reverse=True)
        return actions[:MOST_RIVALS]

    def _trail(self, world: World, episode: Episode, luck: Random, steps_left: int) -> Trail:
        if isinstance(self._player, Policy) and (compiled := self._player.trail(episode)):
            return compiled

        def pick(situation: Situation, seed: int) -> tuple[Atom, Atom]:
            return (action := self._player.choose(situation, Random(-1 - 2 * seed))), action

        return EpisodeTrail(world, episode, luck, steps_left, pick)


class _BoundThinker(BoundChooser):
    def __init__(self, thinker: Thinker, world: World) -> None:
        super().__init__(thinker.policy.choose, world)
        if isinstance(thinker.policy, Policy):
            thinker.policy.bind(world)  # It forgets its last run.
        self._thinker = thinker

    def _act(self, episode: Episode, luck: Random, ties: Random) -> Atom:
        return self._thinker.act(self.world, episode, luck, ties, self.max_steps - self.steps)
