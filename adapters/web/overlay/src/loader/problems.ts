// Keeps the page's recent console errors and failed requests. Passwords are masked at once, since their fields may be
// gone later. Other secrets are masked by capture/errors.ts when a problem is read.

import { listen, notify } from "../../../client/src/internal";
import { hearErrors } from "../raised";
import { onEachWindow } from "../windows";
import { formatLog, show } from "./logged";
import { watchRequests, type Reply } from "./requests";
import type { Secrets } from "./secrets";
import type { Steps } from "./steps";

export type Problem = { kind: "error" | "request"; text: string; count: number; lastAt: number; reply?: Reply };

const KEPT_OF_EACH_KIND = 10;
/** This is far more than is ever shown, so a secret that is cut in half here, and so escapes masking, is not shown. */
const LONGEST_TEXT = 5000;

export class Problems {
  /** Oldest first. A problem never changes: another takes its place. */
  list: Problem[] = [];
  #listeners = new Set<() => void>();

  constructor(
    private secrets: Secrets,
    private steps: Steps,
  ) {}

  onChange = (listener: () => void) => listen(this.#listeners, listener);

  /** It never throws, since it runs inside the page's own calls. */
  add(kind: Problem["kind"], describe: () => string, replying?: Promise<Reply | undefined>) {
    const maskPasswords = this.secrets.passwordMasker();
    let text: string;
    try {
      text = maskPasswords(describe().slice(0, LONGEST_TEXT));
    } catch {
      text = "(a value that cannot be shown)";
    }
    this.steps.add({ kind, text });
    const earlier = this.list.find((problem) => problem.kind === kind && problem.text === text);
    const others = this.list.filter((problem) => problem !== earlier);
    const dropped = others.filter((problem) => problem.kind === kind).at(-KEPT_OF_EACH_KIND);
    const added = { kind, text, count: (earlier?.count ?? 0) + 1, lastAt: Date.now() };
    this.#set([...others.filter((problem) => problem !== dropped), added]);
    void replying?.then((reply) => {
      if (!reply) return;
      const replied = { ...added, reply: { ...reply, text: maskPasswords(reply.text) } };
      this.#set(this.list.map((problem) => (problem === added ? replied : problem)));
    });
  }

  #set(list: Problem[]) {
    this.list = list;
    notify(this.#listeners);
  }
}

export function watchProblems(secrets: Secrets, steps: Steps): Problems {
  const problems = new Problems(secrets, steps);
  /** A frame keeps its window through its loads, but mostly gets new globals. */
  const watched = new WeakSet<object>();
  onEachWindow((view) => {
    if (watched.has(view.Object)) return;
    watched.add(view.Object);
    const hearing = hearErrors(view);
    hearing.listener = ({ how, values }) =>
      problems.add("error", () => (how === "logged" ? formatLog(values) : `${how} ${show(values[0])}`));
    hearing.early.splice(0).forEach(hearing.listener);
    watchRequests(view, (method, url, outcome, reply) => {
      const describe = () => `${method.toUpperCase()} ${new URL(url, view.document.baseURI)} → ${outcome}`;
      problems.add("request", describe, reply);
    });
  });
  return problems;
}
