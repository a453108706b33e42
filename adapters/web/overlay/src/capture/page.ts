// Describes the page as a whole.

import { MASK, type Secrets } from "../loader/secrets";
import { screenBox } from "../screen";
import { clip, type Overlay } from "../shared";
import { maskSecrets } from "./mask";
import { is, rule } from "./maskRules";
import { looksRandom } from "./maskValues";

const LONGEST_URL = 2000;
const LONGEST_TITLE = 500;

export const maskAll = (text: string, secrets: Secrets) => maskSecrets(secrets.passwordMasker()(text));

/** As the server does, this also masks any parameter of a page's address that looks like a key, unless it is an id. */
export const maskAddress = (address: string) =>
  maskSecrets(address).replace(new RegExp(rule("addressParameter"), "g"), (all, name, value) =>
    looksRandom(value) && is("randomBody", value) && !/(^|[\W_])id$|I[dD]$/.test(name) ? all.replace(value, MASK) : all,
  );

export function tabOf({ secrets }: Overlay) {
  return {
    url: clip(maskAddress(secrets.passwordMasker()(location.href)), LONGEST_URL),
    title: clip(maskAll(document.title, secrets), LONGEST_TITLE),
  };
}

export function wordViewport(): string {
  const { x, y, width, height, hasGrown } = screenBox();
  const scheme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const overflow = hasGrown ? `; the page overflows sideways, to ${document.documentElement.scrollWidth}` : "";
  const scroll = `${Math.round(scrollX + x)},${Math.round(scrollY + y)}`;
  return `${width}×${height} at ${devicePixelRatio}x, scrolled to ${scroll}, prefers ${scheme}${overflow}`;
}
