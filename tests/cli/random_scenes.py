#!/usr/bin/env python3
"""Random valid scenes that mix all features. `random_scenes.py SEED` prints one.

A scene is a room of cubic cells. Each thing starts in a cell of its own, so that none overlap, and
is thrown towards the middle of the floor, so that they meet. Lengths are in cells, and speeds and
times follow from a cell and gravity, so that rooms of all sizes behave alike.

Nothing in a passive scene does work or starts with stored energy: its springs are slack, and all
is clear of the water. So its kinetic and potential energy cannot pass what they start with.
"""

import argparse
import itertools
import json
import math
import random
from pathlib import Path
from typing import Any, Callable, Sequence

Keys = dict[str, Any]
Vector = list[float]

G = 9.81
MESH = str(Path(__file__).resolve().with_name("ell.obj"))
LIQUIDS = ["water", "water", "oil", "honey"]
SOLIDS = ["sand", "gravel", "snow", "clay", "mud", "dough"]
REACH = 0.42  # of a cell: how far from its middle a thing may start


class Room:
    """A scene in the making: its draws, its units and its free cells."""

    def __init__(self, seed: int, passive: bool, fineness: float) -> None:
        self.draw = random.Random(f"{seed} {passive}")
        self.passive = passive
        self.d = self.pick(2, 3)
        self.cell = self.pick(0.03, 0.3, 0.3, 0.3, 2)
        self.speed = math.sqrt(G * self.cell)
        self.time = self.cell / self.speed
        self.weight = 1000 * G * self.cell ** self.d  # N, of a cell of water
        self.step = float(f"{self.time * self.pick(0.03, 0.06, 0.06, 0.1):.1g}")
        self.steps = round(self.between(2, 3.5) * self.time / self.step)
        self.spacing = self.cell / fineness / self.between(*[(4, 7), (3, 4)][self.d - 2])
        self.width = [3] if self.d == 2 else [2, 2]
        self.weightless = self.chance(0.12)
        self.scene: Keys = {"dimensions": self.d, "seed": seed, "step": self.step,
                            "duration": self.steps * self.step}
        self.movers: list[str] = []  # dynamic bodies that exist at the start
        self.free = [[x + 0.5 for x in plan] + [height + 1.0]
                     for height in range(3) for plan in itertools.product(*map(range, self.width))]
        self.free.sort(key=lambda place: -place[-1] + self.between(0, 1.5))

    def chance(self, share: float) -> bool:
        return self.draw.random() < share

    def active(self, share: float) -> bool:
        """A chance for what may do work."""
        return self.chance(share) and not self.passive

    def between(self, low: float, high: float) -> float:
        return self.draw.uniform(low, high)

    def spread(self, low: float, high: float) -> float:
        """Even in the logarithm."""
        return math.exp(self.between(math.log(low), math.log(high)))

    def pick(self, *choices: Any) -> Any:
        return self.draw.choice(choices)

    def some(self, share: float, **keys: Any) -> Keys:
        return {key: value for key, value in keys.items() if self.chance(share)}

    def metres(self, cells: Sequence[float]) -> Vector:
        return [self.cell * x for x in cells]

    def at(self, x: Any, height: Any, y: Any = 0) -> list[Any]:
        return [x, height] if self.d == 2 else [x, y, height]

    def near(self, place: Vector, x: float, height: float, y: float = 0) -> Vector:
        return [a + self.cell * b for a, b in zip(place, self.at(x, height, y))]

    def vector(self, most: float) -> Vector:
        return [self.between(-most, most) for _ in range(self.d)]

    def angles(self, most: float) -> Any:
        return self.between(-most, most) if self.d == 2 else self.vector(most)

    def moment(self) -> float:
        return self.draw.randrange(1, self.steps) * self.step

    def anywhere(self) -> Vector:
        return self.metres([self.between(0, edge) for edge in [*self.width, 1.5]])

    def floor(self, height: float) -> Keys:
        """The box from the floor up to a height in cells."""
        return {"type": "box", "min": [0] * self.d, "max": self.metres([*self.width, height])}

    def take(self) -> Vector:
        """The middle of a free cell, in metres; the lower ones go first."""
        return self.metres(self.free.pop())

    def throw(self, place: Vector) -> Vector:
        target = self.metres([edge / 2 for edge in self.width] + [0.5])
        pace = self.between(0.2, 1) / self.time
        return [pace * (b - a) + c for a, b, c in zip(place, target, self.vector(self.speed / 5))]

    def flight(self, place: Vector) -> Keys:
        return {"position": place, "velocity": self.throw(place),
                **self.some(0.5, angular_velocity=self.angles(100 / self.time))}

    def add(self, section: str, stem: str, keys: Keys) -> str:
        entries = self.scene.setdefault(section, {})
        name = f"{stem}{len(entries)}"
        entries[name] = keys
        return name

    def later(self, **action: Any) -> None:
        self.scene.setdefault("timeline", []).append(
            action if "when" in action else {"at": self.moment(), **action})

    def names(self, section: str) -> list[str]:
        return list(self.scene.get(section, {}))


