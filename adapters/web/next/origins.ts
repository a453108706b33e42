// Which pages may call our server: those that may call Next's own.

export function isAllowed(origin: string, allowedDevOrigins: string[]): boolean {
  if (!URL.canParse(origin)) return false;
  const { hostname } = new URL(origin);
  const patterns = ["localhost", "**.localhost", "127.0.0.1", "[::1]", ...allowedDevOrigins];
  return patterns.some((pattern) => matches(hostname, pattern.toLowerCase()));
}

/**
 * Follows Next's rules. The label `*` stands for any one label, and a first label `**` for one or more. A wildcard
 * alone, or as part of a label, matches nothing.
 */
function matches(hostname: string, pattern: string): boolean {
  const wanted = pattern.split(".");
  if (wanted.length === 1) return hostname === pattern;
  const labels = hostname.split(".");
  const compared = wanted[0] === "**" ? labels.slice(-wanted.length) : labels;
  const fits = (label: string, index: number) =>
    label === compared[index] || label === "*" || (label === "**" && index === 0);
  return compared.length === wanted.length && wanted.every(fits);
}
