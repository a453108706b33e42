import { useState } from "preact/hooks";
import { messageOf, Refusal, stop, type Entry, type ServerOptions, type StopState } from "../../client/src/internal";
import { actOnce } from "../buttons";
import { Icon } from "../Icon";
import { sentence } from "../words";

/** None of these says that the prompt has stopped. Only its entry can. */
const ASKED: Record<StopState, string> = {
  withdrawn: "",
  stopping: "Asked to stop. That takes effect at Claude's next step: a tool that is running finishes first.",
  telling: "This turn is not this prompt's alone, so it goes on. At its next step, Claude is told to drop the prompt.",
};
const UNSEEN = "Asked to stop. Claude Code has the prompt, and is to hold it back if it runs aiui's hooks.";

/** Returns the button that stops a prompt, and what there is to say of that, or "". */
export function useStop({ id, status, unanswered }: Entry, server: ServerOptions) {
  const [state, setState] = useState(() => recall(id));
  const [asking, setAsking] = useState(false);
  const [problem, setProblem] = useState("");

  async function ask() {
    if (asking || state) return;
    setAsking(true);
    setProblem("");
    try {
      const answer = await stop(id, server);
      remember(id, answer);
      setState(answer);
    } catch (error) {
      // A suspended server may yet read the request.
      setProblem(sentence(`${error instanceof Refusal ? "Not stopped" : "Stop got no answer"}: ${messageOf(error)}`));
    }
    setAsking(false);
  }

  function news(): string {
    if (unanswered) return "";
    if (status === "answered") return state ? "The answer came before the stop could take effect." : "";
    if (state === "stopping" && status !== "seen") return UNSEEN;
    return state ? ASKED[state] : problem;
  }

  const waiting = asking || state !== undefined;
  const button = (
    <button type="button" class="action stop" aria-disabled={waiting} onClick={actOnce(ask)}>
      <Icon name="stop" />
      {waiting ? "Stopping…" : "Stop"}
    </button>
  );
  return { button, news: news() };
}

// Claude's edits reload the very page that waits for them to stop.
const keyOf = (promptId: string) => `aiui-stop-${promptId}`;

function recall(promptId: string): StopState | undefined {
  try {
    return (sessionStorage.getItem(keyOf(promptId)) ?? undefined) as StopState | undefined;
  } catch {
    return undefined; // the page may not use storage
  }
}

function remember(promptId: string, state: StopState) {
  try {
    sessionStorage.setItem(keyOf(promptId), state);
  } catch {
    // After a reload, Stop is then offered again, which does no harm.
  }
}
