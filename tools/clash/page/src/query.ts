// Searching, filtering, sorting and grouping the findings.
import type { Kind, Status } from "./data";
import { type Finding, hasChanged, isUncertain } from "./findings";
import { splitPath } from "./format";
import type { Review } from "./review";

export interface Query {
  text: string;
  kinds: ReadonlySet<Kind>;
  status: Status | "any" | "changed";
  review: "any" | "open" | "accepted" | "uncertain";
  order: "worst" | "mildest" | "name" | "repeats" | "status";
  isGrouped: boolean;
  /** Only the findings of this part. */
  part: number | null;
}

const folded = (text: string): string => text.normalize("NFKC").toLowerCase();

export class Catalogue {
  /** What a search looks in, besides the reviewer's notes. */
  private readonly texts = new Map<Finding, string>();
  private readonly orders = new Map<Query["order"], Finding[]>();

  constructor(
    private readonly findings: Finding[],
    private readonly review: Review,
  ) {
    for (const each of findings)
      this.texts.set(each, folded([each.a.name, each.b.name, each.kind, ...each.notes].join("\n")));
  }

  /** The findings that pass, in order. Each list is a group, or else a single finding. */
  find(query: Query): Finding[][] {
    const words = folded(query.text).split(/\s+/).filter(Boolean);
    const groups = new Map<number, Finding[]>();
    for (const finding of this.sorted(query.order)) {
      if (!this.passes(finding, query) || !words.every((word) => this.mentions(finding, word))) continue;
      const key = query.isGrouped ? finding.group : finding.number;
      if (!groups.get(key)?.push(finding)) groups.set(key, [finding]);
    }
    return [...groups.values()];
  }

  private mentions(finding: Finding, word: string): boolean {
    if (word === `#${finding.number}` || this.texts.get(finding)?.includes(word)) return true;
    const { note } = this.review.of(finding);
    return note !== "" && folded(note).includes(word);
  }

  private passes(finding: Finding, { kinds, status, review, part }: Query): boolean {
    if (!kinds.has(finding.kind)) return false;
    if (part !== null && finding.a.part !== part && finding.b.part !== part) return false;
    if (status !== "any" && !(status === "changed" ? hasChanged(finding) : finding.status === status)) return false;
    if (review === "uncertain") return isUncertain(finding);
    return review === "any" || this.review.of(finding).isAccepted === (review === "accepted");
  }

  private sorted(order: Query["order"]): Finding[] {
    const sorted = this.orders.get(order) ?? [...this.findings].sort(this.comparison(order));
    this.orders.set(order, sorted);
    return sorted;
  }

  /** Ties stay worst first. */
  private comparison(order: Query["order"]): (x: Finding, y: Finding) => number {
    switch (order) {
      case "worst":
        return (x, y) => x.number - y.number;
      case "mildest":
        return (x, y) => y.number - x.number;
      case "repeats":
        return (x, y) => y.repeats.length - x.repeats.length;
      case "status": {
        const ranks = { new: 0, worse: 1, unchanged: 2 };
        return (x, y) => ranks[x.status ?? "new"] - ranks[y.status ?? "new"];
      }
      case "name": {
        // Collating is slow, so each name is ranked once.
        const paths = new Set(this.findings.flatMap(({ a, b }) => [a.name, b.name]));
        const collator = new Intl.Collator(undefined, { numeric: true });
        const names = [...paths].map((path) => ({ path, own: splitPath(path)[1] }));
        names.sort((x, y) => collator.compare(x.own, y.own));
        const ranks = new Map(names.map(({ path }, rank) => [path, rank]));
        const rank = (path: string): number => ranks.get(path) ?? 0;
        return (x, y) => rank(x.a.name) - rank(y.a.name) || rank(x.b.name) - rank(y.b.name);
      }
    }
  }
}
