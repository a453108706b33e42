// The part of the overlay that loads with the page: a button, a key, the record of steps and problems, and the tools.
// It works as a classic script and as a module, and reads its settings from the script's data attributes.

import { connectTools, diagnose, DISCOVERY_KEY, messageOf, outermostWindow } from "../../../client/src/internal";
import { keepAstroStamps } from "../locate/astro";
import type * as PanelModule from "../panel/index";
import { recall, remember, type Overlay } from "../shared";
import { HOST_TAG } from "../tree";
import { listenEverywhere } from "../windows";
import { joinPage } from "./frame";
import { createHost } from "./host";
import { swallow } from "./isolate";
import { createLauncher } from "./launcher";
import * as lent from "./lent";
import { watchProblems } from "./problems";
import { Secrets } from "./secrets";
import { isPressed, parseShortcut } from "./shortcut";
import { standBy } from "./standby";
import { Steps } from "./steps";
import { ownTag } from "./tag";
import { declareTools } from "./tools";

const DEFAULT_SHORTCUT = "Alt+A";
/** A second copy of this script, as from a second click on the bookmarklet, sends this to the first. */
const OPEN_EVENT = "aiui-open";
const SLOW_LOAD_MS = 1500;
const LONGEST_HOLD_MS = 3000;

function start(script: HTMLScriptElement) {
  const { key = DEFAULT_SHORTCUT, side, root: sourceRoot, discovery } = script.dataset;
  const shortcut = parseShortcut(key);
  const folder = new URL(".", script.src).href;
  // The URL is made absolute, so that a page's <base> cannot change it.
  if (discovery) (globalThis as any)[Symbol.for(DISCOVERY_KEY)] = new URL(discovery, folder).href;
  const url = discovery ? undefined : folder;

  const host = createHost();
  const { root } = host;
  root.host.setAttribute("side", recall("side") ?? side ?? "right");
  const secrets = new Secrets();
  const steps = new Steps(secrets);
  const problems = watchProblems(secrets, steps);
  const launcher = createLauncher(root, key, () => void withPanel((panel) => panel.start()));
  let offline = false;
  // Having no session is normal, so the page's console is not told. The button and the panel show it.
  const onOffline = (reason: string) => {
    offline = true;
    launcher.showOutage(reason);
  };
  const loadTools = async () => (await loadPanel()).loadTools();
  const tools = declareTools(async (name, args) => (await loadTools()).runTool(name, args, overlay, panel));
  const source = sourceRoot ? { root: sourceRoot } : undefined;
  const { link } = connectTools("overlay", { url, source, onOffline }, () => tools);
  link.onState((state) => {
    if (state === "open") offline = false;
    launcher.showConnected(state === "open");
  });
  const overlay: Overlay = {
    host,
    url,
    sourceRoot,
    shortcut: key,
    problems,
    secrets,
    steps,
    launcher,
    isOffline: () => offline,
  };

  let loading: Promise<typeof PanelModule> | undefined;
  let attempts = 0;
  function loadPanel(): Promise<typeof PanelModule> {
    // A browser remembers that a module's URL has failed, so each attempt has its own.
    loading ??= import(`${folder}overlay-panel.js?attempt=${++attempts}`).catch(async (error) => {
      loading = undefined;
      throw new Error(
        link.state !== "open" ? await diagnose({ url }) : `the overlay could not be loaded: ${messageOf(error)}`,
      );
    });
    return loading!;
  }

  const standby = standBy(host);
  let panel: Promise<PanelModule.Panel> | undefined;
  async function withPanel(use: (panel: PanelModule.Panel) => void) {
    // A request to a suspended server hangs, so a slow load is looked into.
    const slow = setTimeout(async () => {
      const why = await diagnose({ url });
      if (!panel && loading && /not responding/.test(why)) launcher.explain(why);
    }, SLOW_LOAD_MS);
    try {
      const { mountPanel } = await loadPanel();
      const mounted = await (panel ??= mountPanel(overlay, standby));
      launcher.explain("");
      use(mounted);
    } catch (error) {
      launcher.explain(messageOf(error));
    }
    clearTimeout(slow);
  }

  if (recall("reload")) void loadTools().then(({ answerReload }) => answerReload(link, overlay));
  // The next page cannot ask how it was requested.
  (window as { navigation?: EventTarget }).navigation?.addEventListener("navigate", (event: any) =>
    remember("posted", event.formData ? event.destination.url : ""),
  );

  listenEverywhere(["keydown"], onKey);
  // The overlay's own keys do not reach the window's listeners.
  root.addEventListener("keydown", onKey as EventListener, true);
  function onKey(event: KeyboardEvent) {
    if (!isPressed(shortcut, event)) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!event.repeat) holdKeys(withPanel((panel) => panel.togglePicking()));
  }
  /** Keys that are typed while the panel loads are not meant for the page. The guard comes before `onKey`. */
  function holdKeys(loaded: Promise<void>) {
    const guard = (event: Event) => {
      if ("key" in event && !/^(Alt|Control|Meta|Shift)$/.test(event.key as string)) swallow(event);
    };
    const end = () => host.guards.delete(guard);
    host.guards.add(guard);
    void loaded.then(end);
    setTimeout(end, LONGEST_HOLD_MS);
  }
  addEventListener(OPEN_EVENT, () => void withPanel((panel) => panel.start()));
  if (recall("view")) void withPanel(() => {});
}

const LOADER = Symbol.for(HOST_TAG);
function startOnce() {
  if (LOADER in globalThis) return;
  Object.assign(globalThis, { [LOADER]: lent });
  start(ownTag!);
}

if (ownTag) {
  keepAstroStamps();
  const page = outermostWindow();
  if (page === window) startOnce();
  else joinPage(page, ownTag, (page as any)[LOADER], startOnce);
  if (ownTag.hasAttribute("data-open")) dispatchEvent(new Event(OPEN_EVENT));
}
