// What the colours of the view stand for.
import { element, fill, make } from "../dom";
import { splitPath } from "../format";
import type { Site } from "./site";

function overlapName({ finding, overlap }: Site): string {
  if (!overlap) return finding.kind === "clearance" ? "Nearest faces" : "Faces that meet";
  if (overlap.isBody) return "Common body";
  return finding.kind === "clash" ? "Area of the interference" : "Contact patch";
}

export function showLegend(site: Site | null): void {
  const entry = (colour: string, text: string): HTMLElement =>
    make("span", "", make("i", `swatch ${colour}`), make("bdi", "", text));
  fill(element("legend"), [
    site !== null && entry("part-a", splitPath(site.finding.a.name)[1]),
    site !== null && entry("part-b", splitPath(site.finding.b.name)[1]),
    site !== null && entry(site.finding.kind, overlapName(site)),
  ]);
}
