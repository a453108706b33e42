// Files, as the composer and the conversation show them.

import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { fileSize } from "../words";
import { actOnce } from "./buttons";
import { Icon } from "./Icon";

/** An SVG is left out: it can hold script, which would run as this page if its URL were opened in a tab. */
export const isPicture = (type: string) => /^image\/(png|jpeg|gif|webp)$/.test(type);
export const isPlayable = (type: string) => /^(audio|video)\//.test(type);

/** Returns a URL for a file that can be shown safely, for as long as the component is drawn. */
function usePreviewUrl(file: File): string | undefined {
  const url = useMemo(
    () => (isPicture(file.type) || isPlayable(file.type) ? URL.createObjectURL(file) : undefined),
    [file],
  );
  useEffect(() => () => url && URL.revokeObjectURL(url), [url]);
  return url;
}

/** A file of a prompt that has been sent. With no URL, only its name is shown. */
export function SentFile({ name, type, url }: { name: string; type: string; url?: string }) {
  const [failedUrl, setFailedUrl] = useState<string>();
  const onError = () => setFailedUrl(url);
  if (url && url !== failedUrl) {
    if (isPicture(type)) {
      return (
        <li class="picture">
          <a href={url} target="_blank" rel="noopener" title={name}>
            <img src={url} alt={name} loading="lazy" onError={onError} />
          </a>
        </li>
      );
    }
    if (type.startsWith("audio/"))
      return (
        <li>
          <audio src={url} controls preload="none" aria-label={name} title={name} onError={onError} />
        </li>
      );
    if (type.startsWith("video/"))
      return (
        <li class="picture">
          <video src={url} controls preload="none" aria-label={name} title={name} onError={onError} />
        </li>
      );
  }
  return (
    <li class="chip">
      <Icon name="file" />
      {url ? (
        <a class="name" href={url} download={name}>
          {name}
        </a>
      ) : (
        <span class="name">{name}</span>
      )}
      {url && url === failedUrl && <span class="detail">cannot be shown</span>}
    </li>
  );
}

export function OutgoingFile({ file }: { file: File }) {
  return <SentFile name={file.name} type={file.type} url={usePreviewUrl(file)} />;
}

/** More files than this may not all be in view, so their number is shown. */
const UNCOUNTED_FILES = 2;

export function DraftFiles({ files, onRemove }: { files: readonly File[]; onRemove: (file: File) => void }) {
  const list = useRef<HTMLUListElement>(null);
  const known = useRef(0);
  useLayoutEffect(() => {
    if (files.length > known.current) list.current?.scrollTo({ top: list.current.scrollHeight });
    known.current = files.length;
  }, [files]);
  return (
    <>
      {files.length > UNCOUNTED_FILES && (
        <p class="count detail">
          {files.length} files, {fileSize(files.reduce((sum, { size }) => sum + size, 0))}
        </p>
      )}
      <ul ref={list} class="files" aria-label="Attachments">
        {files.map((file) => (
          <DraftFile key={file} file={file} onRemove={() => onRemove(file)} />
        ))}
      </ul>
    </>
  );
}

function DraftFile({ file, onRemove }: { file: File; onRemove: () => void }) {
  const url = usePreviewUrl(file);
  return (
    <li class="chip">
      {isPicture(file.type) ? <img src={url} alt="" /> : <Icon name="file" />}
      <span class="name" title={file.name}>
        {file.name}
      </span>
      {file.type.startsWith("audio/") && <audio src={url} controls aria-label={file.name} />}
      <span class="detail">{fileSize(file.size)}</span>
      <button type="button" class="remove" aria-label={`Remove ${file.name}`} onClick={actOnce(onRemove)}>
        <Icon name="close" />
      </button>
    </li>
  );
}
