#!/usr/bin/env python3
"""Fits the weights of the belief and of the search, and writes src/track/fitted_weights.hpp.

FOLDER has the output of `write_samples`: belief-PRESET.csv for each preset, and match.csv. It
prints figures from sequences that were left out of the fit too. The weights that it writes are
fitted on all. It needs SciPy.
"""

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

TRACK = Path(__file__).resolve().parents[2] / "src/track"
# Each with its most_over_frame, as in shell.cpp.
PRESETS = {"classic": 3, "standard": 10, "accurate": 10, "hybrid": 10}
FOLDS = 4
RIDGE = 2e-3
GOOD, BAD = 0.5, 0.1  # overlaps, as in `kcf eval`
ON = 0.4  # Boxes between BAD and this are neither on the target nor off it.
LONGEST_RUN = 200  # A longer one counts as so many frames.
ABSENT = 2  # What a frame counts for whose target is covered or cut away.
FALSE_ALARMS = 0.021  # The share of the good frames of plain footage that may be called lost.
THRESHOLD, RETURN = 0.5, 0.54  # the default lost_threshold, and with its hysteresis


@dataclass
class Samples:
    sequence: Array
    kind: NDArray[np.str_]
    frame: NDArray[np.int64]
    overlap: Array
    terms: Array
    on_target: float = 1  # What such a frame counts for.

    @staticmethod
    def read(path: Path) -> "Samples":
        cells = np.loadtxt(path, str, delimiter=",")
        sequence, frame, overlap = cells[:, [0, 2, 3]].astype(float).T
        return Samples(
            sequence, cells[:, 1], frame.astype(int), overlap, cells[:, 4:].astype(float)
        )

    def importance(self) -> Array:
        run = np.cumsum(np.diff(self.frame, prepend=0) < 0)
        clear = (self.overlap > ON) | (self.overlap < BAD)
        absent = np.isin(self.kind, ["cut", "covered"]) & (self.overlap < 0)
        emphasis = np.select([absent, self.overlap > ON], [ABSENT, self.on_target], 1)
        return np.asarray(clear * emphasis * np.minimum(1, LONGEST_RUN / np.bincount(run)[run]))


# From log-odds to the chances of being on target, and a function that takes a gradient back.
Model = Callable[[Array], tuple[Array, Callable[[Array], Array]]]


def match_model(odds: Array) -> tuple[Array, Callable[[Array], Array]]:
    chance = expit(odds)
    return chance[:, 0], lambda gradient: gradient[:, None] * chance * (1 - chance)


def rows_by_frame(samples: Samples) -> list[NDArray[np.intp]]:
    """A run's frames are in successive rows, from 1."""
    order = np.argsort(samples.frame, kind="stable")
    return np.split(order, np.cumsum(np.bincount(samples.frame))[1:-1])


def belief_model(samples: Samples) -> Model:
    steps = rows_by_frame(samples)

    def model(odds: Array) -> tuple[Array, Callable[[Array], Array]]:
        stay, come_back = expit(odds).T
        before, after = np.ones(len(odds)), stay.copy()
        for rows in steps[1:]:
            before[rows] = last = after[rows - 1]
            after[rows] = last * stay[rows] + (1 - last) * come_back[rows]

        def backwards(gradient: Array) -> Array:
            for rows in steps[:0:-1]:
                gradient[rows - 1] += gradient[rows] * (stay[rows] - come_back[rows])
            slopes = [before * stay * (1 - stay), (1 - before) * come_back * (1 - come_back)]
            return np.asarray(gradient[:, None] * np.column_stack(slopes))

        return after, backwards

    return model


def fit(samples: Samples, model: Model, biases: list[float], used: Mask) -> Array:
    """A column of weights for each bias to start from. The first term is the constant 1."""
    mean, spread = samples.terms.mean(0), samples.terms.std(0)
    spread[spread < 1e-6] = np.inf
    scaled = (samples.terms - mean) / spread
    scaled[:, 0] = 1
    on = samples.overlap > ON
    importance = samples.importance() * used
    importance /= importance.sum()

    def loss(flat: Array) -> tuple[float, Array]:
        weights = flat.reshape(-1, len(biases))
        chance, backwards = model(scaled @ weights)
        right = np.where(on, chance, 1 - chance) + 1e-4
        gradient = scaled.T @ backwards(np.where(on, -1, 1) * importance / right)
        gradient[1:] += RIDGE * weights[1:]
        return RIDGE / 2 * (weights[1:] ** 2).sum() - importance @ np.log(right), gradient.ravel()

    start = np.zeros((len(mean), len(biases)))
    start[0] = biases
    found = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B").x.reshape(start.shape)
    weights = found / spread[:, None]
    weights[0] = found[0] - mean @ weights
    return np.asarray(weights)


