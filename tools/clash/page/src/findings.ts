// The findings, with what the page works out about each.
import type { FindingRow, Report } from "./data";

export interface Finding extends FindingRow {
  /** From 1, as in the table and the CSV. */
  number: number;
  /** All the findings of its group, itself included. */
  repeats: Finding[];
}

export function findingsOf(report: Report): Finding[] {
  const groups = new Map<number, Finding[]>();
  return report.findings.map((row, index) => {
    const repeats = groups.get(row.group) ?? [];
    const finding = { ...row, number: index + 1, repeats };
    groups.set(row.group, repeats);
    repeats.push(finding);
    return finding;
  });
}

export function isUncertain(finding: FindingRow): boolean {
  return finding.notes.includes("uncertain") || finding.notes.includes("open mesh");
}

export function hasChanged(finding: FindingRow): boolean {
  return finding.status === "new" || finding.status === "worse";
}
