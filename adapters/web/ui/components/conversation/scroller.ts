// Decides which of a long list's rows are drawn, and where the view is scrolled to.

import { Store } from "../../state/store";

/** Only this many rows are in the document, however long the conversation is. */
const DRAWN_ROWS = 90;
/**
 * The drawn range moves by this many rows when the view comes near one of its ends. They are few enough to draw within
 * a frame.
 */
const STEP_ROWS = 8;
const NEAR_EDGE_PX = 700;
const AT_END_PX = 24;
/** The room left above an answer that is scrolled to. */
const MARGIN_PX = 12;

/** A scroll position that stays valid as other rows come and go: an offset from the top of a row, or of its ending. */
export type Place = { key: string; inEnding: boolean; offset: number };

type ScrollerSnapshot = {
  /** The view is at the end, and stays there as rows come and grow. */
  following: boolean;
  /** The first drawn row, when not following. */
  firstKey?: string;
  /** The rows whose ending arrived outside the view and has not been seen yet, oldest first. */
  unread: readonly string[];
};

/**
 * Each row is a child of the list, with its key in data-key. A row's ending is its last answer or problem.
 * The view must be the rows' offset parent, and have the browser's scroll anchoring off: Safari has none, and no
 * browser anchors at the very top.
 */
export class Scroller extends Store<ScrollerSnapshot> {
  #view!: HTMLElement;
  #list!: HTMLElement;
  #keys: readonly string[] = [];
  /** The index of the first drawn row. */
  #start = 0;
  /** A row in view and where it was, so that it stays still when rows above it come, go or change size. */
  #anchor: { row: HTMLElement; top: number } | undefined;
  /** The scroll position that was last set or seen. A different one means that the user has scrolled. */
  #knownTop = 0;
  /** The view's height when it was last seen. */
  #knownHeight = 0;
  /** Rows whose ending has come since the last drawing. */
  #arrived: string[] = [];
  /** The row whose ending is to be scrolled to after the next drawing. */
  #target: string | undefined;
  /** Where to scroll to after the next drawing. */
  #returning: Place | undefined;
  #onNearStart: () => void;

  /** onNearStart is called while the view is near the first of all rows. */
  constructor(onNearStart: () => void) {
    super({ following: true, unread: [] });
    this.#onNearStart = onNearStart;
  }

