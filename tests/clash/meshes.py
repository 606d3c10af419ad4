"""Writers of the mesh formats."""

from __future__ import annotations

import base64
import io
import json
import struct
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Point = tuple[float, float, float]
Face = tuple[int, ...]

QUADS: list[Face] = [(0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)]


def box(at: Point = (0, 0, 0), size: Point = (10, 10, 10)) -> list[Point]:
    return [(at[0] + size[0] * (i & 1), at[1] + size[1] * (i >> 1 & 1), at[2] + size[2] * (i >> 2)) for i in range(8)]


@dataclass
class Piece:
    name: str
    vertices: list[Point]
    faces: list[Face]

    def triangles(self) -> list[Face]:
        return [(face[0], face[i - 1], face[i]) for face in self.faces for i in range(2, len(face))]

    def inverted(self) -> Piece:
        return Piece(self.name, self.vertices, [face[:1] + face[:0:-1] for face in self.faces])

    def patches(self) -> list[Piece]:
        return [Piece(f"{self.name}{i}", self.vertices, [face]) for i, face in enumerate(self.faces)]


def block(name: str, at: Point, size: Point) -> Piece:
    return Piece(name, box(at, size), QUADS)


def cube(name: str = "", x: float = 0) -> Piece:
    """10 wide, from y = z = 0."""
    return block(name, (x, 0, 0), (10, 10, 10))


def merged(name: str, pieces: Sequence[Piece]) -> Piece:
    whole = Piece(name, [], [])
    for piece in pieces:
        whole.faces += [tuple(len(whole.vertices) + i for i in face) for face in piece.faces]
        whole.vertices += piece.vertices
    return whole


def text_stl(pieces: Sequence[Piece]) -> str:
    lines = []
    for piece in pieces:
        lines.append(f"solid {piece.name}\n")
        for triangle in piece.triangles():
            vertices = "".join("   vertex {} {} {}\n".format(*piece.vertices[i]) for i in triangle)
            lines.append(f" facet normal 0 0 0\n  outer loop\n{vertices}  endloop\n endfacet\n")
        lines.append(f"endsolid {piece.name}\n")
    return "".join(lines)


def binary_stl(piece: Piece) -> bytes:
    facets = [
        struct.pack("<12x9f2x", *(x for i in triangle for x in piece.vertices[i])) for triangle in piece.triangles()
    ]
    return b"solid, as some programs start it".ljust(80) + struct.pack("<I", len(facets)) + b"".join(facets)


def obj(pieces: Sequence[Piece], keyword: str = "o") -> str:
    """With several materials to a piece, from a library that is missing. Indices count back from the last vertex."""
    lines = ["mtllib missing.mtl"]
    for piece in pieces:
        lines += [f"{keyword} {piece.name}", *("v {} {} {}".format(*vertex) for vertex in piece.vertices)]
        for number, face in enumerate(piece.faces):
            lines += [f"usemtl paint{number}"] if number in (0, 3) else []
            lines.append("f " + " ".join(str(i - len(piece.vertices)) for i in face))
    return "\n".join(lines) + "\n"


def ply(piece: Piece, encoding: str = "ascii", real: str = "double") -> bytes:
    """With a colour for each vertex."""
    header = f"ply\nformat {encoding} 1.0\ncomment a test\nelement vertex {len(piece.vertices)}\nproperty uchar red\n"
    header += "".join(f"property {real} {axis}\n" for axis in "xyz")
    header += f"element face {len(piece.faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    # Binary data that starts with a line feed has fooled readers.
    rows: list[tuple[str, tuple[float, ...]]] = [("B3" + real[0], (10, *vertex)) for vertex in piece.vertices]
    rows += [(f"B{len(face)}i", (len(face), *face)) for face in piece.faces]
    if encoding == "ascii":
        return (header + "".join(" ".join(map(str, row)) + "\n" for _, row in rows)).encode()
    order = ">" if "big" in encoding else "<"
    return header.encode() + b"".join(struct.pack(order + layout, *row) for layout, row in rows)


