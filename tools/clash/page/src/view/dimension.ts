// The dimension line and its value. They are drawn in pixels, so 20 µm is as plain as 20 mm.
import { MathUtils, type OrthographicCamera, Vector2, type Vector3 } from "three";
import { byId, element } from "../dom";
import { measure } from "../format";
import type { Site } from "./site";

// In pixels.
const arrowLength = 12;
const tickLength = 10;
const tailLength = 36;
const leaderLength = 64;
const ringRadius = 30;

const moved = (point: Vector2, direction: Vector2, by: number): Vector2 => point.clone().addScaledVector(direction, by);
const path = (...points: Vector2[]): string =>
  `M${points.map(({ x, y }) => `${x.toFixed(1)} ${y.toFixed(1)}`).join("L")}`;

function setPaths(line: string, arrows: string): void {
  byId("dimension-halo", SVGPathElement).setAttribute("d", line + arrows);
  byId("dimension-line", SVGPathElement).setAttribute("d", line);
  byId("dimension-arrows", SVGPathElement).setAttribute("d", arrows);
}

export function drawDimension(site: Site | null, camera: OrthographicCamera, size: Vector2): void {
  const label = element("dimension-value");
  const ring = byId("dimension-ring", SVGCircleElement);
  label.hidden = !site;
  ring.setAttribute("r", "0");
  if (!site) {
    setPaths("", "");
    return;
  }
  const inPixels = (point: Vector3): Vector2 => {
    const { x, y } = point.clone().project(camera);
    return new Vector2((1 + x) / 2, (1 - y) / 2).multiply(size);
  };
  const [from, to] = [inPixels(site.from), inPixels(site.to)];
  const along = inPixels(site.from.clone().add(site.along)).sub(from).normalize();
  if (along.length() === 0) along.set(1, 0);
  const across = new Vector2(along.y, -along.x);
  const middle = from.clone().lerp(to, 0.5);
  // The value stands on the side that is away from the middle of the finding.
  if (across.dot(middle.clone().sub(inPixels(site.box.getCenter(site.from.clone())))) < -1) across.negate();

  // As on a drawing, the arrows stand outside a dimension that is too short for them.
  const isShort = from.distanceTo(to) < 3 * arrowLength;
  const arrow = (tip: Vector2, sign: number): string => {
    const base = moved(tip, along, sign * (isShort ? -arrowLength : arrowLength));
    return `${path(tip, moved(base, across, 4), moved(base, across, -4))}Z`;
  };
  const tick = (end: Vector2): string => path(moved(end, across, tickLength), moved(end, across, -tickLength));
  const tail = isShort ? tailLength : 0;
  const anchor = moved(middle, across, leaderLength);

  // A ring marks an overlap that is too small to catch the eye.
  const { kind } = site.finding;
  const width = (site.box.min.distanceTo(site.box.max) * camera.zoom * size.y) / (camera.top - camera.bottom);
  const attributes = { class: kind, cx: middle.x, cy: middle.y, r: width < 2 * ringRadius ? ringRadius : 0 };
  for (const [name, value] of Object.entries(attributes)) ring.setAttribute(name, String(value));

  label.textContent = measure(site.finding);
  label.className = kind;
  const half = new Vector2(label.offsetWidth, label.offsetHeight).divideScalar(2);
  anchor.add(across.clone().multiply(half));
  anchor.set(MathUtils.clamp(anchor.x, half.x, size.x - half.x), MathUtils.clamp(anchor.y, half.y, size.y - half.y));
  label.style.translate = `${Math.round(anchor.x - half.x)}px ${Math.round(anchor.y - half.y)}px`;
  const line = path(moved(from, along, -tail), moved(to, along, tail));
  setPaths(line + tick(from) + tick(to) + path(middle, anchor), arrow(from, 1) + arrow(to, -1));
}
