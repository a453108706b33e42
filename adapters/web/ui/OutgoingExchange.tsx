import { Action } from "./buttons";
import { OutgoingFile } from "./files";
import type { Outgoing } from "./outbox";
import { Byline, Problem, PromptText } from "./parts";
import { hasFailed } from "./rows";
import { standingOf, STANDINGS } from "./status";
import { sentence } from "./words";

type OutgoingProps = { item: Outgoing; onPutBack: () => void; onDiscard: () => void; onShowLog?: () => void };

/** A prompt that the history does not have: it is on its way, or it failed. */
export function OutgoingExchange({ item, onPutBack, onDiscard, onShowLog }: OutgoingProps) {
  const { state, error = "" } = item;
  const title = STANDINGS[standingOf(item)];
  const waysOut = (
    <>
      <Action onAct={onPutBack}>Put it back in the composer</Action>
      {onShowLog && <Action onAct={onShowLog}>Show log</Action>}
      <Action onAct={onDiscard}>Discard</Action>
    </>
  );
  return (
    <article class="exchange own" data-status={state}>
      <Byline at={item.at}>
        <span class="sender">You</span>
      </Byline>
      {item.files.length > 0 && (
        <ul class="files">
          {item.files.map((file) => (
            <OutgoingFile file={file} />
          ))}
        </ul>
      )}
      <PromptText text={item.text} />
      {hasFailed(item) ? (
        <Problem severity={state === "not-sent" ? "error" : "warning"} title={title} cause={sentence(error)}>
          {waysOut}
        </Problem>
      ) : (
        <p class="receipt">
          <span class="status">{progress(item)}</span>
        </p>
      )}
    </article>
  );
}

function progress({ state, files, uploadedBytes = 0 }: Outgoing): string {
  if (state === "queued") return "Waiting for the prompt before it…";
  if (state === "sent") return "Handed to the server";
  const totalBytes = files.reduce((sum, file) => sum + file.size, 0);
  return uploadedBytes > 0 && uploadedBytes < totalBytes
    ? `Sending… ${Math.floor((100 * uploadedBytes) / totalBytes)}%`
    : "Sending…";
}
