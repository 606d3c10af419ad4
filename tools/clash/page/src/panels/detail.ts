// The selected finding: its facts, and the reviewer's note.
import { at, type Side } from "../data";
import { button, byId, type Child, element, fill, make } from "../dom";
import { type Finding, hasChanged } from "../findings";
import { bound, counted, figure, flagMeanings, kindNames, measure, splitPath } from "../format";
import type { State } from "../state";

function partLine(state: State, side: Side, letter: "a" | "b"): HTMLElement {
  const [above, own] = splitPath(side.name);
  const name = make("button", "link", make("bdi", "above", above), make("bdi", "", own));
  name.title = "Show the findings of this part";
  name.onclick = () => state.pick(side.part);
  const most = 8;
  const more = side.faces.length > most ? ` and ${side.faces.length - most} more` : "";
  const faces = `${side.faces.length > 1 ? "faces" : "face"} ${side.faces.slice(0, most).join(", ")}${more}`;
  const swatch = make("i", `swatch part-${letter}`);
  return make("div", "part", swatch, name, side.faces.length > 0 && make("span", "muted", faces));
}

function facts(state: State, finding: Finding): Child[] {
  const { gap_error: error, volume, area, was, rule, status } = finding;
  const places = finding.regions?.length ?? 0;
  const figures = [
    volume !== undefined && `Volume ${figure(volume)} mm³`,
    area !== undefined && `Area ${figure(area)} mm²`,
    `At ${finding.a.point.map((coordinate) => Number(coordinate.toFixed(2))).join(", ")} mm`,
    places > 1 && `Worst of ${counted(places, "place")}`,
    finding.repeats.length > 1 && `One of ${counted(finding.repeats.length, "repeat")}`,
    was && `Baseline: ${was.kind}, ${measure(was)}`,
  ];
  const why = rule !== undefined && at(state.data.report.rules, rule - 1).why;
  const remarks = finding.notes.map((note) => flagMeanings[note] ?? note);
  if (rule !== undefined) remarks.push(`Judged by rule ${rule}${why ? `: ${why}` : "."}`);
  return [
    make(
      "h2",
      finding.kind,
      make("span", "kind", make("i", "mark"), `${kindNames[finding.kind]} ${finding.number}`),
      make("span", "", measure(finding)),
      error !== null && error > 1e-5 && make("span", "muted", bound(error)),
      status && make("span", hasChanged(finding) ? "tag changed" : "tag", status),
    ),
    partLine(state, finding.a, "a"),
    partLine(state, finding.b, "b"),
    make("p", "muted", figures.filter(Boolean).join("  ·  ")),
    remarks.length > 0 && make("p", "remarks", remarks.join(" ")),
  ];
}

export function startDetail(state: State): void {
  const { review } = state;
  const note = byId("note", HTMLTextAreaElement);
  const accept = button("accept");
  const acceptGroup = button("accept-group");
  const areAccepted = (findings: Finding[]): boolean => findings.every((each) => review.of(each).isAccepted);
  // A repeat that has a note of its own keeps it.
  const toggle = (findings: Finding[]): void => {
    const isAccepted = !areAccepted(findings);
    const shared = isAccepted ? note.value : "";
    review.update(findings, (entry) => ({ isAccepted, note: entry.note || shared }));
  };
  const selection = (): Finding[] => (state.selected ? [state.selected] : []);
  note.oninput = () => review.update(selection(), (entry) => ({ ...entry, note: note.value }));
  accept.onclick = () => toggle(selection());
  acceptGroup.onclick = () => toggle(state.selected?.repeats ?? []);
  button("previous").onclick = () => state.step(-1);
  button("next").onclick = () => state.step(1);

  const showReview = (): void => {
    if (!state.selected) return;
    const { repeats } = state.selected;
    const entry = review.of(state.selected);
    if (note.value !== entry.note) note.value = entry.note;
    accept.textContent = entry.isAccepted ? "Reopen" : "Accept";
    accept.classList.toggle("primary", !entry.isAccepted);
    acceptGroup.hidden = repeats.length < 2;
    acceptGroup.textContent = `${areAccepted(repeats) ? "Reopen" : "Accept"} all ${repeats.length}`;
  };
  review.changed.listen(showReview);
  state.focusChanged.listen(() => {
    element("detail").hidden = !state.selected;
    element("guide").hidden = Boolean(state.selected);
    if (state.selected) fill(element("facts"), facts(state, state.selected));
    showReview();
  });
}
