// Lets the user drag the overlay's button off whatever it covers.

/** As fractions of the window, so that the button stays in view at any size. */
type Place = [x: number, y: number];

const STORAGE_KEY = "aiui-overlay-place";
/** A hand that clicks moves less than this. */
const SLIP_PX = 5;

/** The button stays where it is dropped, in every tab of the origin. A drag is no press. */
export function makeMovable(button: HTMLElement, onPress: () => void) {
  let grab: { x: number; y: number; centreX: number; centreY: number } | undefined;
  let dragged = false;

  function moveTo([x, y]: Place) {
    button.classList.add("moved");
    button.style.setProperty("--x", `${x * 100}%`);
    button.style.setProperty("--y", `${y * 100}%`);
  }

  button.addEventListener("pointerdown", ({ x, y, pointerId, button: which }) => {
    if (which !== 0) return;
    const { left, top, width, height } = button.getBoundingClientRect();
    grab = { x, y, centreX: left + width / 2, centreY: top + height / 2 };
    dragged = false;
    button.setPointerCapture(pointerId);
  });
  button.addEventListener("pointermove", ({ x, y, pointerId }) => {
    if (!grab || !button.hasPointerCapture(pointerId)) return;
    dragged ||= Math.hypot(x - grab.x, y - grab.y) > SLIP_PX;
    if (!dragged) return;
    const { left, top, width, height } = (button.getRootNode() as ShadowRoot).host.getBoundingClientRect();
    const place: Place = [(grab.centreX + x - grab.x - left) / width, (grab.centreY + y - grab.y - top) / height];
    moveTo(place);
    withStorage(() => localStorage.setItem(STORAGE_KEY, JSON.stringify(place)));
  });
  // A key's click has no detail.
  button.addEventListener("click", ({ detail }) => (dragged && detail > 0) || onPress());
  withStorage(() => moveTo(JSON.parse(localStorage.getItem(STORAGE_KEY)!)));
}

function withStorage(use: () => void) {
  try {
    use();
  } catch {
    // The page has no storage, or no place is stored: the button starts in its corner.
  }
}
