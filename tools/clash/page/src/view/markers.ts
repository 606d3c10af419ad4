// A dot at each of the worst listed findings, for the overview.
import { BufferGeometry, type Camera, Float32BufferAttribute, Points, ShaderMaterial, Vector2 } from "three";
import type { Finding } from "../findings";
import { colourOf } from "./materials";
import type { Model } from "./model";

const vertexShader = `
  attribute vec4 style;
  varying vec3 colour;
  void main() {
    colour = style.rgb;
    gl_PointSize = style.a;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
  }`;

const fragmentShader = `
  varying vec3 colour;
  void main() {
    float radius = 2.0 * length(gl_PointCoord - 0.5);
    gl_FragColor = vec4(mix(colour, vec3(1.0), smoothstep(0.62, 0.76, radius)), 1.0 - smoothstep(0.86, 1.0, radius));
    #include <colorspace_fragment>
  }`;

/** In pixels. */
const diameters = { clash: 15, contact: 10, clearance: 10 };

/** More would bury the assembly. */
const mostDots = 1000;

export class Markers extends Points {
  /** The worst are last, so that they are drawn on top. */
  private findings: Finding[] = [];
  private readonly colours = {
    clash: colourOf("clash"),
    contact: colourOf("contact"),
    clearance: colourOf("clearance"),
  };

  constructor(private readonly model: Model) {
    super(undefined, new ShaderMaterial({ vertexShader, fragmentShader, transparent: true, depthTest: false }));
    this.frustumCulled = false;
  }

  show(findings: Finding[]): void {
    this.findings = [...findings].sort((x, y) => y.number - x.number).slice(-mostDots);
    const positions: number[] = [];
    const dots: number[] = [];
    for (const { a, kind } of this.findings) {
      positions.push(...this.model.point(a.point));
      dots.push(...this.colours[kind], diameters[kind] * devicePixelRatio);
    }
    this.geometry.dispose();
    this.geometry = new BufferGeometry()
      .setAttribute("position", new Float32BufferAttribute(positions, 3))
      .setAttribute("style", new Float32BufferAttribute(dots, 4));
  }

  /** The worst finding whose dot is under the pointer, which is from -1 to 1 across a view of `size` pixels. */
  under(pointer: Vector2, camera: Camera, size: Vector2): Finding | undefined {
    const isUnder = ({ a, kind }: Finding): boolean => {
      const { x, y } = this.model.point(a.point).project(camera);
      return new Vector2(x, y).sub(pointer).multiply(size).length() <= diameters[kind];
    };
    return this.visible ? this.findings.filter(isUnder).pop() : undefined;
  }
}
