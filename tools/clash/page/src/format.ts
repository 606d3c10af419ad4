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

/** The depth of a clash, or else the gap. Below a tenth of a micrometre, that of a contact is only noise. */
function signedValue({ kind, depth, gap }: Severity): number {
  return kind === "clash" ? depth : kind === "contact" && Math.abs(gap) < 1e-4 ? 0 : gap;
}

export const value = (severity: Severity): string => length(signedValue(severity));

export function measure(severity: Severity): string {
  const signed = signedValue(severity);
  return `${length(Math.abs(signed))} ${severity.kind === "clash" ? "deep" : signed < 0 ? "overlap" : "gap"}`;
}

/** To two figures, and rounded up so that it is still a bound. */
export function bound(error: number): string {
  const step = 10 ** (Math.floor(Math.log10(error)) - 1);
  return `± ${length(Math.ceil(error / step - 1e-6) * step)}`;
}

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
