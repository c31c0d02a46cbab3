"""Breakthrough. A pawn steps ahead, straight or diagonally, and takes only diagonally. The first to get across wins."""

import relrl


class Breakthrough(relrl.SimpleGame):
    def __init__(self, size=5):
        self.size = size

    def start(self):  # A state is the player to move, and the owner of each pawn by its square.
        rows = {0: 0, 1: 0, self.size - 2: 1, self.size - 1: 1}
        return 0, {(x, y): owner for y, owner in rows.items() for x in range(self.size)}

    def mover(self, state):
        return state[0]

    def moves(self, state):
        player, pawns = state
        for x, y in [square for square in pawns if pawns[square] == player]:
            for to in [(x + dx, y + 1 - 2 * player) for dx in (-1, 0, 1) if 0 <= x + dx < self.size]:
                if to not in pawns or (to[0] != x and pawns[to] != player):
                    yield (x, y), to

    def play(self, state, move):
        pawns = dict(state[1])
        pawns[move[1]] = pawns.pop(move[0])
        return 1 - state[0], pawns

    def winner(self, state):
        player, pawns = state
        home = player * (self.size - 1)
        lost = player not in pawns.values() or 1 - player in [pawns.get((x, home)) for x in range(self.size)]
        return 1 - player if lost else None

    def atoms(self, state, player):  # Rows count from the player's goal, which then is row 0 on any board.
        goal = (1 - player) * (self.size - 1)
        return [("own" if owner == player else "opponent", x, abs(y - goal)) for (x, y), owner in state[1].items()]

    # The rest is optional: material for the opponents that search, and a board and moves for people.

    def evaluate(self, state, player):
        return 2 * list(state[1].values()).count(player) - len(state[1])

    def move_name(self, state, move):
        return "".join(f"{chr(97 + x)}{y + 1}" for x, y in move)

    def picture(self, state, player):
        lines = range(self.size)
        rows = [f"{y + 1:2} " + " ".join("XO."[state[1].get((x, y), 2)] for x in lines) for y in reversed(lines)]
        return "\n".join([*rows, "   " + " ".join(chr(97 + x) for x in lines), f"You are {'XO'[player]}."])
