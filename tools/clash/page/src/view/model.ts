// The scene's data as geometry. Everything is measured from the middle of the assembly, for single precision.
import { Box3, BufferAttribute, BufferGeometry, EdgesGeometry, Matrix4, Sphere, Vector3 } from "three";
import { toCreasedNormals } from "three/addons/utils/BufferGeometryUtils.js";
import { at, type Data, type PackedMesh, type Span, type Triple } from "../data";

/** In degrees. Faces that meet at more than this have an edge between them. */
const creaseAngle = 35;
/** Smooth shading takes about a second for this many triangles, so a larger assembly is shaded flat. */
const mostSmoothTriangles = 500_000;

export const vector = (triple: Triple): Vector3 => new Vector3(...triple);

export const edgesOf = (geometry: BufferGeometry): BufferGeometry => new EdgesGeometry(geometry, creaseAngle);

export class Model {
  /** With three vertices of its own for each triangle, in the order of the data. */
  readonly geometries: BufferGeometry[];
  readonly bounds: Sphere;
  readonly isSmooth: boolean;
  private readonly origin: Vector3;
  private readonly edges = new Map<number, BufferGeometry>();

  constructor(readonly data: Data) {
    const all = new Box3();
    for (const { box } of data.report.parts) all.expandByPoint(vector(box[0])).expandByPoint(vector(box[1]));
    this.origin = all.getCenter(new Vector3());
    this.bounds = new Sphere(new Vector3(), all.getSize(new Vector3()).length() / 2 || 1);
    const { geometries } = data.scene;
    this.isSmooth = geometries.reduce((sum, each) => sum + each.indices[1] / 3, 0) <= mostSmoothTriangles;
    this.geometries = geometries.map((packed) => this.unpack(packed));
  }

  integers([start, count]: Span): Uint32Array {
    return new Uint32Array(this.data.words, 4 * start, count);
  }

  unpack({ positions, indices }: PackedMesh): BufferGeometry {
    const vertices = new Float32Array(this.data.words, 4 * positions[0], positions[1]);
    const geometry = new BufferGeometry()
      .setAttribute("position", new BufferAttribute(vertices, 3))
      .setIndex(new BufferAttribute(this.integers(indices), 1))
      .toNonIndexed();
    if (this.isSmooth) return toCreasedNormals(geometry, (creaseAngle * Math.PI) / 180);
    geometry.computeVertexNormals();
    return geometry;
  }

  point(triple: Triple): Vector3 {
    return vector(triple).sub(this.origin);
  }

  box([low, high]: [Triple, Triple]): Box3 {
    return new Box3(this.point(low), this.point(high));
  }

  boxOf(part: number): Box3 {
    return this.box(at(this.data.report.parts, part).box);
  }

  geometryIndex(part: number): number {
    return at(this.data.scene.parts, part).geometry;
  }

  geometryOf(part: number): BufferGeometry {
    return at(this.geometries, this.geometryIndex(part));
  }

  edgesOf(part: number): BufferGeometry {
    const edges = this.edges.get(this.geometryIndex(part)) ?? edgesOf(this.geometryOf(part));
    this.edges.set(this.geometryIndex(part), edges);
    return edges;
  }

  /** It may mirror. */
  poseOf(part: number): Matrix4 {
    const { geometry, axes, shift } = at(this.data.scene.parts, part);
    const { middle } = at(this.data.scene.geometries, geometry);
    return new Matrix4()
      .makeBasis(vector(axes[0]), vector(axes[1]), vector(axes[2]))
      .setPosition(this.point(shift))
      .multiply(new Matrix4().makeTranslation(vector(middle)));
  }
}
