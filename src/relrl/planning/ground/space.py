"""A task's state space, ground: a state is one bit for each fact.

A fact is an atom that can change, or the negation of one where some condition asks for that. So all conditions are
lists of facts that must hold. The operators are the actions, then their conditional effects, then the axioms.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from relrl.base.arrays import Flags, Floats, Ints
from relrl.base.bits import lowest_bit
from relrl.base.bundles import Bundle
from relrl.base.kernels import kernel, routine
from relrl.logic.symbols import AtomList
from relrl.planning.ground.lists import Lists, Naturals, as_int, grouped, row

ALWAYS, NEVER = 0, 1
NO_ACTION = BASIC = -1

Bits: TypeAlias = Naturals
Pairs: TypeAlias = tuple[Ints, Ints]


@dataclass(eq=False, init=False)
class GroundSpace(Bundle):
    """It has room for the work of its kernels, so use an instance from one thread at a time."""

    needs: Lists  # [operator]: never empty. Those of an effect include its action's.
    adds: Lists  # [operator]
    deletes: Lists  # [operator]
    gives: Lists  # [operator]: its adds, and the negations of its deletes
    users: Lists  # [fact]: the operators that need it
    axiom_users: Lists  # [fact]: those of them that are axioms
    watchers: Lists  # [fact]: the actions that are looked at only where it holds
    effect_starts: Ints  # [action]: its first conditional effect. One more entry is the first axiom.
    action_of: Ints  # [operator]: or NO_ACTION
    negations: Ints  # [fact]: or ALWAYS, if it has none
    negated_derived: Ints  # The derived facts that have one, the lowest stratum first.
    basic: Bits  # The facts that are not derived.
    viable: Bits  # [fact, word]: the facts that may hold with it on a plan. It has no rows until that is known.
    initial: Bits
    goal: Ints
    waiting: Ints  # [axiom]: its needs that do not hold yet
    listed: Ints  # Room for all facts.
    facts: int
    actions: int
    work: int = 0  # Done in it by any search, at a few nanoseconds each. Unlike time, it is the same in every run.

    def __init__(
        self,
        *,
        names: AtomList,
        costs: Floats,
        owners: Ints,
        operators: int,
        needs: Pairs,
        adds: Pairs,
        deletes: Pairs,
        negations: Ints,
        levels: Ints,
        initial: Flags,
        goal: Ints,
    ) -> None:
        """`owners` are the effects' actions, and `levels` the facts' strata, or BASIC."""
        self.names, self.costs = names, costs
        self.facts, self.actions = facts, actions = len(initial), len(names)
        first_axiom = actions + len(owners)
        needless = np.flatnonzero(np.bincount(needs[0], minlength=operators) == 0).astype(np.int32)
        needers, needed = np.append(needs[0], needless), np.append(needs[1], np.full_like(needless, ALWAYS))
        self.needs, self.users = grouped(needers, needed, operators), grouped(needed, needers, facts)
        self.axiom_users = grouped(needed[needers >= first_axiom], needers[needers >= first_axiom], facts)
        self.adds, self.deletes = grouped(*adds, operators), grouped(*deletes, operators)
        self.negations, self.goal = negations.astype(np.int32), goal.astype(np.int32)
        negated = self.negations[deletes[1]]
        givers, given = (
            np.append(adds[0], deletes[0][negated != ALWAYS]),
            np.append(adds[1], negated[negated != ALWAYS]),
        )
        self.gives, self.watchers = grouped(givers, given, operators), self._watchers(actions, initial)
        self.effect_starts = actions + np.searchsorted(owners, np.arange(actions + 1))
        self.action_of = np.full(operators, NO_ACTION, np.int32)
        self.action_of[:actions], self.action_of[actions:first_axiom] = np.arange(actions), owners
        derived = np.flatnonzero((levels != BASIC) & (negations != ALWAYS))
        self.negated_derived = derived[np.argsort(levels[derived], kind="stable")]
        self.basic, self.initial = packed(levels == BASIC), packed(initial)
        self.viable = np.zeros((0, len(self.initial)), np.uint32)
        self.waiting, self.listed = np.zeros(operators - first_axiom, np.int32), np.zeros(facts, np.int32)
        self.__post_init__()
        _derive(self, self.initial)

    def named(self, actions: Ints) -> AtomList:
        return AtomList(self.names.symbols, self.names.rows[actions])

    def restricted(self, is_kept: Flags, viable: Bits) -> "GroundSpace":
        """With only those actions. It must have no other operators."""
        kept = np.flatnonzero(is_kept)
        space = GroundSpace(
            names=self.named(kept),
            costs=self.costs[kept],
            owners=kept[:0],
            operators=len(kept),
            needs=self.needs.select(kept),
            adds=self.adds.select(kept),
            deletes=self.deletes.select(kept),
            negations=self.negations,
            levels=np.full(self.facts, BASIC),
            initial=unpacked(self.initial, self.facts),
            goal=self.goal,
        )
        space.viable = viable
        return space

    def _watchers(self, actions: int, initial: Flags) -> Lists:
        """Each action watches the need that seems least often true: false at first, and needed by few."""
        order = np.lexsort((self.users.lengths(), initial))
        starts = self.needs.starts[: actions + 1]
        ranks = np.argsort(order).astype(np.int32)[self.needs.items[: starts[-1]]]
        return grouped(order[np.minimum.reduceat(ranks, starts[:-1])], np.arange(actions), len(initial))


def packed(flags: Flags) -> Bits:
    words = np.zeros(4 * (len(flags) // 32 + 1), np.uint8)
    words[: (len(flags) + 7) // 8] = np.packbits(flags, bitorder="little")
    return words.view("<u4").astype(np.uint32)


def unpacked(bits: Bits, count: int) -> Flags:
    return np.unpackbits(bits.astype("<u4").view(np.uint8), count=count, bitorder="little").astype(np.bool_)


@kernel
def has(bits: Bits, index: int) -> bool:
    return bool(bits[index >> 5] >> (index & 31) & 1)


@kernel
def include(bits: Bits, index: int) -> None:
    bits[index >> 5] |= 1 << (index & 31)


@kernel
def exclude(bits: Bits, index: int) -> None:
    bits[index >> 5] &= ~(1 << (index & 31))


@kernel
def copy(source: Bits, target: Bits) -> None:
    for word in range(len(source)):
        target[word] = source[word]


@kernel
def list_facts(state: Bits, facts: Ints) -> int:
    count = 0
    for word in range(len(state)):
        left = as_int(state[word])
        while left:
            facts[count], count = 32 * word + lowest_bit(left), count + 1
            left &= left - 1
    return count


@kernel
def is_enabled(space: GroundSpace, state: Bits, operator: int) -> bool:
    for index in range(space.needs.starts[operator], space.needs.starts[operator + 1]):
        if not has(state, space.needs.items[index]):
            return False
    return True


@kernel
def is_goal(space: GroundSpace, state: Bits) -> bool:
    for fact in space.goal:  # noqa: SIM110
        if not has(state, fact):
            return False
    return True


@kernel
def is_doomed(space: GroundSpace, action: int, after: Bits) -> bool:
    """Whether the action has made a pair of facts that is not viable."""
    outside = 0
    if len(space.viable):
        for fact in row(space.adds, action):
            for word in range(len(after)):
                outside |= as_int(after[word] & ~space.viable[fact, word])
    return outside != 0


@routine
def list_applicable(space: GroundSpace, state: Bits, actions: Ints) -> int:
    count = work = 0
    for fact in space.listed[: list_facts(state, space.listed)]:
        work += 2 + len(row(space.watchers, fact))
        for action in row(space.watchers, fact):
            if is_enabled(space, state, as_int(action)):
                actions[count], count = action, count + 1
    space.work += work + len(state) + 3 * count
    return count


@routine
def apply(space: GroundSpace, state: Bits, action: int, after: Bits) -> None:
    """A fact that is both deleted and added holds afterwards."""
    copy(state, after)
    space.work += 20 + len(state) // 2 + 3 * (space.effect_starts[action + 1] - space.effect_starts[action])
    for is_add in (False, True):
        _change(space, after, action, is_add)
        for effect in range(space.effect_starts[action], space.effect_starts[action + 1]):
            if is_enabled(space, state, effect):
                _change(space, after, effect, is_add)
    if len(space.waiting) or len(space.negated_derived):
        _derive(space, after)


@kernel
def _change(space: GroundSpace, state: Bits, operator: int, is_add: bool) -> None:
    changes = space.adds if is_add else space.deletes
    for index in range(changes.starts[operator], changes.starts[operator + 1]):
        fact = as_int(changes.items[index])
        negation = as_int(space.negations[fact])
        exclude(state, negation if is_add else fact)
        include(state, fact if is_add else negation)
    include(state, as_int(ALWAYS))


@routine
def _derive(space: GroundSpace, state: Bits) -> None:
    """Unit propagation. Whenever it comes to rest, the next derived fact that is still false is so for good."""
    first_axiom, queue = space.effect_starts[space.actions], space.listed
    for word in range(len(state)):
        state[word] &= space.basic[word]
    for axiom in range(len(space.waiting)):
        space.waiting[axiom] = space.needs.starts[first_axiom + axiom + 1] - space.needs.starts[first_axiom + axiom]
    size, negated = list_facts(state, queue), 0
    space.work += 2 * len(space.waiting) + space.facts
    while size or negated < len(space.negated_derived):
        if size:
            size -= 1
            for axiom in row(space.axiom_users, queue[size]):
                space.waiting[axiom - first_axiom] -= 1
                if not space.waiting[axiom - first_axiom]:
                    size = _establish(state, as_int(space.adds.items[space.adds.starts[axiom]]), queue, size)
        else:
            fact, negated = space.negated_derived[negated], negated + 1
            if not has(state, fact):
                size = _establish(state, as_int(space.negations[fact]), queue, size)


@kernel
def _establish(state: Bits, fact: int, queue: Ints, size: int) -> int:
    if has(state, fact):
        return size
    include(state, fact)
    queue[size] = fact
    return size + 1
