"""A trained model: what was learned, and how."""

import io
import os
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from relrl.base.errors import LimitError, ModelError, OptionError, counted, printable, quote, warn
from relrl.base.files import PathLike, read_bytes, write_text
from relrl.base.kinds import RULES, kind_for, kind_of
from relrl.base.notebook import as_html, excerpt
from relrl.base.options import Options, configure, require_range
from relrl.learners.catalog import Recipe
from relrl.learners.representations import FILES_VARIABLE, known_regressors
from relrl.logic.vocabulary import Role, Vocabulary
from relrl.models.archive import MAX_UNPACKED, read_archive, reporting_damage, write_archive
from relrl.models.goal_forms import Rereading
from relrl.policies.game_thinking import MOST_SECONDS, ThinkingPlayer, ValuingPlayer
from relrl.policies.protocol import Policy
from relrl.policies.rules.rule_set import Rules
from relrl.regressors.protocol import Learned
from relrl.worlds.arguments import as_world
from relrl.worlds.game_search.values import MOST_PLIES
from relrl.worlds.games import ExplainingPlayer, Game, require_game
from relrl.worlds.goal_forms import problems_with_forms
from relrl.worlds.protocol import World, name_of
from relrl.worlds.walks import vocabulary_of

if TYPE_CHECKING:
    from relrl.models.rule_files import RuleFile

MAX_EXPLANATION = 500_000_000

Value = TypeVar("Value")


class Run(NamedTuple):
    """One call of `train`."""

    episodes: int
    steps: int
    seconds: float
    successes: int
    rewards: int
    """The number of steps whose reward was not 0."""
    size: int
    saved: bool = False
    """Whether the model was written to the `output` given."""
    finished: bool = False
    """Whether the learner ended by itself, within its budget."""
    most_objects: int | None = None
    """In a problem that it learned on, if it chose among the given ones or made its own."""
    mean_return: float | None = None
    """Undiscounted, over the latest episodes of training, which explore. None before the first has ended."""


@dataclass(frozen=True)
class Model:
    recipe: Recipe
    learning: Any
    """The learner's settings: a dataclass of its family's."""
    learned: Learned[Any]
    world: str
    vocabulary: Vocabulary
    seed: int
    episodes: int
    """All that it was trained for, as is `steps`."""
    steps: int
    run: Run | None = field(default=None, compare=False)
    """The run that made it. It is not saved."""
    source: "RuleFile | None" = field(default=None, compare=False)
    """The text that it was read from, if it was."""
    _noted: set[tuple[str, str]] = field(default_factory=set, init=False, compare=False)

    @property
    def size(self) -> int:
        return len(self.learned)

    @property
    def size_text(self) -> str:
        """The size with its unit, as in `12 leaves`."""
        return counted(self.size, self.learned.unit, getattr(self.learned, "units", ""))

    @property
    def settings(self) -> dict[str, Any]:
        """The value of every option of the learner and the regressor."""
        return asdict(self.learning) | dict(self.learned.settings)

    def policy(self, world: World | PathLike) -> Policy:
        """The policy for `world`, which may have any size."""
        self.require_fit(world := as_world(world))
        policy = self.recipe.family.policy(self.learned, self.learning, world)
        readings = ((each, each.read_by(self.vocabulary)) for each in problems_with_forms(world))
        changed = {problem: reading for problem, reading in readings if reading is not problem}
        return Rereading(policy, changed) if changed else policy

    def player(self, game: Game | PathLike, plies: int = 1, think: float = 0) -> ExplainingPlayer:
        """The model as a player of `game`, who looks so many `plies` ahead, or searches for `think` seconds a move."""
        require_range("plies", plies, 1, MOST_PLIES)
        require_range("think", think, 0, MOST_SECONDS)
        if think and plies > 1:
            raise OptionError("think limits a search by time, and plies by depth. Give only one of them.")
        self.require_fit(game := require_game(as_world(game)))
        player = self.recipe.family.player(self.learned, self.learning, game)
        if plies == 1 and not think:
            return player
        if not isinstance(player, ValuingPlayer):
            raise OptionError("searching a game, by think or plies, needs a model of svrrl or svrrl-td.")
        return ThinkingPlayer(player, game.has_chance, int(plies), think)

    def require_fit(self, world: World | PathLike) -> None:
        world = as_world(world)
        if self.source:
            self.source.require_known(world, vocabulary_of(world))
        elif mismatch := self.vocabulary.mismatch(vocabulary_of(world)):
            raise ModelError(
                f"this model was trained on {self.world}, whose vocabulary is not that of {name_of(world)}: {mismatch}."
            )
        for note in self.goal_notes(world):
            warn(note)

    def goal_notes(self, world: World) -> list[str]:
        """One for each problem whose goal has a form that training never showed. Each is given only once."""
        known, notes = self.vocabulary, []
        if self.source or (
            known.goals is None and known.spellings
        ):  # It may have met other forms, which no rule names.
            return []
        for problem in problems_with_forms(world):
            new = sorted(form for form in problem.read_by(known).goal_forms if not known.knows_goal(form))
            if new and (problem.title, new[0]) not in self._noted:
                self._noted.add((problem.title, new[0]))
                notes.append(
                    f"{problem.title}: this model never saw a goal of the form {' or '.join(new):.300}, so it may fail "
                    "there. Train it on small problems with such goals."
                )
        return notes

    def explain(self) -> str:
        """The model as text. That of rules is a `.rules` file."""
        lines, length = [], 0
        for line in self._lines():
            lines.append(line)
            if (length := length + len(line)) > MAX_EXPLANATION:
                raise LimitError(f"the model's text has more characters than the limit of {MAX_EXPLANATION:,}.")
        return "\n".join(lines)

    def outline(self) -> str:
        """The start of `explain`."""
        return excerpt(self._lines())

    def __repr__(self) -> str:
        return f"<Model: {printable(self.origin)}>"

    def _repr_html_(self) -> str:
        return as_html(text=self.outline())

    @property
    def origin(self) -> str:
        """Its size, and how it came about."""
        if self.source:
            return f"{self.size_text}, read from {self.source.path}"
        return (
            f"{self.size_text}, learned by {self.recipe.learner} on {self.world} "
            f"in {counted(self.episodes, 'episode')} with seed {self.seed}"
        )

    def _lines(self) -> Iterator[str]:
        head = [f"{self.origin}."]
        if not self.source:
            head.append(f"learner:   {_format_options(asdict(self.learning))}")
            head.append(f"regressor: {self.recipe.regressor}:{_format_options(self.learned.settings)}")
        if not isinstance(self.learned, Rules):
            return chain(head, self.learned.explain())
        from relrl.models.rule_files import goal_lines

        comments = (f"# {' '.join(line.splitlines())}" for line in head)
        return chain(comments, self.learned.explain(), goal_lines(self.vocabulary))

    def save(self, path: PathLike) -> None:
        """As text, if the name ends in `.rules`."""
        require_savable(self.recipe, path)
        if kind_for(path) == RULES:
            write_text(path, self.explain() + "\n")
            return
        values, arrays = self.learned.pack()
        manifest = {
            "world": self.world,
            "vocabulary": _pack_vocabulary(self.vocabulary),
            "seed": self.seed,
            "episodes": self.episodes,
            "steps": self.steps,
            "options": dict(self.recipe.options),
            "learner": {"name": self.recipe.learner, "settings": asdict(self.learning)},
            "regressor": {"name": self.recipe.regressor, **values},
        }
        write_archive(path, manifest, arrays)


