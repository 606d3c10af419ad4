// Ties the 3D view to the state and to its own buttons.
import { Sphere, WebGLRenderer } from "three";
import { button, byId, element, setPressed } from "../dom";
import type { State } from "../state";
import { showLegend } from "./legend";
import { Model } from "./model";
import type { SectionAxis } from "./section";
import { Site } from "./site";
import { Stage } from "./stage";

/** In pixels. A press that moves further is a drag. */
const clickSlack = 4;

class Viewer {
  private hidesOthers = false;
  private wantsSection = false;
  private readonly axis = byId("section-axis", HTMLSelectElement);
  private readonly offset = byId("section-offset", HTMLInputElement);

  constructor(
    private readonly state: State,
    private readonly model: Model,
    private readonly stage: Stage,
  ) {
    state.focusChanged.listen(() => this.follow());
    state.listChanged.listen(() => {
      this.showMarkers();
      if (!stage.site) stage.redrawAfterPause();
    });
    this.startButtons();
    this.startPicking();
    this.follow(true);
  }

  private follow(isInstant = false): void {
    const { selected } = this.state;
    this.stage.site = selected && new Site(this.model, selected);
    showLegend(this.stage.site);
    this.showMarkers();
    this.cut();
    this.fit(isInstant);
  }

  private showMarkers(): void {
    const { markers, site } = this.stage;
    markers.visible = !site;
    if (!site) markers.show(this.state.listed);
  }

  private cut(): void {
    const { section, site, rig } = this.stage;
    if (site && this.wantsSection) section.cut(site, this.axis.value as SectionAxis, rig.toCamera);
    else section.close();
    this.offset.value = "0";
    this.show();
  }

  private show(): void {
    const { assembly, focus, section, site } = this.stage;
    const { part } = this.state.query;
    const parts = site ? [site.finding.a.part, site.finding.b.part] : part === null ? [] : [part];
    assembly.showAround(parts);
    assembly.visible = !this.hidesOthers || parts.length === 0;
    focus.show(site ?? part);
    button("hide-others").disabled = parts.length === 0;
    button("section").disabled = !site;
    setPressed(button("hide-others"), !assembly.visible);
    setPressed(button("section"), section.isOn);
    element("section-tools").hidden = !section.isOn;
    this.stage.redraw();
  }

  private fit(isInstant = false): void {
    const { rig, section, site } = this.stage;
    const { part } = this.state.query;
    this.stage.resize();
    if (site) {
      const direction = section.isOn ? rig.facing(section.outward) : site.viewpoint(rig.toCamera);
      rig.flyTo(site.frame(), direction, isInstant);
    } else if (part === null) {
      const boxes = this.state.data.report.parts.map(({ box }) => this.model.box(box));
      rig.flyTo(rig.overview(boxes), rig.home, isInstant);
    } else {
      const { center, radius } = this.model.boxOf(part).getBoundingSphere(new Sphere());
      rig.flyTo(new Sphere(center, 1.3 * radius), rig.toCamera, isInstant);
    }
    this.stage.redraw();
  }

  private startButtons(): void {
    const { section } = this.stage;
    const recut = (): void => {
      this.cut();
      this.fit();
    };
    button("overview").onclick = () => this.state.pick(null);
    button("fit").onclick = () => this.fit();
    button("hide-others").onclick = () => {
      this.hidesOthers = !this.hidesOthers;
      this.show();
    };
    button("section").onclick = () => {
      this.wantsSection = !this.wantsSection;
      recut();
    };
    this.axis.onchange = recut;
    this.offset.oninput = () => {
      section.slide(this.offset.valueAsNumber);
      this.show();
    };
    button("section-flip").onclick = () => {
      section.flip();
      this.show();
      this.fit();
    };
    element("tools").hidden = false;
  }

  private startPicking(): void {
    const canvas = element("canvas");
    let pressed = { x: 0, y: 0 };
    canvas.addEventListener("pointerdown", ({ x, y }) => (pressed = { x, y }));
    canvas.addEventListener("click", ({ x, y, offsetX, offsetY }) => {
      if (Math.hypot(x - pressed.x, y - pressed.y) > clickSlack) return;
      const picked = this.stage.pick(offsetX, offsetY);
      if (typeof picked === "number") this.state.pick(picked);
      else if (picked) this.state.select(picked);
    });
  }
}

export function startView(state: State): void {
  const canvas = byId("canvas", HTMLCanvasElement);
  const frame = element("view");
  const context = canvas.getContext("webgl2", { antialias: true, stencil: true });
  if (context) {
    const model = new Model(state.data);
    new Viewer(state, model, new Stage(model, new WebGLRenderer({ canvas, context, stencil: true }), frame));
  } else {
    element("no-view").hidden = false;
    frame.setAttribute("aria-busy", "false");
  }
}
