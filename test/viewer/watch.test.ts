import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Watch } from "../../bin/viewer/watch.ts";

const MINUTE = 60_000;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function watchBucket() {
  const bucket = { version: "1", isDown: false };
  const list = vi.fn(async () => {
    if (bucket.isDown) throw new Error("down");
    return [{ key: "log/1.json", version: bucket.version }];
  });
  const home = {
    settings: async () => ({ state: { backend: "s3" } }),
    run: { forUser: (said) => said },
    state: async () => ({ store: { list } }),
  };
  return { bucket, list, watch: new Watch({ home } as never, () => undefined) };
}

test("a quiet bucket gets 30 listings a minute for any number of pages, and none without one", async () => {
  const { list, watch } = watchBucket();
  const leave = [watch.follow(), watch.follow(), watch.follow()];
  await vi.advanceTimersByTimeAsync(MINUTE);
  list.mockClear();
  await watch.catchUp();
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect(list).toHaveBeenCalledTimes(30);

  for (const stop of leave) stop();
  await vi.advanceTimersByTimeAsync(60 * MINUTE);
  expect(list).toHaveBeenCalledTimes(30);
  expect(watch.version).toBe(0);
});

test("a write, an outage, its end and a deadline each count as one change", async () => {
  const { bucket, watch } = watchBucket();
  watch.follow();
  await vi.advanceTimersByTimeAsync(MINUTE);
  const changes = [
    () => (bucket.version = "2"),
    () => (bucket.isDown = true),
    () => (bucket.isDown = false),
    () => watch.expectChangeAt(Date.now()),
  ];
  for (const [i, change] of changes.entries()) {
    change();
    await vi.advanceTimersByTimeAsync(10_000);
    expect(watch.version).toBe(i + 1);
  }
});
