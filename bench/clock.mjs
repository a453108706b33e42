/**
 * Returns a function that runs some work, and gives the processor time that the page's main thread took meanwhile, in
 * milliseconds.
 */
export async function pageClock(page) {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const now = async () =>
    1000 * (await devtools.send("Performance.getMetrics")).metrics.find(({ name }) => name === "TaskDuration").value;
  return async (work) => {
    const before = await now();
    await work();
    return (await now()) - before;
  };
}
