"""Emulators that run step by step."""

import json
import threading
import weakref
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ._errors import RunError
from ._library import call, get_function
from ._numbers import parse_numbers

_MOST_STEPS = 2**64 - 1


@dataclass(frozen=True)
class NodeState:
    """A GA144 node. The stacks are the cells below S and R, nearest first."""

    node: int
    p: int
    a: int
    b: int
    t: int
    s: int
    r: int
    data_stack: list[int]
    return_stack: list[int]
    ram: list[int]


@dataclass(frozen=True)
class ProcessorState:
    """A Toolkit processor: the bits of each register and word that is defined."""

    registers: dict[int, int]
    left: dict[int, int]
    right: dict[int, int]


class Emulator:
    """A GA144 or a Toolkit with an image in it. `Program.emulate` makes one."""

    def __init__(self, target: str, image: str, numbers: str = "") -> None:
        texts = (target.encode(), image.encode(), numbers.encode())
        self._handle = call("EmulatorCreate", *texts, failure=RunError)
        self._lock = threading.Lock()
        destroy = get_function("EmulatorDestroy")
        weakref.finalize(self, destroy, self._handle).atexit = False

    def step(self, count: int = 1) -> None:
        """Runs so many opcodes of a GA144, in order of time, or cycles of a Toolkit."""
        if not 0 <= count <= _MOST_STEPS:
            raise ValueError(f"cannot take {count} steps")
        with self._lock:
            call("EmulatorStep", self._handle, count, failure=RunError)

    def run(self) -> None:
        """Runs to the end."""
        self.step(_MOST_STEPS)

    def _get_state(self) -> Any:
        with self._lock:
            return json.loads(get_function("EmulatorGetState")(self._handle))

    @property
    def has_ended(self) -> bool:
        return bool(self._get_state()["ended"])

    @property
    def steps(self) -> int:
        return int(self._get_state()["steps"])

    @property
    def output(self) -> NDArray[Any]:
        """The numbers that have been printed so far."""
        return parse_numbers(self._get_state()["output"])

    @property
    def nodes(self) -> dict[int, NodeState]:
        """The nodes of a GA144 that take part, by their numbers."""
        listed = self._get_state().get("nodes", [])
        return {state["node"]: NodeState(**state) for state in listed}

    @property
    def processors(self) -> list[ProcessorState]:
        """The processors of a Toolkit."""
        return [
            ProcessorState(
                **{
                    part: {int(key): words[key] for key in sorted(words, key=int)}
                    for part, words in state.items()
                }
            )
            for state in self._get_state().get("processors", [])
        ]
