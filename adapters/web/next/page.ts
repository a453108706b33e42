// Next compiles this into every page, its error pages too, and runs it before the app's own code.

import { DISCOVERY_KEY, request } from "../client/src/internal";
import { addScript, type Attributes } from "../dev/script";
import { FAULTS_KEY, faultSources, type Fault } from "../overlay/src/faults";
import { hearErrors } from "../overlay/src/raised";

/** `folder` is where our server is. With no attributes there is no overlay. */
export type PageSettings = { folder: string; attributes?: Attributes };

const { folder, attributes }: PageSettings = JSON.parse(process.env.AIUI_PAGE!);

(globalThis as any)[Symbol.for(DISCOVERY_KEY)] = `${folder}session`;
if (attributes) {
  hearErrors(window);
  faultSources().push(watchCompileErrors(), exceptions);
  addScript(folder, attributes);
}

async function exceptions(): Promise<Fault[]> {
  // The document's own request began at timeOrigin.
  const query = new URLSearchParams({ path: location.pathname, since: String(Math.floor(performance.timeOrigin)) });
  return (await request(`${folder}exceptions?${query}`)).json();
}

/**
 * Next's socket for hot updates tells of the errors that stand, when it opens and after each build. This listens in on
 * it. Next's MCP tools wait for an answer from every such socket, so one of our own would hold them up.
 */
function watchCompileErrors(): () => Fault[] {
  let faults: Fault[] = [];
  function read({ data }: MessageEvent) {
    const message = typeof data === "string" ? JSON.parse(data) : {};
    if (message.type !== "sync" && message.type !== "built") return;
    faults = message.errors.map(compileFault);
    dispatchEvent(new Event(FAULTS_KEY));
  }
  globalThis.WebSocket = new Proxy(WebSocket, {
    construct(...call) {
      const socket: WebSocket = Reflect.construct(...call);
      if (/\/_next\/(webpack-)?hmr\b/.test(socket.url)) socket.addEventListener("message", read);
      return socket;
    },
  });
  return () => faults;
}

/** Under Turbopack the message begins with the place, such as "./app/page.tsx:3:9". */
function compileFault({ message }: { message: string }): Fault {
  // eslint-disable-next-line no-control-regex -- the message is coloured for a terminal
  const plain = message.replace(/\x1b\[[\d;]*m/g, "");
  // Next goes on to repeat the excerpt as our loader's output, which would send the model to the wrong file.
  const text = plain.split(/^Generated code of loaders \[[^\]]*next-loader\.cjs\]/m)[0].trim();
  return { kind: "compile", site: /^(?:\.\/)?(.+?:\d+):\d+$/m.exec(text)?.[1], text };
}
