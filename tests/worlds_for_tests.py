"""Small worlds whose best policy is known."""

from dataclasses import replace

import relrl


class Gamble(relrl.SimpleWorld):
    """The gamble sometimes pays most, but pays less on average: 0.3 against 0.5, times `scale`, plus `shift`."""

    def __init__(self, scale=1.0, shift=0.0):
        self.scale, self.shift = scale, shift

    def start(self, rng):
        return {("ready",)}

    def actions(self, state):
        return [("gamble",), ("safe",)]

    def step(self, state, action, rng):
        reward = 0.5 if action == ("safe",) else float(rng.random() < 0.3)
        return relrl.Step(
            set(), reward * self.scale + self.shift, success=action == ("safe",), failure=action != ("safe",)
        )


class Corridor(relrl.SimpleWorld):
    """Walk to the door at the far end. Each step earns `reward`, and with probability `slip` goes nowhere."""

    def __init__(self, length=8, reward=-1.0, slip=0.0):
        self.length, self.reward, self.slip = length, reward, slip

    def start(self, rng):
        links = {("next", f"c{i}", f"c{j}") for i in range(self.length) for j in (i - 1, i + 1) if 0 <= j < self.length}
        return links | {("at", "c0"), ("door", f"c{self.length - 1}")}

    def actions(self, state):
        return [("go", atom[1], atom[2]) for atom in state if atom[0] == "next" and ("at", atom[1]) in state]

    def step(self, state, action, rng):
        _, here, there = action
        if rng.random() < self.slip:
            return relrl.Step(state, self.reward)
        return relrl.Step(state - {("at", here)} | {("at", there)}, self.reward, success=("door", there) in state)


class Shortcut(relrl.SimpleWorld):
    """Three safe steps to the goal, or at each a leap that gets there at once but is fatal with `risk`."""

    def __init__(self, risk=0.4, fall=0.0, toll=0.0):
        self.risk, self.fall, self.toll = risk, fall, toll

    def start(self, rng):
        return {("stage0",)}

    def actions(self, state):
        return [("walk",), ("leap",)]

    def step(self, state, action, rng):
        if action == ("leap",):
            fell = rng.random() < self.risk
            return relrl.Step(set(), self.fall if fell else 1.0, success=not fell, failure=fell)
        [(stage,)] = state
        following = int(stage[-1]) + 1
        return relrl.Step({(f"stage{following}",)}, (following == 3) + self.toll, success=following == 3)


class NamedCells(relrl.SimpleWorld):
    """No atom says where the exit is: only the names of the cells do."""

    def __init__(self, slip=0.0):
        self.slip = slip

    def start(self, rng):
        return {("at", rng.choice(["0", "1", "3", "4"]))}

    def actions(self, state):
        return [("left",), ("right",)]

    def step(self, state, action, rng):
        [(_, cell)] = state
        move = 0 if rng.random() < self.slip else 1 if action == ("right",) else -1
        cell = min(max(int(cell) + move, 0), 4)
        return relrl.Step({("at", str(cell))}, -1.0, success=cell == 2)


class Lottery(Gamble):
    """The safe action pays 0.5. The other pays 40 one time in twenty."""

    def step(self, state, action, rng):
        safe = action == ("safe",)
        return relrl.Step(set(), 0.5 if safe else 40.0 * (rng.random() < 0.05), success=not safe, failure=safe)


class NamedArms(relrl.SimpleWorld):
    """The atoms say the same of each arm, but their chances differ."""

    def start(self, rng):
        return {("arm", name) for name in "345"}

    def actions(self, state):
        return [("pull", name) for _, name in state]

    def step(self, state, action, rng):
        return relrl.Step(state, float(rng.random() < int(action[1]) / 10), success=True)


class Switches(relrl.SimpleWorld):
    """Choose one of two panels, then press the button. It works if exactly one of the switches a and b is on.

    One panel works and one does not, and no sum over single switches picks right more than 3 times in 4.
    With `noise` it works half of the time, whatever the panel. Other switches and the dials never matter.
    """

    def __init__(self, noise=False):
        self.noise = noise

    def start(self, rng):
        good, bad = ["01", "10"], ["00", "11"]
        settings = rng.choices(good + bad, k=2) if self.noise else [rng.choice(good), rng.choice(bad)]
        rng.shuffle(settings)
        return {
            ("panel", str(number), f"{setting}{rng.getrandbits(3):03b}{rng.randrange(3)}{rng.randrange(3)}")
            for number, setting in enumerate(settings)
        }

    def actions(self, state):
        return [("choose", atom[1]) for atom in state if atom[0] == "panel"] or [("press",)]

    def step(self, state, action, rng):
        if action == ("press",):
            works = rng.random() < 0.5 if self.noise else (("on", "a") in state) != (("on", "b") in state)
            return relrl.Step(set(), float(works), success=works, failure=not works)
        [setting] = (atom[2] for atom in state if atom[1] == action[1])
        switches = {("on", name) for name, bit in zip("abcde", setting, strict=False) if bit == "1"}
        return relrl.Step(switches | {("dials", *setting[5:])})


