import json
from typing import Annotated

import typer

import relrl
from relrl.base.errors import counted
from relrl.cli.arguments import Against, Json, MaxSteps, ModelFile, Plies, Problems, Seed, WorldSpec
from relrl.cli.console import progress_bar, say


def evaluate(
    model: ModelFile,
    world: WorldSpec,
    problems: Problems = None,
    episodes: Annotated[
        int | None, typer.Option(metavar="N", help="[default: 100; 1000 games; one for each PDDL problem]")
    ] = None,
    seconds: Annotated[float | None, typer.Option(metavar="S", help="A time limit for each problem.")] = None,
    max_steps: MaxSteps = None,
    against: Against = None,
    plies: Plies = 1,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Measure a model's greedy policy, without search or learning."""
    with progress_bar("Evaluating") as show:
        result = relrl.evaluate(
            model,
            relrl.make(world, *problems or ()),
            episodes=episodes,
            seconds=seconds,
            max_steps=max_steps,
            against=against,
            plies=plies,
            seed=seed,
            progress=lambda done, total: show(done / total, f"{done:,} of {total:,}"),
        )
    if as_json:
        say(json.dumps(result.summary() | {"seed": seed}))
    elif isinstance(result, relrl.Duel):
        say(f"games        {result.episodes:,}")
        say(f"win rate     {_share(result.win_rate, result.win_rate_interval)}")
        say(f"draws        {result.draws:.1%}")
        say(f"mean steps   {result.mean_steps:.2f}")
    else:
        _show_episodes(result, bool(problems))


def _show_episodes(result: "relrl.Evaluation", by_problem: bool) -> None:
    if by_problem and len({test.problem for test in result.tests}) == result.episodes:
        for test in result.tests:
            verdict, cause = "solved in" if test.solved else "failed after", f": {test.stopped}" if test.stopped else ""
            say(f"{test.problem}: {verdict} {counted(test.steps, 'step')}{cause}")
    say(f"episodes     {result.episodes:,} (step limit {result.max_steps:,})")
    say(f"solved       {_share(result.solved, result.solved_interval)}")
    if result.optimal is not None and result.optimal_interval is not None:
        say(f"optimal      {_share(result.optimal, result.optimal_interval)}")
    say(f"mean steps   {result.mean_steps:.2f}")
    say(f"mean reward  {result.mean_reward:.4g}")


def _share(share: float, interval: tuple[float, float]) -> str:
    return f"{share:.1%} (95% interval {interval[0]:.1%} to {interval[1]:.1%})"
