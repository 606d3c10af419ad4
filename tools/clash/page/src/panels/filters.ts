// The controls above the list.
import { at } from "../data";
import { button, byId, element, fill, make, setPressed } from "../dom";
import { counted, countedKind, kinds } from "../format";
import type { State } from "../state";

export function startFilters(state: State): void {
  const { report } = state.data;
  const search = byId("search", HTMLInputElement);
  search.oninput = () => state.filter({ text: search.value });
  const grouped = byId("grouped", HTMLInputElement);
  grouped.onchange = () => state.filter({ isGrouped: grouped.checked });
  const picked = button("picked");
  picked.onclick = () => state.pick(null);

  const menus = (["status", "review", "order"] as const).map((key) => {
    const menu = byId(key, HTMLSelectElement);
    menu.onchange = () => state.filter({ [key]: menu.value });
    return { key, menu };
  });
  if (!report.baseline) {
    element("status").hidden = true;
    document.querySelector("#order [value=status]")?.remove();
  }

  const chips = kinds.map((kind) => {
    const count = state.findings.filter((finding) => finding.kind === kind).length;
    const chip = make("button", `chip ${kind}`, make("i", "mark"), countedKind(count, kind));
    chip.onclick = () => {
      const shown = new Set(state.query.kinds);
      if (!shown.delete(kind)) shown.add(kind);
      state.filter({ kinds: shown });
    };
    element("kinds").append(chip);
    return { kind, chip };
  });

  const update = (): void => {
    const { query, listed, findings } = state;
    if (search.value !== query.text) search.value = query.text;
    for (const { key, menu } of menus) menu.value = query[key];
    for (const { kind, chip } of chips) setPressed(chip, query.kinds.has(kind));
    picked.hidden = query.part === null;
    if (query.part !== null)
      fill(picked, [make("span", "", "Findings of ", make("b", "", at(report.parts, query.part).name)), "✕"]);
    const all = counted(findings.length, "finding");
    element("count").textContent =
      listed.length < findings.length ? counted(listed.length, `of ${all}`, `of ${all}`) : all;
  };
  state.listChanged.listen(update);
  update();
}
