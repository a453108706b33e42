import { captureScreen, recordAudio } from "./capture.js";
import { byId, showMessage } from "./dom.js";
import { fileChip } from "./files.js";

const form = byId("composer", HTMLFormElement);
const text = byId("text", HTMLTextAreaElement);
const picker = byId("picker", HTMLInputElement);
const record = byId("record", HTMLButtonElement);
const problem = byId("composer-error", HTMLElement);
const dropZone = byId("conversation", HTMLElement);

/** @type {File[]} */
let files = [];
/** @type {{stop(): void, attached: Promise<void>} | undefined} */
let recording;

/** @param {File[]} next */
function setFiles(next) {
  files = next;
  showMessage(problem, "");
  const remove = (/** @type {File} */ file) => {
    setFiles(files.filter((other) => other !== file));
    text.focus();
  };
  byId("attachments", HTMLElement).replaceChildren(...files.map((file) => fileChip(file, () => remove(file))));
}

/** @param {Iterable<File>} more */
const attach = (more) => setFiles([...files, ...more]);

/** @type {(what: string, attempt: () => Promise<void>) => Promise<void>} */
async function explaining(what, attempt) {
  try {
    await attempt();
  } catch (error) {
    const declined = error instanceof DOMException && error.name === "NotAllowedError";
    showMessage(problem, `${what}: ${declined ? "permission was not given." : error instanceof Error ? error.message : error}`);
  }
}

/** @param {boolean} on */
function showRecording(on) {
  record.ariaPressed = String(on);
  record.lastElementChild?.replaceChildren(on ? "Stop" : "Record");
}

async function toggleRecording() {
  if (recording) return recording.stop();
  record.disabled = true;
  const { stop, file } = await recordAudio().finally(() => (record.disabled = false));
  record.focus();
  showRecording(true);
  const attached = file.then((recorded) => {
    recording = undefined;
    showRecording(false);
    attach([recorded]);
  });
  recording = { stop, attached };
}

/**
 * Puts a prompt that was not sent back in the composer, beside whatever is there.
 * @type {(prompt: string, attached: File[]) => void}
 */
export function restore(prompt, attached) {
  text.value = [prompt, text.value].filter(Boolean).join("\n");
  attach(attached);
  text.focus();
}

/** @param {(text: string, files: File[]) => void} send */
export function startComposer(send) {
  form.onsubmit = async (event) => {
    event.preventDefault();
    recording?.stop();
    await recording?.attached;
    if (!text.value.trim() && files.length === 0) return showMessage(problem, "Write a prompt or attach a file first.");
    send(text.value, files);
    text.value = "";
    setFiles([]);
    text.focus();
  };
  text.oninput = () => showMessage(problem, "");
  text.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  };

  byId("attach", HTMLButtonElement).onclick = () => picker.click();
  picker.onchange = () => {
    attach(picker.files ?? []);
    picker.value = "";
  };
  const capture = byId("capture", HTMLButtonElement);
  capture.hidden = !navigator.mediaDevices?.getDisplayMedia;
  capture.onclick = () => explaining("The screen was not captured", async () => attach([await captureScreen()]));
  record.onclick = () => explaining("Nothing was recorded", toggleRecording);

  document.addEventListener("paste", (event) => {
    if (!event.clipboardData?.files.length) return;
    // A spreadsheet copies its cells both as text and as a picture.
    if (!event.clipboardData.types.includes("text/plain")) event.preventDefault();
    attach(event.clipboardData.files);
  });
  document.addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    dropZone.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => dropZone.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    dropZone.classList.remove("dropping");
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    attach(event.dataTransfer.files);
  });
}
