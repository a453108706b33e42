import { useState } from "preact/hooks";
import { messageOf, Refusal, stop, type Entry, type ServerOptions, type StopState } from "../../../client/src/internal";
import { recall, remember } from "../../storage/session";
import { sentence } from "../../words";
import { actOnce } from "../buttons";
import { Icon } from "../Icon";

/** None of these says that the prompt has stopped, since only its entry in the history can show that. */
const ASKED: Record<StopState, string> = {
  withdrawn: "",
  stopping: "Asked to stop. That takes effect at Claude's next step: a tool that is running finishes first.",
  telling: "This turn is not this prompt's alone, so it goes on. At its next step, Claude is told to drop the prompt.",
};
const UNSEEN = "Asked to stop. Claude Code has the prompt, and is to hold it back if it runs aiui's hooks.";

/** Returns the button that stops a prompt, and a message on how the request stands, which may be "". */
export function useStop({ id, status, unanswered }: Entry, server: ServerOptions) {
  // The request is stored, since Claude's edits may reload the page before the stop takes effect.
  const storageKey = `aiui-stop-${id}`;
  const [state, setState] = useState(() => recall(storageKey) as StopState | undefined);
  const [asking, setAsking] = useState(false);
  const [problem, setProblem] = useState("");

  async function ask() {
    if (asking || state) return;
    setAsking(true);
    setProblem("");
    try {
      const answer = await stop(id, server);
      remember(storageKey, answer);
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
