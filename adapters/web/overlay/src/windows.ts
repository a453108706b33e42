// The page's windows: its own, and those of its frames of the same origin. One overlay serves them all.

export type View = Window & typeof globalThis;

/** Returns the outermost first. Another origin's window has no prototype. */
export function windows(outer: View = window): View[] {
  const frames = Array.from(outer as unknown as ArrayLike<View>);
  return [outer, ...frames.filter((frame) => frame && Object.getPrototypeOf(frame)).flatMap((frame) => windows(frame))];
}

const setUps: ((view: View) => void)[] = [];
const adopted = new WeakSet<Document>();
const observer = new MutationObserver(adoptFrames);

/** Calls setUp for each window, now and whenever one gets a new document. It may get the same window again. */
export function onEachWindow(setUp: (view: View) => void) {
  adoptFrames();
  setUps.push(setUp);
  windows().forEach(setUp);
}

/** Hears the events of each window on their way down, and so before the page's own listeners. */
export function listenEverywhere(types: string[], listener: (event: any) => void) {
  onEachWindow((view) => types.forEach((type) => view.addEventListener(type, listener, true)));
}

export function adoptFrames() {
  for (const view of windows()) {
    const { document } = view;
    if (adopted.has(document)) continue;
    adopted.add(document);
    observer.observe(document, { subtree: true, childList: true });
    document.addEventListener("load", adoptLoaded, true);
    view.addEventListener("pagehide", adoptNext);
    for (const setUp of setUps) setUp(view);
  }
}

/** The timer mostly fires before the scripts of the frame's next document run. */
const adoptNext = () => setTimeout(adoptFrames);

/** A frame that was written with document.write has kept its document, and lost its listeners. */
function adoptLoaded({ target }: Event) {
  const { contentDocument } = target as HTMLIFrameElement;
  if (!contentDocument) return;
  adopted.delete(contentDocument);
  queueMicrotask(adoptFrames); // a frame that is added only to get the browser's own fetch is gone by then
}
