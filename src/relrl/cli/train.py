import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import relrl
from relrl.base.clock import now
from relrl.base.errors import counted
from relrl.base.files import check_output
from relrl.base.kinds import kind_for
from relrl.cli.arguments import Against, Json, Problems, WorldSpec
from relrl.cli.console import NO_RESULT, note, progress_bar, say

VERDICT_SHARE, MOST_FOR_VERDICT = 0.08, 5.0


def train(
    world: WorldSpec,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="MODEL", help="Where to save it; as text if it ends in .rules.")
    ],
    problems: Problems = None,
    learner: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="policy-gradient, backward, q, sarsa, td-lambda, state-td, qlarc, rib-rl, rib-q, rib-s, q-rrl, "
            "svrrl or svrrl-td; with options, q:decay=0.9.",
        ),
    ] = None,
    regressor: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="rib, tg, tilde, trendi, kbr, sampled, rules or tables; with options, rib:capacity=500.",
        ),
    ] = None,
    episodes: Annotated[int | None, typer.Option(metavar="N", help="Stop after this many episodes.")] = None,
    seconds: Annotated[
        float | None, typer.Option(metavar="S", help="Stop after this much time, reading included.")
    ] = None,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Decides all randomness. [default: 0]")] = None,
    start_from: Annotated[str | None, typer.Option("--from", metavar="MODEL", help="Carry on from a model.")] = None,
    curriculum: Annotated[
        list[str] | None,
        typer.Option(
            metavar="WORLD",
            help="For a TD learner: a smaller world to learn first, or for a domain a problem file or folder. "
            "Repeat it, smallest first.",
        ),
    ] = None,
    against: Against = None,
    as_json: Json = False,
) -> None:
    """Learn a model from reward.

    On PDDL, policy-gradient also uses the action schemas, macro-actions and relaxed plans. Where the problems are
    too hard to begin with, it makes small ones from them, and learns from plans that search finds for those.

    With neither --episodes nor --seconds, training stops after 60 seconds, or sooner: policy-gradient when it has
    finished, and the others after 1000 episodes. Ctrl-C stops it early and saves what was learned: to
    MODEL.partial if MODEL exists. A run that learns nothing saves nothing. Any other ends with a verdict on the policy.
    """
    from relrl.models.model import Run
    from relrl.running.training import budget, recipes_for
    from relrl.worlds.catalog import files_of, stage_of
    from relrl.worlds.checker import counts_successes
    from relrl.worlds.walks import walking_once

    started, status = now(), 0
    with progress_bar("Training") as show, walking_once():
        earlier = relrl.load(start_from) if start_from else None
        made = relrl.make(world, *problems or ())
        specs = [stage_of(world, made, each) for each in curriculum or ()]
        smaller = [relrl.make(*spec) for spec in specs]
        recipe, *rivals = recipes_for(made, learner, regressor, earlier, bool(smaller), episodes)
        most_episodes, most_seconds = budget(recipe, episodes, seconds)
        inputs = [file for spec, each in zip(specs, smaller, strict=True) for file in files_of(spec[0], each)]
        check_output(output, kind_for(output), [*files_of(world, made), *inputs])
        if rivals:
            note(f"Trying the learners {recipe.learner} and {rivals[0].learner}, to keep the better.")
        elif learner is None:
            note(f"Using the learner {recipe.learner} with the regressor {recipe.regressor}.")

        self_play = isinstance(made, relrl.Game) and against is None and recipe.family.plays_itself

        if self_play and earlier:
            note("Carrying on by self-play. For an opponent, give --against.")

        def progress(run: Run) -> None:
            done = max(run.episodes / most_episodes, run.seconds / (most_seconds or 1))
            successes = "" if self_play or not run.successes else f", {run.successes:,} successes"
            # In self-play it is one half, whatever has been learned.
            earned = "" if self_play or run.mean_return is None else f", mean return {run.mean_return:.4g}"
            show(done, f"episode {run.episodes:,}{successes}{earned}, size {run.size:,}")

        for_verdict = 0 if seconds is None or isinstance(made, relrl.Game) else _for_verdict(seconds)
        if seconds is not None:
            seconds = most_seconds = max(seconds - (now() - started) - for_verdict, 1e-9)
        try:
            model = relrl.train(
                made, learner, regressor, episodes=episodes, seconds=seconds, seed=seed, start_from=earlier,
                against=against, output=output, progress=progress, curriculum=smaller,
            )  # fmt: skip
            saved = output if model.run and model.run.saved else None
        except relrl.Interrupted as interrupted:
            model, status = interrupted.model, 128 + interrupted.signal
            saved = None if interrupted.path is None else str(interrupted.path)
    if saved != output and Path(output).is_file():
        note(f"{output} is left as it was.")
    if saved is None:
        note("No model was saved.")
    elif status:
        note(f"Interrupted. What was learned is saved; carry on with --from {saved}")
    if saved and rivals:
        note(f"Kept {model.recipe.learner}.")
    if saved and not as_json:
        say(_sentence(model, saved, self_play, counts_successes(made, model.run.successes if model.run else 0)))
    verdict = None
    if saved and not status and model.run and model.run.steps and not isinstance(made, relrl.Game):
        with progress_bar("Trying the policy"):
            verdict = relrl.assess(model, made, seconds=for_verdict or _for_verdict(max(now() - started, 10)))
    if as_json:
        figures = {"saved_to": saved, "verdict": verdict and asdict(verdict)}
        say(json.dumps(_figures(model, interrupted=status != 0) | figures))
    elif verdict:
        say(str(verdict))
    raise typer.Exit(status or (0 if saved else NO_RESULT))


def _for_verdict(seconds: float) -> float:
    return min(VERDICT_SHARE * seconds, MOST_FOR_VERDICT)


def _figures(model: "relrl.Model", interrupted: bool) -> dict[str, object]:
    assert model.run is not None
    return {
        "learner": model.recipe.learner,
        "regressor": model.recipe.regressor,
        "seed": model.seed,
        "episodes": model.run.episodes,
        "steps": model.run.steps,
        "seconds": model.run.seconds,
        "successes": model.run.successes,
        "mean_return": model.run.mean_return,
        "saw_reward": model.run.rewards > 0,
        "model_size": model.size,
        "total_episodes": model.episodes,
        "finished": model.run.finished,
        "interrupted": interrupted,
    }


def _sentence(model: "relrl.Model", output: str, self_play: bool, has_goal: bool) -> str:
    assert model.run is not None
    how = " of self-play" if self_play else f", {model.run.successes:,} of them successes" * has_goal
    return (
        f"Trained {model.recipe.learner} for {counted(model.run.episodes, 'episode')}{how} "
        f"({counted(model.run.steps, 'step')}, {model.run.seconds:.1f} s). "
        f"Saved {model.size_text} to {output}"
    )
