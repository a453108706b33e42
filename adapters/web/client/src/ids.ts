/** Returns 128 random bits in hex. crypto.randomUUID exists only in secure contexts. */
export function randomId(): string {
  return [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}