def require_savable(recipe: Recipe, path: PathLike) -> None:
    if kind_for(path) == RULES and recipe.regressor != Rules.name:
        raise OptionError(f"{path}: only policy-gradient learns rules, and this model is of {recipe.learner}.")


def as_model(model: object) -> Model:
    """`model`, or the one in that file."""
    if not isinstance(model, Model | str | os.PathLike):
        raise OptionError(f"expected a model or the name of its file, but got a {type(model).__name__}.")
    return model if isinstance(model, Model) else load(model)


def load(path: PathLike) -> Model:
    """Open a model file, or one of rules. This never runs code from it."""
    known, data = known_regressors(), read_bytes(path, MAX_UNPACKED)
    if not data.startswith(b"PK") and RULES in (kind_for(path), kind_of(io.BytesIO(data))):
        return _from_rules(path, data)
    manifest, arrays = read_archive(path, data)
    with reporting_damage(path):
        learner, regressor, vocabulary = (_get(manifest, key, dict) for key in ("learner", "regressor", "vocabulary"))
        if regressor.get("own") and _get(regressor, "name", str) not in known:
            raise ModelError(
                f"{path}: this model needs a regressor of your own, {quote(regressor['name'])}, and holds no code. "
                f"Call relrl.register_regressor first, or name the file that does in {FILES_VARIABLE}."
            )
        recipe = Recipe(_get(learner, "name", str), _get(regressor, "name", str), _get(manifest, "options", dict))
        model = Model(
            recipe=recipe,
            learning=configure(recipe.family.settings, learner["settings"], recipe.learner),
            learned=recipe.untrained().unpack(regressor, arrays),
            world=_get(manifest, "world", str),
            vocabulary=_unpack_vocabulary(vocabulary),
            seed=_get(manifest, "seed", int),
            episodes=_get(manifest, "episodes", int),
            steps=_get(manifest, "steps", int),
        )
        if not 0 <= model.episodes < 2**63:
            raise ValueError("'episodes' is out of range")
        if hasattr(model.learned, "symbols") and (unknown := model.vocabulary.first_unknown(*model.learned.symbols())):
            raise ValueError(f"a rule names the unknown {unknown}")
        return model


def _from_rules(path: PathLike, data: bytes) -> Model:
    from relrl.models.rule_files import open_rules  # Its parser is slow to import.

    recipe, source = Recipe("policy-gradient", Rules.name, {}), open_rules(path, data)
    rules, vocabulary = source.read()
    return Model(recipe, recipe.family.settings(), rules, source.path, vocabulary, 0, 0, 0, source=source)


def _pack_vocabulary(vocabulary: Vocabulary) -> dict[str, Any]:
    listed = {key: sorted(value) for key, value in vars(vocabulary).items() if isinstance(value, frozenset)}
    del listed["numbers"]
    return listed | {"complete": vocabulary.complete}


def _unpack_vocabulary(values: Mapping[str, Any]) -> Vocabulary:
    def names(key: str) -> frozenset[str]:
        return frozenset(map(str, _get(values, key, list)))

    return Vocabulary(
        names("predicates"),
        names("actions"),
        _get(values, "complete", bool),
        frozenset(Role(*map(str, role)) for role in values.get("roles", ())),
        names("goals") if "goals" in values else None,
        names("spellings"),
    )


def _get(values: Mapping[str, Any], key: str, kind: type[Value]) -> Value:
    if not isinstance(value := values[key], kind):
        raise TypeError(f"{key!r} has the wrong type")
    return value


def _format_options(options: Options) -> str:
    return ",".join(f"{key}={str(value).lower()}" for key, value in options.items())