# Shapes and bodies

def simple_shape(room: Room, reach: float) -> Keys:
    """One that lies within `reach` metres of its origin, as do those of `any_shape`."""
    part = room.between(0.3, 0.7)
    return room.pick(
        {"type": "sphere", "radius": reach * room.between(0.6, 1)},
        {"type": "box", "size": [2 * reach / room.d ** 0.5 * room.between(0.4, 1)
                                 for _ in range(room.d)]},
        {"type": "capsule", "radius": reach * part, "length": 2 * reach * (1 - part)},
        {"type": "cylinder", "radius": reach * part, "length": 1.4 * reach})


def any_shape(room: Room, reach: float) -> Keys:
    half = reach / room.d ** 0.5
    corners = [[half * sign * room.between(0.4, 1) for sign in signs]
               for signs in itertools.product([-1, 1], repeat=room.d)]
    ell = [[half * x, half * y] for x, y in [(-1, -1), (1, -1), (1, 0), (0, 0), (0, 1), (-1, 1)]]
    bowl = [[0, -half], [half / 2, -half], [half, half]]
    others = [
        {"type": "hull", "points": corners},
        {"type": "container", "size": [1.5 * half] * room.d, "thickness": half / 4,
         "lid": room.chance(0.3)},
        {"type": "revolve", "profile": bowl + [[0, half]] * room.chance(0.5),
         **({"segments": 6} if room.d == 3 else {})},
        {"type": "polygon", "points": ell} if room.d == 2 else
        {"type": "hulls", "file": MESH, "scale": 2 * half, "max_hulls": 3},
        {"type": "polyline", "points": ell, "closed": room.chance(0.5)} if room.d == 2 else
        {"type": "mesh", "file": MESH, "scale": 2 * half}]
    return simple_shape(room, reach) if room.chance(0.5) else room.pick(*others)


def region(room: Room) -> Keys:
    return {**simple_shape(room, room.cell * room.between(0.5, 1.2)), "position": room.anywhere()}


def surface(room: Room) -> Keys:
    return {**room.some(0.4, friction=room.pick(0, 0.2, 1, 2), restitution=room.pick(0.3, 0.8, 1)),
            **room.some(0.15, rolling_friction=0.1, fluid_friction=room.between(0, 1))}


def traits(room: Room) -> Keys:
    """What bodies, figures and deformables have in common."""
    keys = room.some(0.1, aerodynamics={"drag": room.between(0.5, 2)},
                     filter=room.pick({"group": -1}, {"exclusion": "ghosts"}),
                     sleep=room.pick({"enabled": False}, {"linear_speed": room.speed}))
    if room.active(0.2):
        keys |= room.some(0.5, charge=room.between(-1, 1),
                          field_weights={"gravity": room.between(-0.5, 2)})
    return keys


