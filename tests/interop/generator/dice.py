"""The generator's one source of chance."""

import random
from collections.abc import Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def mostly(self, usual: Sequence[T], unusual: Sequence[T], rarity: float = 0.1) -> T:
        return self.choice(unusual if self.chance(rarity) or not usual else usual)

    def maybe(self, probability: float, text: str) -> str:
        return text if self.chance(probability) else ""

    def few(self) -> int:
        return self.weighted({1: 70, 2: 22, 3: 8})

    def some(self, items: Sequence[T], count: int) -> list[T]:
        return self.sample(items, min(count, len(items)))
