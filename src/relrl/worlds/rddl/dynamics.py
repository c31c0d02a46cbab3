"""An instance as a compiled factored MDP, and what to say when it cannot go on."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from pyRDDLGym.core.debug.decompiler import RDDLDecompiler
from pyRDDLGym.core.debug.exception import RDDLValueOutOfRangeError
from pyRDDLGym.core.simulator import RDDLSimulator

from relrl.base.arrays import Floats, Ints
from relrl.logic.atoms import Atom, State, format_atom, with_value
from relrl.logic.vocabulary import CHOSEN, NEXT
from relrl.planning.factored import simulation as simulations
from relrl.planning.factored.mdp import FactoredMdp, Variable
from relrl.planning.factored.simulation import (
    BROKEN,
    NO_CHOICE,
    OUT_OF_RANGE,
    TERMINATED,
    Simulation,
    is_in_range,
    simulation_of,
)
from relrl.worlds.rddl.errors import RddlError
from relrl.worlds.rddl.grounding import Grounder
from relrl.worlds.rddl.models import has_draws
from relrl.worlds.situations import STEPS_LEFT

NUMERIC = ("int", "real")
LATER = "a state that a step led to"


class Position(NamedTuple):
    values: Floats
    actions: Sequence[Atom]
    """The legal ones. There are none if the episode is over."""
    candidates: Sequence[Atom]
    extras: State


class Dynamics:
    """Use an instance from one thread at a time. `place` begins its error messages."""

    def __init__(self, model: Any, place: str) -> None:
        self._model, self._place = model, place
        with warnings.catch_warnings(action="ignore"):  # It warns of derived-fluent, and then runs it as it should.
            oracle = RDDLSimulator(model, rng=np.random.default_rng(0), keep_tensors=True)
        self._defaults: dict[str, Any] = oracle.init_values
        self._check_types(oracle)
        self.noop: Atom = ("noop_",) if "noop" in model.variable_types else ("noop",)  # No RDDL name ends in _.
        actions = [atom for name in model.action_fluents for atom in self._atoms_of(name)]
        self.actions = [self.noop, *(actions if model.max_allowed_actions else ())]
        self._fluents = fluents = [atom for name in model.state_fluents for atom in self._atoms_of(name)]
        self.fluents, variables = len(fluents), [*map(self._variable, fluents)]
        variables += (Variable([None, (name + CHOSEN, *objects)]) for name, *objects in actions)
        grounder = Grounder(oracle, place)
        self._rules = {
            kind: [rule for rule, nodes in zip(rules, parts, strict=True) for _ in nodes]
            for kind, rules, parts in (
                ("invariants", model.invariants, grounder.invariants),
                ("constraints", model.preconditions, grounder.constraints),
            )
        }
        values = [np.ravel(self._defaults[name]) for name in model.state_fluents]
        start = np.concatenate([*values, np.zeros(len(actions)), [model.horizon]]).astype(np.float64)
        sizes = np.array([len(each.atoms) for each in variables[: self.fluents]], np.int64)
        self.mdp = FactoredMdp(
            simulation_of(
                grounder.circuit, grounder.outputs, sizes, min(model.max_allowed_actions, len(actions)), start
            ),
            start,
            [*variables, Variable((), (STEPS_LEFT,))],
            [(name + NEXT, *rest) if model.variable_ranges[name] == "bool" else None for name, *rest in fluents],
            [self.noop, *actions],
            frozenset(self._facts()),
            frozenset(self._numbers()),
            model.horizon,
            self.fault,
        )
        self._listed: tuple[bytes, Sequence[Atom]] = b"", ()
        simulations.load(self.mdp.simulation, start)
        self.initial = self._position("the first state", required=True)

    def step(self, values: Floats, action: Atom, seed: int, required: bool) -> tuple[Position, float, bool]:
        """Where a legal action leads, its reward, and whether it took the step. There, an action may be `required`."""
        simulations.load(simulation := self.mdp.simulation, values)
        is_taken = simulations.choose(simulation, self.mdp.choice_of[action], seed)
        where = LATER if is_taken else f"a step that has {format_atom(action)}"
        return self._position(where, required or not is_taken), simulation.earned, is_taken

    def fault(self, simulation: Simulation, where: str = LATER) -> RddlError:
        if simulation.status == OUT_OF_RANGE:
            faulty = (atom[0] for state, atom in enumerate(self._fluents) if not is_in_range(simulation, state))
            return RddlError(
                f"{self._place}: after a step, {next(faulty, 'the reward')} is out of its range "
                "or not a finite number. Look for a missing Bernoulli, a division by 0, or a draw's wrong parameter."
            )
        kind = "invariants" if simulation.status == BROKEN else "constraints"
        rule = _text(self._rules[kind][np.flatnonzero(simulation.values[getattr(simulation, kind)] != 1)[-1]])
        if simulation.status == BROKEN:
            return RddlError(f"{self._place}: {where} breaks this invariant:\n    {rule}")
        return RddlError(  # Ending the episode instead would stop its costs, and look like the best of scores.
            f"{self._place}: no action is legal in {where}, not even doing nothing. "
            f"This precondition cannot be met:\n    {rule}\n"
            "If the episode should end there, say so in a termination block."
        )

    def _position(self, where: str, required: bool) -> Position:
        simulation = self.mdp.simulation
        if simulation.status > (TERMINATED if required else NO_CHOICE):
            raise self.fault(simulation, where)
        choices = simulation.choices[: simulation.legal * (simulation.status != TERMINATED)]
        if choices.tobytes() != self._listed[0]:
            self._listed = choices.tobytes(), self._named(choices)
        actions = self._listed[1]
        candidates = actions if simulation.violated else self._named(choices[simulation.matters[choices]])
        values = simulation.values[: simulation.variables].copy()
        simulations.forecast(simulation)
        likely = filter(None, map(self.mdp.forecasts.__getitem__, np.flatnonzero(simulation.results).tolist()))
        extras = self.mdp.numbers.union(likely, [with_value((STEPS_LEFT,), float(values[-1]))])
        return Position(values, actions, candidates, extras)

    def _named(self, choices: Ints) -> Sequence[Atom]:
        return tuple(map(self.mdp.choices.__getitem__, choices.tolist()))

    def _check_types(self, oracle: Any) -> None:
        """pyRDDLGym checks the types of an expression only when it computes it."""
        model = self._model
        for rule in (*model.preconditions, *model.invariants, *model.terminations):
            if has_draws(rule):
                raise RddlError(f"{self._place}: relrl does not support draws in this condition:\n    {_text(rule)}")
            if np.asarray(oracle._sample(rule, self._defaults)).dtype != bool:  # Its public checks take all at once.
                raise RddlError(f"{self._place}: this condition is a number, not true or false:\n    {_text(rule)}")
        with suppress(RDDLValueOutOfRangeError):  # Doing nothing may not be legal.
            oracle.step({})

    def _atoms_of(self, name: str) -> list[Atom]:
        """In the order of the fluent's array."""
        return list(product([name], *(self._model.type_to_objects[kind] for kind in self._model.variable_params[name])))

    def _variable(self, atom: Atom) -> Variable:
        if (kind := self._model.variable_ranges[atom[0]]) in NUMERIC:
            return Variable((), atom)
        return Variable(
            [None, atom] if kind == "bool" else [(*atom, each) for each in self._model.type_to_objects[kind]]
        )

    def _non_fluents(self) -> Iterator[tuple[Atom, Any]]:
        for name in self._model.non_fluents:
            yield from zip(self._atoms_of(name), np.ravel(self._defaults[name]).tolist(), strict=True)

    def _facts(self) -> Iterator[Atom]:
        """Learners that cannot compare numbers are told `COST=3(b1)`, where that is not the default."""
        model = self._model
        yield from ((f"type:{kind}", name) for name, kind in model.object_to_type.items())
        for atom, value in self._non_fluents():
            if (kind := model.variable_ranges[atom[0]]) in model.type_to_objects:
                yield (*atom, model.type_to_objects[kind][value])
            elif kind == "bool":
                yield from [atom] * value
            elif value != model.variable_defaults[atom[0]]:
                yield (f"{atom[0]}={value:.12g}", *atom[1:])

    def _numbers(self) -> Iterator[Atom]:
        ranges = self._model.variable_ranges
        return (with_value(atom, float(value)) for atom, value in self._non_fluents() if ranges[atom[0]] in NUMERIC)


def _text(rule: Any) -> str:
    return " ".join(RDDLDecompiler().decompile_expr(rule).split())[:300]
