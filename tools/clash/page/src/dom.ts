// Finding and making elements. Text only ever becomes a text node, so no name or note can be markup.

export type Child = Node | string | false | undefined;

export function byId<Type extends Element>(id: string, type: new () => Type): Type {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new TypeError(`the page has no ${id}`);
  return element;
}

export const element = (id: string): HTMLElement => byId(id, HTMLElement);
export const button = (id: string): HTMLButtonElement => byId(id, HTMLButtonElement);

export function fill(parent: Element, children: Child[]): void {
  parent.replaceChildren();
  for (const child of children) if (child) parent.append(child);
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Child | Child[])[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  fill(made, children.flat());
  return made;
}

export function setPressed(toggle: Element, isPressed: boolean): void {
  toggle.setAttribute("aria-pressed", String(isPressed));
}

/** Shows a line below the header. */
export function showAlert(message: string): void {
  const line = element("alert");
  line.textContent = message;
  line.hidden = false;
}
