import { mkdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { describeWith } from "../support/tools.ts";
import { holding, isWrite, useMinio } from "./bucket.ts";
import { copied, ended, startTeam } from "./team.ts";

const file = (name: string, content = "as written") =>
  `${name}: $std.#Resource.std_file & {path: "../world/${name}", content: "${content}"}\n`;

describeWith(["providers", "minio"], "drift in a shared state", () => {
  const minio = useMinio();

  test("--no-write sends no write, and without it read-only access still gives the answer", async () => {
    const { proxy, ...place } = await minio.proxiedBucket();
    const { alice, sandbox } = await startTeam(file("motd"), place);
    await alice.apply();
    sandbox.write("world/motd", "by hand");

    proxy.requests.length = 0;
    expect(await alice.exits(2, "drift", "--no-write")).toContain(
      'content: recorded "as written", real "by hand"',
    );
    expect(await alice.ok("plan", "--no-write", "--refresh=all")).toContain("1 refreshed, 1 drifted");
    expect(proxy.requests).not.toEqual([]);
    expect(proxy.requests.filter(isWrite)).toEqual([]);

    proxy.rule = (seen) => (isWrite(seen) ? 403 : undefined);
    expect(await alice.exits(2, "drift")).toContain("pass --no-write");

    rmSync(sandbox.path("world/motd"));
    mkdirSync(sandbox.path("world/motd"));
    const unreadable = await alice.exits(1, "drift", "--no-write");
    expect(unreadable).toContain("Error: motd: ");
    expect(unreadable).not.toContain("No drift");
  });

  test("--due --limit 10 covers 100 overdue records in ten runs, each once", async () => {
    const names = Array.from({ length: 100 }, (_, i) => `f${i}`);
    const { alice, clock, sandbox } = await startTeam(
      `$settings: refresh: "1h"\n${names.map((name) => file(name)).join("")}`,
    );
    await alice.apply();
    // Every file drifts, so that each run names what it has read.
    for (const name of names) sandbox.write(`world/${name}`, "by hand");
    clock.advance("2h");

    const read: string[] = [];
    for (let turn = 1; turn <= 10; turn++) {
      const { code, stdout } = await alice.start("drift", "--due", "--limit", "10", "--json").done;
      read.push(...JSON.parse(stdout).drifted.map(({ addr }) => addr));
      expect([code, read.length]).toEqual([2, 10 * turn]);
    }
    expect(read.toSorted()).toEqual(names.toSorted());
    expect(await alice.ok("drift", "--due", "--limit", "10")).toContain("0 resources refreshed");
    expect((await alice.json("plan")).summary.change).toBe(100);
  });

  test("marks written during another's apply corrupt nothing", async () => {
    const { proxy, ...place } = await minio.proxiedBucket();
    const settled = `$settings: refresh: "1h"\n${file("other")}`;
    const { alice, bob, gate, sandbox } = await startTeam(settled + file("motd"), place);
    await alice.apply();

    // Bob finds a drift in motd that is undone before alice applies, and his mark lands after her record.
    sandbox.write("world/motd", "by hand");
    const mark = holding((seen) => isWrite(seen) && seen.path.includes("/marks/motd."));
    const result = holding(({ path, body }) => path.endsWith("/motd.json") && body.includes('"new"'));
    proxy.rule = async (seen) => (await result.rule(seen)) ?? mark.rule(seen);
    const drifting = bob.start("drift");
    await mark.arrived;
    sandbox.write("world/motd", "as written");

    alice.declare(settled + file("motd", "new") + copied("last", "motd"));
    const last = gate("last");
    const applying = alice.startApply();
    await result.arrived;
    sandbox.write("world/other", "by hand");
    // A read between her call and her record of it finds her work, which is no drift.
    expect(JSON.parse((await bob.start("drift", "--json").done).stdout)).toMatchObject({
      drifted: [{ addr: "other" }],
      being_changed: ["motd"],
    });
    result.release();
    await last.reached();
    mark.release();
    expect(await ended(drifting, 2)).toContain("motd: ");
    last.open();
    await ended(applying, 0);

    expect(await alice.json("state", "show", "motd")).toMatchObject({
      revision: 2,
      drifted: false,
      attributes: { content: "new" },
    });
    expect(await alice.apply()).toMatch(/other: Modifying[^]*0 added, 1 changed/);
    expect(await alice.ok("drift")).toContain("3 resources refreshed; 0 pending changes");
    await alice.ok("state", "verify");
  });
});
