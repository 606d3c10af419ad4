// The data in the page: the JSON report as docs/clash.md describes it, and the scene that ../scene.cpp writes.

export type Triple = [number, number, number];
export type Kind = "clash" | "contact" | "clearance";
export type Status = "new" | "worse" | "unchanged";

export interface Severity {
  kind: Kind;
  depth: number;
  distance: number;
  gap: number;
}

export interface Side {
  part: number;
  name: string;
  point: Triple;
  faces: number[];
}

export interface FindingRow extends Severity {
  gap_error: number | null;
  notes: string[];
  a: Side;
  b: Side;
  regions?: { box: [Triple, Triple]; a: { point: Triple } }[];
  group: number;
  rule?: number;
  status?: Status;
  was?: Severity;
  volume?: number;
  area?: number;
}

export interface GoneRow extends Severity {
  a: { name: string };
  b: { name: string };
  cause?: string;
}

export interface RuleRow {
  a: string;
  b: string;
  ignore: boolean;
  tolerance: number | null;
  clearance: number | null;
  why: string | null;
  hidden: number;
  hidden_clashes: number;
}

export interface PartRow {
  name: string;
  file: string | null;
  deflection: number;
  solid: boolean;
  box: [Triple, Triple];
}

export interface Report {
  version: string;
  tolerance: number;
  clearance: number;
  parts: PartRow[];
  findings: FindingRow[];
  missing: { file: string; name: string | null; cause: string }[];
  warnings: string[];
  selection: Record<"set_a" | "set_b" | "ignore" | "as_one", string[]>;
  ignored: string[];
  rules: RuleRow[];
  baseline?: { file: string };
  resolved?: GoneRow[];
  not_compared?: GoneRow[];
}

/** The index of a first word, and the number of words. */
export type Span = [number, number];

export interface PackedMesh {
  /** The positions are measured from here. */
  middle: Triple;
  positions: Span;
  indices: Span;
}

export interface Drawing {
  normal: Triple;
  /** Of A and of B, where they are meshes. Absent if the page had no room for this finding's own triangles. */
  triangles?: [Span, Span];
  body?: PackedMesh | null;
  patch?: PackedMesh | null;
}

export interface Scene {
  up: "y" | "z";
  turn: number;
  tilt: number;
  /** `faces` has the number of each triangle's face, and is empty for a mesh. */
  geometries: (PackedMesh & { faces: Span })[];
  parts: { geometry: number; axes: [Triple, Triple, Triple]; shift: Triple }[];
  findings: Drawing[];
}

export interface Data {
  /** The same for two pages only if they are of the same report. */
  id: string;
  /** The rules files of the run. */
  rulesText: string;
  report: Report;
  scene: Scene;
  words: ArrayBuffer;
}

export async function unpack(base64: string): Promise<Data> {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const bytes = await new Response(stream).arrayBuffer();
  const length = new DataView(bytes).getUint32(0, true);
  const json = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length))) as Omit<Data, "words">;
  return { ...json, words: bytes.slice(4 + length) };
}

/** An item that the data promises to have. */
export function at<Item>(items: ArrayLike<Item>, index: number): Item {
  const item = items[index];
  if (item === undefined) throw new RangeError(`there is no item ${index}`);
  return item;
}
