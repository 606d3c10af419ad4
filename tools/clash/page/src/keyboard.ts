// The keys. Most of them press a button.
import { button, element } from "./dom";
import type { State } from "./state";

export function startKeyboard(state: State): void {
  const press = (id: string) => () => button(id).click();
  const expand = (isExpanded: boolean) => () => {
    if (state.selected) state.expand(state.selected, isExpanded);
  };
  const actions: Record<string, () => void> = {
    arrowdown: () => state.step(1),
    arrowup: () => state.step(-1),
    j: () => state.step(1),
    k: () => state.step(-1),
    arrowright: expand(true),
    arrowleft: expand(false),
    a: press("accept"),
    f: press("fit"),
    h: press("hide-others"),
    s: press("section"),
    "/": () => element("search").focus(),
    escape: () => (state.selected ? state.select(null) : state.pick(null)),
  };
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    if (document.querySelector("dialog[open]")) return;
    const key = event.key.toLowerCase();
    const field = event.target instanceof Element && event.target.closest("input:not(#grouped), select, textarea");
    if (field) {
      const entersList = field.id === "search" && (key === "arrowdown" || key === "enter");
      if (entersList || key === "escape") element("list").focus();
      if (!entersList) return;
      state.step(1);
    } else if (key in actions) {
      actions[key]?.();
    } else {
      return;
    }
    event.preventDefault();
  });
}
