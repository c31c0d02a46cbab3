import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import relrl
from relrl import pddl
from relrl.worlds.pddl import source
from tests.shared import IPC, IPC_DOMAINS, needs_ipc
from tests.worlds.pddl.generated import Writer
from tests.worlds.pddl.samples import DOMAIN, PROBLEM


def swap(old, new):
    assert old in DOMAIN + PROBLEM
    return lambda text: text.replace(old, new)


@pytest.fixture
def read(write):
    def read_changed(change=lambda text: text):
        domain = pddl.read_domain(write("domain.pddl", change(DOMAIN)))
        return pddl.read_problem(write("problem.pddl", change(PROBLEM)), domain)

    return read_changed


FORMS = {
    "upper case": str.upper,
    "crlf": swap("\n", "\r\n"),
    "cr with comments": swap("\n", " ; note\r"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "utf-16": lambda text: text.encode("utf-16"),
    "brackets in comments": swap("\n", " ;; (:action ))\n"),
    "latin-1 comment": lambda text: b"; caf\xe9 \x85 (\n" + text.encode(),
    "no last newline": lambda text: text.rstrip() + " ; the end",
    "tabs and hard spaces": lambda text: text.replace("  ", "\t").replace(" (", "\u00a0("),
    "one line": swap("\n", " "),
    "no requirements": lambda text: re.sub(r"\(:requirements.*\)", "", text),
    "wrong requirements": lambda text: re.sub(r"\(:requirements.*\)", "(:requirements :strips)", text),
    "no space before a variable": swap(" ?", "?"),
    "no space after a dash": swap(" - ", " -"),
    "no space before a bracket": swap(" (", "("),
    "parent type only implied": swap("item place - object", "place"),
    "either of one": swap("?p - place", "?p - (either place)"),
    "duplicate atoms": swap("(at office)", "(at office) (at office)"),
    "false atoms listed": swap("(at office)", "(at office) (not (at farm))"),
    "constant listed again": swap("farm mill - place", "farm mill office - place"),
    "goal without and": swap("(and (held note))", "(held note)"),
    "nested and": swap("(and (held note))", "(and (and) (and (held note)))"),
    "no parameters": swap(":parameters ()", ""),
    "no precondition": swap(":precondition (and)", ""),
    "empty precondition": swap(":precondition (and)", ":precondition ()"),
    "nullary atom without brackets": swap(":effect (rested)", ":effect rested"),
    "functions without a type": swap(" - number", ""),
    "total-cost undeclared": swap("(total-cost) - number", ""),
    "total-cost without brackets": swap("increase (total-cost)", "increase total-cost"),
    "total-cost never set": swap("(= (total-cost) 0)", ""),
    "sections out of order": lambda text: re.sub(r"(\(:requirements.*\))([\s\S]*)\)", r"\2\1)", text),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_form_reads_as_the_clean_file(read, form):
    assert read(FORMS[form]) == read()


def test_a_domain_inside_the_problem_file_counts(read, write):
    other = pddl.read_domain(write("other.pddl", DOMAIN.replace(":action rest", ":action nap")))
    both = write("both.pddl", DOMAIN + PROBLEM)
    assert pddl.read_problem(both, other) == pddl.read_problem(both) == read()
    assert list(relrl.make(both).problems) == [str(both)]


def test_an_error_gives_the_place_the_line_and_the_likely_name(read, tmp_path):
    with pytest.raises(relrl.PddlError) as error:
        read(swap("(at ?a) (road", "(at ?a) (raod"))
    assert str(error.value) == (
        f"{tmp_path / 'domain.pddl'}:10:33: unknown predicate 'raod'. Did you mean 'road'?\n"
        "        :precondition (and (at ?a) (raod ?a ?b) (not (= ?a ?b)))\n"
        "                                    ^^^^"
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("(lies note farm)", "(lies nose farm)", r"problem.pddl:4:28: unknown object 'nose'. Did you mean 'note'"),
        ("(lies note farm)", "(lies farm note)", r"problem.pddl:4:28: argument 1 of 'lies' must be of type item"),
        ("(lies note farm)", "(lies note)", r"4:23: the predicate 'lies' takes 2 arguments, not 1"),
        ("(lies note farm)", "(lies note farm", r"problem.pddl:4:22: this '\(' is not closed"),
        ("(held ?i) (inc", "(held ?j) (inc", r"domain.pddl:15:43: unknown variable '\?j'"),
        ("crate - box", "crate - boxx", r"3:35: unknown type 'boxx'. Did you mean 'box'"),
        ("(not (= ?a ?b)))", "(not (= ?a ?b))", r"10:19: this '\(' is not closed before the next :effect"),
        ("(not (= ?a ?b)))", "(not (= ?a ?b))))", r"10:\d+: there is one '\)' too many"),
        (":precondition (and (at ?p)", ":precondtion (and (at ?p)", "Did you mean ':precondition'"),
        ("(:goal", "(:gaol", "Did you mean ':goal'"),
        ("(?i - item ?p - place)", "(i - item ?p - place)", r"Did you mean '\?i'"),
        ("(and (held note))", "(held note) (rested)", r"Several goals need \(and"),
        ("(?i - item ?p - place)", "(?i item ?p - place)", "expected ' - ' before the type 'item'"),
        ("crate - box", "crate- box", "declared as 'crate-'. If a type follows there, put a space before the dash"),
        ("crate - box", "crate Note - box", "3:33: 'Note' and 'note' would be one object"),
        ("farm mill", "farm mill Farm", "'Farm' and 'farm' would be one object"),
        ("crate - box", "crate Office - box", "'Office' and the constant 'office' would be one object"),
        ("(= (total-cost) 0)", "(= (total-cost) 0) (= total-cost 1)", "two different values"),
        ("(= (total-cost) 0)", "(= (reward) 5)", "the reward starts at 0"),
        ("farm mill", "farm, mill", "separated by spaces"),
        (":action rest", ":action go", "defined twice"),
        ("item place - object", "item - letter place", "cycle"),
        ("office farm) 9", "office farm) -9", "a number from 0 up"),
        ("(at office)", "(at office) (not (at office))", "both true and false"),
        (":action rest", ":durative-action rest", r"16:4: temporal planning \(':durative-action'\)"),
        ("(at office)", "(at 10 (at office))", "temporal planning"),
        (":precondition (and)", ":precondition (when (rested) (at office))", "'when' belongs in an effect"),
        (":precondition (and)", ":precondition (forall ?i (held ?i))", "expected variables in brackets"),
        (":precondition (and)", ":precondition (and (exists (?i) (held ?i)) (held ?i))", r"unknown variable '\?i'"),
        (":effect (rested)", ":effect (or (rested) (at office))", "'or' cannot stand here"),
        (":effect (rested)", ":effect (when (rested) (rested) (at office))", r"Several parts need \(and"),
        (":effect (rested)", ":effect (oneof (rested) (at office))", "nondeterministic"),
        (":effect (rested)", ":effect (probabilistic 0.6 (rested) 1/2 (at office))", "add up to 1.1"),
        (":effect (rested)", ":effect (probabilistic 50% (rested))", "expected a probability from 0 to 1"),
        (":effect (rested)", ":effect (probabilistic 1/0 (rested))", "expected a probability from 0 to 1"),
        (":effect (rested)", ":effect (probabilistic 0.5)", "expected the effect that has this probability"),
        ("(:action rest", "(:derived (rested) (at office)) (:action rest", "'rested' is derived"),
        ("(:action rest", "(:derived (rested) (not (rested))) (:action rest", "derived from its own negation"),
        ("(:action rest", "(:derived (tired) (rested)) (:action rest", "no 'tired' with 0 arguments is among"),
    ],
)
def test_a_mistake_is_named(read, old, new, message):
    with pytest.raises(relrl.PddlError, match=message):
        read(swap(old, new))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        (PROBLEM, "this is a problem"),
        (b"PK\3\4\0\0", "binary"),
        (DOMAIN.replace("office", "café").encode("latin-1"), "5:18: this character is not UTF-8"),
        ("(" * 100_000, "1:101: brackets nest deeper"),
        (f"(define (domain d) (:types {' '.join(f't{i} - t{i + 1}' for i in range(200))}))", "more types lie above"),
    ],
    ids=["empty", "problem", "binary", "latin-1", "deep", "tall"],
)
def test_a_file_that_is_no_domain_is_explained(write, content, message):
    with pytest.raises(relrl.PddlError, match=message):
        pddl.read_domain(write("domain.pddl", content))


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    with (path := tmp_path / "huge.pddl").open("wb") as file:
        file.truncate(source.MAX_BYTES + 1)
    with pytest.raises(relrl.LimitError, match="64 MB"):
        pddl.read_domain(path)


