// Tells of answers and permission requests through the system's notifications, while the tab is hidden.

import { useLayoutEffect, useState } from "preact/hooks";
import type { History } from "../../client/src/internal";
import { asksQuestion, Icon, sentence, type Draft } from "../../ui";
import { watchEndings } from "../../ui/state/entry";

const STORAGE_KEY = "aiui-console-notify";
const BODY_CHARACTERS = 200;
const BLOCKED = "The browser does not let this page notify you. Allow notifications in the site's settings.";

/** The choice holds for all of this console's tabs, and only for as long as the browser's permission does. */
function isOn(): boolean {
  return globalThis.Notification?.permission === "granted" && localStorage.getItem(STORAGE_KEY) !== null;
}

type NotifyProps = { history: History; project?: string; visible: boolean; draft: Draft };

/** The switch. The browser is asked for its permission only when this is switched on. */
export function NotifyButton({ history, project, visible, draft }: NotifyProps) {
  const [, redraw] = useState({});
  const on = isOn();
  useLayoutEffect(() => (visible ? undefined : notifyOfNews(history, project)), [visible, project]);

  async function toggle() {
    if (on) localStorage.removeItem(STORAGE_KEY);
    else if ((await globalThis.Notification?.requestPermission()) !== "granted") return draft.showProblem(BLOCKED);
    else localStorage.setItem(STORAGE_KEY, "on");
    redraw({});
  }
  const title = "Notify me of answers and permission requests while this tab is hidden";
  return (
    <button type="button" class="tool" aria-pressed={on} title={title} onClick={toggle}>
      <Icon name={on ? "bell" : "bellOff"} />
      <span class="label">Notify</span>
    </button>
  );
}

/** Returns a function that stops this, and takes back what was shown. */
function notifyOfNews(history: History, project = "aiui console"): () => void {
  const shown = new Map<string, Notification>();
  /** With its tag, a notification takes the place of the same one from another tab. */
  function show(tag: string, title: string, text = "") {
    if (!isOn()) return;
    const body = [...text].slice(0, BODY_CHARACTERS).join("");
    const notification = new Notification(`${title} · ${project}`, { tag, body, icon: "/console/icon.svg" });
    notification.onclick = () => focus();
    shown.set(tag, notification);
  }

  let known = history.snapshot.activity;
  const stops = [
    watchEndings(history, ({ id, unanswered, replies }) => {
      if (unanswered) show(id, "A prompt got no answer", sentence(unanswered));
      else show(id, "Claude answered", replies.findLast(({ final }) => final)?.text);
    }),
    history.subscribe(({ activity }) => {
      const { state, tool } = activity;
      if (state === known.state && tool === known.tool) return;
      known = activity;
      if (state !== "waiting") shown.get("waiting")?.close();
      else if (asksQuestion(activity)) show("waiting", "Claude has a question");
      else show("waiting", "Permission needed", tool && `Claude asks to use ${tool}.`);
    }),
  ];
  return () => {
    stops.forEach((stop) => stop());
    shown.forEach((notification) => notification.close());
  };
}
