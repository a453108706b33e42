// What the client knows of the page that it runs in. In Node there is none.

export const inPage = () => typeof document !== "undefined";

export const thisTab = () => (inPage() ? { url: location.href, title: document.title } : undefined);

/** Returns the page's URL, title and selection, cut short: an envelope's size is limited, and context must never cost the prompt. */
export function pageContext() {
  const selected = inPage() ? String(getSelection() ?? "") : "";
  const tab = thisTab();
  return {
    tab: tab && { url: tab.url.slice(0, 2000), title: tab.title.slice(0, 500) },
    selection: { text: selected.slice(0, 8000) },
  };
}
