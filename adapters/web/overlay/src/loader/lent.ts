// What the panel borrows from the loader, so that a page downloads and runs it once.
// The build has the panel's imports of these modules read from the loader, and fails on a name that is not here.

export { diagnose } from "../../../client/src/diagnose";
export { discover } from "../../../client/src/discovery";
export { CONNECT_TIMEOUT_MS, isOpen, Link } from "../../../client/src/link";
export { address, call } from "../../../client/src/server";
export { ownTag } from "./tag";
