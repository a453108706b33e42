export function POST(): Response {
  throw new RangeError("no tea is left");
}
