// The parts in focus, with the faces and the overlap of their finding.
import {
  BufferGeometry,
  Color,
  type Plane,
  Group,
  LineSegments,
  type Material,
  Matrix4,
  Mesh,
  type Object3D,
  type Raycaster,
  type Vector3,
} from "three";
import type { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { at, type Kind } from "../data";
import { colourOf, hatched, lines, shaded, wideLines } from "./materials";
import { edgesOf, type Model } from "./model";
import { outlineOf } from "./outline";
import type { Section } from "./section";
import type { Site } from "./site";

type Look = Record<"solid" | "glass" | "faces" | "edges" | "cap", Material> & { outline: LineMaterial };

/** `slope` is that of the hatching. */
function partLook(colour: Color, slope: 1 | -1, planes: Plane[]): Look {
  const [pale, dark] = [colour.clone().lerp(new Color("white"), 0.3), colour.clone().multiplyScalar(0.4)];
  return {
    solid: shaded(pale, 1, planes),
    glass: shaded(pale, 0.2, planes),
    faces: shaded(colour, 0.16, planes),
    edges: lines(dark, 0.75, planes),
    cap: hatched(colour, slope),
    outline: wideLines(dark, 1.3),
  };
}

function overlapLook(colour: Color, planes: Plane[]): Look {
  return {
    solid: shaded(colour, 1, planes),
    glass: shaded(colour, 0.22, planes),
    faces: shaded(colour, 0.3, planes),
    edges: lines(colour.clone().multiplyScalar(0.4), 0.75, planes),
    cap: hatched(colour, 0),
    outline: wideLines(colour, 4.5),
  };
}

function posed<Type extends Object3D>(object: Type, pose: Matrix4): Type {
  object.matrixAutoUpdate = false;
  object.matrix.copy(pose);
  return object;
}

export class FocusView {
  readonly parts = new Group();
  /** It is drawn over the parts, so that an overlap shows however thin it is. */
  readonly overlap = new Group();
  private readonly looks: Record<"a" | "b" | Kind, Look>;
  private solids = new Map<Object3D, number>();
  /** The geometries that are made for this focus alone. */
  private owned: BufferGeometry[] = [];

  constructor(
    private readonly model: Model,
    private readonly section: Section,
  ) {
    this.looks = {
      a: partLook(colourOf("part-a"), 1, section.planes),
      b: partLook(colourOf("part-b"), -1, section.planes),
      clash: overlapLook(colourOf("clash"), section.planes),
      contact: overlapLook(colourOf("contact"), section.planes),
      clearance: overlapLook(colourOf("clearance"), section.planes),
    };
  }

  /** Shows a finding, one part, or nothing. */
  show(subject: Site | number | null): void {
    for (const geometry of this.owned.splice(0)) geometry.dispose();
    this.parts.clear();
    this.overlap.clear();
    this.solids.clear();
    if (typeof subject === "number") this.addPart(subject, this.looks.a, "solid");
    else if (subject) this.addFinding(subject);
    for (const group of [this.parts, this.overlap])
      for (const [index, child] of group.children.entries()) child.renderOrder = index;
  }

  /** The parts along a ray, from the nearest. */
  hits(ray: Raycaster): { part: number; point: Vector3 }[] {
    const hits = ray.intersectObjects([...this.solids.keys()]);
    return hits.map(({ object, point }) => ({ part: this.solids.get(object) ?? 0, point }));
  }

  private addPart(part: number, look: Look, finish: "solid" | "glass"): Mesh {
    const pose = this.model.poseOf(part);
    const mesh = posed(new Mesh(this.model.geometryOf(part), look[finish]), pose);
    this.parts.add(mesh, posed(new LineSegments(this.model.edgesOf(part), look.edges), pose));
    this.solids.set(mesh, part);
    return mesh;
  }

  private addFinding(site: Site): void {
    const { finding, overlap } = site;
    const { isOn: isCut } = this.section;
    const cuts: Object3D[] = [];
    for (const side of ["a", "b"] as const) {
      const [{ part }, look] = [finding[side], this.looks[side]];
      const mesh = this.addPart(part, look, isCut ? "solid" : "glass");
      // Without an overlap, the faces are all there is to see.
      const faces = new Mesh(this.facesOf(site, side), overlap ? look.faces : this.looks[finding.kind].faces);
      this.parts.add(posed(faces, mesh.matrix));
      cuts.push(...this.cutOf(mesh, look, at(this.model.data.report.parts, part).solid));
    }
    for (const cut of cuts) this.parts.add(cut);
    if (!overlap) return;

    const look = this.looks[finding.kind];
    const pose = new Matrix4().makeTranslation(overlap.position);
    const mesh = posed(new Mesh(this.own(overlap.geometry), isCut ? look.glass : look.solid), pose);
    this.overlap.add(mesh, ...this.cutOf(mesh, look, overlap.isBody));
    if (overlap.isBody && !isCut)
      this.overlap.add(posed(new LineSegments(this.own(edgesOf(overlap.geometry)), look.edges), pose));
  }

  /** Nothing unless the section is on. */
  private cutOf(mesh: Mesh, look: Look, isSolid: boolean): Object3D[] {
    return this.section.planes.flatMap((plane) => {
      const outline = outlineOf(mesh, plane, look.outline);
      this.own(outline.geometry);
      return [...(isSolid ? this.section.cap(mesh, look.cap) : []), outline];
    });
  }

  private own(geometry: BufferGeometry): BufferGeometry {
    this.owned.push(geometry);
    return geometry;
  }

  /** The whole faces of a B-rep, or the triangles of a mesh. */
  private facesOf({ finding, drawing }: Site, side: "a" | "b"): BufferGeometry {
    const { model } = this;
    const { part, faces } = finding[side];
    const triangles = [...model.integers(drawing.triangles?.[side === "a" ? 0 : 1] ?? [0, 0])];
    const wanted = new Set(faces);
    model.integers(at(model.data.scene.geometries, model.geometryIndex(part)).faces).forEach((face, triangle) => {
      if (wanted.has(face)) triangles.push(triangle);
    });
    const corners = triangles.flatMap((triangle) => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2]);
    const chosen = new BufferGeometry().setIndex(corners);
    for (const name of ["position", "normal"]) chosen.setAttribute(name, model.geometryOf(part).getAttribute(name));
    return this.own(chosen.toNonIndexed());
  }
}