FILES = [re.findall(r"[()]|[^\s()]+", text) for text in (DOMAIN + PROBLEM, Writer(1).text(), Writer(2).text())]
ODD = ["", "()", "(either)", "(not)", "(())", "(= )", "?", "-", "(when)", "(forall)", "(probabilistic)", "1/", "nan"]


@settings(max_examples=300)
@given(st.sampled_from(FILES), st.data())
def test_a_damaged_file_is_read_or_raises_only_our_error(tmp_path_factory, tokens, data):
    pieces = st.sampled_from([*sorted(set(tokens)), *ODD])
    edits = data.draw(st.dictionaries(st.sampled_from(range(len(tokens))), pieces, min_size=1, max_size=2))
    path = tmp_path_factory.getbasetemp() / "damaged.pddl"
    path.write_text(" ".join(edits.get(index, token) for index, token in enumerate(tokens)))
    try:
        simulator = pddl.load(path, path)
        result = [simulator.outcomes(simulator.initial, action) for action in simulator.actions(simulator.initial)]
    except relrl.PddlError as error:
        result = str(error)
    assert isinstance(result, list) or re.match(rf"{re.escape(str(path))}:1:\d+: ", result)


@needs_ipc
@pytest.mark.parametrize("name", IPC_DOMAINS)
def test_the_benchmark_loads_unedited(name):
    world = relrl.make(IPC / name / "domain.pddl", IPC / name / "testing/easy", IPC / name / "testing/hard/p01.pddl")
    assert len(world.problems) == 31


def test_another_domains_name_matters_only_where_the_problem_does_not_fit(read):
    renamed = swap("(:domain post)", "(:domain mail)")
    assert read(renamed).init == read().init
    with pytest.raises(relrl.PddlError, match="for the domain 'mail', but the domain is 'post'"):
        read(lambda text: renamed(text).replace("(lies note farm)", "(sent note)"))
