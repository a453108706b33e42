import { address, describeOutage, discover, type History, type ServerOptions } from "../../../client/src/internal";
import { Store } from "../../../ui";

type Snapshot = {
  /** Why there is no connection, once that is known. */
  problem?: string;
  /** It is set only while there is a connection. */
  consoleUrl?: string;
};

/** What the panel says of the history's connection. */
export class Connection extends Store<Snapshot> {
  constructor(history: History, server: ServerOptions) {
    super({});
    let wasOpen = false;
    history.subscribe(async ({ connection, outage }) => {
      const open = connection === "open";
      const opened = open && !wasOpen;
      wasOpen = open;
      if (open && !opened) return;
      this.update({ problem: outage && describeOutage(outage), consoleUrl: undefined });
      if (!opened) return;
      const consoleUrl = await discover(server).then(
        (found) => address(found, "/", "http"),
        () => undefined,
      );
      if (wasOpen) this.update({ consoleUrl });
    });
  }
}