def zipped(entries: dict[str, str]) -> bytes:
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in entries.items():
            archive.writestr(name, text)
    return data.getvalue()


def three_mf_object(number: int, piece: Piece) -> str:
    vertices = "".join('<vertex x="{}" y="{}" z="{}"/>'.format(*vertex) for vertex in piece.vertices)
    triangles = "".join('<triangle v1="{}" v2="{}" v3="{}"/>'.format(*triangle) for triangle in piece.triangles())
    mesh = f"<mesh><vertices>{vertices}</vertices><triangles>{triangles}</triangles></mesh>"
    return f'<object id="{number}" name="{piece.name}">{mesh}</object>'


def three_mf_use(tag: str, number: int, at: Point, attributes: str = "") -> str:
    return f'<{tag} objectid="{number}" transform="1 0 0 0 1 0 0 0 1 {at[0]} {at[1]} {at[2]}" {attributes}/>'


def three_mf_model(objects: str, items: str, attributes: str = "") -> str:
    schemas = "http://schemas.microsoft.com/3dmanufacturing"
    start = f'<model xmlns="{schemas}/core/2015/02" xmlns:p="{schemas}/production/2015/06" {attributes}>'
    return f"{start}<resources>{objects}</resources><build>{items}</build></model>"


def three_mf(model: str, others: dict[str, str] | None = None) -> bytes:
    link = 'Target="/3D/main.model" Id="0" Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"'
    relationships = f"<Relationships><Relationship {link}/></Relationships>"
    return zipped({"_rels/.rels": relationships, "3D/main.model": model, **(others or {})})


class Gltf:
    """One scene, and one buffer. Each method that adds an item returns its index."""

    def __init__(self) -> None:
        self.data = bytearray()
        self.tree: dict[str, Any] = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": []}]}

    def add(self, kind: str, **item: Any) -> int:
        self.tree.setdefault(kind, []).append(item)
        return len(self.tree[kind]) - 1

    def view(self, rows: Sequence[Sequence[float]], code: str) -> int:
        start = len(self.data)
        self.data += b"".join(struct.pack(f"<{len(row)}{code}", *row) for row in rows)
        view = self.add("bufferViews", buffer=0, byteOffset=start, byteLength=len(self.data) - start)
        self.data += bytes(-len(self.data) % 4)
        return view

    def accessor(self, rows: Sequence[Sequence[float]], code: str = "f", **more: Any) -> int:
        component = {"B": 5121, "h": 5122, "H": 5123, "I": 5125, "f": 5126}[code]
        shape = {1: "SCALAR", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[len(rows[0])]
        return self.add(
            "accessors", bufferView=self.view(rows, code), componentType=component, count=len(rows), type=shape, **more
        )

    def mesh(self, piece: Piece) -> int:
        """In two primitives, which share their vertices."""
        attributes = {"POSITION": self.accessor(piece.vertices)}
        halves = [[(i,) for triangle in piece.triangles()[start::2] for i in triangle] for start in (0, 1)]
        primitives = [{"attributes": attributes, "indices": self.accessor(half, "I")} for half in halves]
        return self.add("meshes", name=piece.name, primitives=primitives)

    def root(self, **node: Any) -> int:
        index = self.add("nodes", **node)
        self.tree["scenes"][0]["nodes"].append(index)
        return index

    def text(self, uri: str = "") -> str:
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.data).decode()
        buffers = [{"byteLength": len(self.data), "uri": uri}]
        return json.dumps({**self.tree, "buffers": buffers}, indent=1, ensure_ascii=False) + "\n"

    def binary(self) -> bytes:
        text = json.dumps({**self.tree, "buffers": [{"byteLength": len(self.data)}]}).encode()
        text += b" " * (-len(text) % 4)
        chunks = (
            struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.data), b"BIN") + self.data
        )
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def gltf(pieces: Sequence[Piece]) -> Gltf:
    model = Gltf()
    for piece in pieces:
        model.root(name=piece.name, mesh=model.mesh(piece))
    return model
