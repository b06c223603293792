#!/usr/bin/env python3
"""Fits the weights of the tracker's logistic models, and compares them with the shipped ones.

Needs scikit-learn. The second set of sequences only confirms the fit.

write_samples SEQUENCES > fit.csv
write_samples OTHER_SEQUENCES > held-out.csv
fit_weights.py fit.csv held-out.csv
"""

import csv
import re
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

TRACKING = Path(__file__).resolve().parents[2] / "src/tracking"
SOURCES = (TRACKING / "confidence.hpp", TRACKING / "long_term/verification.cpp")

Weights = dict[str, float]


@dataclass
class Samples:
    on_target: NDArray[np.float64]
    terms: NDArray[np.float64]

    def roc_area(self, weights: Weights) -> float:
        return float(roc_auc_score(self.on_target, self.terms @ list(weights.values())))


def read_samples(path: Path) -> dict[str, Samples]:
    """By model."""
    rows = defaultdict(list)
    with path.open() as file:
        for model, *values in csv.reader(file):
            rows[model].append([float(value) for value in values])
    tables = {model: np.array(values) for model, values in rows.items()}
    return {model: Samples(table[:, 0], table[:, 1:]) for model, table in tables.items()}


def shipped_weights() -> dict[str, Weights]:
    """By model. C++ makes designated initialisers keep their struct's order, as the samples do."""
    code = "".join(source.read_text() for source in SOURCES)
    return {
        model: {name: float(value) for name, value in re.findall(r"\.(\w+) = (-?[\d.]+)", fields)}
        for model, fields in re.findall(r"k(\w+)Weights\{(.*?)\}", code, re.S)
    }


def fit(names: list[str], samples: Samples) -> Weights:
    """Both classes count alike. A model without a bias leaves it to its thresholds."""
    regression = LogisticRegression(class_weight="balanced", max_iter=1000)
    varying = [name != "bias" for name in names]
    regression.fit(samples.terms[:, varying], samples.on_target)
    slopes = iter(regression.coef_[0])
    return {name: regression.intercept_[0] if name == "bias" else next(slopes) for name in names}


def report(model: str, shipped: Weights, training: Samples, held_out: Samples) -> None:
    fitted = fit(list(shipped), training)
    print(f"{model:<52}{'shipped':>9}{'fitted':>9}")
    for name in shipped:
        print(f"  {name:<50}{shipped[name]:9.2f}{fitted[name]:9.2f}")
    for title, samples in (("fitting", training), ("held-out", held_out)):
        counts = f"{samples.on_target.sum():.0f} of {samples.on_target.size} on target"
        areas = "".join(f"{samples.roc_area(weights):9.3f}" for weights in (shipped, fitted))
        print(f"  {f'ROC area, {title} ({counts})':<50}{areas}")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    training, held_out = (read_samples(Path(name)) for name in sys.argv[1:])
    for model, shipped in shipped_weights().items():
        report(model, shipped, training[model], held_out[model])


if __name__ == "__main__":
    main()
