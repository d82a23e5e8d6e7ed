/** In milliseconds. */
const GRACE = 1000;

/** For a command that is over. A socket or a timer that an observer left open would keep the process for ever. */
export function endDespiteObservers(): void {
  const drained = (stream: NodeJS.WriteStream) => new Promise((resolve) => stream.write("", resolve));
  const end = () =>
    void Promise.all([process.stdout, process.stderr].map(drained)).then(() => process.exit());
  setTimeout(end, GRACE).unref();
}