def solid_body(room: Room, reach: float) -> Keys:
    """A dynamic body, without its placement."""
    density = room.spread(20, 8000)
    if room.chance(0.15):
        keys: Keys = {"density": density, "shapes": [
            {**simple_shape(room, reach / 2), "position": room.at(side * reach / 2, 0)}
            for side in (-1, 1)]}
    else:
        keys = {"shape": any_shape(room, reach), "density": density}
        if keys["shape"]["type"] in ("revolve", "polyline"):
            keys["mass"] = keys.pop("density") * reach ** room.d
    return {**keys, **surface(room), **traits(room), **room.some(0.7, rotation="random"),
            **room.some(0.1, damping={"linear": 1 / room.time, "angular": 2 / room.time})}


def add_ground(room: Room) -> None:
    """Its top lies between the heights 0 and 0.4 cells."""
    walls = {**room.floor(5), "type": "container", "lid": True, "thickness": room.cell / 2}
    shape = walls if room.chance(0.75) else {"type": "plane"}
    room.scene["bodies"] = {"ground": {"shape": shape, **surface(room)}}
    if room.chance(0.25):
        wave = f"sin({room.between(1, 4) / room.cell:.4g} * {room.pick('x', 'x', '(x + y)')})"
        if room.d == 2:
            wave = wave.replace("y", "1")
        room.add("bodies", "hills", {
            "shape": {"type": "heightfield", "size": room.metres(room.width),
                      "cells": [5] * (room.d - 1),
                      "height": f"{0.15 * room.cell:.4g} * (1.1 + {wave})"},
            "position": room.metres([edge / 2 for edge in room.width] + [0])})


def add_body(room: Room) -> None:
    keys = {**solid_body(room, room.cell * room.between(0.2, REACH)), **room.flight(room.take())}
    keys |= room.some(0.08, lock=room.pick("x", "rz", ["x", "rz"]), continuous=False,
                      lifetime=room.moment())
    room.movers.append(room.add("bodies", "body", keys))


def add_brittle_body(room: Room) -> None:
    blow = room.weight / G * room.speed * room.spread(1e-3, 0.1)
    fracture = {"impulse": blow, "pattern": room.pick("shatter", "crack", "slice"),
                "pieces": room.pick(2, 3, 5),
                **room.some(0.2, generations=2, piece_lifetime=room.moment())}
    name = room.add("bodies", "brittle", {
        "shape": simple_shape(room, room.cell * REACH), "density": room.spread(200, 4000),
        "rotation": "random", "fracture": fracture, **surface(room), **room.flight(room.take())})
    room.movers.append(name)
    if room.chance(0.4):
        room.later(fracture={"body": name})


def add_crowd(room: Room) -> None:
    place, count = room.take(), room.pick(2, 3) if room.d == 3 else room.pick(2, 3, 4)
    pitch = 2 * REACH * room.cell / count
    room.add("bodies", "crowd", {
        "repeat": [count] * 2 + [2] * (room.d - 2), "shape": simple_shape(room, 0.48 * pitch),
        "position": [f"{x - pitch * (count - 1) / 2:.6g} + {pitch:.6g} * {index}"
                     for x, index in zip(place, "ijk")],
        "density": room.spread(5, 3000), "velocity": room.throw(place), **surface(room)})


def add_obstacle(room: Room) -> None:
    keys = {"shape": any_shape(room, room.cell * REACH), "position": room.take(), "type": "static",
            "rotation": "random", **surface(room)}
    if room.active(0.6):
        sway = f"{0.3 * room.cell:.4g} * sin({2 / room.time:.4g} * t)"
        turn = f"{room.between(-60, 60) / room.time:.4g} * t"
        keys |= {"type": "kinematic", "motion": {
            "position": room.at(sway, 0), "rotation": turn if room.d == 2 else [0, turn, 0]}}
    room.add("bodies", "obstacle", keys)


