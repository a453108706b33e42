import { ChannelError, type Status } from "./errors";
import { notify } from "./listeners";
import type { Activity, Question, Standing, Step } from "./work";

type Wait = Pick<Standing, "position" | "waiting">;

export type FollowOptions = {
  /**
   * Gets each status, and the text of each progress note. A status comes again when `position` or `waiting` changes. A
   * last call with `provisional` means that the time ran out while the prompt's background work still ran: the result
   * is then the latest note, and the answer may yet come.
   */
  onProgress?: (progress: { promptId: string; status: Status; text?: string; provisional?: true } & Wait) => void;
  /** Gets what Claude is doing, from when that is first known until the answer. */
  onActivity?: (activity: Activity) => void;
  /** Gets each use of a tool for this prompt, as it starts and as it ends. */
  onStep?: (step: Step) => void;
  /** Gets the questions that Claude asks in this prompt's turn, for `answer`, and an empty list once they are over. */
  onQuestions?: (asked: { promptId: string; questions: Question[] }) => void;
  /** Ends the wait. A prompt that has gone out still stands, until `stop` is called. */
  signal?: AbortSignal;
  /** How long to wait for the answer. By default 10 minutes. */
  timeoutMs?: number;
};

/** The server sends steps and questions only to a follower that asks for the prompt's work. */
export const wantsWork = ({ onStep, onQuestions }: FollowOptions) => Boolean(onStep ?? onQuestions);

/** How a wait ended: with the answer, or with why there is none. */
export type Ending = string | ChannelError;

/**
 * What is known of one prompt. It takes the server's updates, from a socket or over HTTP, and reports each to the
 * caller only once.
 */
export class Progress {
  status: Status | undefined;
  #wait: Wait = {};
  #notesTold = 0;
  #notesToSkip = 0;
  #stepsTold = new Map<number, Step["state"]>();
  #questionsTold = "[]";
  #options: FollowOptions;

  constructor(
    options: FollowOptions,
    public promptId?: string,
  ) {
    this.#options = options;
  }

  /** Call this before the server repeats the prompt's updates from the first. */
  expectReplay() {
    this.#notesToSkip = this.#notesTold;
  }

  /** Returns the ending, if this update is one. */
  apply(update: { kind: string; [field: string]: any }): Ending | undefined {
    this.promptId ??= update.promptId;
    if (update.kind === "activity") notify([this.#options.onActivity], update.activity);
    else if (update.kind === "step") this.#step(update.step);
    else if (update.kind === "questions") this.#questions(update.questions ?? []);
    else if (update.kind === "status") this.#setStatus(update.status, update.position, update.waiting);
    else if (update.kind === "unanswered")
      return this.failure(update.status === "not-sent" ? "not-sent" : "unanswered", update.error);
    else if (update.kind === "reply") return this.#reply(update.text, update.final, update.provisional);
    return undefined;
  }

  failure(outcome: ChannelError["outcome"], message: string): ChannelError {
    return new ChannelError(outcome, message, this);
  }

  /** A prompt that was last known to be queued may have gone to Claude since, or may have ended with its server. */
  serverLost(message: string): ChannelError {
    return this.failure(this.status === "queued" ? "unknown" : "unanswered", message);
  }

  /** A status can go back, as when a prompt that Claude Code did not take is queued again. */
  #setStatus(status: Status | "not-sent", position?: number, waiting?: string) {
    if (status === "not-sent") return; // the ending that follows tells of that
    if (status === this.status && position === this.#wait.position && waiting === this.#wait.waiting) return;
    this.status = status;
    this.#wait = { ...(position && { position }), ...(waiting && { waiting }) };
    this.#tell(this.#wait);
  }

  #step(step: Step) {
    if (this.#stepsTold.get(step.index) === step.state) return;
    this.#stepsTold.set(step.index, step.state);
    notify([this.#options.onStep], step);
  }

  #questions(questions: Question[]) {
    const told = JSON.stringify(questions);
    if (told === this.#questionsTold) return;
    this.#questionsTold = told;
    notify([this.#options.onQuestions], { promptId: this.promptId!, questions });
  }

  #reply(text: string, final: boolean, provisional?: true): string | undefined {
    if (provisional) this.#tell({ provisional });
    if (final) return text;
    if (this.#notesToSkip > 0) {
      this.#notesToSkip--;
    } else {
      this.#notesTold++;
      this.#tell({ text });
    }
    return undefined;
  }

  #tell(news: { text?: string; provisional?: true } & Wait) {
    const { promptId, status = "seen" } = this;
    if (promptId) notify([this.#options.onProgress], { promptId, status, ...news });
  }
}
