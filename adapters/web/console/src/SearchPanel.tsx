import { useEffect, useRef, useState } from "preact/hooks";
import { awaitJSON, messageOf, type Entry, type History } from "../../client/src/internal";
import { Action, sentence, shortTime } from "../../ui";
import { mention } from "../../ui/state/entry";
import { server } from "./routes";

const PAGE_SIZE = 30;
/** The search begins once the user has stopped typing for this long. */
const PAUSE_MS = 250;
/** The conversation loads this many prompts at a time on its way to one that was found. */
const LOADED_AT_A_TIME = 500;
const TITLE_CHARACTERS = 90;
const CONTEXT_CHARACTERS = 40;

/** `ended` is set once the history has no more matches. */
type Found = { pattern: string; entries: Entry[]; ended: boolean };

const escaped = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Searches the whole history, newest first. onFound gets a chosen prompt once the history has loaded it. */
export function SearchPanel({ history, onFound }: { history: History; onFound: (id: string) => void }) {
  const [text, setText] = useState("");
  const [isRegexp, setIsRegexp] = useState(false);
  const [found, setFound] = useState<Found>();
  const [problem, setProblem] = useState("");
  const [busy, setBusy] = useState<"Searching…" | "Loading the conversation as far as that prompt…">();
  const task = useRef<AbortController | undefined>(undefined);
  const pattern = isRegexp || !text ? text : `(?i)${escaped(text)}`;

  /** Runs one task at a time, and shows how it stands. */
  async function run(words: typeof busy, work: (signal: AbortSignal) => Promise<void>) {
    task.current?.abort();
    task.current = new AbortController();
    const { signal } = task.current;
    setBusy(words);
    setProblem("");
    await work(signal).catch(
      (error) => signal.aborted || setProblem(sentence(messageOf(error).replace("?grep: ", ""))),
    );
    if (!signal.aborted) setBusy(undefined);
  }

  const search = (earlier: Entry[] = []) =>
    run("Searching…", async (signal) => {
      const entries = await fetchMatches(pattern, earlier.at(-1)?.id, signal);
      setFound({ pattern, entries: [...earlier, ...entries], ended: entries.length === 0 || isLastPage(entries) });
    });
  const show = (id: string) =>
    run("Loading the conversation as far as that prompt…", async (signal) => {
      await loadAsFarAs(history, id, signal);
      onFound(id);
    });

  useEffect(() => {
    setBusy(undefined);
    setProblem("");
    const timer = pattern ? setTimeout(search, PAUSE_MS) : undefined;
    return () => {
      clearTimeout(timer);
      task.current?.abort();
    };
  }, [pattern]);

  const { entries = [], ended = false } = found?.pattern === pattern ? found : {};
  return (
    <>
      <form
        class="log-bar"
        role="search"
        onSubmit={(event) => {
          event.preventDefault();
          if (pattern) void search();
        }}
      >
        <input
          type="search"
          aria-label="Search the history"
          placeholder="Prompts, answers and files' names"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <label>
          <input type="checkbox" checked={isRegexp} onChange={() => setIsRegexp(!isRegexp)} />
          Regexp
        </label>
      </form>
      <div class="pages found">
        <p class="detail" role="status">
          {problem || busy || (ended && entries.length === 0 && "No prompt matches.")}
        </p>
        <ul aria-label="Matches">
          {entries.map((entry) => (
            <li key={entry.id}>
              <button type="button" onClick={() => show(entry.id)}>
                <span class="title">{mention(entry, TITLE_CHARACTERS) || entry.files[0]?.name}</span>
                <time class="detail" dateTime={entry.at}>
                  {shortTime(new Date(entry.at))}
                </time>
                {!isRegexp && <Excerpt entry={entry} text={text} />}
              </button>
            </li>
          ))}
        </ul>
        {entries.length > 0 && !ended && <Action onAct={() => search(entries)}>Find older ones</Action>}
      </div>
    </>
  );
}

async function fetchMatches(grep: string, before: string | undefined, signal: AbortSignal): Promise<Entry[]> {
  const query = new URLSearchParams({ grep, limit: String(PAGE_SIZE), ...(before && { before }) });
  return (await awaitJSON<{ prompts: Entry[] }>(server, `/prompts?${query}`, { signal })).prompts;
}

/** The server also cuts a page short once it has several megabytes, so only a small one proves the end. */
const isLastPage = (entries: Entry[]) => entries.length < PAGE_SIZE && JSON.stringify(entries).length < 1e6;

async function loadAsFarAs(history: History, id: string, signal: AbortSignal) {
  let caughtUp = false; // the feed does not tell of a prompt that another session of this folder has taken
  while (!history.snapshot.entries.some((entry) => entry.id === id)) {
    const { entries, hasOlder, connection } = history.snapshot;
    if (connection !== "open") throw new Error("there is no connection to the server");
    if (caughtUp && !hasOlder) throw new Error("that prompt is no longer in the history");
    await (caughtUp ? history.loadOlder(LOADED_AT_A_TIME) : history.catchUp());
    caughtUp = true;
    signal.throwIfAborted();
    if (history.snapshot.error) throw new Error(history.snapshot.error);
    if (history.snapshot.entries === entries) await new Promise(requestAnimationFrame); // another fetch is under way
  }
}

/** Shows the first place that has the text, with the words around it. */
function Excerpt({ entry, text }: { entry: Entry; text: string }) {
  const literal = new RegExp(escaped(text), "iu");
  const files = entry.files.flatMap(({ name, transcript = "" }) => [name, transcript]);
  const places = [...entry.replies.map((reply) => reply.text), ...files, entry.text];
  const match = places.map((place) => literal.exec(place)).find(Boolean);
  if (!match) return null;
  const { input, index } = match;
  const [start, end] = [Math.max(index - CONTEXT_CHARACTERS, 0), index + match[0].length];
  return (
    <span class="detail excerpt">
      {start > 0 && "…"}
      {input.slice(start, index)}
      <b>{match[0]}</b>
      {input.slice(end, end + CONTEXT_CHARACTERS)}
      {input.length > end + CONTEXT_CHARACTERS && "…"}
    </span>
  );
}
