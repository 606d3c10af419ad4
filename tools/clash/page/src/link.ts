// A link to each finding, such as report.html#finding=12.
import { button } from "./dom";
import type { State } from "./state";

export function startLinks(state: State): void {
  const follow = (): void => {
    const number = /^#finding=(\d+)$/.exec(location.hash)?.[1];
    state.select(state.findings[Number(number) - 1] ?? null);
  };
  const copy = button("copy-link");
  const label = copy.textContent;
  const copyLink = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(location.href);
      copy.textContent = "Copied";
    } catch {
      prompt("The link to this finding", location.href);
    }
  };
  copy.onclick = () => void copyLink();
  state.focusChanged.listen(() => {
    copy.textContent = label;
    const address = new URL(location.href);
    address.hash = state.selected ? `finding=${state.selected.number}` : "";
    if (address.href !== location.href) history.replaceState(null, "", address);
  });
  addEventListener("hashchange", follow);
  follow();
}