def joint(room: Room, bodies: list[str], anchor: Vector, mass: float) -> Keys:
    kind = room.pick("fixed", "hinge", "ball", "slider", "cylindrical", "distance", "wheel")
    keys: Keys = {"type": kind, "bodies": bodies, "anchor": anchor,
                  **room.some(0.15, break_force=mass * G * room.spread(0.5, 20), collide=True)}
    if kind == "distance" and len(bodies) == 2:
        del keys["anchor"]
    if kind == "fixed":
        return keys
    turns = kind in ("hinge", "ball")
    if kind in ("slider", "cylindrical") or (turns and room.d == 3):
        keys["axis"] = room.vector(1)
    if room.chance(0.5):
        keys["limits"] = ([0, room.cell] if kind == "distance" else
                          [40, 20] if kind == "ball" and room.d == 3 else
                          [-30, 45] if turns else room.metres([-0.1, 0.2]))
    inertia = mass * (room.cell / 4) ** 2 if turns else mass
    if room.chance(0.4):
        keys["spring"] = {"stiffness": inertia * room.spread(1, 1e4) / room.time ** 2,
                          **room.some(0.5, damping=inertia / room.time)}
    if room.active(0.4):
        unit = 90 if turns or kind == "wheel" else room.cell / 4
        keys["motor"] = {
            **room.pick({"speed": unit / room.time}, {"target": f"{unit / room.time:.4g} * t"}),
            "max_force": 5 * mass * G * (room.cell if unit == 90 else 1)}
    return keys


def add_chain(room: Room) -> None:
    place, count = room.take(), room.pick(1, 2, 3)
    pitch, velocity = 2 * REACH / count, room.throw(place)
    mass = room.spread(50, 5000) * (pitch * room.cell / 2) ** room.d
    before: list[str] = []
    for link in range(count):
        left = link * pitch - REACH
        name = room.add("bodies", "link", {
            "shape": simple_shape(room, 0.45 * pitch * room.cell), "velocity": velocity,
            "position": room.near(place, left + pitch / 2, 0), "mass": mass * room.spread(0.2, 5)})
        if before or room.chance(0.5):
            anchor = room.near(place, left, 0)
            room.add("joints", "joint", joint(room, [*before, name], anchor, mass))
        before = [name]
        room.movers.append(name)


def add_ragdoll(room: Room) -> None:
    place, height = room.take(), 0.8 * room.cell
    mass = 70 * (height / 1.75) ** 3 * room.between(0.7, 1.5)
    room.add("ragdolls", "doll", {
        **room.flight(place), "position": room.near(place, 0, -0.4), "height": height, "mass": mass,
        "pose": room.some(0.5, left_knee=room.between(0, 60), right_elbow=room.between(0, 90),
                          neck=room.between(0, 20)),
        **room.some(0.3, joint_friction=0, restitution=0.5), **traits(room)})


def add_vehicle(room: Room) -> None:
    place = room.take()
    mass = room.spread(200, 3000) * 0.1 * room.cell ** room.d
    body = room.add("bodies", "chassis", {
        "shape": {"type": "box", "size": room.metres(room.at(0.7, 0.15, 0.4))}, "mass": mass,
        "position": place, "velocity": room.throw(place)})
    room.movers.append(body)
    wheels = [{"position": room.metres(room.at(x, -0.1, y)), "radius": 0.12 * room.cell,
               "drive": x < 0, **({"steer": x > 0} if room.d == 3 else {})}
              for x in (-0.25, 0.25) for y in (-0.2, 0.2)[:room.d - 1]]
    torque = mass * G * 0.05 * room.cell
    room.add("vehicles", "car", {
        "body": body, "wheels": wheels, "torque": torque * room.active(0.8),
        **room.some(0.3, brake=torque), **room.some(0.5 * (room.d - 2), steering=20)})


def add_character(room: Room) -> None:
    if not room.passive and not room.weightless:
        room.add("characters", "walker", {
            "position": room.near(room.take(), 0, -0.4), "height": 0.8 * room.cell,
            "radius": 0.15 * room.cell, "step_height": 0.15 * room.cell,
            "move": room.vector(room.speed / 2), **traits(room)})


