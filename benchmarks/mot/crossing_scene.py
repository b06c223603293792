"""A rendered scene of textured targets that cross each other's paths and hide one another."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

WIDTH, HEIGHT = 960, 540
TARGETS = 20
FRAMES = 300


def texture(rng: np.random.Generator, width: int, height: int, grain: int) -> NDArray[np.float64]:
    """Smooth colour noise in about -1..1."""
    coarse = rng.uniform(-1, 1, (height // grain + 2, width // grain + 2, 3))
    return np.asarray(cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC), float)


def path(rng: np.random.Generator, size: NDArray[np.float64]) -> NDArray[np.float64]:
    """A box per frame: 2 to 5 pixels a frame, swerving, turning back at the edges and growing."""
    time = np.arange(FRAMES)[:, None]
    heading = rng.uniform(0, 2 * np.pi) + 0.5 * np.sin(time / 30 + rng.uniform(0, 2 * np.pi))
    steps = rng.uniform(2, 5) * np.hstack([np.cos(heading), np.sin(heading)])
    sizes = size * (1 + 0.2 * np.sin(time / 50 + rng.uniform(0, 2 * np.pi)))
    margin = 0.6 * size + 1
    room = np.array([WIDTH, HEIGHT]) - 2 * margin
    centres = margin + np.abs((rng.uniform(0, 2 * room) + steps.cumsum(0)) % (2 * room) - room)
    return np.hstack([centres - sizes / 2, sizes]).round()


def render(folder: Path, seed: int) -> NDArray[np.float64]:
    """Writes the frames, and returns the boxes by frame and target, hidden or not."""
    rng = np.random.default_rng(seed)
    background = 120 + 35 * texture(rng, WIDTH, HEIGHT, 40) + 15 * texture(rng, WIDTH, HEIGHT, 6)
    sprites = [rng.uniform(60, 195, 3) + 70 * texture(rng, 48, 64, 8) for _ in range(TARGETS)]
    boxes = np.stack([path(rng, rng.uniform((32, 44), (52, 76))) for _ in sprites], axis=1)
    noise = rng.normal(0, 3, (HEIGHT + FRAMES, WIDTH, 1))
    folder.mkdir(parents=True)
    for index, present in enumerate(boxes.astype(int)):
        frame = background.copy()
        for sprite, (x, y, w, h) in zip(sprites, present, strict=True):
            frame[y : y + h, x : x + w] = cv2.resize(sprite, (w, h))
        frame += noise[index : index + HEIGHT]
        cv2.imwrite(str(folder / f"{index + 1:04}.jpg"), frame.clip(0, 255).astype(np.uint8))
    return boxes
