from typing import Annotated

import typer

import relrl
from relrl.base.errors import OptionError, RelrlError, counted
from relrl.base.kinds import RULES, kind_for
from relrl.cli.arguments import Problems
from relrl.cli.console import BAD_INPUT, NO_RESULT, note, say


def check(
    domain: Annotated[
        str,
        typer.Argument(
            metavar="DOMAIN", help="A PDDL or RDDL domain, a PDDL folder, or any world. A .rules file may come first."
        ),
    ],
    problems: Problems = None,
    plan: Annotated[str | None, typer.Option("--plan", metavar="PLAN", help="A plan for the one problem.")] = None,
) -> None:
    """Check PDDL or RDDL files, a plan, a world written in Python, or whether a .rules file fits a world."""
    from relrl.worlds.catalog import is_pddl, is_rddl

    given = [domain, *(problems or ())]
    if rule_files := [each for each in given if kind_for(each) == RULES]:
        if plan is not None:
            raise OptionError("--plan checks a plan, which needs no rules. Check the two apart.")
        _check_rules(rule_files, [each for each in given if each not in rule_files])
    elif not is_pddl(domain, problems or ()):
        if plan is not None:
            raise OptionError("--plan needs a PDDL domain and one problem.")
        relrl.check_world(world := relrl.make(domain, *problems or ()))
        say(_describe_rddl(world) if is_rddl(domain) else f"{domain}: the world keeps to the protocol.")
    elif plan is None:
        _check_files(domain, problems or [])
    else:
        _check_plan(domain, problems or [], plan)


def _check_rules(paths: list[str], spec: list[str]) -> None:
    from relrl.models.rule_files import check_rules
    from relrl.worlds.checker import check_users_world
    from relrl.worlds.protocol import name_of

    world, status = relrl.make(*spec) if spec else None, 0
    if world is not None:
        check_users_world(world)
    for path in paths:
        rules, mistakes = check_rules(path, world)
        if mistakes:
            note("\n".join(mistakes))
            status = BAD_INPUT
        elif world is None:
            say(f"{path}: {counted(len(rules), 'rule')}, well formed. To check the names too, add a world.")
        else:
            say(f"{path}: {counted(len(rules), 'rule')}; the file fits {name_of(world)}.")
    raise typer.Exit(status)


def _describe_rddl(world: "relrl.World") -> str:
    from relrl.rddl import RddlWorld

    assert isinstance(world, RddlWorld)
    return "\n".join(
        f"{name}: instance of {each.name}, {counted(each.dynamics.fluents, 'state fluent')}, "
        f"{counted(len(each.dynamics.mdp.facts), 'fact')}, {counted(len(each.all_actions()), 'action')}, "
        f"horizon {each.max_steps}"
        for name, each in zip(world.problems, world.members, strict=True)
    )


def _check_files(first: str, others: list[str]) -> None:
    """Goes on after a bad file, so that one run shows them all."""
    from relrl.worlds.pddl.folders import ProblemFiles

    source = ProblemFiles(first, others)
    source.note_own_domains()
    described, mistakes = {source.named}, set()
    if source.named:
        say(_describe_domain(first, source.read_domain(source.named)))
    for file, domain_file in source.domain_of.items():
        try:
            problem = source.read(file)
        except RelrlError as error:
            if str(error) not in mistakes:
                note(str(error))
            mistakes.add(str(error))
            continue
        if domain_file != file and domain_file not in described:
            say(_describe_domain(str(domain_file), problem.domain))
            described.add(domain_file)
        goals = problem.goal if problem.has_goal else ()
        sizes = (problem.objects, "object"), (problem.init, "initial atom"), (goals, "goal")
        counts = [counted(len(items), noun) for items, noun in sizes] + ["a random start"] * bool(problem.chances)
        say(f"{file}: problem {problem.name}, {', '.join(counts)}")
    raise typer.Exit(BAD_INPUT if mistakes else 0)


def _describe_domain(path: str, domain: "relrl.pddl.Domain") -> str:
    predicates, actions = counted(len(domain.predicates), "predicate"), counted(len(domain.schemas), "action")
    return f"{path}: domain {domain.name}, {predicates}, {actions}"


def _check_plan(first: str, others: list[str], path: str) -> None:
    from relrl.worlds.pddl.folders import ProblemFiles
    from relrl.worlds.pddl.plans import require_plannable

    source = ProblemFiles(first, others)
    if len(source.domain_of) != 1:
        raise OptionError(f"--plan needs exactly one problem, not {len(source.domain_of)}.")
    plan, [file] = relrl.pddl.read_plan(path), source.domain_of
    require_plannable(problem := source.read(file, own_domain=False), "no plan can be checked")
    verdict = relrl.pddl.validate_plan(relrl.pddl.Simulator(problem), plan)
    if not verdict.valid:
        say(f"{path}: invalid: {verdict.flaw}")
        raise typer.Exit(NO_RESULT)
    say(f"{path}: valid, {counted(len(plan), 'step')}, cost {verdict.cost:.12g}")
