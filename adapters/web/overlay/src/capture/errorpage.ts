// The text of a server's error page, without what it folds away or says of the server's environment.

import type { Reply } from "../loader/requests";

/** Error pages fold away their framework's frames, and dumps of the session and the environment. */
const FOLDED = '[hidden], .hidden, [style*="display:none"], [style*="display: none"], details:not([open])';
/** Django shows the request's cookies, the environment and the settings openly, in this section. */
const DJANGO_DUMP = "#requestinfo";
/** Its own frames go too, or they would leave no room for the app's. */
const DJANGO_REST =
  `${DJANGO_DUMP}, #explanation, #pastebinTraceback, .commands, .frame.django, ` +
  ".pre-context, .post-context, .context-line span";
/** Django also describes the installation, between the exception and its trace. */
const DJANGO_INSTALLATION = /^Python Executable:[^]*?^Server time:.*\n(Installed Applications:[^]*?\n\n)?/m;
const DJANGO_PLAIN_DUMP = /^Request information:$[^]*/m;

export function textOfPage({ body }: Document): string {
  if (!body?.querySelector(DJANGO_DUMP)) return squeeze(body?.innerText ?? "");
  return textOfCopy(body.cloneNode(true) as Element);
}

export function textOfReply({ text, isHTML }: Reply): string {
  if (!isHTML) return text.replace(DJANGO_PLAIN_DUMP, "").replace(DJANGO_INSTALLATION, "");
  try {
    return textOfCopy(new DOMParser().parseFromString(text, "text/html").documentElement);
  } catch {
    return text.split('id="requestinfo"')[0]; // Trusted Types forbid parsing it
  }
}

/** A copy is not laid out, so it has no innerText. This changes the copy. */
function textOfCopy(page: Element): string {
  const unwanted = `script, style, noscript, svg, body :is(${FOLDED})`;
  for (const part of page.querySelectorAll(page.querySelector(DJANGO_DUMP) ? `${unwanted}, ${DJANGO_REST}` : unwanted))
    part.remove();
  for (const block of page.querySelectorAll("title, h1, h2, h3, p, div, li, pre, tr, br")) block.after("\n");
  for (const heading of page.querySelectorAll("h1")) heading.textContent = heading.textContent.replace(/\s+/g, " ");
  for (const row of page.querySelectorAll("tr")) row.replaceChildren(...[...row.cells].flatMap((cell) => [cell, " "]));
  return squeeze(page.textContent).replace(DJANGO_INSTALLATION, "");
}

const squeeze = (text: string) => text.replace(/\s+/g, (space) => (space.includes("\n") ? "\n" : " "));
