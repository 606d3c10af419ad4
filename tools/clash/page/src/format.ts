// Numbers and names, in words.
import type { Kind, Severity } from "./data";

export const kinds: readonly Kind[] = ["clash", "contact", "clearance"];
export const kindNames = { clash: "Clash", contact: "Contact", clearance: "Clearance" };

const plain = new Intl.NumberFormat("en");
const significant = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });

export const figure = (value: number): string => significant.format(value).replace("-", "−");

/** In micrometres below 0.1 mm, and to a hundredth of one. */
export function length(millimetres: number): string {
  const micrometres = Math.round(millimetres * 1e5) / 100;
  return micrometres === 0 || Math.abs(micrometres) >= 100
    ? `${figure(micrometres === 0 ? 0 : millimetres)} mm`
    : `${figure(micrometres)} µm`;
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${plain.format(count)} ${count === 1 ? one : many}`;
}

export const countedKind = (count: number, kind: Kind): string =>
  counted(count, kind, kind === "clash" ? "clashes" : `${kind}s`);

/** The depth of a clash, or else the gap. */
export const value = ({ kind, depth, gap }: Severity): string => length(kind === "clash" ? depth : gap);

export const measure = (severity: Severity): string =>
  `${value(severity)} ${severity.kind === "clash" ? "deep" : "gap"}`;

export const fileName = (path: string): string => path.replace(/^.*[/\\]/s, "");

/** The sub-assemblies above a part, and its own name. */
export function splitPath(path: string): [string, string] {
  const start = path.replace(/\/body(\[\d+\])*$/, "").lastIndexOf("/") + 1;
  return [path.slice(0, start), path.slice(start)];
}

export const flagMeanings: Record<string, string> = {
  contained: "One part is wholly inside the other.",
  duplicate: "The same part is there twice.",
  crossing: "The parts pass through each other.",
  "open mesh": "A mesh has holes, so its inside is an estimate.",
  uncertain: "The error reaches past the tolerance or the clearance, so the kind is uncertain.",
};
