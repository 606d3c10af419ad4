// What is listed and what is chosen. The panels and the view change it, and follow its signals.
import type { Data } from "./data";
import { type Finding, findingsOf } from "./findings";
import { kinds } from "./format";
import { Catalogue, type Query } from "./query";
import { Review } from "./review";
import { Signal } from "./signal";

export interface Row {
  finding: Finding;
  /** The listed findings of its group. The first of them stands for the rest. */
  group: Finding[];
}

const noFilter = { text: "", kinds: new Set(kinds), status: "any", review: "any", part: null } as const;

export class State {
  readonly findings: Finding[];
  readonly review: Review;
  query: Query = { ...noFilter, order: "worst", isGrouped: true };
  /** The findings that pass the query. */
  listed: Finding[] = [];
  rows: Row[] = [];
  selected: Finding | null = null;

  readonly listChanged = new Signal();
  /** For the selected finding, and for the picked part. */
  readonly focusChanged = new Signal();

  private readonly catalogue: Catalogue;
  private groups: Finding[][] = [];
  private readonly expanded = new Set<number>();
  /** The row that the selected finding last had. It may since have been accepted, and so left the list. */
  private cursor = 0;

  constructor(readonly data: Data) {
    this.findings = findingsOf(data.report);
    this.review = new Review(data.id);
    this.catalogue = new Catalogue(this.findings, this.review);
    this.review.changed.listen(() => this.search());
    this.search();
  }

  filter(change: Partial<Query>): void {
    this.cursor = 0;
    this.query = { ...this.query, ...change };
    this.search();
  }

  isExpanded(finding: Finding): boolean {
    return this.expanded.has(finding.group);
  }

  expand(finding: Finding, isExpanded: boolean): void {
    if (isExpanded) this.expanded.add(finding.group);
    else this.expanded.delete(finding.group);
    this.layOut();
  }

  /** The row of the selected finding, or of the closed group that holds it. -1 if it is not listed. */
  selectedRow(): number {
    const { selected } = this;
    if (!selected) return -1;
    const own = this.rows.findIndex((row) => row.finding === selected);
    return own >= 0 ? own : this.rows.findIndex((row) => row.group[0] === row.finding && row.group.includes(selected));
  }

  /** Changes the list as far as it must to show the finding. */
  select(finding: Finding | null): void {
    this.selected = finding;
    if (finding && !this.listed.includes(finding)) this.filter(noFilter);
    if (finding && !this.rows.some((row) => row.finding === finding)) this.expand(finding, true);
    this.cursor = Math.max(this.selectedRow(), 0);
    this.focusChanged.emit();
  }

  step(by: 1 | -1): void {
    const row = this.selectedRow();
    const next = this.rows[row >= 0 ? row + by : by > 0 ? this.cursor : Math.max(this.cursor - 1, 0)];
    if (next) this.select(next.finding);
  }

  /** Lists the findings of one part, or of all. */
  pick(part: number | null): void {
    this.selected = null;
    this.filter({ part });
    this.focusChanged.emit();
  }

  private search(): void {
    this.groups = this.catalogue.find(this.query);
    this.listed = this.groups.flat();
    this.layOut();
  }

  private layOut(): void {
    this.rows = [];
    for (const group of this.groups)
      for (const finding of group) {
        this.rows.push({ finding, group });
        if (!this.isExpanded(finding)) break;
      }
    this.listChanged.emit();
  }
}
