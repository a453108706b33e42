export async function POST(request: Request): Promise<Response> {
  const cause = new Error("the store is closed");
  const sent = { body: await request.text() };
  throw Object.assign(new RangeError("no tea is left", { cause }), { sent });
}