# Deformables

def sheet(room: Room) -> Keys:
    density = room.cell * room.spread(0.5, 100)
    keys = {"type": "cloth", "size": [0.75 * room.cell] * (room.d - 1), "density": density,
            "cells": [room.pick(3, 4, 6)] * (room.d - 1), "rotation": room.angles(8),
            **room.some(0.3, bending=density * G * room.cell ** 3 * room.spread(1e-4, 0.1))}
    if room.chance(0.5):
        keys["stiffness"] = density * G * room.cell * room.spread(5, 500)
        keys |= room.some(0.4, tear=room.between(0.05, 0.5))
    return keys


def line(room: Room) -> Keys:
    density = room.cell ** (room.d - 1) * room.spread(0.5, 50)
    keys = {"type": room.pick("rope", "rod"), "from": room.at(-0.38 * room.cell, 0),
            "to": room.at(0.38 * room.cell, 0), "segments": room.pick(3, 6, 10),
            "density": density, "rotation": "random",
            **room.some(0.4, radius=room.cell * room.between(0.01, 0.035))}
    if keys["type"] == "rod":
        keys["bending"] = density * G * room.cell ** 3 * room.spread(1e-3, 1)
    if room.chance(0.4):
        keys["stiffness"] = density * G * room.cell * room.spread(5, 500)
        keys |= room.some(0.4, tear=room.between(0.05, 0.5))
    return keys


def lump(room: Room) -> Keys:
    density, reach = room.spread(100, 3000), 0.38 * room.cell
    keys = {"type": room.pick("soft", "solid"), "shape": simple_shape(room, reach),
            "density": density, "rotation": "random"}
    if keys["type"] == "solid":
        keys |= {"spacing": reach * room.between(0.6, 1), "poisson_ratio": room.between(0, 0.49),
                 "elastic_modulus": density * G * room.cell * room.spread(3, 100)}
    else:
        keys["braces"] = room.chance(0.7)
    if room.active(0.2):
        keys["pressure"] = density * G * room.cell * room.between(0, 0.5)
    return keys


def add_deformable(room: Room) -> None:
    place = room.take()
    keys = {**room.pick(sheet, line, lump)(room), **room.flight(place), **traits(room),
            **room.some(0.25, self_collision=True, friction=room.pick(0, 1))}
    if room.chance(0.35):
        keys["pins"] = {"vertices": [0]}
        if room.movers and room.chance(0.5):
            keys["pins"]["body"] = room.pick(*room.movers)
    elif room.chance(0.1):
        keys["goal"] = {"strength": room.between(0.1, 0.9)}
    room.add("deformables", keys["type"], keys)


# Particles and water

def liquid(room: Room) -> Keys:
    density = room.spread(500, 3000)
    keys = {"preset": room.pick(*LIQUIDS), "density": density, **room.some(
        0.2, viscosity=density * room.speed * room.spacing * room.spread(0.01, 3),
        surface_tension=density * G * room.spacing ** 2 * room.spread(0.01, 1),
        friction=room.between(0, 1), xsph=room.between(0, 0.5), softness=room.spread(0.1, 10),
        max_speed=room.speed * room.between(1, 4))}
    if room.active(0.4):
        keys |= room.some(0.5, vorticity=0.02 * room.speed, artificial_pressure=0.1, charge=0.5,
                          gravity_scale=room.between(-0.5, 2))
    return keys


def grains(room: Room) -> Keys:
    load = 1000 * G * room.cell
    keys = {"preset": room.pick(*SOLIDS), "elastic_modulus": load * room.spread(10, 200)}
    keys |= room.some(
        0.15, poisson_ratio=room.pick(0, 0.2, 0.45, 0.49), cohesion=load * room.spread(0.01, 1),
        friction=room.between(0, 1.5), friction_angle=room.between(10, 45),
        yield_stress=load * room.spread(0.01, 1))
    return keys | room.some(0.5 * ("cohesion" in keys), hardening=room.between(0, 10))


