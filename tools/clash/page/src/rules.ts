// The accepted findings as a rules file.
import type { Finding } from "./findings";
import type { Review } from "./review";

/** A basic string of TOML, which is one of JSON but that it takes no lone surrogate and no bare DEL. */
function quoted(text: string): string {
  return JSON.stringify(text.replace(/\p{Surrogate}/gu, "\uFFFD")).replaceAll("\x7F", "\\u007F");
}

/** The rules of the run come first and unchanged, so that the new ones hold. */
export function rulesFile(given: string, accepted: Finding[], review: Review): string {
  const added = accepted.map((finding) => {
    const note = review.of(finding).note.trim();
    const pair = `a = ${quoted(finding.a.name)}\nb = ${quoted(finding.b.name)}\n`;
    return `[[rule]]\n${pair}exact = true\nignore = true\n${note && `why = ${quoted(note)}\n`}`;
  });
  const lineEnd = given.includes("\r\n") ? "\r\n" : "\n";
  return given + (given && lineEnd) + added.join("\n").replaceAll("\n", lineEnd);
}
