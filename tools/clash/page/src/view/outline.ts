// The outline of a cut, in lines of a fixed width on the screen. It shows a cut that is thinner than a pixel.
import { type Mesh, type Plane, Vector3 } from "three";
import type { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";

/** The mesh has no index, and `matrix` is its pose. */
export function outlineOf({ geometry, matrix }: Mesh, plane: Plane, material: LineMaterial): LineSegments2 {
  const positions = geometry.getAttribute("position");
  const corner = (index: number): Vector3 => new Vector3().fromBufferAttribute(positions, index).applyMatrix4(matrix);
  const ends: number[] = [];
  for (let first = 0; first < positions.count; first += 3) {
    let from = corner(first + 2);
    // A triangle has two edges that cross the plane, or none.
    for (let index = first; index < first + 3; index++) {
      const to = corner(index);
      const [before, after] = [plane.distanceToPoint(from), plane.distanceToPoint(to)];
      if (before < 0 !== after < 0) ends.push(...from.lerp(to, before / (before - after)));
      from = to;
    }
  }
  const outline = new LineSegments2(new LineSegmentsGeometry().setPositions(ends), material);
  outline.frustumCulled = false;
  return outline;
}
