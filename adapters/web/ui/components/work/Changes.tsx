import { useState } from "preact/hooks";
import type { ChangedFile, Entry, ServerOptions, Work } from "../../../client/src/internal";
import type { Draft } from "../../state/draft";
import { counted, sentence } from "../../words";
import { reveal } from "../buttons";
import { byNeed } from "../byNeed";
import { Icon } from "../Icon";
import { Undo } from "./Undo";

const FileDiff = byNeed(
  () => import("./FileDiff"),
  (_, failed) => <p class="detail">{failed ? "The diff cannot be shown until the server is back." : "Loading…"}</p>,
);

const FOLDED_FILES = 6;

type Source = { entry: Entry; server: ServerOptions; draft: Draft };

/** Lists the files that were changed for a prompt, and says why the list may be short. */
export function Changes({ work, ...source }: Source & { work: Work }) {
  const { files, incomplete, omittedFiles, undone } = work;
  const [all, setAll] = useState(false);
  if (files.length === 0)
    return incomplete ? <p class="detail">{sentence(`Files may have changed: ${incomplete}`)}</p> : null;
  const shown = all ? files : files.slice(0, FOLDED_FILES);
  return (
    <div class="changes" role="group" aria-label="Changed files" data-undone={undone} tabIndex={-1}>
      <Undo work={work} {...source}>
        {omittedFiles ? "More than " : ""}
        {counted(files.length, "file")} changed
      </Undo>
      <ul class="changed">
        {shown.map((file) => (
          <FileRow key={file.path} file={file} {...source} />
        ))}
      </ul>
      {files.length > FOLDED_FILES && (
        <button type="button" class="action" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? "Show fewer" : `Show ${files.length - FOLDED_FILES} more`}
        </button>
      )}
      {incomplete && <p class="detail">{sentence(`This list may lack some: ${incomplete}`)}</p>}
    </div>
  );
}

function FileRow({ file, ...source }: Source & { file: ChangedFile }) {
  const { path, added, removed, hidden } = file;
  const facts = factsAbout(file).join(", ");
  const [unfolded, setUnfolded] = useState(false);
  return (
    <li>
      <button type="button" class="file" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
        <Icon name="fold" />
        <bdi>
          {path.split(/(?<=\/)/).map((part) => (
            <>
              {part}
              <wbr />
            </>
          ))}
          {facts && <span class="facts"> {facts}</span>}
        </bdi>{" "}
        {(added ?? removed) !== undefined && (
          <span class="counts">
            <ins>+{added ?? 0}</ins> <del>−{removed ?? 0}</del>
          </span>
        )}
      </button>
      {unfolded &&
        (hidden ? (
          <p ref={reveal} class="detail">
            Its content is not kept: it is outside the project, or holds credentials.
          </p>
        ) : (
          <FileDiff file={file} {...source} />
        ))}
    </li>
  );
}

function factsAbout({ created, deleted, binary, mode, byCommand, notKept }: ChangedFile): string[] {
  return [
    created && "new",
    deleted && "deleted",
    binary && "binary",
    mode && `mode ${mode}`,
    byCommand && "while a command ran",
    notKept && "no copy to undo it",
  ].filter((fact) => typeof fact === "string");
}
