"""Three domains that the defaults were not developed on, each with problems of any size."""

from itertools import count
from pathlib import Path
from random import Random


def names(kind, number):
    return [f"{kind}{index}" for index in range(number)]


def freight(size, rng):
    towns, parcels, trains = names("town", 2 + size // 3), names("parcel", size), names("train", 1 + size // 8)
    places = {town: [f"{town}-station", *names(f"{town}-yard", rng.randint(1, 3))] for town in towns}
    everywhere, stations = [place for town in towns for place in places[town]], [places[town][0] for town in towns]
    init = [("in-town", place, town) for town in towns for place in places[town]]
    init += [("parked", f"{town}-van", rng.choice(places[town])) for town in towns]
    init += [("parked", train, rng.choice(stations)) for train in trains]
    trips = {parcel: rng.sample(everywhere, 2) for parcel in parcels}
    objects = {"town": towns, "parcel": parcels, "train": trains, "van": [f"{town}-van" for town in towns]}
    objects |= {"station": stations, "place": [place for place in everywhere if place not in stations]}
    init += [("lies", parcel, start) for parcel, (start, _) in trips.items()]
    return objects, init, [("lies", parcel, end) for parcel, (_, end) in trips.items()]


def foundry(size, rng):
    numbers, parts, init = count(), [], []

    def design(castings):
        parts.append(part := f"part{next(numbers)}")
        if castings == 1:
            init.append(("simple", part))
        else:
            left = rng.randint(1, castings - 1)
            init.append(("recipe", part, design(left), design(castings - left)))
        return part

    products = [rng.randint(1, 2 + size // 2) for _ in range(2 * (1 + size // 4))]
    designs, ordered = [*map(design, products)], rng.sample(range(len(products)), len(products) // 2)
    ingots, furnaces = names("ingot", sum(products[index] for index in ordered)), names("furnace", 1 + size // 5)
    init += [("solid", ingot) for ingot in ingots] + [("empty", furnace) for furnace in furnaces]
    return {"part": parts, "ingot": ingots, "furnace": furnaces}, init, [("have", designs[index]) for index in ordered]


def vault(size, rng):
    rooms, gems, init = names("room", 2 + 3 * size), names("gem", 1 + size // 2), [("here", "room0"), ("hand-free",)]
    locked = sorted(rng.sample(range(1, len(rooms)), 1 + size // 2))
    for index in range(1, len(rooms)):
        other = rooms[rng.randrange(max(0, index - 4), index)]
        init += [("passage", rooms[index], other), ("passage", other, rooms[index])]
    init += [("locked" if index in locked else "open", room) for index, room in enumerate(rooms)]
    for index in locked:
        init += [("opens", f"key{index}", rooms[index]), ("key-in", f"key{index}", rooms[rng.randrange(index)])]
    init += [("gem-in", gem, rng.choice(rooms)) for gem in gems]
    return (
        {"room": rooms, "gem": gems, "key": [f"key{index}" for index in locked]},
        init,
        [("bagged", gem) for gem in gems],
    )


GENERATORS = {"freight": freight, "foundry": foundry, "vault": vault}


def domain_file(name):
    return Path(__file__).with_name(f"{name}.pddl")


def write_problems(name, folder, sizes, generator=None):
    folder.mkdir(parents=True)
    for number, size in enumerate(sizes, start=1):
        objects, init, goal = (generator or GENERATORS[name])(size, Random(f"{name} {size} {number}"))
        typed = " ".join(f"{' '.join(some)} - {kind}" for kind, some in objects.items() if some)
        init, goal = (" ".join(f"({' '.join(atom)})" for atom in atoms) for atoms in (init, goal))
        text = (
            f"(define (problem p{number}) (:domain {name})\n(:objects {typed})\n(:init {init})\n(:goal (and {goal})))\n"
        )
        (folder / f"p{number:02}.pddl").write_text(text)
    return folder
