import os
from random import Random

import psutil
import pytest

import relrl
from relrl.worlds.backgammon.gnubg import find_gnubg
from relrl.worlds.backgammon.match import BackgammonMatch

needs_gnubg = pytest.mark.skipif(not find_gnubg(), reason="GNU Backgammon is not installed")
PLAYERS = relrl.make("backgammon").players()


@needs_gnubg
def test_gnubg_makes_the_book_move_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    before = set(psutil.Process().children())
    player, match = PLAYERS["gnubg"](), BackgammonMatch(0, dice=(3, 1))
    assert player.move(match, Random(0)) == match.find("8/5 6/5")
    [process] = set(psutil.Process().children()) - before
    assert not process.net_connections("all")
    del player
    assert not process.is_running()
    assert not list(tmp_path.iterdir())


@needs_gnubg
def test_gnubg_plays_whole_games():
    assert relrl.evaluate("gnubg", "backgammon", against="random", episodes=2).win_rate == 1


def test_a_missing_gnubg_is_explained(monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *arguments, **options: None)
    with pytest.raises(relrl.OptionError, match="needs GNU Backgammon"):
        relrl.evaluate("random", "backgammon", against="gnubg")


@pytest.mark.skipif(os.name != "posix", reason="the stand-in is a shell script")
def test_a_gnubg_without_python_is_explained(write, monkeypatch):
    (program := write("gnubg", "#!/bin/sh\necho no Python here\n")).chmod(0o700)
    monkeypatch.setenv("PATH", str(program.parent))
    with pytest.raises(relrl.WorldError, match="no Python here"):
        relrl.evaluate("random", "backgammon", against="gnubg")
