type Child = Node | string | false | undefined;

/** `false` leaves an attribute out, and `true` sets it without a value. */
type Attributes = Readonly<Record<string, string | number | boolean>>;

/** Strings become text nodes. No markup is ever parsed, and the page's policy forbids it. */
export function html<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(
  tag: keyof SVGElementTagNameMap,
  attributes: Attributes,
  ...children: Child[]
): SVGElement {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  return document.getElementById(id) as Kind;
}

/** Hands measurements to the style sheet as custom properties. The policy forbids style attributes. */
export function styled<Kind extends HTMLElement>(element: Kind, properties: Record<string, number>): Kind {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(`--${name}`, `${value}`);
  return element;
}

export function button(attributes: Attributes, onClick: () => void, ...children: Child[]): HTMLButtonElement {
  const element = html('button', { type: 'button', ...attributes }, ...children);
  element.addEventListener('click', onClick);
  return element;
}

/** Its `selectedIndex` tells the choice, since two choices may read alike. */
export function select(label: string, choices: readonly string[], selected = 0): HTMLSelectElement {
  const element = html('select', { 'aria-label': label }, ...choices.map((text) => html('option', {}, text)));
  element.selectedIndex = selected;
  return element;
}

function fill<Kind extends Element>(element: Kind, attributes: Attributes, children: Child[]): Kind {
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) element.setAttribute(name, value === true ? '' : `${value}`);
  }
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}
