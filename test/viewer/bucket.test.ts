import { basename } from "node:path";
import { expect, test } from "vitest";
import { describeWith } from "../support/tools.ts";
import { isWrite, useMinio } from "../team/bucket.ts";
import { startTeam, value } from "../team/team.ts";
import { served } from "./serving.ts";

describeWith(["minio", "providers"], "the viewer on a bucket", () => {
  const minio = useMinio();

  test("follows it, writes nothing, and fetches no log entry twice", async () => {
    const bucket = await minio.proxiedBucket();
    const { alice, bob } = await startTeam(value("a"), bucket);
    bob.moveTo({ state: bucket.direct });
    await bob.apply();
    const viewer = await served(alice.start("serve"));
    const { body } = await fetch(viewer.at("/api/events"));
    const events = body?.pipeThrough(new TextDecoderStream()).getReader();
    expect((await events?.read())?.value).toContain('"state":0');
    expect((await viewer.get("log")).total).toBe(1);

    const fetched = (prefix: string) =>
      bucket.proxy.requests.map(({ path }) => path).filter((path) => path.includes(prefix));
    const records = fetched("/resources/");
    for (const route of ["overview", "plans", "estate", "graph"]) await viewer.get(route);
    expect(fetched("/resources/")).toEqual(records);

    // A reading of the records also asks for the entry after the last, and finds none.
    const entries = (from = 0) =>
      fetched("/log/")
        .slice(from)
        .map((path) => Number(basename(path, ".json")))
        .toSorted();
    expect(entries()).toEqual([1, 2, 3]);

    bob.declare(value("a") + value("b"));
    await bob.apply();
    // Heartbeats may come first.
    await expect
      .poll(async () => (await events?.read())?.value, { timeout: 120_000 })
      .toMatch(/"state":[1-9]/);
    await expect
      .poll(() => viewer.get("log"), { timeout: 120_000 })
      .toMatchObject({ total: 2, items: [{ changes: [{ addr: "b" }] }, {}] });
    await events?.cancel();

    expect(entries(3)).toEqual([3, 4, 5]);
    expect(bucket.proxy.requests.filter(isWrite)).toEqual([]);
  });
});
