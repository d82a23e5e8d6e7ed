import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Watch } from "../../bin/viewer/watch.ts";

const MINUTE = 60_000;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function watchBucket() {
  const bucket = { version: "1", isDown: false, takes: 0 };
  const list = vi.fn(async () => {
    if (bucket.takes > 0) await new Promise((resolve) => setTimeout(resolve, bucket.takes));
    if (bucket.isDown) throw new Error("down");
    return [{ key: "log/1.json", version: bucket.version }];
  });
  const home = {
    settings: async () => ({ state: { backend: "s3" } }),
    run: { forUser: (said) => said },
    state: async () => ({ store: { list, get: async () => undefined } }),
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

test("a bucket that hangs is an outage at once, and then gets one request at a time", async () => {
  const { bucket, list, watch } = watchBucket();
  await watch.start();
  bucket.takes = MINUTE;
  bucket.isDown = true;
  list.mockClear();
  watch.follow();
  await vi.advanceTimersByTimeAsync(6000);
  expect(watch.outage?.errors).toEqual([{ summary: "its store does not answer" }]);
  for (let page = 0; page < 20; page++) await Promise.all([watch.catchUp(), watch.refresh()]);
  expect(list).toHaveBeenCalledTimes(5);

  await vi.advanceTimersByTimeAsync(3 * MINUTE);
  expect(list).toHaveBeenCalledTimes(5 + 3);
  Object.assign(bucket, { takes: 0, isDown: false });
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect([watch.outage, watch.version]).toEqual([null, 2]);
});

test("a bucket that is always slow to list soon stops counting as an outage", async () => {
  const { bucket, watch } = watchBucket();
  await watch.start();
  bucket.takes = 20_000;
  watch.follow();
  await vi.advanceTimersByTimeAsync(3 * MINUTE);
  const { version } = watch;
  await vi.advanceTimersByTimeAsync(10 * MINUTE);
  expect([watch.outage, watch.version, watch.edition]).toEqual([null, version, 0]);
});
