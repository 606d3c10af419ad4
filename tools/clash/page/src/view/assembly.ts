// All the parts, in one draw call. They are solid in the overview, and ghosts around a finding.
import {
  BatchedMesh,
  BufferGeometry,
  Color,
  Float32BufferAttribute,
  Group,
  LineSegments,
  type Plane,
  type Raycaster,
  Vector3,
} from "three";
import { at } from "../data";
import { lines, shaded } from "./materials";
import type { Model } from "./model";

/** Quiet tints, which only tell parts apart. */
const tints = ["#c9d1db", "#b4c2d3", "#d8d4c8", "#bccbc6", "#c5c3d3", "#aeb8c4"].map((tint) => new Color(tint));
/** Edges are copied for each instance, so they are left out past this many ends. */
const mostEdgeEnds = 2_000_000;

function allEdges(model: Model): BufferGeometry {
  const parts = [...model.data.scene.parts.keys()];
  const endsOf = (part: number) => model.edgesOf(part).getAttribute("position");
  const coordinates: number[] = [];
  if (model.isSmooth && parts.reduce((sum, part) => sum + endsOf(part).count, 0) <= mostEdgeEnds) {
    const end = new Vector3();
    for (const part of parts) {
      const [ends, pose] = [endsOf(part), model.poseOf(part)];
      for (let i = 0; i < ends.count; i++) coordinates.push(...end.fromBufferAttribute(ends, i).applyMatrix4(pose));
    }
  }
  return new BufferGeometry().setAttribute("position", new Float32BufferAttribute(coordinates, 3));
}

export class AssemblyView extends Group {
  private readonly faces: BatchedMesh;
  private readonly edges: LineSegments;
  private readonly looks;
  private apart: number[] = [];

  constructor(model: Model, planes: Plane[]) {
    super();
    const [white, ink] = [new Color("white"), new Color("#2b3646")];
    this.looks = {
      solid: { faces: shaded(white, 1, planes), edges: lines(ink, 0.5, planes) },
      ghost: {
        faces: shaded(white.clone().multiplyScalar(1.45), 0.05, planes),
        edges: lines(new Color("#9aa5b4"), 0.2, planes),
      },
    };
    const { parts } = model.data.scene;
    const vertices = model.geometries.reduce((sum, geometry) => sum + geometry.getAttribute("position").count, 0);
    this.faces = new BatchedMesh(parts.length, vertices, 0, this.looks.solid.faces);
    this.faces.sortObjects = false;
    for (const geometry of model.geometries) this.faces.addGeometry(geometry);
    for (const { geometry } of parts) {
      const part = this.faces.addInstance(geometry);
      this.faces.setMatrixAt(part, model.poseOf(part)).setColorAt(part, at(tints, geometry % tints.length));
    }
    this.edges = new LineSegments(allEdges(model));
    if (parts.length > 0) this.add(this.faces, this.edges);
  }

  /** Leaves out the parts that are drawn apart. If there are any, the rest are ghosts. */
  showAround(parts: number[]): void {
    for (const part of this.apart) this.faces.setVisibleAt(part, true);
    for (const part of parts) this.faces.setVisibleAt(part, false);
    this.apart = parts;
    const look = parts.length > 0 ? this.looks.ghost : this.looks.solid;
    this.faces.material = look.faces;
    this.edges.material = look.edges;
  }

  /** The parts along a ray, from the nearest. */
  hits(ray: Raycaster): { part: number; point: Vector3 }[] {
    const hits = this.visible ? ray.intersectObject(this.faces) : [];
    return hits.flatMap(({ batchId, point }) => (batchId === undefined ? [] : [{ part: batchId, point }]));
  }
}
