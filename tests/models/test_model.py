import io
import json
import zipfile
from pathlib import Path
from random import Random

import numpy as np
import pytest

import relrl
from benchmarks.domains import domain_file, write_problems
from relrl.models import archive
from tests.worlds_for_tests import Corridor, Gamble

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def saved(workshop_rib, tmp_path):
    workshop_rib.save(tmp_path / "model")
    return tmp_path / "model"


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as old:
        members = {member: old.read(member) for member in old.namelist()}
    members[name] = change(members[name])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as new:
        for member, data in members.items():
            new.writestr(member, data)


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


@pytest.mark.parametrize("name", ["workshop_model", "workshop_rib"])
def test_a_model_survives_saving_and_saves_to_the_same_bytes(name, request, tmp_path):
    request.getfixturevalue(name).save(saved := tmp_path / "model")
    assert relrl.load(saved) == request.getfixturevalue(name)
    relrl.load(saved).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == saved.read_bytes()


def test_an_untrained_model_survives_saving(tmp_path):
    model = relrl.train(Gamble(), episodes=0, output=tmp_path / "model")
    assert relrl.load(tmp_path / "model") == model


def test_models_of_format_1_keep_opening_and_working(examples):
    blocks, workshop = (relrl.load(STORED / f"format-1-{name}.relrl") for name in ("blocks", "workshop"))
    assert (blocks.size, blocks.episodes, blocks.settings["slope"]) == (20, 200, 0.1)
    assert relrl.evaluate(blocks, relrl.make("blocks")).optimal == 1
    large = relrl.make(examples / "workshop/domain.pddl", examples / "workshop/large/p1.pddl")
    assert relrl.solve(workshop, large, search=False).cost == 36
    assert relrl.train(large, episodes=1, start_from=workshop).episodes == 1001


@pytest.mark.parametrize(("name", "least"), [("svrrl", 0.1), ("svrrl-td", 0.3)])
def test_backgammon_models_of_format_1_keep_opening_and_playing(name, least):
    model = relrl.load(STORED / f"format-1-{name}.relrl")
    assert relrl.evaluate(model, relrl.make("backgammon"), episodes=300).win_rate > least
    assert relrl.train(relrl.make("backgammon"), episodes=1, start_from=model).episodes == 501


@pytest.mark.parametrize(
    "name", ["1-tg", "1-trendi", "1-kbr", "1-q-rrl", "1-state-td", "1-learned-distance", "3-sampled", "3-qlarc"]
)
def test_the_td_familys_models_keep_opening_and_working(name):
    model, world = relrl.load(STORED / f"format-{name}.relrl"), relrl.make("blocks", size=3, goal="on")
    assert relrl.evaluate(model, world).optimal == 1
    assert relrl.train(world, episodes=1, start_from=model).episodes == 501


def test_rules_of_format_1_keep_opening_and_working(examples, tmp_path):
    courier = relrl.make(examples / "courier/domain.pddl", examples / "courier/large/p1.pddl")
    foundry = relrl.make(domain_file("foundry"), write_problems("foundry", tmp_path / "large", [30]))
    for name, world in (("rules", courier), ("relaxed-rules", foundry)):
        model = relrl.load(STORED / f"format-1-{name}.relrl")
        assert relrl.solve(model, world, search=False).plan


def test_nested_rules_and_trees_of_format_2_keep_opening_and_working(examples):
    rules, tree = (relrl.load(STORED / f"format-2-{name}.relrl") for name in ("rules", "tg"))
    courier = relrl.make(examples / "courier/domain.pddl", examples / "courier/large/p1.pddl")
    assert "for some Y'" in rules.explain()
    assert relrl.solve(rules, courier, search=False).plan
    assert relrl.evaluate(tree, relrl.make("blocks", size=3, goal="on")).optimal == 1


def test_rules_of_format_3_keep_their_resources_and_importance_and_older_ones_know_no_resources(examples, write):
    model, folder = relrl.load(STORED / "format-3-rules.relrl"), examples / "warehouse"
    assert "too little to reach a refill" in model.explain()
    assert "# decides " in model.explain()
    assert relrl.solve(model, relrl.make(folder / "domain.pddl", folder / "large/p1.pddl"), search=False).plan
    assert model.learned.knows_resources
    assert not (older := relrl.load(STORED / "format-2-rules.relrl")).learned.knows_resources
    assert not relrl.load(write("older.rules", older.explain())).learned.knows_resources


