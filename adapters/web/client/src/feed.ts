import type { Activity } from "./activity";
import type { Entry } from "./entries";
import { Link } from "./link";
import type { Outage } from "./outage";
import type { ServerOptions } from "./server";

type FeedListener = {
  /** The feed is open. Whatever changed while it was not is missed. */
  connected(instance: string, activity: Activity): void;
  entryChanged(entry: Entry): void;
  activityChanged(activity: Activity): void;
  /** The feed has ended, or an attempt to open it has failed. The link's fault says how. */
  lost(): void;
  diagnosed(outage: Outage): void;
};

const PING_INTERVAL_MS = 1500;
const PONG_TIMEOUT_MS = 4000;

/** Opens /feed, and keeps it open. It pings, since the socket of a suspended server stays open. */
export function connectFeed(options: ServerOptions, listener: FeedListener): Link {
  let timer: ReturnType<typeof setTimeout> | undefined;

  function pingSoon() {
    clearTimeout(timer);
    timer = setTimeout(() => {
      link.send({ type: "ping" });
      timer = setTimeout(() => link.drop("unresponsive"), PONG_TIMEOUT_MS);
    }, PING_INTERVAL_MS);
  }

  const link: Link = new Link(options, "/feed", {
    opened() {}, // the server speaks first
    received(message) {
      pingSoon();
      if (message.type === "prompt") listener.entryChanged(message.prompt);
      else if (message.type === "activity") listener.activityChanged(message.activity);
      else if (message.type === "hello") {
        link.ready();
        listener.connected(message.instance, message.activity);
      }
    },
    lost() {
      clearTimeout(timer);
      listener.lost();
    },
    diagnosed: listener.diagnosed,
  });
  return link;
}
