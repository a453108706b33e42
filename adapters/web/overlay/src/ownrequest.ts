/**
 * Marks the options of a fetch that a library makes for the overlay, so that its failure is not counted among the
 * page's.
 */
export const OWN_REQUEST = Symbol.for("aiui.ownRequest");
