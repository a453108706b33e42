import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { ServerOptions } from "../../../client/src/internal";
import type { Draft, Prompt } from "../../state/draft";
import { useStore } from "../../state/store";
import { DraftFiles } from "../files";
import { Icon } from "../Icon";
import { isEnter } from "../keys";
import { Comments } from "./Comments";
import { DictateButton } from "./recording";

type ComposerProps = {
  draft: Draft;
  onSend: (prompt: Prompt) => void;
  /** The server that takes dictation. Without one there is no button for it. */
  server?: ServerOptions;
  placeholder?: string;
  /** There is something to send even if the draft is empty. */
  ready?: boolean;
  /** Where files may be pasted and dropped. By default, the composer itself. */
  fileTarget?: HTMLElement;
  /** More buttons, beside Attach. Give them the class "tool". */
  children?: ComponentChildren;
};

/** Edits a draft. It takes the focus whenever draft.focus() is called, before it is drawn too. */
export function Composer(props: ComposerProps) {
  const { draft, onSend, server, placeholder = "Ask Claude…", ready, fileTarget, children } = props;
  const { text, files, comments, problem, recording, focusRequests } = useStore(draft);
  const form = useRef<HTMLFormElement>(null);
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const [dropping, setDropping] = useState(false);

  useEffect(() => acceptFiles(fileTarget ?? form.current!, draft, setDropping), [fileTarget, draft]);
  useLayoutEffect(() => {
    if (focusRequests > 0) field.current?.focus();
  }, [focusRequests]);

  async function submit(event: Event) {
    event.preventDefault();
    draft.focus();
    const prompt = await draft.take();
    if (prompt) onSend(prompt);
  }

  function onKeyDown(event: KeyboardEvent) {
    if (!isEnter(event) || event.shiftKey) return;
    // A phone's keyboard has no Shift+Enter, so there Enter starts a line, and the button sends.
    if (matchMedia("(pointer: coarse)").matches && !event.ctrlKey && !event.metaKey) return;
    // A key that is held down was pressed for something else, such as to end a dictation.
    if (event.repeat) event.preventDefault();
    else void submit(event);
  }

  function onPick({ currentTarget }: { currentTarget: HTMLInputElement }) {
    void draft.attach(currentTarget.files ?? []);
    currentTarget.value = "";
    draft.focus();
  }

  const empty = !text.trim() && files.length + comments.length === 0 && !recording && !ready;
  return (
    <form ref={form} class={dropping ? "composer dropping" : "composer"} onSubmit={submit}>
      {problem && (
        <p class="problem error" role="alert">
          <Icon name="warning" />
          {problem}
        </p>
      )}
      {comments.length > 0 && <Comments draft={draft} />}
      {files.length > 0 && <DraftFiles files={files} onRemove={(file) => draft.remove(file)} />}
      <textarea
        ref={field}
        rows={2}
        aria-label="Prompt"
        placeholder={placeholder}
        value={text}
        onInput={(event) => draft.setText(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <div class="tools">
        <input ref={picker} type="file" multiple hidden onChange={onPick} />
        <button type="button" class="tool" title="Attach files" onClick={() => picker.current?.click()}>
          <Icon name="attach" />
          <span class="label">Attach</span>
        </button>
        {children}
        {server && <DictateButton draft={draft} server={server} field={field} />}
        <span class="hint">Shift+Enter for a new line</span>
        <button class={empty ? "send empty" : "send"} aria-label="Send" title="Send (Enter)">
          <Icon name="up" />
        </button>
      </div>
    </form>
  );
}

/** Attaches the files that are pasted or dropped on target. Returns a function that stops this. */
function acceptFiles(target: HTMLElement, draft: Draft, showDropping: (dropping: boolean) => void): () => void {
  const stopped = new AbortController();
  const on = <Type extends keyof HTMLElementEventMap>(type: Type, handle: (event: HTMLElementEventMap[Type]) => void) =>
    target.addEventListener(type, handle, { signal: stopped.signal });
  on("paste", (event) => {
    if (!event.clipboardData?.files.length) return;
    // A spreadsheet copies its cells both as text and as a picture.
    if (!event.clipboardData.types.includes("text/plain")) event.preventDefault();
    void draft.attach(event.clipboardData.files);
  });
  on("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    showDropping(true);
  });
  on("dragleave", () => showDropping(false));
  on("drop", (event) => {
    showDropping(false);
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    void draft.attach(event.dataTransfer.files);
    draft.focus();
  });
  return () => stopped.abort();
}