  /** Returns a function that undoes this. */
  attach(view: HTMLElement, list: HTMLElement): () => void {
    this.#view = view;
    this.#list = list;
    const detached = new AbortController();
    const { signal } = detached;
    view.addEventListener("scroll", () => this.#scrolled(), { signal, passive: true });
    // When the user unfolds something, the view must stay where it is, and not follow the end as that moves down.
    const onClick = ({ target }: Event) => (target as Element).closest("[aria-expanded]") && this.#setFollowing(false);
    view.addEventListener("click", onClick, { signal });
    const resizes = new ResizeObserver(() => this.#adjust());
    resizes.observe(view);
    resizes.observe(list);
    return () => {
      detached.abort();
      resizes.disconnect();
    };
  }

  /** Takes the keys of all rows, and returns the range to draw. */
  range(keys: readonly string[]): [start: number, end: number] {
    const { following, firstKey = "" } = this.snapshot;
    const lastStart = Math.max(keys.length - DRAWN_ROWS, 0);
    const found = keys.indexOf(firstKey);
    this.#keys = keys;
    this.#start = following ? lastStart : Math.min(found >= 0 ? found : this.#start, lastStart);
    return [this.#start, this.#start + DRAWN_ROWS];
  }

  /** Call this after each drawing, before the browser paints it. */
  drawn() {
    if (this.#returning) this.#return(this.#returning);
    const arrived = this.#arrived.splice(0);
    // A long answer opens at its start, unless that would take the view backwards.
    const opened = this.snapshot.following
      ? arrived.find((key) => (this.#endingOf(key)?.offsetTop ?? -1) >= this.#knownTop)
      : undefined;
    const ending = this.#endingOf(this.#target ?? opened);
    this.#target = undefined;
    if (ending) {
      this.#scrollTo(ending.offsetTop - MARGIN_PX);
      this.#setFollowing(this.#atEnd());
    }
    if (arrived.length > 0) this.update({ unread: [...new Set([...this.snapshot.unread, ...arrived])] });
    this.#adjust();
  }

  /** Call this when a row has a new ending, before that is drawn. */
  endingArrived(key: string) {
    this.#arrived.push(key);
  }

  /** Scrolls to a row's ending. */
  show(key: string) {
    this.#target = key;
    const first = Math.max(this.#keys.indexOf(key) - STEP_ROWS, 0);
    this.update({ following: false, firstKey: this.#keys[first] });
  }

  /** Returns nothing while the view follows the end. */
  place(): Place | undefined {
    const { scrollTop } = this.#view;
    const row = this.#firstInView();
    if (this.snapshot.following || !row) return undefined;
    const key = row.dataset.key!;
    const ending = this.#endingOf(key);
    const inEnding = ending !== undefined && ending.offsetTop <= scrollTop + MARGIN_PX;
    return { key, inEnding, offset: scrollTop - (inEnding ? ending : row).offsetTop };
  }

  returnTo(place: Place) {
    this.#returning = place;
    this.update({ following: false, firstKey: place.key });
  }

  #return({ key, inEnding, offset }: Place) {
    this.#returning = undefined;
    const from = inEnding ? this.#endingOf(key) : this.#rowOf(key);
    if (from) this.#scrollTo(from.offsetTop + offset);
    else this.showEnd();
  }

  showEnd() {
    this.update({ following: true });
  }

  /** Whether a row's ending lies above the view. */
  isAbove(key: string): boolean {
    const ending = this.#endingOf(key);
    return ending ? ending.offsetTop < this.#view.scrollTop : this.#keys.indexOf(key) < this.#start;
  }

  /** A view that grows, as when the composer shrinks, is pulled up by the browser. That is not the user's scrolling. */
  #allowForGrowth() {
    const { scrollTop, clientHeight } = this.#view;
    const [grown, movedUp] = [clientHeight - this.#knownHeight, this.#knownTop - scrollTop];
    this.#knownHeight = clientHeight;
    // The extra pixel allows for rounding: heights are whole numbers, and positions are not.
    if (this.snapshot.following && grown > 0 && movedUp > 0 && movedUp <= grown + 1) this.#knownTop = scrollTop;
  }

  #scrolled() {
    this.#allowForGrowth();
    if (this.#view.scrollTop === this.#knownTop) return;
    const upwards = this.#view.scrollTop < this.#knownTop;
    this.#knownTop = this.#view.scrollTop;
    // Any scroll upwards stops following the end, or a slow scroll would be pulled back. A list that shrinks also
    // scrolls upwards, but is still at the very end, and so goes on following.
    this.#setFollowing(this.#atEnd(upwards ? 1 : AT_END_PX));
    this.#observe();
  }

  /** Puts the view where it belongs, after the rows or the view have changed. */
  #adjust() {
    if (this.#view.clientHeight === 0) return; // it is not displayed
    this.#allowForGrowth();
    if (this.snapshot.following && this.#view.scrollTop < this.#knownTop) this.#scrolled(); // the event has yet to come
    const anchor = this.#anchor;
    if (this.snapshot.following) this.#scrollTo(this.#view.scrollHeight);
    else if (anchor?.row.isConnected && anchor.row.offsetTop !== anchor.top) this.#scrollTo(this.#anchoredTop(anchor));
    if (this.#atEnd(1)) this.#setFollowing(true);
    this.#observe();
  }

  /**
   * Returns the scroll position that keeps the anchor row still. When rows above are removed, the browser may already
   * have clamped the position, and then the last known one is used.
   */
  #anchoredTop({ row, top }: { row: HTMLElement; top: number }): number {
    const { scrollTop, scrollHeight, clientHeight } = this.#view;
    const cutShort = scrollTop < this.#knownTop && scrollTop >= scrollHeight - clientHeight - 1;
    return (cutShort ? this.#knownTop : scrollTop) + row.offsetTop - top;
  }

  /** Notes what is in view, and draws or loads more if the view is near an end. */
  #observe() {
    const { scrollTop, scrollHeight, clientHeight } = this.#view;
    const row = this.#firstInView();
    this.#anchor = row && { row, top: row.offsetTop };

    const inView = (ending?: HTMLElement) =>
      ending && ending.offsetTop >= scrollTop - 1 && ending.offsetTop < scrollTop + clientHeight - AT_END_PX;
    const unread = this.snapshot.unread.filter((key) => this.#keys.includes(key) && !inView(this.#endingOf(key)));
    if (unread.length < this.snapshot.unread.length) this.update({ unread });

    const nearTop = scrollTop < NEAR_EDGE_PX;
    if (nearTop && this.#start === 0 && row) this.#onNearStart();
    if (this.snapshot.following || this.#target) return;
    if (nearTop && this.#start > 0) this.#drawFrom(Math.max(this.#start - STEP_ROWS, 0));
    else if (scrollHeight - scrollTop - clientHeight < NEAR_EDGE_PX && !this.#lastRowIsDrawn())
      this.#drawFrom(this.#start + STEP_ROWS);
  }

  #drawFrom(index: number) {
    if (this.#keys[index] !== this.snapshot.firstKey) this.update({ firstKey: this.#keys[index] });
  }

  #setFollowing(following: boolean) {
    if (following !== this.snapshot.following) this.update({ following, firstKey: this.#keys[this.#start] });
  }

  #scrollTo(top: number) {
    this.#view.scrollTop = top;
    this.#knownTop = this.#view.scrollTop;
    this.#anchor = undefined;
  }

  #atEnd(slackPx = AT_END_PX): boolean {
    const { scrollTop, scrollHeight, clientHeight } = this.#view;
    return this.#lastRowIsDrawn() && scrollHeight - scrollTop - clientHeight <= slackPx;
  }

  #lastRowIsDrawn(): boolean {
    return this.#start + DRAWN_ROWS >= this.#keys.length;
  }

  #rows(): HTMLElement[] {
    return [...this.#list.children] as HTMLElement[];
  }

  #firstInView(): HTMLElement | undefined {
    const { scrollTop } = this.#view;
    return this.#rows().find(({ offsetTop, offsetHeight }) => offsetTop + offsetHeight > scrollTop);
  }

  #rowOf(key: string | undefined): HTMLElement | undefined {
    return key === undefined ? undefined : this.#rows().find(({ dataset }) => dataset.key === key);
  }

  #endingOf(key: string | undefined): HTMLElement | undefined {
    const row = this.#rowOf(key);
    return row && [...row.querySelectorAll<HTMLElement>(".answer, .problem")].at(-1);
  }
}
