"""solids.py LIBRARY MESH.stl ROW SEED: one row of scripts/compare whose peer is a Python package.

The mesh must be closed. Times are processor times on one thread, and the best of three.
"""
from __future__ import annotations

import ctypes
import sys
import time
from functools import partial
from typing import Any, Callable

import igl
import manifold3d
import numpy as np

POINTS = 1_000_000
POSES = 12


class Library:
    def __init__(self, path: str) -> None:
        self.raw = ctypes.CDLL(path)
        self.raw.vde_last_error.restype = ctypes.c_char_p
        self.call("vde_set_thread_count", 1)

    def call(self, name: str, *arguments: object) -> None:
        if getattr(self.raw, name)(*arguments) < 0:
            sys.exit(f"{name}: {self.raw.vde_last_error().decode()}")

    def mesh(self, corners: Any) -> ctypes.c_void_p:
        shape, count = ctypes.c_void_p(), len(corners)
        self.call("vde_shape_new_mesh", corners.ctypes, ctypes.c_size_t(3 * count), None, ctypes.c_size_t(count), None,
                  ctypes.byref(shape))
        return shape

    def signed_distances(self, corners: Any, points: Any) -> Any:
        shape, found = self.mesh(corners), np.empty((len(points), 8))
        self.call("vde_shape_signed_distance_batch", shape, None, points.ctypes, ctypes.c_size_t(len(points)), None,
                  found.ctypes)
        self.raw.vde_shape_release(shape)
        return found[:, 0]

    def common_volume(self, shape: ctypes.c_void_p, pose: Any) -> float:
        found = np.zeros(32)
        self.call("vde_shape_common", shape, None, shape, pose.ctypes, None, found.ctypes)
        return float(found[0])


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    runs = []
    for _ in range(3):
        start = time.process_time()
        result = work()
        runs.append((time.process_time() - start, result))
    return min(runs, key=lambda run: run[0])


def report(what: str, ratio: float, target: float, is_met: bool) -> bool:
    print(f"{what}: {ratio:.2f} (target {target:g}){'' if is_met else ', missed'}")
    return is_met


def signed_distance(library: Library, vertices: Any, triangles: Any, random: np.random.Generator) -> bool:
    """A scan: points on the surface, with noise of 0.2% of the diagonal. Both times include the build."""
    corners, size = np.ascontiguousarray(vertices[triangles]), np.linalg.norm(np.ptp(vertices, axis=0))
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    chosen, weights = random.choice(len(corners), POINTS, p=areas / areas.sum()), random.dirichlet([1, 1, 1], POINTS)
    points = (corners[chosen] * weights[:, :, None]).sum(axis=1) + random.normal(0, size / 500, (POINTS, 3))
    ours, found = timed(lambda: library.signed_distances(corners, points))
    theirs, expected = timed(
        lambda: igl.signed_distance(points, vertices, triangles, igl.SIGNED_DISTANCE_TYPE_PSEUDONORMAL)[0])
    # Each of six sides of the part moves by itself, as if it had been tessellated alone.
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    sides = np.hstack([normals, -normals]).argmax(axis=1)
    cracked = corners + random.normal(0, 1e-12 * size, (6, 1, 3))[sides]
    with_cracks, _ = timed(lambda: library.signed_distances(cracked, points))
    differing = int((np.abs(found - expected) > 1e-9 * size).sum())
    print(f"signed-distance: {ours:.2f} s for a million points, of which {differing} differ from libigl's")
    return all([report("  libigl's time over ours", theirs / ours, 3, theirs >= 3 * ours and differing <= 10),
                report("  with cracks, over closed", with_cracks / ours, 2, with_cracks <= 2 * ours)])


def volumes(library: Library, vertices: Any, triangles: Any, random: np.random.Generator) -> bool:
    """The part against itself in random poses. Both have their solids made beforehand."""
    shape = library.mesh(np.ascontiguousarray(vertices[triangles]))
    solid = manifold3d.Manifold(manifold3d.Mesh64(vertices, triangles.astype(np.uint64)))
    middle, reach = (vertices.min(axis=0) + vertices.max(axis=0)) / 2, np.ptp(vertices, axis=0) / 4
    ours, theirs, agree = 0.0, 0.0, True
    for _ in range(POSES):
        turn = np.linalg.qr(random.normal(size=(3, 3)))[0]
        pose = np.ascontiguousarray(np.column_stack([turn, middle - turn @ middle + random.uniform(-reach, reach)]))
        moved = solid.transform(pose)
        moved.volume()
        own, found = timed(partial(library.common_volume, shape, pose))
        other, expected = timed(partial(lambda other: (solid ^ other).volume(), moved))
        ours, theirs, agree = ours + own, theirs + other, agree and abs(found - expected) <= 1e-6 * solid.volume()
    print(f"volumes: {ours / POSES * 1e3:.1f} ms for a pair{'' if agree else ', but a volume differs'}")
    return report("  Manifold's time over ours", theirs / ours, 3, theirs >= 3 * ours and agree)


def main() -> int:
    library, mesh, row, seed = sys.argv[1:]
    read_vertices, read_triangles = igl.read_triangle_mesh(mesh)
    vertices, indices = np.unique(read_vertices[read_triangles].reshape(-1, 3) + 0.0, axis=0, return_inverse=True)
    run = {"signed-distance": signed_distance, "volumes": volumes}[row]
    return 0 if run(Library(library), vertices, indices.reshape(-1, 3), np.random.default_rng(int(seed))) else 1


if __name__ == "__main__":
    sys.exit(main())
