// What assistive technology would say of an element. With no source line, this is how the model knows a control.

import { CONTROL, nameOf } from "../names";

export type Semantics = { role?: string; accessibleName?: string; name?: string; type?: string; state?: string };

/** The first that matches counts. */
const ROLES = {
  button: "button, summary, input:is([type=button], [type=submit], [type=reset], [type=image], [type=file])",
  checkbox: "input[type=checkbox]",
  radio: "input[type=radio]",
  slider: "input[type=range]",
  spinbutton: "input[type=number]",
  searchbox: "input[type=search]",
  listbox: "select[multiple]",
  combobox: "select, input[list]",
  textbox: "textarea, input:read-write, input[readonly], input:disabled",
  link: "a[href]",
  img: "img",
  dialog: "dialog",
};

const STATES = {
  checked: ":checked, [aria-checked=true]",
  "not checked": "input:is([type=checkbox], [type=radio]):not(:checked), [aria-checked=false]",
  mixed: "[type=checkbox]:indeterminate, [aria-checked=mixed]",
  pressed: "[aria-pressed=true]",
  selected: "[aria-selected=true]",
  expanded: "[aria-expanded=true], details[open] > summary",
  collapsed: "[aria-expanded=false], details:not([open]) > summary",
  disabled: ":disabled, [aria-disabled=true]",
  "read-only": "[readonly], [aria-readonly=true]",
  required: ":required, [aria-required=true]",
  invalid: ":is(input, select, textarea):invalid, [aria-invalid=true]",
};

export function semanticsOf(element: Element): Semantics {
  const matching = (table: Record<string, string>) => Object.keys(table).filter((key) => element.matches(table[key]));
  const isNamed = element.matches(`${CONTROL}, img, svg, iframe, [aria-label], [aria-labelledby]`);
  const attribute = (name: string) => element.getAttribute(name) || undefined;
  return {
    role: attribute("role") ?? matching(ROLES)[0],
    accessibleName: (isNamed && nameOf(element)) || undefined,
    name: attribute("name"),
    type: element.localName === "input" ? (element as HTMLInputElement).type : attribute("type"),
    state: matching(STATES).join(", ") || undefined,
  };
}