def held_out(samples: Samples, model: Model, biases: list[float]) -> Array:
    chance = np.zeros(len(samples.frame))
    for fold in range(FOLDS):
        left_out = samples.sequence % FOLDS == fold
        weights = fit(samples, model, biases, ~left_out)
        chance[left_out] = model(samples.terms @ weights)[0][left_out]
    return chance


def report(samples: Samples, doubted: Mask, verb: str) -> None:
    for kind in dict.fromkeys(samples.kind):
        off = samples.overlap < (0 if kind in ("cut", "covered") else BAD)
        bad, good = (
            doubted[(samples.kind == kind) & rows] for rows in (off, samples.overlap > GOOD)
        )
        print(f"  {kind:9} {verb} {bad.mean():6.1%} off target", end="")
        print(f", {good.mean():6.1%} on it" if len(good) > 0 else "")


def called_lost(samples: Samples, chance: Array, most_over_frame: float) -> Mask:
    chance = np.minimum(chance, most_over_frame * expit(samples.terms[:, 1]))
    lost = chance < THRESHOLD
    for rows in rows_by_frame(samples)[1:]:
        lost[rows] |= lost[rows - 1] & (chance[rows] < RETURN)
    return np.asarray(lost)


def fit_belief(samples: Samples, most_over_frame: float) -> Array:
    """The harder footage is off target more often than real footage, which this makes up for."""
    model, biases = belief_model(samples), [6.0, -4.0]
    good = (samples.kind == "plain") & (samples.overlap > GOOD)
    for samples.on_target in 1.2 ** np.arange(-3, 7):
        weights = fit(samples, model, biases, samples.frame > 0)
        lost = called_lost(samples, model(samples.terms @ weights)[0], most_over_frame)
        if lost[good].mean() <= FALSE_ALARMS:
            break
    print(f" fitted on all, with good frames counting {samples.on_target:.2f}")
    report(samples, lost, "lost")
    print(" held out")
    report(samples, called_lost(samples, held_out(samples, model, biases), most_over_frame), "lost")
    return weights


def names_in(header: str, struct: str) -> list[str]:
    body = (TRACK / header).read_text().split(f"struct {struct} {{")[1].split("};")[0]
    return re.findall(r"^  float (\w+);", body, re.M)


def initialiser(names: list[str], weights: Array) -> str:
    fields = (f".{name} = {value + 0:.3f}F" for name, value in zip(names, weights, strict=True))
    return "{" + ", ".join(fields) + "}"


def fit_looks(samples: Samples) -> str:
    """A row has the terms of both models."""
    text = ""
    for model in ("Match", "Find"):
        print(model)
        names = names_in("long_term/match.hpp", f"{model}Terms")
        own, rest = (replace(samples, terms=t) for t in np.hsplit(samples.terms, [len(names)]))
        report(own, held_out(own, match_model, [0]) < 0.5, "refused")
        weights = initialiser(names, fit(own, match_model, [0], own.frame > 0)[:, 0])
        text += f"constexpr {model}Terms k{model}Weights{weights};\n\n"
        samples = rest
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    names = names_in("../engine/belief_settings.hpp", "BeliefTerms")
    beliefs = ""
    for preset, most_over_frame in PRESETS.items():
        print(preset)
        columns = fit_belief(Samples.read(folder / f"belief-{preset}.csv"), most_over_frame).T
        stay, come_back = (initialiser(names, column) for column in columns)
        beliefs += f"// {preset}\n{{.stay = {stay},\n.come_back = {come_back}}},\n"
    looks = fit_looks(Samples.read(folder / "match.csv"))
    (TRACK / "fitted_weights.hpp").write_text(
        '#pragma once\n\n#include "track/long_term/match.hpp"\n\n'
        "// Written by benchmarks/tracking/fit_weights.py.\n\n"
        f"namespace kcf {{\n\nconstexpr BeliefWeights kBeliefWeights[]{{\n{beliefs}}};\n\n"
        f"{looks}}}  // namespace kcf\n"
    )


if __name__ == "__main__":
    main()
