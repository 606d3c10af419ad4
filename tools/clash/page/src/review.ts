// What the reviewer has accepted and noted. The browser keeps each finding under a key of its own, so two reports never
// mix, and two tabs of one report do not overwrite each other.
import type { Finding } from "./findings";
import { Signal } from "./signal";

interface Entry {
  isAccepted: boolean;
  note: string;
}

const blank: Entry = { isAccepted: false, note: "" };

export class Review {
  readonly changed = new Signal();
  /** Whether the browser has refused to keep a change since the rules were last saved. */
  isAtRisk = false;
  private readonly entries = new Map<number, Entry>();
  private readonly prefix: string;

  constructor(reportId: string) {
    this.prefix = `vde-clash:${reportId}:`;
    try {
      for (const key of Object.keys(localStorage)) this.load(key, localStorage.getItem(key));
    } catch {
      // Storage is switched off. The first change will say so.
    }
    addEventListener("storage", ({ key, newValue }) => {
      if (key !== null && this.load(key, newValue)) this.changed.emit();
    });
  }

  of(finding: Finding): Entry {
    return this.entries.get(finding.number) ?? blank;
  }

  update(findings: Finding[], change: (entry: Entry) => Entry): void {
    for (const finding of findings) {
      const entry = change(this.of(finding));
      const key = this.prefix + String(finding.number);
      this.entries.set(finding.number, entry);
      try {
        if (entry.isAccepted || entry.note) localStorage.setItem(key, (entry.isAccepted ? "+" : "-") + entry.note);
        else localStorage.removeItem(key);
      } catch {
        this.isAtRisk = true;
      }
    }
    this.changed.emit();
  }

  /** Returns whether the key is one of this report's. */
  private load(key: string, stored: string | null): boolean {
    if (!key.startsWith(this.prefix)) return false;
    const entry = stored === null ? blank : { isAccepted: stored.startsWith("+"), note: stored.slice(1) };
    this.entries.set(Number(key.slice(this.prefix.length)), entry);
    return true;
  }
}
