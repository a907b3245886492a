"""Trains the router's classifier on router_tasks.jsonl, and writes its weights into the package.

    python -m training.router

The tasks are model-written and model-labelled. They are text to score: nothing here runs them.
This script never opens router_held_out.jsonl.
"""

import json
from pathlib import Path

import msgspec
import numpy as np

from wardkeep.home import Home
from wardkeep.policy.settings.router import Thresholds
from wardkeep.router import download, rules
from wardkeep.router.classifier import KINDS, WEIGHTS, Weights, features, revised, softmax
from wardkeep.router.embedding import Vector
from wardkeep.router.reading import read
from wardkeep.router.routing import Router
from wardkeep.router.scores import decide

TASKS = Path(__file__).with_name("router_tasks.jsonl")
CACHE = Path(__file__).parents[1] / ".cache" / "router"
STEPS, RATE, MOMENTUM, DECAY, FOLDS = 600, 2.0, 0.95, 2e-4, 10


def fit(vectors: Vector, labels: Vector) -> Vector:
    """Softmax regression by gradient descent from zero: convex, and with nothing random in it."""
    weights = np.zeros((vectors.shape[1], len(KINDS)), np.float32)
    velocity = np.zeros_like(weights)
    for _ in range(STEPS):
        gradient = vectors.T @ (softmax(vectors @ weights) - labels) / len(vectors) + DECAY * weights
        velocity = MOMENTUM * velocity - RATE * gradient
        weights += velocity
    return weights


def main() -> None:
    rows = [json.loads(line) for line in TASKS.read_text(encoding="utf-8").splitlines()]
    embedder, router = download.embedder(str(CACHE)), Router(Home(CACHE))
    readings = [read(row["task"]) for row in rows]
    vectors = np.array([features(embedder, reading) for reading in readings])
    labels = np.eye(len(KINDS), dtype=np.float32)[[KINDS.index(row["kind"]) for row in rows]]

    shares, fold = np.zeros_like(labels), np.arange(len(rows)) % FOLDS
    for left_out in (fold == number for number in range(FOLDS)):
        shares[left_out] = softmax(vectors[left_out] @ fit(vectors[~left_out], labels[~left_out]))
    print(f"{len(rows)} tasks; {np.mean(shares.argmax(1) == labels.argmax(1)):.1%} of kinds right in cross-validation")
    wrong = 0
    for row, reading, share in zip(rows, readings, shares, strict=True):
        route = decide(
            revised(reading, rules.findings(row["task"], reading, router.judge), share), Thresholds(), ""
        ).route
        if route != row["route"]:
            wrong += 1
            print(f"  {route}, not {row['route']}: {row['task'][:90]!r}")
    print(f"{wrong} routed wrongly, with rules that were tuned on these same tasks")

    columns = fit(vectors, labels).T.astype(float).round(3).tolist()
    WEIGHTS.write_bytes(msgspec.json.encode(Weights(1, dict(zip(KINDS, columns, strict=True)))) + b"\n")


if __name__ == "__main__":
    main()
