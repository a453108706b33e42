import type { Status } from "../../../ui";
import css from "./launcher.css";
import { makeMovable } from "./movable";

const SVG = "http://www.w3.org/2000/svg";
const POINTER_IN_FRAME = "M20 10V6a2 2 0 0 0-2-2H6a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h4M11.5 11.5l3.4 9.5 1.8-4.3 4.3-1.8z";

export type Launcher = {
  showConnected(connected: boolean): void;
  /** Updates the notice, if one is shown, when the cause of an outage changes. */
  showOutage(reason: string): void;
  /** Shows or hides the button. Its title gives the status, and so does a dot while the user waits for an answer. */
  show(visible: boolean, status: Status | undefined, awaited: boolean): void;
  /** Says why the panel cannot be shown, or with "" says nothing. A new connection ends the notice too. */
  explain(problem: string): void;
};

export function createLauncher(root: ShadowRoot, shortcut: string, onPress: () => void): Launcher {
  const sheet = new CSSStyleSheet(); // a content security policy that forbids inline styles allows this
  sheet.replaceSync(css);
  root.adoptedStyleSheets = [sheet];

  const icon = document.createElementNS(SVG, "svg");
  icon.setAttribute("viewBox", "0 0 24 24");
  icon.appendChild(document.createElementNS(SVG, "path")).setAttribute("d", POINTER_IN_FRAME);
  const title = `Point and ask (${shortcut})`;
  const button = Object.assign(document.createElement("button"), {
    className: "launcher docked",
    type: "button",
    title,
    ariaLabel: "Ask Claude",
  });
  button.append(icon);
  makeMovable(button, onPress);

  const notice = Object.assign(document.createElement("p"), {
    className: "launcher-notice docked",
    role: "alert",
    hidden: true,
  });
  const explain = (problem: string) => Object.assign(notice, { textContent: problem, hidden: !problem });
  notice.addEventListener("click", () => explain(""));
  root.append(button, notice);
  return {
    explain,
    showConnected(connected) {
      button.toggleAttribute("data-offline", !connected);
      if (connected) explain("");
    },
    showOutage: (reason) => notice.hidden || explain(reason),
    show(visible, status, awaited) {
      button.hidden = !visible;
      button.title = status?.words ?? title;
      button.dataset.news = (awaited && status?.tone) || "";
      button.toggleAttribute("data-outage", status?.outage !== undefined);
    },
  };
}
