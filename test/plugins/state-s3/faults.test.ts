import { describe, expect, onTestFinished, test, vi } from "vitest";
import { VersionConflict } from "../../../kernel/host.ts";
import { requireConditionalWrites } from "../../../kernel/state/probe.ts";
import { storeContract } from "../../contracts/index.ts";
import { bytes, textOf } from "../../support/backend.ts";
import type { Fault } from "../../support/fault-proxy.ts";
import { freePort, serve } from "../../support/loopback.ts";
import { describeWith } from "../../support/tools.ts";
import { inTurn, openS3, refusal, useMinio } from "./support.ts";

// The pauses between attempts are not under test.
vi.mock("node:timers/promises", async (original) => {
  const timers = await original<typeof import("node:timers/promises")>();
  return { ...timers, setTimeout: (pause) => timers.setTimeout(pause / 20) };
});

describeWith(["minio"], "the S3 store through a faulty network", () => {
  const { minio, proxied } = useMinio();

  describe("the Store contract, with a fault in every third request", () => {
    storeContract(test, async () => {
      const { proxy, store } = await proxied();
      const faulted = new Map();
      proxy.rule = ({ method, path }) => {
        const turn = proxy.requests.length / 3;
        // With no limit for each key, one call in thousands would by chance run out of attempts.
        const earlier = faulted.get(method + path) ?? 0;
        if (!Number.isInteger(turn) || earlier === 6) return undefined;
        faulted.set(method + path, earlier + 1);
        const faults: Fault[] = [409, 500, 503, "reset"];
        if (method === "GET") faults.push("cut-body", "drop-reply");
        return faults[turn % faults.length];
      };
      return store;
    });
  });

  test.each<Fault>([409, 500, 503, "reset"])("each call outlasts three of %s", async (fault) => {
    const { proxy, store } = await proxied();
    proxy.rule = () => (proxy.requests.length % 4 === 0 ? undefined : fault);
    const version = await store.put("k", bytes("one"), "absent");
    expect(await textOf(store, "k")).toBe("one");
    expect(await store.list("")).toEqual([{ key: "k", version }]);
    await store.delete("k", version);
    expect(await store.get("k")).toBeUndefined();
    expect(proxy.requests).toHaveLength(20);
  });

  test.each(["when_supported", "when_required"])("a body cut short is read again (%s)", async (checksums) => {
    const { proxy, store } = await proxied({ checksums });
    const version = await store.put("k", bytes("whole".repeat(1000)), "absent");
    proxy.rule = inTurn("cut-body", undefined, "cut-body");
    expect(await textOf(store, "k")).toBe("whole".repeat(1000));
    expect(await store.list("")).toEqual([{ key: "k", version }]);
    expect(proxy.requests).toHaveLength(5);
  });

  test("a 404 cut short is asked for again", async () => {
    const { proxy, store } = await proxied();
    proxy.rule = inTurn("cut-body");
    expect(await store.get("k")).toBeUndefined();
    expect(proxy.requests).toHaveLength(2);
  });

  test("a request that is never answered is given up and sent again", async () => {
    const { proxy, store } = await proxied();
    proxy.rule = () => (proxy.requests.length === 1 ? new Promise(() => undefined) : undefined);
    expect(await store.get("k")).toBeUndefined();
    expect(proxy.requests).toHaveLength(2);
  });

  test("a write whose reply is lost lands once, and is a conflict with itself", async () => {
    const { proxy, store } = await proxied();
    proxy.rule = inTurn("drop-reply");
    await expect(store.put("k", bytes("mine"), "absent")).rejects.toThrow(VersionConflict);
    expect(await textOf(store, "k")).toBe("mine");
  });

  test("a 403 is an error that names the permission, and is not retried", async () => {
    const { proxy, store } = await proxied();
    proxy.rule = () => 403;
    expect(await refusal(store.get("k"))).toEqual({
      summary: `cannot read ${store.location}/k: access is denied (403)`,
      detail: "AccessDenied: Injected fault",
      next: "Check that these credentials have s3:GetObject and s3:ListBucket.",
    });
    expect((await refusal(store.put("k", bytes(""), "absent"))).next).toContain("s3:PutObject");
    expect(proxy.requests).toHaveLength(2);
  });

  test("retrying ends", async () => {
    const { proxy, store } = await proxied();
    proxy.rule = () => 503;
    await expect(store.get("k")).rejects.toThrow(`${proxy.endpoint} keeps answering 503`);
    expect(proxy.requests).toHaveLength(9);
  });

  test("a bucket in another region names it", async () => {
    const { proxy, store } = await proxied();
    proxy.rule = () => ({
      status: 301,
      code: "PermanentRedirect",
      headers: { "x-amz-bucket-region": "eu-west-2" },
    });
    await expect(store.list("")).rejects.toThrow("the bucket is in eu-west-2");
  });

  test("the answers of other stores to conditions on a missing or changed key", async () => {
    const { proxy, store } = await proxied();
    const [noSuchKey, failed] = [
      { status: 404, code: "NoSuchKey" },
      { status: 412, code: "PreconditionFailed" },
    ];
    const version = await store.put("k", bytes("one"), "absent");
    proxy.rule = inTurn(noSuchKey, noSuchKey, failed, undefined, failed);
    await expect(store.put("missing", bytes("x"), version)).rejects.toThrow(VersionConflict);
    await store.delete("missing", version);
    await store.delete("missing", version);
    await expect(store.delete("k", version)).rejects.toThrow(VersionConflict);
    expect(proxy.requests.at(-2)?.headers["if-match"]).toBe(`"${version}"`);
  });

  test("the probe's false condition is a well-formed ETag", async () => {
    const { proxy, store } = await proxied();
    await store.put("k", bytes("one"), "absent");
    await requireConditionalWrites(store, "k", bytes("one"));
    expect(proxy.requests.at(-1)?.headers["if-match"]).toMatch(/^"[\da-f]{32}"$/);
  });

  test("reads are bounded, and a write does not wait behind them", async () => {
    const { proxy, store } = await proxied();
    let release;
    const held = new Promise<undefined>((resolve) => (release = resolve));
    proxy.rule = ({ method }) => (method === "GET" ? held : undefined);
    const reads = Promise.all(Array.from({ length: 100 }, (_, index) => store.get(`k${index}`)));
    await vi.waitUntil(() => proxy.requests.length >= 24, { timeout: 60_000 });
    await store.put("lease", bytes("renewed"), "absent");
    expect(proxy.requests).toHaveLength(25);
    release();
    expect(await reads).toHaveLength(100);
  });

  test("the proxy can stand for a store that ignores conditions", async () => {
    const { proxy, store } = await proxied({ anonymous: true });
    proxy.rule = () => "unconditional";
    const first = await store.put("k", bytes("one"), "absent");
    await store.put("k", bytes("two"), "absent");
    await store.put("k", bytes("three"), first);
    expect(await textOf(store, "k")).toBe("three");
  });

  test("an endpoint where nothing listens is named", async () => {
    const endpoint = `http://127.0.0.1:${await freePort()}`;
    const store = await openS3({ ...(await minio().newState()), endpoint });
    expect(await refusal(store.get("k"))).toMatchObject({
      summary: `cannot read ${store.location}/k: the connection to ${endpoint} failed`,
      detail: expect.stringContaining("ECONNREFUSED"),
    });
  });

  test.each([200, 404])("a web server that answers %i is not taken for an empty state", async (status) => {
    const { endpoint, stop } = await serve((_, reply) => reply.writeHead(status).end("<html>Hello</html>"));
    onTestFinished(stop);
    const store = await openS3({ ...(await minio().newState()), endpoint });
    for (const call of [
      () => store.get("k"),
      () => store.list(""),
      () => store.put("k", bytes(""), "absent"),
    ]) {
      expect((await refusal(call())).next).toBe("Check endpoint and path_style in $settings.state.");
    }
  });
});
