// The section plane, and the faces that it cuts.
import {
  BackSide,
  type BufferGeometry,
  DecrementWrapStencilOp,
  FrontSide,
  IncrementWrapStencilOp,
  type Material,
  Mesh,
  MeshBasicMaterial,
  NotEqualStencilFunc,
  Plane,
  PlaneGeometry,
  Vector3,
  ZeroStencilOp,
} from "three";
import type { Site } from "./site";

export type SectionAxis = "auto" | "x" | "y" | "z";

export class Section {
  /** What every material is clipped by: the plane, or nothing. */
  readonly planes: Plane[] = [];
  /** Towards the side that is cut away. */
  readonly outward = new Vector3();
  private readonly point = new Vector3();
  private readonly square: BufferGeometry;
  private readonly counters: Material[];
  private reach = 0;
  private offset = 0;

  /** `radius` is that of the assembly. */
  constructor(radius: number) {
    this.square = new PlaneGeometry(4 * radius, 4 * radius);
    const counting = { colorWrite: false, depthWrite: false, depthTest: false, stencilWrite: true, transparent: true };
    this.counters = [
      new MeshBasicMaterial({ ...counting, side: BackSide, stencilZPass: IncrementWrapStencilOp }),
      new MeshBasicMaterial({ ...counting, side: FrontSide, stencilZPass: DecrementWrapStencilOp }),
    ];
    for (const counter of this.counters) counter.clippingPlanes = this.planes;
  }

  get isOn(): boolean {
    return this.planes.length > 0;
  }

  /** Cuts away the side that faces the camera. */
  cut(site: Site, axis: SectionAxis, toCamera: Vector3): void {
    if (axis === "auto") this.outward.copy(site.cutNormal());
    else this.outward.set(0, 0, 0)[axis] = 1;
    if (this.outward.dot(toCamera) < 0) this.outward.negate();
    this.point.copy(site.cutPoint(this.outward));
    this.reach = Math.max(2 * site.reach(this.outward), site.frame().radius / 2);
    this.slide(0);
  }

  /** `offset` is from -1 to 1, and 0 is through the finding. */
  slide(offset: number): void {
    this.offset = offset;
    this.planes[0] = new Plane().setFromNormalAndCoplanarPoint(this.outward.clone().negate(), this.middle());
  }

  flip(): void {
    this.outward.negate();
    this.reach = -this.reach;
    this.slide(this.offset);
  }

  close(): void {
    this.planes.length = 0;
  }

  /**
   * Meshes that fill the cut face of a solid, to be drawn in order. The stencil counts the back faces less the front
   * faces behind each pixel, which is not 0 where the plane is inside the solid.
   */
  cap(solid: Mesh, material: Material): Mesh[] {
    const counts = this.counters.map((counter) => {
      const mesh = solid.clone();
      mesh.material = counter;
      return mesh;
    });
    material.setValues({ stencilWrite: true, stencilFunc: NotEqualStencilFunc, stencilZPass: ZeroStencilOp });
    const face = new Mesh(this.square, material);
    face.position.copy(this.middle());
    face.quaternion.setFromUnitVectors(new Vector3(0, 0, 1), this.outward);
    return [...counts, face];
  }

  private middle(): Vector3 {
    return this.point.clone().addScaledVector(this.outward, this.offset * this.reach);
  }
}
