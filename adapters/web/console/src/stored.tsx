// The prompts' files, from the server.

import { useEffect, useState } from "preact/hooks";
import { call, credentialOf, type StoredFile } from "../../client/src/internal";
import { actOnce, Icon, isPicture, isPlayable, SentFile, type StoredFiles } from "../../ui";
import { fileUrl, server } from "./routes";

type FileProps = { promptId: string; index: number; file: StoredFile };

export const storedFiles: StoredFiles = {
  View: StoredFileView,
  fetch: (promptId, index) => fetchFile(`${fileUrl(promptId, index)}?original=true`),
};

async function fetchFile(url: string): Promise<Blob | undefined> {
  const response = await call(server, url);
  if (response.status === 404) return undefined;
  if (!response.ok) throw new Error(`the server answered with status ${response.status}`);
  return response.blob();
}

/** An element's own request cannot carry a token, so a paired console fetches each file itself. */
function StoredFileView(props: FileProps) {
  return credentialOf(server) ? (
    <FetchedFile {...props} />
  ) : (
    <SentFile {...props.file} url={fileUrl(props.promptId, props.index)} />
  );
}

/** A picture is fetched at once, and any other file on a click. The server never gives a type that can run script. */
function FetchedFile({ promptId, index, file }: FileProps) {
  const { name, type } = file;
  const [url, setUrl] = useState<string>();
  const [failed, setFailed] = useState(false);
  useEffect(() => () => url && URL.revokeObjectURL(url), [url]);
  useEffect(() => {
    if (isPicture(type)) void load();
  }, []);

  async function load() {
    const content = await fetchFile(fileUrl(promptId, index)).catch(() => undefined); // the chip says so
    setFailed(!content);
    if (!content) return;
    const href = URL.createObjectURL(content);
    setUrl(href);
    if (!isPicture(type) && !isPlayable(type))
      Object.assign(document.createElement("a"), { href, download: name }).click();
  }

  if (url) return <SentFile {...file} url={url} />;
  if (isPicture(type) && !failed)
    return (
      <li class="picture">
        <div class="loading" />
      </li>
    );
  return (
    <li class="chip">
      <Icon name="file" />
      <button type="button" class="name" onClick={actOnce(load)}>
        {name}
      </button>
      {failed && <span class="detail">cannot be fetched</span>}
    </li>
  );
}
