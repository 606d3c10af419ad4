// The list. Only the rows in sight are elements, so its length costs nothing.
import { type Child, element, fill, make } from "../dom";
import { hasChanged } from "../findings";
import { counted, kindNames, splitPath, value } from "../format";
import type { Row, State } from "../state";

/** In pixels. */
const rowHeight = 56;
/** Beyond each end of those in sight. */
const spareRows = 4;

function partName(path: string): HTMLElement {
  const [above, own] = splitPath(path);
  const name = make("div", "name", make("bdi", "", own), above && make("bdi", "above", above.slice(0, -1)));
  name.title = path;
  return name;
}

function badges(state: State, { finding, group }: Row): Child[] {
  const isFirst = group.length > 1 && group[0] === finding;
  const isExpanded = state.isExpanded(finding);
  const covered = isFirst && !isExpanded ? group : [finding];
  const accepted = covered.filter((each) => state.review.of(each).isAccepted).length;
  const repeats = isFirst && make("button", "repeats", `${group.length}×`);
  if (repeats) {
    repeats.title = `${isExpanded ? "Hide" : "Show"} ${counted(group.length - 1, "repeat")}`;
    repeats.tabIndex = -1;
    repeats.setAttribute("aria-expanded", String(isExpanded));
    repeats.onclick = (event) => {
      event.stopPropagation();
      state.expand(finding, !isExpanded);
    };
  }
  return [
    accepted > 0 && make("span", "tag good", accepted < covered.length ? `${accepted} accepted` : "accepted"),
    hasChanged(finding) && make("span", "tag changed", finding.status),
    finding.notes.includes("uncertain") && make("span", "tag caution", "uncertain"),
    repeats,
  ];
}

function rowElement(state: State, row: Row, index: number, isSelected: boolean): HTMLElement {
  const { finding, group } = row;
  const mark = make("i", "mark");
  mark.title = kindNames[finding.kind];
  const made = make(
    "div",
    `finding ${finding.kind}${group[0] === finding ? "" : " repeat"}`,
    make("div", "number", mark, String(finding.number)),
    make("div", "names", partName(finding.a.name), partName(finding.b.name)),
    make("div", "figures", make("b", "value", value(finding)), make("div", "badges", badges(state, row))),
  );
  made.id = `finding-${finding.number}`;
  made.setAttribute("role", "option");
  made.setAttribute("aria-selected", String(isSelected));
  made.style.cssText = `top: ${index * rowHeight}px; height: ${rowHeight}px`;
  made.onclick = () => state.select(finding);
  return made;
}

export function startList(state: State): void {
  const list = element("list");
  const rows = element("rows");
  rows.style.setProperty("--digits", String(String(state.findings.length).length));
  const draw = (): void => {
    rows.style.height = `${state.rows.length * rowHeight}px`;
    const first = Math.max(Math.floor(list.scrollTop / rowHeight) - spareRows, 0);
    const inSight = state.rows.slice(first, first + Math.ceil(list.clientHeight / rowHeight) + 2 * spareRows);
    const selected = state.selectedRow();
    const made = inSight.map((row, i) => rowElement(state, row, first + i, first + i === selected));
    const nothing = state.findings.length ? "No finding matches." : "There are no findings.";
    fill(rows, made.length ? made : [make("p", "empty", nothing)]);
    list.setAttribute("aria-activedescendant", made[selected - first]?.id ?? "");
  };

  let { query } = state;
  state.listChanged.listen(() => {
    // A review keeps the reader's place, and a new query does not.
    if (query !== state.query) list.scrollTop = 0;
    ({ query } = state);
    draw();
  });
  state.focusChanged.listen(() => {
    const top = state.selectedRow() * rowHeight;
    if (top >= 0) list.scrollTop = Math.min(top, Math.max(list.scrollTop, top + rowHeight - list.clientHeight));
    draw();
  });
  list.onscroll = draw;
  new ResizeObserver(draw).observe(list);
  draw();
}
