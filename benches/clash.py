"""clash.py VDE_CLASH WRITE_MODELS [WORD]: the tool's time and memory at a usual size and at ten times that.

With a word, only the rows that have it in their title are run. It needs tests/clash in PYTHONPATH, for the writers.
"""

from __future__ import annotations

import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import meshes
from iges import IgesFile
from step import StepFile

INSTANCES, PARTS, TRIANGLES = 1000, 200, 100_000
# Balls of radius 5 have about 1,000 triangles each at this deflection, and ten times as many at a tenth of it.
BALLS, DEFLECTION = 20, 0.05
MOST_GROWTH = 13

Content = Callable[[int], "str | bytes"]


def places(count: int) -> list[meshes.Point]:
    """For cubes in a grid. Each is 0.5 from the next in its row, and clear of the other rows."""
    side = math.ceil(count ** (1 / 3))
    return [(10.5 * (i % side), 12 * (i // side % side), 12 * (i // side**2)) for i in range(count)]


def cubes(count: int) -> list[meshes.Piece]:
    return [meshes.block(f"part{i}", at, (10, 10, 10)) for i, at in enumerate(places(count))]


def rings(triangles: int) -> list[meshes.Piece]:
    """Two links of a chain, 0.5 apart."""
    n = math.isqrt(triangles // 4)
    angles = [2 * math.pi * i / n for i in range(n)]
    flat = [
        ((50 + 10 * math.cos(v)) * math.cos(u), (50 + 10 * math.cos(v)) * math.sin(u), 10 * math.sin(v))
        for u in angles
        for v in angles
    ]
    faces: list[meshes.Face] = [
        (i * n + j, (i + 1) % n * n + j, (i + 1) % n * n + (j + 1) % n, i * n + (j + 1) % n)
        for i in range(n)
        for j in range(n)
    ]
    return [meshes.Piece("a", flat, faces), meshes.Piece("b", [(x + 79.5, -z, y) for x, y, z in flat], faces)]


def three_mf(pieces: list[meshes.Piece], uses: list[tuple[int, meshes.Point]]) -> bytes:
    objects = "".join(meshes.three_mf_object(i + 1, piece) for i, piece in enumerate(pieces))
    return meshes.three_mf(
        meshes.three_mf_model(objects, "".join(meshes.three_mf_use("item", i + 1, at) for i, at in uses))
    )


def step_assembly(count: int, is_shared: bool) -> str:
    file = StepFile()
    top, part = file.product("top"), file.product("part", file.solid())
    for i, at in enumerate(places(count)):
        file.place(top, part if is_shared or i == 0 else file.product(f"part{i}", file.solid()), at)
    return file.text()


def iges_instances(count: int) -> str:
    file = IgesFile()
    part = file.subfigure("part", file.sides())
    for at in places(count):
        file.instance(part, at)
    return file.text()


def gltf_instances(count: int) -> bytes:
    model = meshes.Gltf()
    mesh = model.mesh(meshes.cube("part"))
    for at in places(count):
        model.root(mesh=mesh, translation=at, scale=[1, 0.99, 0.98])
    return model.binary()


MESH_WRITERS: dict[str, Callable[[list[meshes.Piece]], str | bytes]] = {
    "stl": meshes.text_stl,
    "binary.stl": lambda pieces: meshes.binary_stl(meshes.merged("", pieces)),
    "obj": lambda pieces: meshes.obj(pieces, "g"),
    "ply": lambda pieces: meshes.ply(meshes.merged("", pieces), "binary_little_endian"),
    "3mf": lambda pieces: three_mf(pieces, [(i, (0, 0, 0)) for i in range(len(pieces))]),
    "glb": lambda pieces: meshes.gltf(pieces).binary(),
}
INSTANCE_WRITERS: dict[str, Content] = {
    "step": lambda count: step_assembly(count, True),
    "igs": iges_instances,
    "3mf": lambda count: three_mf([meshes.cube("part")], [(0, at) for at in places(count)]),
    "glb": gltf_instances,
}


def rows() -> Iterator[tuple[str, str, int]]:
    """What grows, the format, and the usual size."""
    yield from (("instances", extension, INSTANCES) for extension in [*INSTANCE_WRITERS, "brep"])
    yield from (("parts", extension, PARTS) for extension in ("step", "igs", "brep"))
    yield from (("parts", extension, 10 * PARTS) for extension in MESH_WRITERS)
    yield from (("triangles", extension, 1000 * BALLS) for extension in ("step", "igs", "brep"))
    yield from (("triangles", extension, TRIANGLES) for extension in MESH_WRITERS)
    yield "picture", "glb", PARTS
    yield "page", "glb", 5 * PARTS


def prepare(folder: Path, kind: str, extension: str, count: int) -> list[str]:
    """Writes a row's file, and returns the tool's arguments."""
    content: str | bytes
    if kind == "instances" and extension in INSTANCE_WRITERS:
        content = INSTANCE_WRITERS[extension](count)
    elif extension in MESH_WRITERS:
        content = MESH_WRITERS[extension](rings(count) if kind == "triangles" else cubes(count))
    elif kind == "parts" and extension == "step":
        content = step_assembly(count, False)
    else:
        stem, number = ("balls", BALLS) if kind == "triangles" else (kind, count)
        subprocess.run([sys.argv[2], stem, str(number)], cwd=folder, check=True, stdout=subprocess.DEVNULL)
        deflection = DEFLECTION * (1000 * BALLS / count if kind == "triangles" else 1)
        return [f"{folder}/{stem}.{extension}", "--deflection", str(deflection)]
    path = folder / f"model.{extension}"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    outputs = {"picture": ["--picture", f"{folder}/picture.png"], "page": ["--html", f"{folder}/page.html"]}
    return [str(path), *outputs.get(kind, [])]


def measure(words: list[str]) -> tuple[float, float]:
    """The least processor time of two runs in seconds, and the least peak of memory in MB."""
    runs = []
    for _ in range(2):
        command = [sys.argv[1], *words, "--unit", "mm", "--threads", "1"]
        running = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(running.pid, 0)
        running.returncode = os.waitstatus_to_exitcode(status)
        if running.returncode != 0:
            raise subprocess.CalledProcessError(running.returncode, command)
        runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000))
    return min(seconds for seconds, _ in runs), min(megabytes for _, megabytes in runs)


def main() -> int:
    print(
        "| What grows | Format | Usual size | Seconds | At ten times | MB | At ten times | Growth |\n"
        + "| --- " * 8
        + "|"
    )
    worst = 0.0
    # Another process writes the files, since a child's peak of memory starts from its parent's.
    with ProcessPoolExecutor(1) as writer:
        for kind, extension, count in rows():
            if "".join(sys.argv[3:]) not in f"{kind} {extension}":
                continue
            with tempfile.TemporaryDirectory() as folder:
                usual, large = (
                    measure(writer.submit(prepare, Path(folder), kind, extension, size).result())
                    for size in (count, 10 * count)
                )
            growth = max(large[0] / usual[0], large[1] / usual[1])
            worst = max(worst, growth)
            cells = f"{usual[0]:.2f} | {large[0]:.2f} | {usual[1]:.0f} | {large[1]:.0f} | {growth:.1f}"
            print(f"| {kind} | {extension} | {count:,} | {cells} |", flush=True)
    print(
        f"\nThe most growth is {worst:.1f} times (at most {MOST_GROWTH}: {'met' if worst <= MOST_GROWTH else 'MISSED'})"
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
