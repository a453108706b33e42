// Describes the page's elements.

import { MASK, type Secrets } from "../loader/secrets";
import { labelOf } from "../loader/steps";
import { locate } from "../locate";
import type { Origin } from "../locate/origin";
import { forgetScripts } from "../locate/scripts";
import { CONTROL } from "../names";
import { clip } from "../shared";
import { closest, documentIn, parentOf } from "../tree";
import { boxOf, isHidden, type Box } from "./boxes";
import { semanticsOf, type Semantics } from "./controls";
import { selectorOf } from "./selectors";

export type Description = Origin &
  Semantics & {
    tag: string;
    selector: string;
    text: string;
    box: Box;
    hidden?: true;
    /** The control that the element is a part of, as an icon is of its button. */
    control?: string;
    /** It is a frame whose content cannot be read. */
    ofAnotherOrigin?: true;
  };

const LONGEST_TEXT = 200;

export const isForeignFrame = (element: Element) => element.matches("iframe, frame") && !documentIn(element);

export async function describe(element: Element, secrets: Secrets): Promise<Description> {
  forgetScripts(); // a file may have been edited just now
  const mask = secrets.passwordMasker();
  const semantics = semanticsOf(element);
  const control = element.matches(CONTROL) ? undefined : closest(parentOf(element), (outer) => outer.matches(CONTROL));
  return {
    tag: element.localName,
    selector: selectorOf(element),
    text: textOf(element, secrets),
    box: boxOf(element),
    hidden: isHidden(element) || undefined,
    ofAnotherOrigin: isForeignFrame(element) || undefined,
    ...semantics,
    accessibleName: semantics.accessibleName && mask(semantics.accessibleName),
    control: control && mask(await wordControl(control)),
    ...(await locate(element)),
  };
}

async function wordControl(control: Element): Promise<string> {
  const { state } = semanticsOf(control);
  const { source, usedAt } = await locate(control);
  const facts = [labelOf(control), state, source && `source ${source}`, usedAt && `used at ${usedAt}`];
  return [...facts, `selector ${selectorOf(control)}`].filter(Boolean).join(", ");
}

export function textOf(element: Element, secrets: Secrets): string {
  if (secrets.isField(element)) return element.value ? MASK : "";
  const text = shownText(element)?.trim() || element.getAttribute("alt") || element.ariaLabel || "";
  return clip(secrets.passwordMasker()(text).replace(/\s+/g, " "), LONGEST_TEXT);
}

/** The value of a checkbox or an option is for the server, and the user does not see it. */
function shownText(element: Element): string | undefined {
  if (element.matches("input:is([type=checkbox], [type=radio])")) return undefined;
  if (element.matches("select"))
    return [...(element as HTMLSelectElement).selectedOptions].map(({ label }) => label).join(", ");
  const field = element as HTMLInputElement;
  return element.matches("input, textarea") ? field.value || field.placeholder : (field.innerText ?? field.textContent);
}
