// Gives each test process ports of its own, so that test files can run side by side.
//
// A port that the system picks is safe only while it stays open. Once a server has stopped, or before it has started,
// the system may give its port to another process. So these come from below the range that the system picks from, and
// below those of sessions, proxies and the Next.js wrapper.
import { once } from "node:events";
import { createServer } from "node:net";

const [FIRST_PORT, END_PORT, BLOCK_SIZE] = [12_000, 18_000, 200];

/** Resolves with a server that holds the port, or with nothing if the port is taken. */
function hold(port) {
  const server = createServer().listen(port, "127.0.0.1");
  return once(server, "listening").then(
    () => server,
    () => undefined,
  );
}

/** A process claims a block by holding its first port until it exits. */
async function* ownPorts() {
  for (let block = FIRST_PORT; block < END_PORT; block += BLOCK_SIZE) {
    if (!(await hold(block))?.unref()) continue;
    for (let port = block + 1; port < block + BLOCK_SIZE; port++) {
      const server = await hold(port);
      if (!server) continue;
      await once(server.close(), "close");
      yield port;
    }
  }
  throw new Error(`no port from ${FIRST_PORT} to ${END_PORT} is free`);
}

const ports = ownPorts();

/** Returns a free port, which no other running test gets. */
export const freePort = async () => (await ports.next()).value;
