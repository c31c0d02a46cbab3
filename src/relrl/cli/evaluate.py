import json
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

import typer

import relrl
from relrl.base.errors import FileError, LimitError, OptionError, PddlError, RelrlError, printable
from relrl.cli.arguments import Against, Gigabytes, Json, MaxSteps, Plies, Problems, Scheduler, Seed, Think, WorldSpec
from relrl.cli.console import BAD_INPUT, counting_bar, note, say

if TYPE_CHECKING:
    from relrl.worlds.pddl.folders import ProblemFiles


def evaluate(
    model: Annotated[
        str,
        typer.Argument(
            metavar="MODEL", help="A model's file; a policy's file.py:Class; random; or noop to do nothing."
        ),
    ],
    world: WorldSpec,
    problems: Problems = None,
    episodes: Annotated[
        int | None,
        typer.Option(metavar="N", help="[default: 100; 1000 games; one for each PDDL problem without chance]"),
    ] = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="S", help="A time limit for each problem. [default: 60 with --search]")
    ] = None,
    max_steps: MaxSteps = None,
    search: Annotated[bool, typer.Option("--search", help="For PDDL: search where the policy fails.")] = False,
    gigabytes: Gigabytes = 4,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="DIR", help="For PDDL: keep the results here, and carry on from them."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Processes. [default: one for each core for a table, else 1]")
    ] = None,
    scheduler: Scheduler = None,
    against: Against = None,
    plies: Plies = 1,
    think: Think = 0,
    opening: Annotated[int, typer.Option(metavar="N", help="In a game: make the first N moves at random.")] = 0,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure a model's greedy policy, without learning.

    PDDL problems are run in parallel, and shown in a table.
    """
    from relrl.experiments.problem_sets import evaluation_of, without_unreadable
    from relrl.running.baseline import BASELINES
    from relrl.running.figures import duel_figures, episode_figures
    from relrl.running.solving import DEFAULT_SECONDS
    from relrl.worlds.catalog import is_pddl, script_in
    from relrl.worlds.pddl.folders import ProblemFiles

    attempts: list[relrl.Attempt] = []
    unread: list[relrl.Attempt] = []
    source = ProblemFiles(world, problems or ()) if is_pddl(world, problems or ()) else None
    with counting_bar("Evaluating") as show:
        shared: dict[str, Any] = {"max_steps": max_steps, "seed": seed, "scheduler": scheduler, "progress": show}
        once = (
            model not in BASELINES
            and not script_in(model)
            and (episodes, against, plies, think, opening) == (None, None, 1, 0, 0)
        )
        if source and once and (search or output is not None or _is_about_plans(source)):
            seconds = DEFAULT_SECONDS if search and seconds is None else seconds
            attempts = relrl.solve_all(
                model, world, problems or (), seconds=seconds, gigabytes=gigabytes, search=search, jobs=jobs,
                output=output, **shared,
            )  # fmt: skip
            result: relrl.Evaluation | relrl.Duel = evaluation_of(attempts)
        elif search or output is not None:
            raise OptionError(
                "--search and --output are for PDDL problems, run once by a model: without --episodes or --think."
            )
        else:
            jobs = 1 if jobs is None and scheduler is None else jobs  # Most are over before a process could start.
            shared |= {"episodes": episodes, "seconds": seconds, "against": against, "plies": plies, "jobs": jobs}
            shared |= {"think": think, "opening": opening}
            try:
                result = relrl.evaluate_all(model, world, problems or (), **shared)
            except (FileError, LimitError, PddlError):
                readable, unread = without_unreadable(source) if source else ([], [])
                if not (readable and unread):
                    raise
                result = relrl.evaluate_all(model, readable[0], readable[1:], **shared)
                assert isinstance(result, relrl.Evaluation)
                result = evaluation_of(unread, result.tests)
    parts = {} if attempts or isinstance(result, relrl.Duel) else result.by_problem()
    parts = parts if len(parts) > 1 else {}
    failures = {each.problem: str(each.failure) for each in (*attempts, *unread) if each.objects is None}
    if as_json:
        rows = [{key: value for key, value in each._asdict().items() if key != "plan"} for each in attempts]
        rows += [{"problem": name, "failure": failures.get(name)} | part.summary() for name, part in parts.items()]
        say(json.dumps(result.summary() | {"seed": seed} | ({"problems": rows} if rows else {})))
    elif isinstance(result, relrl.Duel):
        _show_figures(duel_figures(result.summary()))
    else:
        _show_attempts(attempts)
        _show_parts(parts, failures)
        _show_figures(episode_figures(result.summary()))
    for cause in () if isinstance(result, relrl.Duel) else dict.fromkeys(test.stopped for test in result.tests):
        if cause:
            note(f"A problem counts as failed because its first episode was cut short: {cause}.")
    if failures:
        note("\n".join(dict.fromkeys(failures.values())))
        raise typer.Exit(BAD_INPUT)


def _is_about_plans(source: "ProblemFiles") -> bool:
    for file in dict.fromkeys(source.domain_of.values()):
        with suppress(RelrlError):  # It makes a failed row.
            if (domain := source.read_domain(file)).is_random or domain.has_rewards:
                return False
    return not any(map(source.has_random_start, source.domain_of))


def _show_parts(parts: "dict[str, relrl.Evaluation]", failures: dict[str, str]) -> None:
    if not parts:
        return
    names = [printable(name).replace("\n", "\\n") for name in parts]
    width = max(len("problem"), *map(len, names))
    say(f"{'problem':{width}}  episodes  solved  mean steps  mean reward")
    for name, (problem, each) in zip(names, parts.items(), strict=True):
        if problem in failures:
            say(f"{name:{width}}  failed: {failures[problem].splitlines()[0]}")
            continue
        solved = f"{each.solved:.1%}" if each.has_goal else "-"
        say(f"{name:{width}} {each.episodes:9} {solved:>7} {each.mean_steps:11.1f} {each.mean_reward:12.4g}")
    say("")


def _show_attempts(attempts: "list[relrl.Attempt]") -> None:
    if not attempts:
        return
    width = max(len("problem"), *(len(each.problem) for each in attempts))
    say(f"{'problem':{width}}  objects    steps     cost  seconds  result")
    for each in attempts:
        cost = "-" if each.cost is None else f"{each.cost:.8g}"
        verdict = f"solved by {each.found_by}" if each.solved else f"failed: {each.failure}".splitlines()[0]
        say(f"{each.problem:{width}} {each.objects or 0:8} {each.steps:8} {cost:>8} {each.seconds:8.2f}  {verdict}")
    say("")


def _show_figures(figures: Iterable[tuple[str, str]]) -> None:
    for name, text in figures:
        say(f"{name:12} {text}")
