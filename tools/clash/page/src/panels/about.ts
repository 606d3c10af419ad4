// What was checked, with which settings, and what was left out or is uncertain.
import type { Data, GoneRow, Report, RuleRow } from "../data";
import { button, byId, type Child, element, fill, make } from "../dom";
import { counted, countedKind, fileName, flagMeanings, kindNames, length, measure } from "../format";
import type { State } from "../state";

/** Nothing if there are no rows. */
function section(title: string, rows: string[][], heads: string[] = []): Child {
  const line = (tag: "td" | "th", cells: string[]): HTMLElement =>
    make("tr", "", ...cells.map((cell) => make(tag, "", cell)));
  const lines = rows.map((row) => line("td", row));
  const table = make("table", heads.length ? "" : "pairs", heads.length > 0 && line("th", heads), lines);
  return rows.length > 0 && make("section", "", make("h3", "", title), table);
}

const given = (rows: [string, string][]): string[][] => rows.filter(([, text]) => text);

function settings(report: Report): string[][] {
  const { set_a, set_b, as_one } = report.selection;
  const files = new Set(report.parts.map((part) => part.file ?? "The built-in assembly"));
  const sheets = report.parts.filter((part) => !part.solid).length;
  const tolerance = `${length(report.tolerance)}. A deeper overlap is a clash; a shallower one, or a narrower gap,`;
  return given([
    ["Files", [...files].map(fileName).join(", ")],
    ["Parts", counted(report.parts.length, "part") + (sheets ? `, with ${counted(sheets, "sheet")}` : "")],
    [
      "Pairs",
      set_a.length ? `${set_a.join(", ")} against ${set_b.join(", ") || "the rest"}` : "Every part against every other",
    ],
    ["Tolerance", `${tolerance} is a contact.`],
    ["Clearance", `${length(report.clearance)}. Gaps up to this wide are listed.`],
    ["As one part", as_one.length ? `${as_one.join(", ")}. Nothing inside these is checked.` : ""],
    ["Baseline", fileName(report.baseline?.file ?? "")],
    ["Checked by", `vde-clash ${report.version}`],
  ]);
}

function ruleCells(rule: RuleRow, index: number): string[] {
  const effects = [
    rule.ignore && "ignored",
    rule.tolerance !== null && `tolerance ${length(rule.tolerance)}`,
    rule.clearance !== null && `clearance ${length(rule.clearance)}`,
  ];
  const clashes = rule.hidden_clashes ? ` (${countedKind(rule.hidden_clashes, "clash")})` : "";
  const effect = effects.filter(Boolean).join(", ") || "checked as usual";
  return [String(index + 1), rule.a, rule.b, effect, counted(rule.hidden, "finding") + clashes, rule.why ?? ""];
}

function uncertainties({ report, scene }: Data): string[][] {
  const flagged = (flag: string): [string, string] => {
    const count = report.findings.filter((finding) => finding.notes.includes(flag)).length;
    return [counted(count, "finding"), count ? (flagMeanings[flag] ?? "") : ""];
  };
  const bare = scene.findings.filter((drawing) => !drawing.triangles).length;
  const deflection = report.parts.reduce((most, part) => Math.max(most, part.deflection), 0);
  return given([
    flagged("uncertain"),
    flagged("open mesh"),
    [counted(bare, "finding"), bare ? "Drawn without a body or a patch, to keep the page small." : ""],
    [
      "The 3D view",
      deflection
        ? `Its triangles are within about ${length(Number(deflection.toPrecision(2)))} of the true faces.`
        : "",
    ],
  ]);
}

function sections(data: Data): Child[] {
  const { report } = data;
  const goneCells = (gone: GoneRow): string[] => [
    `${kindNames[gone.kind]}, ${measure(gone)}`,
    gone.a.name,
    gone.b.name,
  ];
  const goneHeads = ["Was", "Part A", "Part B"];
  const missing = report.missing.map(({ file, name, cause }) => [fileName(file), name ?? "", cause]);
  const ignored = given([
    ["Patterns", report.selection.ignore.join(", ")],
    [counted(report.ignored.length, "part"), report.ignored.join(", ")],
  ]);
  const notCompared = (report.not_compared ?? []).map((gone) => [...goneCells(gone), gone.cause ?? ""]);
  const warnings = report.warnings.map((warning) => [warning]);
  return [
    section("What was checked", settings(report)),
    section("Could not be checked", missing, ["File", "Part", "Cause"]),
    section("Ignored", ignored),
    section("Uncertain", uncertainties(data)),
    section("Rules", report.rules.map(ruleCells), ["No.", "A", "B", "Effect", "Hid", "Why"]),
    section("Resolved since the baseline", (report.resolved ?? []).map(goneCells), goneHeads),
    section("In the baseline, but hidden or not checked now", notCompared, [...goneHeads, "Because"]),
    section("Warnings", warnings),
  ];
}

export function startAbout({ data }: State): void {
  const body = element("about-body");
  button("open-about").onclick = element("verdict").onclick = () => {
    if (!body.hasChildNodes()) fill(body, sections(data));
    byId("about", HTMLDialogElement).showModal();
  };
}