@pytest.mark.parametrize("path", sorted(STORED.glob("format-1-*rules*")), ids=lambda path: path.name)
def test_rules_of_format_1_are_saved_whole_in_the_present_format(path, tmp_path):
    (model := relrl.load(path)).save(tmp_path / "model")
    stored = json.loads(zipfile.ZipFile(path).read("manifest.json"))["regressor"]
    assert list(model.learned.weights.values()) == [rule["weight"] for rule in stored["rules"]]
    assert relrl.load(tmp_path / "model") == model


def test_explain_shows_every_prototype_as_atoms_with_its_value():
    model = relrl.train(relrl.make("blocks", size=2, goal="on"), "rib-q", episodes=50)
    assert [" ".join(line.split()) for line in model.explain().splitlines()[4:]] == [
        "goal: on(a, b)",
        "1 move(a, b) in clear(a), clear(b), on(a, floor), on(b, floor)",
        "0.9 move(b, floor) in clear(b), on(a, floor), on(b, a)",
        "0.81 move(b, a) in clear(a), clear(b), on(a, floor), on(b, floor)",
    ]


def test_a_model_for_another_vocabulary_is_refused(workshop_model, examples):
    orchard = relrl.make(examples / "orchard/domain.pddl", examples / "orchard/small")
    gambler = relrl.train(Gamble(), episodes=1)
    for model, world in ((workshop_model, orchard), (workshop_model, Corridor()), (gambler, Corridor())):
        with pytest.raises(relrl.ModelError, match=r"^[^\n]*vocabulary[^\n]*$"):
            relrl.evaluate(model, world)
    with pytest.raises(relrl.ModelError, match="vocabulary"):
        relrl.train(relrl.make("blocks"), start_from=workshop_model)


def test_a_newer_format_is_named(saved):
    rewrite(saved, "manifest.json", lambda data: json.dumps({"format": "relrl-model", "version": 99}))
    with pytest.raises(relrl.ModelError, match=r"format version 99.*Upgrade"):
        relrl.load(saved)


@pytest.mark.parametrize(
    ("member", "change"),
    [
        ("manifest.json", lambda data: b"[" * 100_000),
        ("manifest.json", lambda data: b"[]"),
        ("manifest.json", lambda data: data.replace(b'"rounds": 2', b'"rounds": 2000000')),
        ("manifest.json", lambda data: data.replace(b'"seed"', b'"deed"')),
        ("values.npy", lambda data: npy(np.array([print], object))),
        ("values.npy", lambda data: npy(np.load(io.BytesIO(data)) * np.nan)),
        ("values.npy", lambda data: npy(np.zeros(3))),
        ("values.npy", lambda data: data.replace(b"'shape': (", b"'shape': (99999999999").replace(b" " * 11, b"", 1)),
        ("set_items.npy", lambda data: npy(np.load(io.BytesIO(data)) - 1)),
        ("prototypes.npy", lambda data: npy(np.load(io.BytesIO(data)) + 10**6)),
    ],
)
def test_damaged_content_gets_one_line(saved, member, change):
    rewrite(saved, member, change)
    with pytest.raises(relrl.ModelError, match=r"^[^\n]*damaged[^\n]*$"):
        relrl.load(saved)


def test_damaged_bytes_are_noticed_or_harmless(workshop_rib, saved):
    rng, whole = Random(0), saved.read_bytes()
    for trial in range(300):
        place = rng.randrange(len(whole)) if trial % 2 else len(whole) - rng.randrange(1, 600)
        saved.write_bytes(whole[:place] + (rng.randbytes(1) + whole[place + 1 :] if trial % 5 else b""))
        try:
            model = relrl.load(saved)
        except (relrl.ModelError, relrl.LimitError):
            continue
        assert model == workshop_rib


def test_a_model_that_unpacks_too_large_is_neither_read_nor_written(workshop_rib, saved, monkeypatch):
    whole = saved.read_bytes()
    monkeypatch.setattr(archive, "MAX_UNPACKED", len(whole) + 1)
    for use in (relrl.load, workshop_rib.save):
        with pytest.raises(relrl.LimitError, match="unpacks"):
            use(saved)
    assert saved.read_bytes() == whole
