"""Numbers as the text that programs read and print."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def format_numbers(numbers: Any) -> str:
    """Text stays as it is. Floats read back exactly."""
    if isinstance(numbers, str):
        return numbers
    if isinstance(numbers, np.ndarray | np.generic):
        numbers = numbers.ravel().tolist()
    if isinstance(numbers, int | float):
        return repr(int(numbers) if isinstance(numbers, int) else numbers)
    return " ".join(map(format_numbers, numbers))


def parse_numbers(text: str) -> NDArray[Any]:
    """Integers if all are; a whole float prints as one too."""
    words = text.split()
    if all(word.removeprefix("-").isdigit() and word != "-0" for word in words):
        return np.array([int(word) for word in words])
    return np.array(words, float)
