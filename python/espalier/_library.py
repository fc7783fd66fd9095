"""The C API, and the tools that are installed with it."""

import ctypes
import functools
import signal
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ._errors import Error

PREFIX = Path(__file__).parent / "_native"

_POINTER, _TEXT, _SIZE = ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t
_PROTOTYPES: dict[str, tuple[Any, list[Any]]] = {
    "GetError": (_TEXT, []),
    "SetInterruptible": (None, [ctypes.c_bool]),
    "KernelCreate": (_POINTER, [_TEXT, _TEXT, _SIZE, _POINTER, _SIZE]),
    "KernelDestroy": (None, [_POINTER]),
    "KernelGetSignature": (_TEXT, [_POINTER]),
    "KernelCall": (ctypes.c_bool, [_POINTER, _POINTER]),
    "KernelCallBatch": (
        ctypes.c_bool,
        [_POINTER, _SIZE, _POINTER, _POINTER, ctypes.c_uint],
    ),
    "EmulatorCreate": (_POINTER, [_TEXT, _TEXT, _TEXT]),
    "EmulatorDestroy": (None, [_POINTER]),
    "EmulatorStep": (ctypes.c_bool, [_POINTER, ctypes.c_uint64]),
    "EmulatorGetState": (_TEXT, [_POINTER]),
}


@functools.cache
def get_function(name: str) -> Any:
    """A function of the C API. It releases the GIL while it runs."""
    function = ctypes.CDLL(str(PREFIX / "lib" / "libEspalier.so"))["espalier" + name]
    function.restype, function.argtypes = _PROTOTYPES[name]
    return function


def call(name: str, *arguments: Any, failure: type[Error]) -> Any:
    """Calls a function that may take long, and may fail."""
    get_function("SetInterruptible")(
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    # After Ctrl-C, Python raises KeyboardInterrupt as this returns.
    result = get_function(name)(*arguments)
    if not result:
        raise failure(get_function("GetError")().decode(errors="replace"))
    return result


def make_flags(options: Mapping[str, object]) -> list[str]:
    """Spells keyword arguments as the options of the command line."""
    flags = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is None or value is False:
            continue
        if name == "opt_level":
            flags.append(f"-O{value}")
        elif value is True:
            flags.append(flag)
        elif isinstance(value, str) or not isinstance(value, Iterable):
            flags.append(f"{flag}={value}")
        elif name == "link":
            flags += [f"{flag}={item}" for item in value]
        else:
            flags.append(f"{flag}={','.join(map(str, value))}")
    return flags
