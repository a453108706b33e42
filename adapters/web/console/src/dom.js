/**
 * Builds an element. Strings among the children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string | false | undefined)[]} children
 */
export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children) if (child) node.append(child);
  return node;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
  const node = document.getElementById(id);
  if (!(node instanceof kind)) throw new Error(`the page has no ${kind.name} #${id}`);
  return node;
}

/**
 * Shows a message in a node, or hides the node if the message is empty.
 * @type {(node: HTMLElement, message: string) => void}
 */
export function showMessage(node, message) {
  node.textContent = message;
  node.hidden = !message;
}

/**
 * Keeps a view at its end through a change, unless the reader has scrolled back.
 * @type {(view: HTMLElement, change: () => void) => void}
 */
export function stayAtEnd(view, change) {
  const atEnd = view.scrollHeight - view.scrollTop - view.clientHeight < 40;
  change();
  if (atEnd) view.scrollTop = view.scrollHeight;
}
