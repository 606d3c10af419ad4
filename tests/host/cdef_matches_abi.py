"""cffi finds in collision.cdef each function, constant, size and offset that a C compiler recorded in abi.txt."""

import re
import sys
from pathlib import Path

from cffi import FFI

root = Path(__file__).parents[2]
ffi = FFI()
ffi.cdef((root / "include/vde/collision.cdef").read_text())
library = ffi.dlopen(sys.argv[1])
abi = (root / "tests/abi.txt").read_text()


def recorded(pattern: str) -> list[tuple[str, ...]]:
    entries = [match.groups() for match in re.finditer(f"^{pattern}$", abi, re.MULTILINE)]
    assert entries, pattern
    return entries


for (name,) in recorded(r"function (\w+): .*"):
    assert callable(getattr(library, name)), name
for name, value in recorded(r"constant (\w+): (.*)"):
    assert getattr(library, name) == int(value), name
for name, size in recorded(r"struct (\w+): size (\d+),.*"):
    assert ffi.sizeof(name) == int(size), name
for name, field, offset in recorded(r"field (\w+)\.(\w+): .* at (\d+)"):
    assert ffi.offsetof(name, field) == int(offset), (name, field)
