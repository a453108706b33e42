import { useState } from "preact/hooks";
import type { ChangedFile, Entry, ServerOptions, Work } from "../../../client/src/internal";
import { mention } from "../../state/entry";
import { counted } from "../../words";
import { Action, reveal } from "../buttons";
import { byNeed } from "../byNeed";
import { Icon } from "../Icon";

const FileDiff = byNeed(
  () => import("./FileDiff"),
  (_, failed) => <p class="detail">{failed ? "The diff cannot be shown until the server is back." : "Loading…"}</p>,
);

const FOLDED_FILES = 6;

type Source = { promptId: string; server: ServerOptions };

/** Lists the files that were changed for a prompt, and says so if commands may have changed others. */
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

const QUOTED_CHARACTERS = 120;

/**
 * Returns the text of a prompt that asks Claude to undo an earlier prompt's changes. The earlier one may have come from
 * a page or a webhook, while this one speaks for the user. So it quotes only the start of the instruction, and none of
 * the data.
 */
export function undoPrompt(entry: Entry): string {
  const { id, work } = entry;
  const start = mention(entry, QUOTED_CHARACTERS);
  const prompt = start ? `${start} (${id})` : id;
  return [
    `Undo the changes that you made for the prompt ${prompt}, and keep all others. They are in:`,
    ...(work?.files ?? []).map(({ path }) => `- ${/\p{C}/u.test(path) ? JSON.stringify(path) : path}`),
    ...(work?.omittedFiles ? ["- further files, which are not listed"] : []),
    ...(work?.ranCommands ? ["Commands that you ran for it may have changed other files."] : []),
  ].join("\n");
}