def add_fluid(room: Room) -> None:
    keys = {**room.pick(liquid, liquid, grains)(room), "spacing": room.spacing, "fill": []}
    if not room.names("fluids") and room.chance(0.7):
        keys["fill"].append(room.floor(0.5))
    if not keys["fill"] or room.chance(0.5):
        place = room.take()
        shape = room.pick({"type": "box", "size": [2 * REACH * room.cell] * room.d},
                          {"type": "sphere", "radius": REACH * room.cell})
        keys["fill"].append({**shape, "position": place, "velocity": room.throw(place)})
    if room.active(0.35):
        keys["emitters"] = {"tap": {
            "position": room.take(), "direction": room.at(room.between(-1, 1), -1),
            room.pick("radius", "size"): room.spacing * room.between(1.2, 2),
            "speed": room.speed * room.between(0.3, 1), **room.some(0.3, stop=room.moment())}}
    if room.chance(0.2):
        keys["drains"] = {"sink": {**region(room), **room.some(0.5, start=room.moment())}}
    name = room.add("fluids", "fluid", keys)
    if room.active(0.15):
        room.later(fill={"fluid": name, "type": "sphere", "radius": 0.4 * room.cell,
                         "position": room.take()})


def add_water(room: Room) -> None:
    level = room.cell * (room.between(0.3, 0.5) if room.passive else room.between(0.3, 1.5))
    keys: Keys = {"type": room.pick("volume", "shallow"), "level": level,
                  **room.some(0.3, density=room.spread(500, 2000), drag=room.between(0, 3))}
    if keys["type"] == "shallow":
        keys |= {"min": [0] * (room.d - 1), "max": room.metres(room.width), "cell": room.cell / 5,
                 **room.some(0.4, manning=0.03, velocity=room.vector(room.speed / 3)[1:])}
        if room.active(0.5):
            keys["sides"] = {"west": room.pick("open", {"level": 1.2 * level})}
            keys["sources"] = {"spring": {
                "position": room.anywhere()[:-1],
                "rate": room.between(-0.1, 0.1) * room.cell ** room.d / room.time}}
    elif room.active(0.7):
        keys["current"] = room.at(room.speed * room.between(-0.5, 0.5), 0)
        keys["waves"] = [{"amplitude": 0.1 * room.cell, "wavelength": 3 * room.cell}]
    if not room.weightless:
        room.add("waters", "water", keys)


# What acts on things, and what watches them

def add_field(room: Room) -> None:
    cell, time = room.cell, room.time
    kinds: dict[str, Keys] = {
        "drag": {"linear": room.spread(0.1, 30) / time, "quadratic": room.between(0, 1) / cell},
        "force": {"strength": room.between(-G, G)},
        "vortex": {"strength": G / 2, "inflow": room.between(0, 1)},
        "magnetic": {"strength": 1 / time},
        "harmonic": {"strength": 1 / time ** 2, "rest_length": cell / 2},
        "charge": {"strength": G, "falloff": {"power": 2, "min_distance": cell}},
        "lennard_jones": {"strength": G / 10, "size": cell / 2},
        "texture": {"expressions": room.at(f"{G} * sin(x / {cell})", f"cos(t / {time:.4g})")},
        "curve_guide": {"points": [room.anywhere() for _ in range(3)], "strength": G},
        "boid": {"strength": room.between(-G, G), "speed": room.speed},
        "turbulence": {"strength": G, "size": cell, "period": time}}
    for name in room.names("fluids")[:1]:
        kinds["fluid_flow"] = {"fluid": name, "strength": 1 / time}
    kind = "drag" if room.passive else room.pick(*kinds)
    keys = {"type": kind, "as": "acceleration", **kinds[kind]}
    if room.active(0.2):
        keys = {"type": "wind", "velocity": room.vector(8 * room.speed)}
    if kind != "curve_guide":
        keys["position"] = room.anywhere()
    room.add("fields", "field", keys | room.some(0.25, region=region(room), noise=0.5))


