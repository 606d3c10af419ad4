"""Nested assemblies of blocks, as glTF in millimetres. As a program, it writes those of the page's tests."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from meshes import Gltf, Point, block

PLATE, BRACKET, BOLT, NUT, COVER = "底板", "L bracket", "螺栓", "Nut", "Gehäuse cover"
SIDE, FASTENER = "支架 assembly", "nut bolt set"
# The x of each bolt, and how deep it is in its bracket.
BOLTS = ((20.0, 1.0), (35.0, 1.0), (50.0, 1.0))


@dataclass
class Item:
    """A block if it has a size, and otherwise a sub-assembly."""

    name: str
    at: Point
    size: Point | None = None
    children: list[Item] = field(default_factory=list)

    def reversed(self) -> Item:
        return Item(self.name, self.at, self.size, [child.reversed() for child in self.children[::-1]])


def glb(top: Item) -> bytes:
    """Blocks of one size are instances of one mesh."""
    model = Gltf()
    shared: dict[Point, int] = {}

    def node(item: Item) -> int:
        if item.size is None:
            return model.add("nodes", name=item.name, translation=item.at, children=[*map(node, item.children)])
        if item.size not in shared:
            shared[item.size] = model.mesh(block("", (0, 0, 0), item.size))
        return model.add("nodes", name=item.name, translation=item.at, mesh=shared[item.size])

    model.tree["scenes"][0]["nodes"].append(node(top))
    return model.binary()


def side(x: float, bolts: Sequence[tuple[float, float]]) -> Item:
    fastener = [Item(BOLT, (0, 0, 0), (6, 6, 20)), Item(NUT, (-2, -2, 10), (10, 10, 4))]
    fasteners = [Item(FASTENER, (at, 27, 10 - depth), children=fastener) for at, depth in bolts]
    return Item(SIDE, (x, 0, 0), children=[Item(BRACKET, (5, 10, 0), (80, 40, 10)), *fasteners])


def rig(bolts: Sequence[tuple[float, float]] = BOLTS, gap: float = 0.5) -> Item:
    """Two brackets rest on a plate. Each has three bolts, which clash with it and with their nuts.

    `bolts` are those of the first bracket. A cover is `gap` above those of the second.
    """
    plate, cover = Item(PLATE, (0, 0, -10), (200, 60, 10)), Item(COVER, (110, 20, 29 + gap), (60, 20, 3))
    return Item("rig", (0, 0, 0), children=[plate, side(0, bolts), side(100, BOLTS), cover])


def row(names: Sequence[str]) -> Item:
    """Cubes, each 2 deep in the one before."""
    return Item("row", (0, 0, 0), children=[Item(name, (8 * i, 0, 0), (10, 10, 10)) for i, name in enumerate(names)])


def grid(count: int) -> Item:
    """`count` by `count` cubes. Each is 0.8 from the next in its line and in its column, and clear of the rest."""

    def line(y: int) -> Item:
        cubes = [Item(f"cube {x}-{y}", (10.8 * x, 0, 0), (10, 10, 10)) for x in range(count)]
        return Item(f"line {y}", (0, 10.8 * y, 0), children=cubes)

    return Item("grid", (0, 0, 0), children=[line(y) for y in range(count)])


if __name__ == "__main__":
    markup = ["</script><script>alert(1)</script>", "<img src=x onerror=alert(2)>", "<!-- @DATA@ $& \x7f", '"q" \\ \'']
    for name, assembly in {
        "rig": rig(),
        "revised": rig([(20, 1.5), (35, 1), (50, -1.5), (65, 1)]),
        "markup": row(markup),
        "lookalikes": row(["m*", "pin?", "mount", "pins", "M*", "PIN?"]),
        "grid": grid(101),
    }.items():
        Path(f"{name}.glb").write_bytes(glb(assembly))
