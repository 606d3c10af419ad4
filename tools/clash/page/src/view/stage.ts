// The layers of the view, drawn when something has changed.
import { Raycaster, Vector2, type WebGLRenderer } from "three";
import type { Finding } from "../findings";
import { AssemblyView } from "./assembly";
import { CameraRig } from "./camera";
import { drawDimension } from "./dimension";
import { FocusView } from "./focus";
import { Markers } from "./markers";
import type { Model } from "./model";
import { Section } from "./section";
import type { Site } from "./site";

const pauseMilliseconds = 250;

export class Stage {
  readonly section: Section;
  readonly assembly: AssemblyView;
  readonly focus: FocusView;
  readonly markers: Markers;
  readonly rig: CameraRig;
  site: Site | null = null;
  private readonly size = new Vector2();
  private isDue = false;
  private timer = 0;

  /** `frame` is the element that the canvas fills. */
  constructor(
    model: Model,
    private readonly renderer: WebGLRenderer,
    private readonly frame: HTMLElement,
  ) {
    renderer.autoClear = false;
    renderer.localClippingEnabled = true;
    this.section = new Section(model.bounds.radius);
    this.assembly = new AssemblyView(model, this.section.planes);
    this.focus = new FocusView(model, this.section);
    this.markers = new Markers(model);
    this.rig = new CameraRig(model, renderer.domElement, () => this.redraw());
    new ResizeObserver(() => this.redraw()).observe(frame);
    renderer.domElement.addEventListener("webglcontextrestored", () => this.redraw());
  }

  /** For a change that comes with each key press. A large assembly draws slowly, and would hold up the list. */
  redrawAfterPause(): void {
    clearTimeout(this.timer);
    this.timer = window.setTimeout(() => this.redraw(), pauseMilliseconds);
  }

  redraw(): void {
    clearTimeout(this.timer);
    if (this.isDue) return;
    this.isDue = true;
    this.frame.setAttribute("aria-busy", "true");
    requestAnimationFrame(() => this.draw());
  }

  /** The finding whose dot is at a pixel, or else the part there. The parts in focus come before the ghosts. */
  pick(x: number, y: number): Finding | number | undefined {
    const pointer = new Vector2((2 * x) / this.size.x - 1, 1 - (2 * y) / this.size.y);
    const ray = new Raycaster();
    ray.setFromCamera(pointer, this.rig.camera);
    const hits = [...this.focus.hits(ray), ...this.assembly.hits(ray)];
    const hit = hits.find(({ point }) => this.section.planes.every((plane) => plane.distanceToPoint(point) >= 0));
    return this.markers.under(pointer, this.rig.camera, this.size) ?? hit?.part;
  }

  /** Follows the size of the frame. */
  resize(): void {
    const size = new Vector2(this.frame.clientWidth, this.frame.clientHeight).max(new Vector2(1, 1));
    if (size.equals(this.size) && this.renderer.getPixelRatio() === devicePixelRatio) return;
    this.size.copy(size);
    this.renderer.setDrawingBufferSize(size.x, size.y, devicePixelRatio);
    this.rig.resize(size.x, size.y);
  }

  private draw(): void {
    const { renderer, rig, frame, size } = this;
    this.resize();
    const isFlying = rig.advance();
    renderer.clear();
    for (const layer of [this.assembly, this.focus.parts, this.focus.overlap, this.markers]) {
      renderer.clear(false, true, true);
      renderer.render(layer, rig.camera);
    }
    drawDimension(this.site, rig.camera, size);
    this.isDue = false;
    if (isFlying) this.redraw();
    else frame.setAttribute("aria-busy", "false");
  }
}
