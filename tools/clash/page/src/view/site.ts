// Where a finding is, and how best to look at it and cut it.
import { Box3, type BufferGeometry, Sphere, Vector3 } from "three";
import { at, type Drawing } from "../data";
import type { Finding } from "../findings";
import { type Model, vector } from "./model";

/** The common body or the contact patch. */
export interface Overlap {
  geometry: BufferGeometry;
  position: Vector3;
  isBody: boolean;
}

export function overlapOf(model: Model, { body, patch }: Drawing): Overlap | null {
  const packed = body ?? patch;
  return packed
    ? { geometry: model.unpack(packed), position: model.point(packed.middle), isBody: Boolean(body) }
    : null;
}

const radiusOf = (box: Box3): number => box.getSize(new Vector3()).length() / 2;

export class Site {
  readonly drawing: Drawing;
  readonly overlap: Overlap | null;
  /** The ends of the dimension. */
  readonly from: Vector3;
  readonly to: Vector3;
  /** The dimension's direction, even if it has no length. */
  readonly along: Vector3;
  readonly box: Box3;
  private readonly smallerPart: number;

  constructor(
    private readonly model: Model,
    readonly finding: Finding,
  ) {
    const { a, b } = finding;
    this.drawing = at(model.data.scene.findings, finding.number - 1);
    this.overlap = overlapOf(model, this.drawing);
    [this.from, this.to] = [model.point(a.point), model.point(b.point)];
    const span = this.to.clone().sub(this.from);
    const directions = [span, vector(this.drawing.normal)];
    this.along = (directions.find((each) => each.length() > 1e-5) ?? new Vector3(1, 0, 0)).normalize();
    this.smallerPart = radiusOf(model.boxOf(a.part)) < radiusOf(model.boxOf(b.part)) ? a.part : b.part;

    this.box = new Box3().setFromPoints([this.from, this.to]);
    if (this.overlap) {
      const { geometry, position } = this.overlap;
      geometry.computeBoundingBox();
      this.box.union(new Box3().copy(geometry.boundingBox ?? new Box3()).translate(position));
    } else {
      // A region is made of whole triangles, which may reach far beyond the smaller part.
      const near = model.boxOf(this.smallerPart).expandByScalar(finding.distance);
      for (const region of finding.regions ?? []) this.box.union(model.box(region.box).intersect(near));
    }
  }

  /** The finding, with enough of the smaller part to tell where it is. */
  frame(): Sphere {
    const [own, part] = [radiusOf(this.box), radiusOf(this.model.boxOf(this.smallerPart))];
    const radius = Math.max(1.6 * own, 1.6 * Math.sqrt(own * part), 0.3 * part);
    return new Sphere(this.box.getCenter(new Vector3()), radius);
  }

  /** The nearest direction to `toCamera` from which neither the dimension nor the faces are seen end on. */
  viewpoint(toCamera: Vector3): Vector3 {
    const share = toCamera.dot(this.along);
    const wanted = (share < 0 ? -1 : 1) * Math.min(Math.max(Math.abs(share), 0.35), 0.65);
    const across = toCamera.clone().projectOnPlane(this.along);
    if (across.length() < 1e-3) across.copy(this.cutNormal());
    return across.setLength(Math.sqrt(1 - wanted ** 2)).addScaledVector(this.along, wanted);
  }

  /** Of the plane that holds the dimension and an axis of the smaller part: if that is round, the one it turns on. */
  cutNormal(): Vector3 {
    const geometry = this.model.geometryOf(this.smallerPart);
    geometry.computeBoundingBox();
    const size = (geometry.boundingBox ?? new Box3()).getSize(new Vector3()).toArray();
    const pose = this.model.poseOf(this.smallerPart);
    const choices = [0, 1, 2].map((axis) => {
      const normal = new Vector3().setFromMatrixColumn(pose, axis).cross(this.along);
      const [u, v] = [at(size, (axis + 1) % 3), at(size, (axis + 2) % 3)];
      const roundness = Math.min(u, v) / Math.max(u, v) || 0;
      const upright = normal.length() - Math.abs(normal[this.model.data.scene.up]);
      return { normal, merit: normal.length() < 0.5 ? -1 : roundness + 0.1 * upright };
    });
    return choices.reduce((best, each) => (each.merit > best.merit ? each : best)).normal.normalize();
  }

  /** The dimension's middle, unless a plane through it would only graze the finding. */
  cutPoint(normal: Vector3): Vector3 {
    const middle = this.from.clone().lerp(this.to, 0.5);
    const centre = this.box.getCenter(new Vector3());
    const isGrazing = Math.abs(middle.clone().sub(centre).dot(normal)) > 0.98 * this.reach(normal);
    return isGrazing ? centre : middle;
  }

  /** Half the width of the finding in a direction. */
  reach({ x, y, z }: Vector3): number {
    return this.box.getSize(new Vector3()).dot(new Vector3(Math.abs(x), Math.abs(y), Math.abs(z))) / 2;
  }
}
