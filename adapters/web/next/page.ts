// Next compiles this into every page, its error pages too, and runs it before the app's own code.

import { DISCOVERY_KEY } from "../client/src/discovery";
import { request } from "../client/src/request";
import { addScript, type Attributes } from "../dev/script";
import { faultSources, type Fault } from "../overlay/src/faults";

/** `folder` is where our server is. With no attributes there is no overlay. */
export type PageSettings = { folder: string; attributes?: Attributes };

const { folder, attributes }: PageSettings = JSON.parse(process.env.AIUI_PAGE!);

(globalThis as any)[Symbol.for(DISCOVERY_KEY)] = `${folder}session`;
if (attributes) {
  faultSources().push(compileErrors, exceptions);
  addScript(folder, attributes);
}

async function exceptions(): Promise<Fault[]> {
  // The document's own request began at timeOrigin. That clock stands still while the machine sleeps, but its start holds.
  const query = new URLSearchParams({ path: location.pathname, since: String(Math.floor(performance.timeOrigin)) });
  return (await request(`${folder}exceptions?${query}`)).json();
}

/** Next tells each new socket for hot updates of the errors that stand. */
function compileErrors(): Promise<Fault[]> {
  const script = document.querySelector<HTMLScriptElement>('script[src*="/_next/"]')!;
  const socket = new WebSocket(script.src.replace(/^http(.*?\/_next\/).*/, "ws$1hmr"));
  return new Promise((resolve) => {
    socket.addEventListener("close", () => resolve([]));
    socket.addEventListener("message", ({ data }) => {
      const message = typeof data === "string" ? JSON.parse(data) : {};
      if (message.type !== "sync") return;
      resolve(message.errors.map(compileFault));
      socket.close();
    });
  });
}

/** Under Turbopack the message begins with the place, such as "./app/page.tsx:3:9". */
function compileFault({ message }: { message: string }): Fault {
  // eslint-disable-next-line no-control-regex -- the message is coloured for a terminal
  const text = message.replace(/\x1b\[[\d;]*m/g, "").trim();
  return { kind: "compile", site: /^(?:\.\/)?(.+?:\d+):\d+$/m.exec(text)?.[1], text };
}
