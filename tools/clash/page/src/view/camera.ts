// The camera: orbit, pan and zoom, and flights from one place to another. It is orthographic, as in a CAD program.
import { MathUtils, OrthographicCamera, Quaternion, Box3, Matrix4, Sphere, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import type { Model } from "./model";

const flightMilliseconds = 450;

export class CameraRig {
  readonly camera: OrthographicCamera;
  /** The direction to the camera in the overview. */
  readonly home: Vector3;
  private readonly controls: OrbitControls;
  private readonly radius: number;
  /** Moves the camera to where it should be at a time. Returns whether there is more to come. */
  private flight: ((now: number) => boolean) | null = null;
  private destination: Vector3 | null = null;

  constructor(model: Model, canvas: HTMLElement, onChange: () => void) {
    const { up, turn, tilt } = model.data.scene;
    this.radius = model.bounds.radius;
    this.camera = new OrthographicCamera(-1, 1, 1, -1, 0, 8 * this.radius);
    this.camera.up.set(0, 0, 0)[up] = 1;
    const east = new Vector3(1, 0, 0);
    const front = east.clone().cross(this.camera.up);
    this.home = front
      .applyAxisAngle(east, -MathUtils.degToRad(MathUtils.clamp(tilt, -89.9, 89.9)))
      .applyAxisAngle(this.camera.up, MathUtils.degToRad(turn));
    this.controls = new OrbitControls(this.camera, canvas);
    Object.assign(this.controls, { zoomToCursor: true, zoomSpeed: 2, minZoom: 0.1, maxZoom: 1e6 });
    this.controls.addEventListener("change", onChange);
    this.controls.addEventListener("start", () => (this.flight = null));
    this.place(model.bounds.center, 1, this.home);
  }

  /** The direction to the camera, once it has arrived. */
  get toCamera(): Vector3 {
    return (this.flight && this.destination?.clone()) ?? this.camera.getWorldDirection(new Vector3()).negate();
  }

  resize(width: number, height: number): void {
    const scale = this.radius / Math.min(width, height);
    Object.assign(this.camera, {
      left: -width * scale,
      right: width * scale,
      top: height * scale,
      bottom: -height * scale,
    });
    this.camera.updateProjectionMatrix();
  }

  /** A direction a little to the side of a plane's normal, so that what lies behind the plane has some depth. */
  facing(normal: Vector3): Vector3 {
    const isLevel = Math.abs(normal.dot(this.camera.up)) > 0.9;
    const aside = isLevel ? new Vector3(1, 0, 0).cross(this.camera.up) : this.home.clone();
    return aside.projectOnPlane(normal).setLength(0.3).add(normal).normalize();
  }

  /** The sphere to fly to so that the boxes just fill the view, as seen from `home`. */
  overview(boxes: Box3[]): Sphere {
    const toWorld = new Matrix4().lookAt(this.home, new Vector3(), this.camera.up);
    const toView = toWorld.clone().transpose();
    const all = boxes.reduce((sum, box) => sum.union(box.clone().applyMatrix4(toView)), new Box3());
    const { x, y } = all.getSize(new Vector3());
    const radius = 0.56 * this.radius * Math.max(x / this.camera.right, y / this.camera.top);
    return new Sphere(all.getCenter(new Vector3()).applyMatrix4(toWorld), radius || this.radius);
  }

  flyTo({ center, radius }: Sphere, toCamera: Vector3, isInstant = false): void {
    const from = { target: this.controls.target.clone(), height: 1 / this.camera.zoom };
    const direction = this.camera.getWorldDirection(new Vector3()).negate();
    const turn = new Quaternion().setFromUnitVectors(direction, toCamera);
    const duration = isInstant || matchMedia("(prefers-reduced-motion)").matches ? 0 : flightMilliseconds;
    const start = performance.now();
    this.destination = toCamera;
    this.flight = (now) => {
      const share = duration ? MathUtils.smootherstep(now - start, 0, duration) : 1;
      const zoom = 1 / MathUtils.lerp(from.height, radius / this.radius, share);
      const turned = direction.clone().applyQuaternion(new Quaternion().slerp(turn, share));
      this.place(from.target.clone().lerp(center, share), zoom, turned);
      return share < 1;
    };
  }

  /** Returns whether the camera is still in flight. */
  advance(): boolean {
    if (this.flight && !this.flight(performance.now())) this.flight = null;
    return this.flight !== null;
  }

  private place(target: Vector3, zoom: number, toCamera: Vector3): void {
    this.controls.target.copy(target);
    this.camera.position.copy(target).addScaledVector(toCamera, 4 * this.radius);
    this.camera.zoom = zoom;
    this.camera.updateProjectionMatrix();
    this.controls.update();
  }
}