def add_action(room: Room) -> None:
    trigger = room.add("triggers", "zone", region(room))
    cue = room.some(0.4, when={"kind": "trigger_enter", "other": trigger})
    actions: list[Keys] = [{"snapshot": True}, {"shift_origin": room.vector(100 * room.cell)}]
    if room.movers:
        body = room.pick(*room.movers)
        actions += [{"remove": {"body": body}}, {"wake": {"body": body}}]
        if not room.passive:
            actions += [{"set": {"body": body, "velocity": room.vector(2 * room.speed)}},
                        {"set": {"body": body, "type": room.pick("static", "kinematic")}},
                        {"set": {"body": body, "position": room.anywhere()}},
                        {"impulse": {"body": body, "point": room.anywhere(),
                                     "value": room.vector(1e-4 * room.weight * room.time)}}]
    actions += [{"remove": {"body": name}} for name in room.names("deformables")[:1]]
    if room.active(0.3):
        actions = [{"spawn": {"name": f"spawn{trigger}", **solid_body(room, 0.3 * room.cell),
                              **room.flight(room.take())},
                    **({} if cue else {"every": 8 * room.step}), "count": 2}]
    room.later(**cue, **room.pick(*actions))


def add_observer(room: Room) -> None:
    """It crosses the room, so things freeze and thaw, and instances come and go."""
    pace = room.width[0] * room.cell / room.scene["duration"]
    eye = {"position": room.at(f"{pace:.4g} * t", room.cell, room.cell)}
    if room.movers and room.chance(0.3):
        eye = {"body": room.pick(*room.movers)}
    room.add("observers", "eye", eye)
    if room.chance(0.7):
        room.scene["simulation_distance"] = room.cell * room.between(0.5, 2)
    if room.active(0.7):
        stone = room.add("prototypes", "stone", {"shape": simple_shape(room, 0.15 * room.cell),
                                                 "type": room.pick("static", "dynamic")})
        room.add("clusters", "stones", {
            "scatter": {"prototypes": {stone: 1}, "size": room.metres(room.width),
                        "position": room.metres([edge / 2 for edge in room.width] + [0.3]),
                        "step": room.cell, "density": 1.5 / room.cell ** (room.d - 1)},
            "visible_distance": room.cell * room.between(0.8, 2), "remember": room.chance(0.5)})


def add_probe(room: Room) -> None:
    point = {"position": room.anywhere()}
    probes = [{"type": "ray", "direction": room.vector(1), **point},
              {"type": "count", "region": region(room)}]
    probes += [{"type": room.pick("force", "torque"), "body": name} for name in room.movers[:1]]
    probes += [{"type": "force", "joint": name} for name in room.names("joints")[:1]]
    for key, names in ("fluid", room.names("fluids")), ("water", room.names("waters")):
        for name in names:
            probes += [{"type": kind, key: name, **point}
                       for kind in ("level", "pressure", "density", "velocity")]
            probes += [{"type": "flow", key: name, "normal": room.at(1, 0), **point,
                        "region": room.floor(2)}]
    probes += [{"type": "extent", "direction": room.vector(1)} for _ in room.names("fluids")]
    room.add("probes", "probe", room.pick(*probes))


