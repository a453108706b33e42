import { diagnose } from "../../../client/src/diagnose";
import { discover } from "../../../client/src/discovery";
import type { History } from "../../../client/src/history";
import { address, type ServerOptions } from "../../../client/src/server";
import { Store } from "../../../ui";

type Snapshot = {
  /** Why there is no connection. It is unset while there is one, and during the first attempt. */
  problem?: string;
  consoleUrl?: string;
};

/** What the panel says of the history's connection. */
export class Connection extends Store<Snapshot> {
  #checking = false;

  constructor(private history: History, private server: ServerOptions) {
    super({});
    let wasOpen = false;
    history.subscribe(({ connection, fault }) => {
      const open = connection === "open";
      if (open && !wasOpen) void this.#opened();
      // Each failed attempt is looked into, since the cause may change.
      if (fault && !this.#checking) void this.#check();
      wasOpen = open;
    });
  }

  async #check() {
    this.#checking = true;
    const cause = await diagnose(this.server);
    this.#checking = false;
    this.update({ problem: this.history.snapshot.fault && cause });
  }

  async #opened() {
    this.update({ problem: undefined });
    const consoleUrl = await discover(this.server).then((found) => address(found, "/", "http"), () => undefined);
    this.update({ consoleUrl });
  }
}
