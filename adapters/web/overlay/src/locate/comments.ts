// Rails and Phoenix put comments around what each template gives, in development.

import { standingLoad } from "../shared";
import type { Origin } from "./origin";

/** A template that has begun and not ended. Its end has the same name. */
type Template = { name: string; file: string; line?: string; app?: string; caller?: string };

const RAILS_BEGIN = /^BEGIN (.+\.(?:erb|haml|slim))$/;
/** Such as `<ShopWeb.Cart.row> lib/shop_web/cart.ex:12 (shop)`. A slot's name begins with a colon. */
const PHOENIX_BEGIN = /^<([A-Z:]\S*)> (.+):(\d+)(?: \((\w*)\))?$/;
const PHOENIX_CALLER = /^@caller (.+:\d+)/;
const END = /^END (.+)$|^<\/(\S+)>$/;

/** `comments` are those before the element, in order. */
export function commentedOrigin(element: Element, comments: Comment[]): Origin | undefined {
  const around = openTemplates(comments.filter((comment) => !isOutdated(comment)).map(textOf));
  const template = around.at(-1);
  if (!template) return undefined;
  if (template.line) return phoenixOrigin(element, around);
  return { source: template.file, usedAt: around.at(-2)?.file };
}

const textOf = (comment: Comment) => comment.data.trim();

/** Turbo swaps only the body, so the comment of a layout stays though the next page may have another. */
function isOutdated(comment: Comment): boolean {
  const { body, defaultView } = comment.ownerDocument;
  return !body.contains(comment) && RAILS_BEGIN.test(textOf(comment)) && !standingLoad(defaultView!);
}

/** Returns them outermost first. */
function openTemplates(comments: string[]): Template[] {
  const open: Template[] = [];
  for (const [index, text] of comments.entries()) {
    const [rails, phoenix, end] = [RAILS_BEGIN, PHOENIX_BEGIN, END].map((pattern) => pattern.exec(text));
    if (rails) open.push({ name: rails[1], file: rails[1] });
    if (phoenix) {
      const [, name, file, line, app] = phoenix;
      open.push({ name, file, line, app, caller: PHOENIX_CALLER.exec(comments[index - 1])?.[1] });
    }
    const ended = end ? open.findLastIndex(({ name }) => name === (end[1] ?? end[2])) : -1;
    if (ended >= 0) open.length = ended;
  }
  return open;
}

function phoenixOrigin(element: Element, around: Template[]): Origin {
  const template = around.at(-1)!;
  // The outermost template is the app's. One of another application is a library's, such as <.link>.
  const library = around.findLastIndex(({ app }) => app === around[0].app) + 1;
  if (library < around.length) return { component: around[library].name, usedAt: around[library].caller };
  // A slot's content belongs to the template that wrote it.
  const author = around.findLast(({ name, file }) => file === template.file && !name.startsWith(":"));
  const line = element.getAttribute("data-phx-loc");
  const place = line
    ? { source: `${template.file}:${line}`, usedAt: author?.caller }
    : { inside: `${template.file}:${template.line}` };
  return { component: author?.name, ...place };
}