class Jackpot(Gamble):
    """The safe action pays 0.5. The other pays 10 one time in fifty. Each pays a step later."""

    def actions(self, state):
        return super().actions(state) if ("ready",) in state else [("collect",)]

    def step(self, state, action, rng):
        if action != ("collect",):
            won = action == ("gamble",) and rng.random() < 0.02
            return relrl.Step({("won",) if won else (f"after-{action[0]}",)})
        safe = ("after-safe",) in state
        return relrl.Step(set(), 0.5 if safe else 10.0 * (("won",) in state), success=safe, failure=not safe)


class Ice(Corridor):
    """A corridor whose door earns 1. With probability `slip`, a step goes the other way, if there is one."""

    def __init__(self, length=5, slip=0.3):
        super().__init__(length, 0.0, slip)

    def step(self, state, action, rng):
        if rng.random() < self.slip:
            action = next((other for other in sorted(self.actions(state)) if other != action), action)
        _, here, there = action
        done = ("door", there) in state
        return relrl.Step(state - {("at", here)} | {("at", there)}, float(done), success=done)


class Opaque:
    """A world whose episodes can neither look ahead nor be forked."""

    def __init__(self, world):
        self._world, self.constants = world, world.constants

    def begin(self, rng):
        return _OpaqueEpisode(self._world.begin(rng))


class _OpaqueEpisode:
    def __init__(self, episode):
        self._episode, self.max_steps = episode, episode.max_steps
        self._show()

    def step(self, action):
        outcome = self._episode.step(action)
        self._show()
        return outcome

    def _show(self):
        self.situation, self.status = replace(self._episode.situation, look_ahead=None), self._episode.status


class Nim(relrl.SimpleGame):
    """Take one to three. Whoever takes the last wins, by leaving a multiple of four each time."""

    def __init__(self, heap=10):
        self.heap = heap

    def start(self):
        return 0, self.heap

    def mover(self, state):
        return state[0]

    def moves(self, state):
        return range(1, min(state[1], 3) + 1)

    def play(self, state, move):
        return 1 - state[0], state[1] - move

    def winner(self, state):
        return None if state[1] else 1 - state[0]

    def atoms(self, state, player):
        return [("heap", state[1], "own turn" if state[0] == player else "other's turn")]


class Wager(relrl.SimpleGame):
    """Player 0 bets on a die, or passes and then bets again. After a lost bet player 1 takes the win or leaves it."""

    def start(self):
        return "first"

    def mover(self, state):
        return int(state == "lost")

    def moves(self, state):
        return {"first": ["one in six", "half", "pass"], "second": ["five in six", "resign"]}.get(
            state, ["take", "leave"]
        )

    def play(self, state, move):
        return "second" if move == "pass" else move

    def chance(self, state):
        if odds := {"one in six": 1 / 6, "half": 1 / 2, "five in six": 5 / 6}.get(state):
            return [(odds, "won"), (1 - odds, "lost")]
        return None

    def winner(self, state):
        return {"won": 0, "leave": 0, "take": 1, "resign": 1}.get(state)

    def atoms(self, state, player):
        return [("at", state, player)]


class Desk(relrl.SimpleWorld):
    """Calls come and go. One pays best if its agent knows the topic. It does not say that it has no goal."""

    max_steps = 10

    def start(self, rng):
        return self.step({("knows", f"a{agent}", f"t{agent}") for agent in range(3)}, ("wait",), rng).state

    def actions(self, state):
        calls = [atom[1] for atom in state if atom[0] == "about"]
        return [("wait",), *(("answer", f"a{agent}", call) for agent in range(3) for call in calls)]

    def step(self, state, action, rng):
        calls = {f"c{number}": f"t{rng.randrange(3)}" for number in rng.sample(range(9), rng.randint(1, 2))}
        known = {atom for atom in state if atom[0] == "knows"}
        reward = 0 if action == ("wait",) else 1 + 4 * (("about", action[2], "t" + action[1][1:]) in state)
        return relrl.Step(known | {("about", *call) for call in calls.items()}, reward)
