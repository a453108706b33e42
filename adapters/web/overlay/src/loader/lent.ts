// The panel uses the loader's copy of these, so that a page downloads and runs them only once. In the panel's bundle,
// the build replaces each module that defines one of them, and fails if the panel needs a name that is not listed here.

export {
  address,
  call,
  CONNECT_TIMEOUT_MS,
  Content,
  diagnose,
  discover,
  encodeResult,
  Handover,
  isOpen,
  Link,
} from "../../../client/src/internal";
export { committed, fiberOf, quickOrigin, recordedSite, stampOf } from "../locate/quick";
export { CONTROL, nameOf } from "../names";
export { screenBox } from "../screen";
export { adoptFrames, listenEverywhere, windows } from "../windows";
export { isProblem, labelOf } from "./steps";
export { ownTag } from "./tag";
