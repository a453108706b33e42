// Shows all that will go with the words. Each chip opens to the very text or picture that the model gets, and can be
// removed.

import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { actOnce, Icon, sentence, useStore } from "../../../ui";
import type { Pick } from "../capture/picks";
import type { Overlay } from "../shared";
import type { Evidence } from "./evidence";
import { isComposing } from "./keys";
import { partsOf, PICTURES_PART, type Part } from "./parts";
import { markedPicture, type Shot } from "./shots";

export function EvidenceList({
  evidence,
  overlay,
  onEdited,
}: {
  evidence: Evidence;
  overlay: Overlay;
  onEdited(): void;
}) {
  const [openId, setOpenId] = useState<string>();
  const { picks, shots, omitted, takingPicture, failure } = useStore(evidence);
  const parts = partsOf(evidence, overlay);
  const openPart = parts.find(({ id }) => id === openId);
  const openShot = shots.find(({ id }) => id === openId);

  function toggle(id: string) {
    setOpenId(id === openId ? undefined : id);
    void evidence.bringUpToDate();
  }

  function remove(id: string) {
    evidence.remove(id);
    onEdited();
  }

  function restore() {
    evidence.includeAll();
    onEdited();
  }

  const chip = (id: string, name: string, content: ComponentChildren) => (
    <>
      <button type="button" aria-expanded={id === openId} onClick={() => toggle(id)}>
        {content}
      </button>
      <RemoveButton name={name} onClick={() => remove(id)} />
    </>
  );
  const partChip = ({ id, number, label, detail }: Part) =>
    chip(
      id,
      number ? `pick ${number}` : label,
      <>
        {number && <span class="number">{number}</span>} <b>{label}</b> {detail && <span class="detail">{detail}</span>}
      </>,
    );
  const pickRow = (part: Part) => (
    <li key={part.id} class="pick">
      <span class="part">{partChip(part)}</span>
      <Note
        number={part.number!}
        note={part.note ?? ""}
        onChange={(note) => evidence.setNote(part.id, note)}
        onLastDone={onEdited}
      />
    </li>
  );
  const shotChip = (shot: Shot, index: number) =>
    chip(
      shot.id,
      shots.length > 1 ? `picture ${index + 1}` : "the picture",
      <>
        <MarkedPicture shot={shot} picks={picks} /> <b>{shots.length > 1 ? `Picture ${index + 1}` : "Picture"}</b>
      </>,
    );

  return (
    <div class="evidence">
      {openPart && <PartText part={openPart} onRemove={remove} />}
      {openShot && (
        <div class="preview">
          <MarkedPicture shot={openShot} picks={picks} large />
          {parts.find(({ id }) => id === PICTURES_PART)?.lines[shots.indexOf(openShot)].text}
        </div>
      )}
      <ul aria-label="Sent with your message">
        {parts.filter((part) => part.number).map(pickRow)}
        {/* A picture that is about to be replaced cannot be removed. */}
        {!takingPicture &&
          shots.map((shot, index) => (
            <li key={shot.id} class="part">
              {shotChip(shot, index)}
            </li>
          ))}
        {takingPicture && <li class="part pending">Picture…</li>}
        {parts
          .filter((part) => !part.number && part.id !== PICTURES_PART)
          .map((part) => (
            <li key={part.id} class={part.trouble ? "part trouble" : "part"}>
              {partChip(part)}
            </li>
          ))}
        {omitted.length > 0 && (
          <li>
            <button type="button" class="action" onClick={restore}>
              Restore
            </button>
          </li>
        )}
      </ul>
      {failure && (
        <p class="problem warning" role="alert">
          <Icon name="warning" />
          {sentence(failure)}
        </p>
      )}
    </div>
  );
}

function PartText({ part, onRemove }: { part: Part; onRemove(id: string): void }) {
  return (
    <div class="preview" role="group" aria-label={part.heading} tabIndex={0}>
      <b>{part.heading}</b>
      {part.lines.map(({ id, text }) => (
        <div class="line">
          <span>{text}</span>
          {id && <RemoveButton name="this line" onClick={() => onRemove(id)} />}
        </div>
      ))}
    </div>
  );
}

function RemoveButton({ name, onClick }: { name: string; onClick(): void }) {
  return (
    <button type="button" class="remove" aria-label={`Remove ${name}`} title="Remove" onClick={actOnce(onClick)}>
      <Icon name="close" />
    </button>
  );
}

function MarkedPicture({ shot, picks, large }: { shot: Shot; picks: Pick[]; large?: boolean }) {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    const made = markedPicture(shot, picks).then(URL.createObjectURL);
    void made.then(setUrl);
    return () => void made.then(URL.revokeObjectURL);
  }, [shot, picks.map(({ id }) => id).join()]);
  if (!large) return <img src={url} alt="" />; // it keeps its room meanwhile, so that the chip's × does not move
  if (!url) return null;
  return (
    <a href={url} target="_blank" rel="noopener" title="Open at full size">
      <img src={url} alt="The picture that Claude will get" />
    </a>
  );
}

type NoteProps = { number: number; note: string; onChange(note: string): void; onLastDone(): void };

/** The user's words on one pick. Enter goes on to the next pick's. */
function Note({ number, note, onChange, onLastDone }: NoteProps) {
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || isComposing(event)) return;
    event.preventDefault();
    const next = (event.currentTarget as Element).closest("li")!.nextElementSibling?.querySelector("input");
    if (next) next.focus();
    else onLastDone();
  }

  return (
    <input
      class="pick-note"
      aria-label={`Note on pick ${number}`}
      placeholder="Add a note…"
      value={note}
      onInput={(event) => onChange(event.currentTarget.value)}
      onKeyDown={onKeyDown}
    />
  );
}