def add_settings(room: Room) -> None:
    scene = room.scene
    if room.weightless:
        scene["gravity"] = [0] * room.d
    elif not room.names("waters") and room.active(0.15):
        scene["gravity"] = room.at(f"4 * sin(t / {room.time:.4g})", -G)
    if room.chance(0.4):
        scene["sleep"] = {"steps": room.pick(2, 5), "particle_time": 3 * room.step,
                          "linear_speed": room.speed * room.spread(0.02, 0.5),
                          "angular_speed": 30 / room.time,
                          "particle_speed": room.speed * room.spread(0.05, 0.5)}
    scene["solver"] = room.some(0.15, rigid={"substeps": room.pick(2, 8), "iterations": 2})
    if any(fluid["preset"] in LIQUIDS for fluid in scene.get("fluids", {}).values()):
        scene["solver"] |= room.some(0.2, particles=room.pick(
            {"iterations": 2}, {"kernel_radius": 2.5}, {"compression": 0.01}))
    if room.names("fluids") and room.chance(0.3):
        axes = room.pick("x", "xy"[:room.d - 1])
        low, high = room.metres([-2] * room.d), room.metres([6] * room.d)
        for axis in range(len(axes)):
            low[axis], high[axis] = 0, room.cell * room.width[axis]
        scene["bounds"] = {"min": low, "max": high, "periodic": list(axes)}
        scene["bodies"]["ground"]["shape"] = {"type": "plane"}
    elif room.chance(0.2):
        scene["bounds"] = {"min": room.metres([-0.7] * room.d), "max": room.metres([6] * room.d)}
    scene["output"] = {"every": room.step * room.pick(1, 2, 5), **room.some(
        0.3, contacts=True, compression=room.pick("gzip", "none"), precision=room.cell / 1000,
        snapshot_every=room.moment(), events=["contact_begin", "contact_end", "sleep", "wake"],
        particles=["id", "position", "density", "vorticity"])}
    scene |= room.some(0.15, origin=room.vector(10 * room.cell))


THINGS: list[Callable[[Room], None]] = [
    add_body, add_body, add_body, add_brittle_body, add_crowd, add_obstacle, add_chain, add_chain,
    add_ragdoll, add_vehicle, add_character, add_deformable, add_deformable, add_deformable,
    add_deformable]
EXTRAS = [(add_water, 0.25), (add_field, 0.3), (add_field, 0.15), (add_action, 0.5),
          (add_action, 0.3), (add_observer, 0.25), (add_probe, 0.6), (add_probe, 0.6)]


def rounded(value: Any) -> Any:
    """To seven digits, which hides the differences between mathematical libraries."""
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items() if item != {}}
    if isinstance(value, list):
        return [rounded(item) for item in value]
    return float(f"{value:.7g}") if isinstance(value, float) else value


def scene_keys(seed: int, passive: bool = False, particles: bool = False,
               fineness: float = 1) -> Keys:
    room = Room(seed, passive, fineness)
    add_ground(room)
    for _ in range(max(room.pick(0, 0, 1, 1, 2), particles)):
        add_fluid(room)
    for _ in range(room.pick(2, 3, 4)):
        if len(room.free) > 2:  # the timeline may want those
            room.pick(*THINGS)(room)
    for add, share in EXTRAS:
        if room.chance(share):
            add(room)
    add_settings(room)
    keys: Keys = rounded(room.scene)
    return keys


def as_text(scene: Keys) -> str:
    """YAML, with a line to each named thing."""
    lines = []
    for key, value in scene.items():
        if isinstance(value, dict) and value and all(isinstance(x, dict) for x in value.values()):
            lines += [f"{key}:", *(f"  {name}: {json.dumps(x)}" for name, x in value.items())]
        else:
            lines.append(f"{key}: {json.dumps(value)}")
    return "\n".join(lines) + "\n"


def scene_text(seed: int, passive: bool = False, particles: bool = False,
               fineness: float = 1) -> str:
    return as_text(scene_keys(seed, passive, particles, fineness))


def main() -> None:
    parser = argparse.ArgumentParser(description="Prints the random scene of a seed.")
    parser.add_argument("seed", type=int)
    parser.add_argument("--passive", action="store_true", help="nothing in it does work")
    parser.add_argument("--particles", action="store_true", help="it has a liquid or grains")
    parser.add_argument("--fineness", type=float, default=1, help="divides the particles' spacing")
    print(scene_text(**vars(parser.parse_args())), end="")


if __name__ == "__main__":
    main()
