// The page of vde-clash --html. The layers, of which each uses only those before it: the data, the state, then the
// panels and the view.
import { unpack } from "./data";
import { element, showAlert } from "./dom";
import { startKeyboard } from "./keyboard";
import { startLinks } from "./link";
import { startAbout } from "./panels/about";
import { startDetail } from "./panels/detail";
import { startFilters } from "./panels/filters";
import { startHeader } from "./panels/header";
import { startList } from "./panels/list";
import { State } from "./state";
import { startView } from "./view/viewer";

async function start(): Promise<void> {
  const state = new State(await unpack(element("data").textContent));
  const starts = [startHeader, startAbout, startFilters, startList, startDetail, startKeyboard, startLinks];
  for (const startOne of starts) startOne(state);
  // The list is painted before the view is built.
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  startView(state);
}

start().catch((error: unknown) => showAlert(`The report cannot be shown in full: ${String(error)}`));
