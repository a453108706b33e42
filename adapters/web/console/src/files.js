import { element } from "./dom.js";

/** @type {WeakMap<File, string>} */
const previews = new WeakMap();

/** @param {File} file */
function previewOf(file) {
  if (!previews.has(file)) previews.set(file, URL.createObjectURL(file));
  return previews.get(file);
}

/** @param {number} bytes */
function sizeOf(bytes) {
  if (bytes < 1000) return `${bytes} B`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** @type {(file: File, remove?: () => void) => HTMLLIElement} */
export function fileChip(file, remove) {
  // An SVG can hold script, which would run as the console if its preview were opened in a tab.
  const isImage = /^image\/(png|jpeg|gif|webp)$/.test(file.type);
  return element("li", {},
    isImage && element("img", { src: previewOf(file), alt: "" }),
    file.type.startsWith("audio/") && element("audio", { src: previewOf(file), controls: true }),
    element("span", { className: "name" }, file.name),
    element("span", { className: "size" }, sizeOf(file.size)),
    remove && element("button", { type: "button", ariaLabel: `Remove ${file.name}`, onclick: remove }, "×"));
}
