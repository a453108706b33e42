import { useState } from "preact/hooks";
import type { ChangedFile, ServerOptions, Work } from "../../client/src/internal";
import { Action } from "../buttons";
import { byNeed } from "../byNeed";
import { Icon } from "../Icon";
import { counted } from "../words";
import { reveal } from "./reveal";

const FileDiff = byNeed(
  () => import("./FileDiff"),
  (_, failed) => <p class="detail">{failed ? "The diff cannot be shown until the server is back." : "Loading…"}</p>,
);

const FOLDED_FILES = 6;

type Source = { promptId: string; server: ServerOptions };

/** The files that were changed for a prompt, and what that list cannot know. */
export function Changes({ work, onUndo, ...source }: Source & { work: Work; onUndo: () => void }) {
  const { files, ranCommands, omittedFiles } = work;
  const [all, setAll] = useState(false);
  if (files.length === 0) return ranCommands ? <p class="detail">Commands may have changed files.</p> : null;
  const shown = all ? files : files.slice(0, FOLDED_FILES);
  return (
    <div class="changes" role="group" aria-label="Changed files">
      <p class="tally">
        {omittedFiles ? "More than " : ""}
        {counted(files.length, "file")} changed
        <Action onAct={onUndo}>
          <Icon name="undo" />
          Ask to undo
        </Action>
      </p>
      <ul>
        {shown.map((file) => (
          <FileRow key={file.path} file={file} {...source} />
        ))}
      </ul>
      {files.length > FOLDED_FILES && (
        <button type="button" class="action" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? "Show fewer" : `Show ${files.length - FOLDED_FILES} more`}
        </button>
      )}
      {ranCommands && <p class="detail">Commands may have changed other files.</p>}
    </div>
  );
}

function FileRow({ file, ...source }: Source & { file: ChangedFile }) {
  const { path, added, removed, hidden } = file;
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
            Its content is not kept: it is outside the project, or named like a secret.
          </p>
        ) : (
          <FileDiff file={file} {...source} />
        ))}
    </li>
  );
}
