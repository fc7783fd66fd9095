#!/usr/bin/env python3
"""The outer planets for a million years, by Wisdom and Holman's symplectic map.

Copies in which one planet starts 1.5 m away run beside the original, in the other
lanes of the same vectors. The masses and the state on 5 September 1994 are those in
Hairer, Lubich and Wanner, "Geometric Numerical Integration", section I.2.4.
"""

import argparse
import importlib
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import espalier as es
import numpy as np

# In astronomical units, days and solar masses.
G = 2.95912208286e-4
SUN = 1.00000597682
NAMES = ["Jupiter", "Saturn", "Uranus", "Neptune", "Pluto"]
MASSES = np.array(
    [9.54786104043e-4, 2.85583733151e-4, 4.37273164546e-5, 5.17759138449e-5, 1 / 1.3e8]
)
POSITIONS = [
    [-3.5023653, -3.8169847, -1.5507963],
    [9.0755314, -3.0458353, -1.6483708],
    [8.3101420, -16.2901086, -7.2521278],
    [11.4707666, -25.7294829, -10.8169456],
    [-15.5387357, -25.2225594, -3.1902382],
]
VELOCITIES = [
    [0.00565429, -0.00412490, -0.00190589],
    [0.00168318, 0.00483525, 0.00192462],
    [0.00354178, 0.00137102, 0.00055029],
    [0.00288930, 0.00114527, 0.00039677],
    [0.00276725, -0.00170702, -0.00136504],
]
PAIRS = list(itertools.combinations(range(len(NAMES)), 2))
STEP = 100.0
NUDGED, NUDGE = ["Jupiter", "Neptune", "Pluto"], 1e-11
SAMPLES = 1000


class System(NamedTuple):
    """Positions from the Sun, and velocities from the centre of mass."""

    x: Any
    v: Any


def norm(vector: Any) -> Any:
    return np.sqrt(vector @ vector)


def newton(f: Callable[[Any], Any], slope: Callable[[Any], Any], guess: Any) -> Any:
    def improve(state: tuple[Any, Any]) -> tuple[Any, Any]:
        change = f(state[0]) / slope(state[0])
        return state[0] - change, change

    return es.while_loop(lambda state: abs(state[1]) > 1e-10, improve, (guess, 1.0))[0]


def follow_ellipse(x: Any, v: Any, time: float) -> tuple[Any, Any]:
    """By Gauss's f and g functions."""
    r0 = norm(x)
    a = 1 / (2 / r0 - v @ v / (G * SUN))
    n = np.sqrt(G * SUN / (a * a * a))
    ec, es_ = 1 - r0 / a, x @ v / (n * a * a)

    def kepler(e: Any) -> Any:
        return e - ec * np.sin(e) + es_ * (1 - np.cos(e)) - n * time

    def slope(e: Any) -> Any:
        return 1 - ec * np.cos(e) + es_ * np.sin(e)

    e = newton(kepler, slope, n * time * a / r0)
    r, bend = a * slope(e), np.cos(e) - 1
    f, g = 1 + a / r0 * bend, time + (np.sin(e) - e) / n
    df, dg = -a * a * n * np.sin(e) / (r * r0), 1 + a / r * bend
    return f * x + g * v, df * x + dg * v


def orbit(system: System, time: float) -> System:
    moved = [follow_ellipse(x, v, time) for x, v in zip(*system)]
    return System(*map(np.stack, zip(*moved)))


def kick(system: System, time: float) -> System:
    v = system.v.copy()
    for i, j in PAIRS:
        apart = system.x[j] - system.x[i]
        pull = G * time / (apart @ apart * norm(apart)) * apart
        v[i] += MASSES[j] * pull
        v[j] -= MASSES[i] * pull
    return System(system.x, v)


def recoil(system: System, time: float) -> System:
    return System(system.x + time / SUN * (MASSES @ system.v), system.v)


def step(system: System) -> System:
    for part, share in [
        (recoil, 0.5),
        (kick, 0.5),
        (orbit, 1),
        (kick, 0.5),
        (recoil, 0.5),
    ]:
        system = part(system, share * STEP)
    return system


def get_energy(system: System) -> Any:
    momentum = MASSES @ system.v
    energy = momentum @ momentum / (2 * SUN)
    for mass, x, v in zip(MASSES, *system):
        energy += mass * (v @ v / 2 - G * SUN / norm(x))
    for i, j in PAIRS:
        energy -= G * MASSES[i] * MASSES[j] / norm(system.x[j] - system.x[i])
    return energy


@es.jit
def advance(system: System, steps: int) -> tuple[System, Any]:
    system = es.fori_loop(0, steps, lambda _, now: step(now), system)
    return system, get_energy(system)


def make_ensemble() -> System:
    x = np.array([POSITIONS] * (1 + len(NUDGED)))
    for copy, name in enumerate(NUDGED, 1):
        x[copy, NAMES.index(name), 0] += NUDGE
    v = np.array(VELOCITIES) - MASSES @ VELOCITIES / (SUN + MASSES.sum())
    return System(x, np.array([v] * len(x)))


def plot(years: Any, errors: Any, distances: Any, path: str) -> None:
    pyplot = importlib.import_module("matplotlib.pyplot")
    figure, (left, right) = pyplot.subplots(
        1, 2, figsize=(10, 3.6), layout="constrained"
    )
    left.plot(years / 1000, errors, ".", markersize=2)
    left.set(xlabel="thousands of years", title="Relative error of the energy")
    right.loglog(years, distances, linewidth=1, label=NUDGED)
    right.set(
        xlabel="years", ylabel="AU", title="Distance from a copy that starts 1.5 m away"
    )
    right.legend()
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=float, default=1e6)
    parser.add_argument("--plot", metavar="FILE", help="needs Matplotlib")
    options = parser.parse_args()

    steps = max(round(options.years * 365.25 / STEP / SAMPLES), 1)
    systems, initial = advance.batch(make_ensemble(), 0)
    errors, distances = [], []
    for _ in range(SAMPLES):
        systems, energies = advance.batch(systems, steps)
        errors.append(energies[0] / initial[0] - 1)
        planets = enumerate(map(NAMES.index, NUDGED), 1)
        distances.append(
            [norm(systems.x[copy, i] - systems.x[0, i]) for copy, i in planets]
        )

    years = np.arange(1, SAMPLES + 1) * steps * STEP / 365.25
    worst = np.abs(errors).max()
    print(f"After {years[-1]:,.0f} years, the energy was off by {worst:.1e} at most.")
    for name, distance in zip(NUDGED, distances[-1]):
        print(f"{name} is {distance:.1e} AU from its copy.")
    if options.plot:
        plot(years, errors, distances, options.plot)


if __name__ == "__main__":
    main()
