"""QLARC, as we read Croonenborghs, Ramon and Bruynooghe: TD learning that looks ahead through a learned model."""

from relrl.learners.td.learner import TdSettings
from relrl.learners.td.qlarc.learned import Live
from relrl.learners.td.state_values import StateLearner
from relrl.logic.atoms import Atom
from relrl.worlds.protocol import Outcome, World
from relrl.worlds.situations import Situation


class QlarcLearner(StateLearner):
    """Each step teaches the model, and the model gives the sequels from which states learn their values."""

    def __init__(self, live: Live, settings: TdSettings, seed: int, episodes: int) -> None:
        super().__init__(live.states, settings, seed, episodes, live.model.sequels)
        self._model = live.model

    def observe(self, situation: Situation, action: Atom, outcome: Outcome, following: Situation) -> None:
        self._model.observe(situation, action, outcome, following.state)

    def run_episode(self, world: World) -> None:
        super().run_episode(world)
        self._model.end_episode()
