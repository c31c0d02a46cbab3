"""RDDL instances as a world. RDDL has rewards and no goal, so no episode ends in success."""

import copy
from collections.abc import Iterable
from functools import partial
from random import Random
from typing import Any

from relrl.base.arrays import Floats
from relrl.base.files import PathLike
from relrl.logic.atoms import Atom
from relrl.logic.vocabulary import CHOSEN, NEXT, Role, Vocabulary, symbols
from relrl.worlds.protocol import Episode, FactoredEpisode, Outcome, Status, World
from relrl.worlds.rddl.dynamics import NUMERIC, Dynamics, Position
from relrl.worlds.rddl.errors import RddlError, reporting
from relrl.worlds.rddl.instances import Instance, instances_in, read_sources
from relrl.worlds.rddl.models import check_domain, has_draws, lifted_model
from relrl.worlds.rddl.source import Source
from relrl.worlds.situations import STEPS_LEFT, Sequel, Situation


class RddlWorld:
    """A domain file with instance files or folders of them. Each episode draws one instance."""

    has_goal = False

    def __init__(self, domain: PathLike, instances: Iterable[PathLike] = ()) -> None:
        shared = Source(domain)
        check_domain(shared)
        sources = read_sources(shared, instances)
        read = {instance.name: InstanceWorld(shared, instance) for instance in instances_in(sources, shared)}
        if not read:
            raise RddlError(f"{domain}: a domain needs instances. Give instance files or folders after it.")
        self.files = [str(source.path) for source in dict.fromkeys([shared, *sources])]
        self.members = list(read.values())
        self.problems: dict[str, World] = dict(read)
        first = self.members[0]
        self.name, self.vocabulary, self.constants = first.name, first.vocabulary, first.constants
        self.deterministic, self.has_numbers = first.deterministic, first.has_numbers
        self.declared_discount = max(member.declared_discount for member in self.members)

    def begin(self, rng: Random) -> Episode:
        return rng.choice(self.members).begin(rng)


class InstanceWorld:
    """One instance. Its horizon is the step limit, or with concurrent actions the most choices that it can take."""

    has_goal = False

    def __init__(self, domain: Source, instance: Instance) -> None:
        place = instance.name if instance.source is domain else f"{domain.path} with {instance.name}"
        with reporting(place):
            model = lifted_model(domain, instance)
            self.dynamics = dynamics = Dynamics(model, place)
            self.deterministic = not has_draws([model.reward, *model.cpfs.values()])
        self.declared_discount: float = model.discount
        self.name: str = model.ast.domain.name
        self.max_steps: int = model.horizon * max(dynamics.mdp.simulation.most_taken, 1)
        self.constants = frozenset(name for kind in model.enum_types for name in model.type_to_objects[kind])
        self.has_numbers = any(model.variable_ranges[name] in NUMERIC for name in model.state_fluents)
        self.vocabulary = _vocabulary_of(model, dynamics.noop)
        for action in {action[0]: action for action in dynamics.initial.actions}.values():  # To meet mistakes early.
            dynamics.step(dynamics.initial.values, action, 0, required=False)

    def begin(self, rng: Random) -> Episode:
        return RddlEpisode(self, rng)

    def all_atoms(self) -> list[Atom]:
        mdp = self.dynamics.mdp
        return [*(atom for each in mdp.in_states for atom in each.atoms if atom), *mdp.facts]

    def all_actions(self) -> list[Atom]:
        return self.dynamics.actions

    def look_ahead(self, values: Floats, action: Atom, rng: Random) -> Sequel:
        seed = 0 if self.deterministic else rng.getrandbits(63)
        after, reward, is_taken = self.dynamics.step(values, action, seed, required=False)
        return Sequel(
            self.dynamics.mdp.state_of(after.values), None if after.actions else False, reward, float(is_taken)
        )


class RddlEpisode(FactoredEpisode):
    def __init__(self, world: InstanceWorld, rng: Random) -> None:
        self._world, self._rng, self.mdp, self.max_steps = world, rng, world.dynamics.mdp, world.max_steps
        self._enter(world.dynamics.initial)

    @property
    def truncated(self) -> bool:
        return self.mdp.is_concurrent and bool(self.values[-1] <= 0)

    def step(self, action: Atom) -> Outcome:
        self.situation.require_legal(action)
        seed, required = self._rng.getrandbits(63), self.values[-1] != 1  # Nothing is chosen at the horizon.
        position, reward, is_taken = self._world.dynamics.step(self.values, action, seed, required)
        self._enter(position)
        return Outcome(reward, self.status, float(is_taken))

    def fork(self) -> Episode:
        return copy.copy(self)

    def _enter(self, position: Position) -> None:
        mdp, self.values = self.mdp, position.values
        self.situation = Situation(
            mdp.state_of(self.values),
            position.actions,
            facts=mdp.facts,
            look_ahead=partial(self._world.look_ahead, self.values),
            extras=position.extras,
            candidates=position.candidates,
        )
        self.status = Status.RUNNING if position.actions else Status.FAILURE


def _vocabulary_of(model: Any, noop: Atom) -> Vocabulary:
    actions = [(name, *model.variable_params[name]) for name in model.action_fluents]
    written = {
        name: f"{name}/{len(model.variable_params[name]) + (model.variable_ranges[name] != 'bool')}"
        for name in (*model.state_fluents, *model.non_fluents)
    }
    numbers = {name for name in written if model.variable_ranges[name] in NUMERIC}
    truths = (name for name in model.state_fluents if model.variable_ranges[name] == "bool")
    derived = [(name + NEXT, *model.variable_params[name]) for name in truths]
    return Vocabulary(
        predicates=symbols(derived + [(name + CHOSEN, *kinds) for name, *kinds in actions]).union(
            text for name, text in written.items() if name not in numbers or name in model.state_fluents
        ),
        actions=symbols([noop, *actions]),
        roles=frozenset(
            Role(name, f"needs type:{kind}", str(place))
            for name, *kinds in actions
            for place, kind in enumerate(kinds, 1)
        ),
        numbers=frozenset({f"{STEPS_LEFT}/1", *map(written.__getitem__, numbers)}),
    )
