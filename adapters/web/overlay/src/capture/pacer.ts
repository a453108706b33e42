// Lets the page take keys and paint while it is being copied.

const SLICE_MS = 25;

/** The page has scrolled, or gained or lost an element, so the copy would be half of one page and half of another. */
export class PageChanged extends Error {}

export class Pacer {
  #changed = false;
  #sliceEnds = 0;
  #noteChange = () => {
    this.#changed = true;
  };
  #observer = new MutationObserver((changes) => {
    const nodes = changes.flatMap(({ addedNodes, removedNodes }) => [...addedNodes, ...removedNodes]);
    if (nodes.some((node) => node.nodeType === Node.ELEMENT_NODE)) this.#noteChange();
  });

  constructor(private view: Window) {
    this.#observer.observe(view.document, { subtree: true, childList: true });
    view.addEventListener("scroll", this.#noteChange, true);
  }

  /** Waits for the page's other work, if this has had its share of time. It rejects with PageChanged. */
  async pause() {
    // A hidden tab takes no keys, and its timers are slowed.
    if (performance.now() > this.#sliceEnds && !document.hidden) {
      await new Promise((resolve) => setTimeout(resolve));
      this.#sliceEnds = performance.now() + SLICE_MS;
    }
    if (this.#changed) throw new PageChanged();
  }

  end() {
    this.#observer.disconnect();
    this.view.removeEventListener("scroll", this.#noteChange, true);
  }
}
