"""The families of learners. Each knows its settings, its learner, and how what it learns is put to use."""

import math
from functools import partial
from typing import Any

from relrl.base.errors import OptionError
from relrl.base.options import Options
from relrl.learners.gradient.learner import GradientLearner
from relrl.learners.gradient.settings import GradientSettings
from relrl.learners.protocol import Learner
from relrl.learners.self_play.after_states import ValuePlayer
from relrl.learners.self_play.games import GameLearner
from relrl.learners.self_play.one_player import ActionValues, EpisodeLearner
from relrl.learners.td.learner import LambdaSettings, TdLearner, TdSettings
from relrl.learners.td.qlarc.learned import Modelled
from relrl.learners.td.qlarc.learner import QlarcLearner
from relrl.learners.td.rules import lambda_returns
from relrl.learners.td.state_values import LookAheadValues, StateLearner, require_look_ahead
from relrl.policies.protocol import GreedyPolicy, ModelPlayer, Policy
from relrl.policies.rules.policy import RulePolicy
from relrl.regressors.protocol import Learned
from relrl.worlds.checker import shows_numbers
from relrl.worlds.games import ExplainingPlayer, Game, Player
from relrl.worlds.protocol import World, has_goal, name_of


class Family:
    """TD learning of action values, by the named rule. The other families change what they must."""

    settings: type[Any] = TdSettings
    default_episodes: float = 1000
    learns_from = "reward"
    plays_itself = False
    in_rounds = False
    """Whether it takes many episodes at a time."""
    takes_curriculum = True
    values = "actions"
    """What its regressor's values are of. A model can carry on only with a learner that agrees."""

    def __init__(self, rule: str = "") -> None:
        self._rule = rule

    def require_fit(self, world: World, regressor: Options) -> None:
        """Refuse a world, or options of the regressor, that it cannot learn with."""

    def defaults(self, world: World, given: Options) -> Options:
        """Settings that suit `world` better than the class's own."""
        return {}

    def untrained(self, regressor: Learned[Any]) -> Any:
        """All that its model holds before any learning, given that regressor."""
        return regressor

    def learner(self, world: World, live: Any, settings: Any, seed: int, episodes: int) -> Learner:
        return TdLearner(self._rule, live, settings, seed, episodes)

    def learner_against(self, opponent: Player, live: Any, settings: Any, seed: int, episodes: int) -> Learner:
        raise OptionError("training against an opponent needs a game, and the learner svrrl or svrrl-td.")

    def policy(self, learned: Any, settings: Any, world: World) -> Policy:
        return GreedyPolicy(learned.predictor(world) if hasattr(learned, "predictor") else learned.regressor(world))

    def player(self, learned: Any, settings: Any, game: Game) -> ExplainingPlayer:
        return ModelPlayer(self.policy(learned, settings, game))


class Lambda(Family):
    settings = LambdaSettings

    def learner(self, world: World, live: Any, settings: Any, seed: int, episodes: int) -> Learner:
        rule = partial(lambda_returns, lam=settings.lam, on_policy=settings.target == "sarsa")
        return TdLearner(rule, live, settings, seed, episodes)


class StateValues(Family):
    values = "states"

    def require_fit(self, world: World, regressor: Options) -> None:
        _require_distance_of_states("state-td", regressor)
        require_look_ahead(world)

    def learner(self, world: World, live: Any, settings: Any, seed: int, episodes: int) -> Learner:
        return StateLearner(live, settings, seed, episodes)

    def policy(self, learned: Any, settings: Any, world: World) -> Policy:
        require_look_ahead(world)
        return GreedyPolicy(LookAheadValues(learned.regressor(world), settings.discount, careful=True))


class Qlarc(Family):
    values = "states, with a world model"

    def require_fit(self, world: World, regressor: Options) -> None:
        _require_distance_of_states("qlarc", regressor)
        if shows_numbers(world):
            raise OptionError(
                f"{name_of(world)} has numbers, and the world model of qlarc cannot predict them. "
                "Use the learner policy-gradient, or describe the numbers by atoms."
            )

    def untrained(self, regressor: Learned[Any]) -> Any:
        return Modelled(regressor)

    def learner(self, world: World, live: Any, settings: Any, seed: int, episodes: int) -> Learner:
        return QlarcLearner(live, settings, seed, episodes)

    def policy(self, learned: Any, settings: Any, world: World) -> Policy:
        live = learned.regressor(world)
        return GreedyPolicy(LookAheadValues(live.states, settings.discount, careful=True, look=live.model.sequels))


def _require_distance_of_states(learner: str, regressor: Options) -> None:
    if regressor.get("distance") == "world":
        raise OptionError(
            f"a world's own distance is between actions, and {learner} values states. "
            "Use distance=colours or distance=learned."
        )


class AfterStates(Family):
    learns_from = "success"
    plays_itself = True
    takes_curriculum = False

    def require_fit(self, world: World, regressor: Options) -> None:
        if not has_goal(world):
            raise OptionError(
                f"SVRRL learns the chance of success, and {name_of(world)} has no goal, only rewards. "
                "Say what counts as success, or use policy-gradient or a TD learner such as backward."
            )

    def defaults(self, world: World, given: Options) -> Options:
        """Where chance varies the positions, greedy play explores enough."""
        if not isinstance(world, Game):
            return {"min_epsilon": 0.1}
        if given.get("discount", 1) != 1 or given.get("max_steps"):
            raise OptionError("a game is played to its end and not discounted: leave out discount and max_steps.")
        if world.has_chance and "exploration" not in given:
            return {"discount": 1.0, "epsilon": 0.0, "min_epsilon": 0.0}
        return {"discount": 1.0, "min_epsilon": 0.1}

    def learner(self, world: World, live: Any, settings: Any, seed: int, episodes: int) -> Learner:
        if isinstance(world, Game):
            return GameLearner(live, settings, None, seed, episodes)
        return EpisodeLearner(live, settings, seed, episodes)

    def learner_against(self, opponent: Player, live: Any, settings: Any, seed: int, episodes: int) -> Learner:
        return GameLearner(live, settings, opponent, seed, episodes)

    def policy(self, learned: Any, settings: Any, world: World) -> Policy:
        if isinstance(world, Game):
            raise OptionError("this model plays matches, not episodes: use model.player(game).")
        return GreedyPolicy(ActionValues(learned.regressor(world, learning=False)))

    def player(self, learned: Any, settings: Any, game: Game) -> ExplainingPlayer:
        return ValuePlayer(learned.regressor(game, learning=False))


class Gradient(Family):
    settings = GradientSettings
    in_rounds = True
    default_episodes = math.inf
    takes_curriculum = False

    def learner(self, world: World, live: Any, settings: Any, seed: int, episodes: int) -> Learner:
        return GradientLearner(live, settings, seed, episodes)

    def policy(self, learned: Any, settings: Any, world: World) -> Policy:
        return RulePolicy(learned)
