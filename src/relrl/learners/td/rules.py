"""The TD rules of Rodrigues et al., section 4. Each plays one episode and teaches a regressor from it."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, TypeAlias

from relrl.policies.exploration import least_tied
from relrl.regressors.protocol import Regressor
from relrl.worlds.situations import Situation

LONGEST_SWEEP = 1000  # A longer episode is swept in parts, so that one without end teaches something too.


class Transition(NamedTuple):
    situation: Situation
    action: int
    reward: float
    discount: float
    terminal: bool
    """False when the episode merely ran out of steps: the task goes on, so its value is bootstrapped."""
    following: Situation


class Play(Protocol):
    """An episode in the hands of a rule."""

    @property
    def going(self) -> bool: ...

    def choose(self) -> int:
        """An action for the present situation, by the exploration policy."""

    def take(self, action: int) -> Transition: ...


Rule: TypeAlias = Callable[[Play, Regressor], None]


def discounted(reward: float, duration: float, rate: float) -> tuple[float, float]:
    """A step's reward and the discount on what follows. A step of ordinary length gets its reward undiscounted."""
    return reward * (rate ** (duration - 1) if rate else 1), rate**duration


def q_target(step: Transition, q: Regressor) -> float:
    """Off-policy target."""
    if step.terminal:
        return step.reward
    return step.reward + step.discount * float(max(q.predict(step.following).tolist()))


def sarsa_target(step: Transition, q: Regressor, next_action: int) -> float:
    """On-policy target."""
    if step.terminal:
        return step.reward
    return step.reward + step.discount * float(q.predict(step.following)[next_action])


def sarsa(play: Play, q: Regressor) -> None:
    """Algorithm 1."""
    action = play.choose()
    while play.going:
        step = play.take(action)
        if not step.terminal:
            action = play.choose()
        q.learn(step.situation, step.action, sarsa_target(step, q, action))


def q_learning(play: Play, q: Regressor) -> None:
    """Algorithm 2."""
    while play.going:
        step = play.take(play.choose())
        q.learn(step.situation, step.action, q_target(step, q))


def backward_sweep(play: Play, q: Regressor) -> None:
    """The original RRL algorithm: learn only when the episode is over, from its last step to its first."""
    while play.going:
        steps: list[Transition] = []
        while play.going and len(steps) < LONGEST_SWEEP:
            steps.append(play.take(play.choose()))
        for step in reversed(steps):
            q.learn(step.situation, step.action, q_target(step, q))


def lambda_returns(play: Play, q: Regressor, lam: float, on_policy: bool) -> None:
    """TD(λ) in its forward view, learned when the episode is over, from its last step to its first.

    Off-policy, a return is cut where the next action was not a greedy one, as in Watkins's Q(λ).
    """
    action = play.choose()
    while play.going:
        steps: list[tuple[Transition, int, bool]] = []
        while play.going and len(steps) < LONGEST_SWEEP:
            step = play.take(action)
            action = action if step.terminal else play.choose()
            steps.append((step, action, on_policy or step.terminal or _is_greedy(q, step.following, action)))
        later = None
        for step, next_action, follows in reversed(steps):
            target = sarsa_target(step, q, next_action) if on_policy else q_target(step, q)
            if later is not None and follows:
                target = (1 - lam) * target + lam * (step.reward + step.discount * later)
            q.learn(step.situation, step.action, later := target)


def _is_greedy(q: Regressor, situation: Situation, action: int) -> bool:
    values = q.predict(situation)
    return bool(values[action] >= least_tied(values.max()))


RULES: dict[str, Rule] = {"sarsa": sarsa, "q": q_learning, "backward": backward_sweep}
