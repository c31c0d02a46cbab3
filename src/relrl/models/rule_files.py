"""A `.rules` file: a policy's rules, one a line, and the forms of goal that they were learned on."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from relrl.base.errors import LimitError, ModelError, counted, quote, suggest, warn
from relrl.base.files import MEGABYTE, PathLike, read_bytes
from relrl.base.sources import NOT_UTF8_CHARACTER, NOT_UTF8_TEXT, pointing_at, text_of
from relrl.features.expressions.feature import Feature, factors_in
from relrl.features.expressions.storage import MAX_RULES, MAX_WEIGHT
from relrl.logic.arithmetic import STORED
from relrl.logic.vocabulary import Vocabulary, is_formula
from relrl.policies.rules.rule_set import FALLBACK, FREE_TRAVEL, PERSISTS, Rules
from relrl.policies.rules.text.reader import Mention, RuleReader
from relrl.policies.rules.text.syntax import Mistake
from relrl.worlds.numbers import WANTED
from relrl.worlds.protocol import World, constants_of, name_of, tasks_of
from relrl.worlds.walks import vocabulary_of

MAX_BYTES = 2 * MEGABYTE
_BLANK = re.compile(r"\s*(#.*)?")
_FALLBACK = re.compile(rf"\s*{FALLBACK}\s*(#.*)?")
_MACROS = re.compile(rf"\s*({FREE_TRAVEL}|{PERSISTS})\s*(#.*)?")
_GOAL = re.compile(r'\s*goal\s+(as\s+written\s+)?("(?:[^"\\]|\\.)*")\s*(#.*)?')
_ONLY_CONSTANTS = " Rules can name a domain's constants, but no problem's objects. A variable begins with '?'."
_KINDS = {"type:": "type", "is:": "constant", STORED: "function"}


def _refuse(message: str) -> None:
    raise ModelError(message) from None


@dataclass
class RuleFile:
    """Its methods `report` each mistake, which by default ends them."""

    path: str
    text: str = field(repr=False)
    mentions: list[tuple[int, Mention]] = field(default_factory=list, repr=False)
    """Each with its row."""

    def read(self, report: Callable[[str], None] = _refuse) -> tuple[Rules, Vocabulary]:
        """A rule that is written twice has the sum of its weights."""
        sections, parameters = [dict[Feature, float]()], dict[str, tuple[str, ...]]()
        goals, spellings, macros, has_mistakes = set[str](), set[str](), set[str](), False
        for row, line in enumerate(self.text.split("\n")):
            try:
                if found := _GOAL.fullmatch(line):
                    (spellings if found[1] else goals).add(_quoted_name(found))
                elif _FALLBACK.fullmatch(line) and len(sections) == 1:
                    sections.append({})
                elif found := _MACROS.fullmatch(line):
                    macros.add(found[1])
                elif not _BLANK.fullmatch(line):
                    rule = _rule(line, sections[-1])
                    self.mentions += ((row, each) for each in rule.mentions)
                    if "_" not in rule.names:
                        parameters.setdefault(rule.feature.action.name, tuple(rule.names))
            except Mistake as mistake:
                report(self._at(row, mistake.column, mistake.length, mistake.message))
                has_mistakes = True
        if not (any(sections) or has_mistakes):
            report(f"{self.path}: this file has no rules. One looks like: pick(?fruit): +2 if ripe(?fruit)")
        rules = Rules(
            weights=sections[0],
            fallback=(*sections, {})[1],
            parameters=parameters,
            knows_resources=FREE_TRAVEL not in macros,
            knows_luck=PERSISTS in macros,
        )
        named = {each.name for factor in factors_in([*rules.weights, *rules.fallback]) for each in factor.relations()}
        known = None if spellings and not goals else frozenset(goals | set(filter(is_formula, named)) - spellings)
        return rules, Vocabulary(frozenset(), frozenset(), False, goals=known, spellings=frozenset(spellings))

    def require_known(self, world: World, vocabulary: Vocabulary, report: Callable[[str], None] = _refuse) -> None:
        """Where the vocabulary is only a sample, a name that is like no other may just be rare, and gets a note."""
        actions, relations = _arities(vocabulary.actions), _relations_of(world, vocabulary)
        tallies = {STORED + name for each in tasks_of(world)[:1] for name in (*each.task.tallies, "total-cost")}
        for row, mention in self.mentions:
            if mention.name in tallies:
                message = "only the metric reads this number, so it is not kept up while rules choose."
                report(self._at(row, mention.column, mention.length, message))
                continue
            known = actions if mention.is_action else relations
            name = mention.name if mention.is_action else mention.name.removeprefix("not ")
            is_made_up = not mention.is_action and ("=" in name or is_formula(name.removeprefix("wanted:")))
            if mention.arity in known.get(name, ()) or is_made_up:
                continue
            message, is_sure = _unknown(mention._replace(name=name), known, name_of(world))
            if is_sure or vocabulary.complete:
                report(self._at(row, mention.column, mention.length, message))
            else:
                warn(f"{self.path}:{row + 1}: {message} It was not seen in random play, so this rule may never apply.")

    def _at(self, row: int, column: int, length: int, message: str) -> str:
        return pointing_at(self.path, self.text, row, column, length, message)


def open_rules(path: PathLike, data: bytes) -> RuleFile:
    if len(data) > MAX_BYTES:
        raise LimitError(f"{path}: the file is larger than the limit of {MAX_BYTES // MEGABYTE} MB for rules.")
    if "\0" in (text := text_of(data)):
        raise ModelError(f"{path}:1:1: {NOT_UTF8_TEXT}")
    return RuleFile(str(path), text)


def check_rules(path: PathLike, world: World | None) -> tuple[Rules, list[str]]:
    """The rules that can be read, and all the mistakes: those of form, and then the names that `world` lacks."""
    source, mistakes = open_rules(path, read_bytes(path, MAX_BYTES)), list[str]()
    rules, _ = source.read(mistakes.append)
    if world is not None:
        source.require_known(world, vocabulary_of(world), mistakes.append)
    return rules, list(dict.fromkeys(mistakes))


def goal_lines(vocabulary: Vocabulary) -> Iterator[str]:
    """A goal may be read in several ways, and these lines keep the way that the rules were learned with."""
    forms = sorted(each for each in vocabulary.goals or () if is_formula(each) or vocabulary.spellings)
    if forms or vocabulary.spellings:
        yield from ("", "# The forms of goal that it was trained on:")
        yield from (f"goal {json.dumps(each)}" for each in forms)
        yield from (f"goal as written {json.dumps(each)}" for each in sorted(vocabulary.spellings))


def _rule(line: str, weights: dict[Feature, float]) -> RuleReader:
    if (column := line.partition("#")[0].find("\ufffd")) >= 0:
        raise Mistake(NOT_UTF8_CHARACTER, column)
    rule = RuleReader(line)
    weights[rule.feature] = weights.get(rule.feature, 0.0) + rule.weight
    if len(weights) > MAX_RULES or abs(weights[rule.feature]) > MAX_WEIGHT:
        raise Mistake(f"this is past the limit of {MAX_RULES:,} rules, with weights up to {MAX_WEIGHT:,.0f}.", 0)
    return rule


def _quoted_name(found: re.Match[str]) -> str:
    try:
        return str(json.loads(found[2]))
    except ValueError:
        raise Mistake("this name has a bad escape. A backslash is written twice.", found.start(2)) from None


def _arities(symbols: frozenset[str]) -> dict[str, set[int]]:
    known = dict[str, set[int]]()
    for name, _, arity in (each.rpartition("/") for each in symbols):
        if arity.isdecimal():
            known.setdefault(name, set()).add(int(arity))
    return known


def _relations_of(world: World, vocabulary: Vocabulary) -> dict[str, set[int]]:
    if problems := tasks_of(world):
        return {name: {arity} for name, arity in problems[0].task.arities.items()}
    known = _arities(vocabulary.predicates - vocabulary.numbers)
    for name, arities in _arities(vocabulary.numbers).items():
        known[STORED + name] = known[STORED + WANTED + name] = {arity - 1 for arity in arities}
    return known | {f"is:{name}": {1} for name in constants_of(world)}


def _unknown(mention: Mention, known: Mapping[str, set[int]], world: str) -> tuple[str, bool]:
    """A message, and whether it is surely a mistake."""

    def kind_of(name: str) -> tuple[str, str]:
        prefix = "" if mention.is_action else next((each for each in _KINDS if name.startswith(each)), "")
        return _KINDS.get(prefix, "action" if mention.is_action else "predicate"), name.removeprefix(prefix)

    kind, name = kind_of(mention.name)
    if mention.name in known:
        return (
            f"the {kind} {quote(name)} takes {counted(min(known[mention.name]), 'argument')}, not {mention.arity}.",
            True,
        )
    if kind == "predicate" and STORED + name in known:
        return f"{quote(name)} is a number. Compare it with another, or put it after 'times'.", True
    if kind == "function" and name in known:
        return f"{quote(name)} is true or false, and no number. Put it after 'if', or take 'the number of' it.", True
    names = [own for other, own in map(kind_of, known) if other == kind and re.fullmatch(r"[^\s#(]+", own)]
    likely = next((f" Did you mean {quote(each)}?" for each in names if each.lower() == name.lower()), None)
    hint = likely or suggest(name, names) or _ONLY_CONSTANTS * (kind == "constant")
    return f"{world} has no {kind} {quote(name)}.{hint}", "Did you mean" in hint and kind != "constant"
