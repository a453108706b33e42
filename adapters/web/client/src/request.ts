/** Marks the options of a request as ours, so that the overlay does not count its failure among the page's. */
export const OWN_REQUEST = Symbol.for("aiui.ownRequest");

export const request = (url: string, options?: RequestInit) => fetch(url, { ...options, [OWN_REQUEST]: true } as RequestInit);
