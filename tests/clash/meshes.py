"""Cubes in the mesh formats. Each is 10 wide, from a given x and from y = z = 0."""

import base64
import json
import struct
from typing import Any

QUADS = [(0, 4, 6, 2), (1, 3, 7, 5), (0, 1, 5, 4), (2, 6, 7, 3), (0, 2, 3, 1), (4, 5, 7, 6)]
TRIANGLES = [triangle for a, b, c, d in QUADS for triangle in ((a, b, c), (a, c, d))]
Cubes = list[tuple[str, float]]


def corners(x: float) -> list[tuple[float, float, float]]:
    return [(x + 10 * (i & 1), 5 * (i & 2), 2.5 * (i & 4)) for i in range(8)]


def text_stl(cubes: Cubes) -> str:
    text = ""
    for name, x in cubes:
        text += f"solid {name}\n"
        for triangle in TRIANGLES:
            vertices = "".join("   vertex {} {} {}\n".format(*corners(x)[i]) for i in triangle)
            text += f" facet normal 0 0 0\n  outer loop\n{vertices}  endloop\n endfacet\n"
        text += f"endsolid {name}\n"
    return text


def binary_stl(x: float) -> bytes:
    facets = [struct.pack("<12x9f2x", *(value for i in triangle for value in corners(x)[i])) for triangle in TRIANGLES]
    return b"solid, as some programs start it".ljust(80) + struct.pack("<I", len(facets)) + b"".join(facets)


def obj(cubes: Cubes, keyword: str = "o") -> str:
    """With two materials to a cube, from a library that is missing."""
    text = ""
    for number, (name, x) in enumerate(cubes):
        text += f"{keyword} {name}\n" + "".join("v {} {} {}\n".format(*corner) for corner in corners(x))
        text += "mtllib missing.mtl\n"
        for side, quad in enumerate(QUADS):
            text += f"usemtl paint{side // 3}\nf " + " ".join(str(8 * number + i + 1) for i in quad) + "\n"
    return text


def gltf_parts(nodes: list[Any], roots: list[int]) -> tuple[Any, bytes]:
    """Mesh 0 is a cube of two primitives."""
    data = b"".join(struct.pack("<3f", *corner) for corner in corners(0))
    data += b"".join(struct.pack("<3H", *triangle) for triangle in TRIANGLES)
    halves = [
        {"bufferView": 1, "byteOffset": at, "componentType": 5123, "count": 18, "type": "SCALAR"} for at in (0, 36)
    ]
    points = {"bufferView": 0, "componentType": 5126, "count": 8, "type": "VEC3", "min": [0] * 3, "max": [10] * 3}
    return {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": roots}],
        "nodes": nodes,
        "meshes": [{"name": "cube", "primitives": [{"attributes": {"POSITION": 0}, "indices": i} for i in (1, 2)]}],
        "accessors": [points, *halves],
        "bufferViews": [{"buffer": 0, "byteLength": 96}, {"buffer": 0, "byteOffset": 96, "byteLength": 72}],
        "buffers": [{"byteLength": len(data)}],
    }, data


def gltf(nodes: list[Any], roots: list[int]) -> str:
    tree, data = gltf_parts(nodes, roots)
    tree["buffers"][0]["uri"] = "data:application/octet-stream;base64," + base64.b64encode(data).decode()
    return json.dumps(tree, indent=1, ensure_ascii=False) + "\n"


def glb(nodes: list[Any], roots: list[int]) -> bytes:
    tree, data = gltf_parts(nodes, roots)
    text = json.dumps(tree).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(data), b"BIN") + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks
