import { expect, test } from "vitest";
import type { Fault, Rule } from "../support/fault-proxy.ts";
import { describeWith } from "../support/tools.ts";
import { isWrite, useMinio } from "./bucket.ts";
import { copied, ended, idOf, PAST_THE_LEASE, startTeam, value } from "./team.ts";

const CHAIN = copied("a") + value("b", "a.id");

/** Spoils every other try of each request that this fault can befall. */
function spoiling(fault: Fault): Rule {
  const tries = new Map<string, number>();
  return (seen) => {
    if (!isWrite(seen) && (fault === 409 || fault === "drop-reply")) return undefined;
    if (isWrite(seen) && fault === "cut-body") return undefined;
    const request = `${seen.method} ${seen.path} ${seen.body}`;
    tries.set(request, (tries.get(request) ?? 0) + 1);
    return (tries.get(request) as number) % 2 === 1 ? fault : undefined;
  };
}

describeWith(["providers", "minio"], "a store that misbehaves", () => {
  const minio = useMinio();

  test.each(["drop-reply", "reset", "cut-body", 409, 500, 503] as const)(
    "%s changes no outcome",
    async (fault) => {
      const place = await minio.proxiedBucket();
      const { alice, sandbox } = await startTeam(CHAIN, place);
      sandbox.write("a.source", "text");
      place.proxy.rule = spoiling(fault);
      const id = await alice.store();
      const output = await alice.ok("apply", id);
      expect(output).toMatch(/2 added, 0 changed, 0 destroyed/);
      expect(output).not.toContain("Warning");

      place.proxy.rule = () => undefined;
      await alice.ok("state", "pull", "copy");
      const stored = (key: string) => JSON.parse(sandbox.read(`alice/copy/${key}.json`));
      expect(stored("resources/b")).toMatchObject({
        revision: 1,
        counter: 2,
        resource: { attributes: { output: idOf("text") } },
      });
      expect(stored(`plans/${id}.progress`)).toMatchObject({ txns: [expect.any(String)], done: ["a", "b"] });
      expect(await alice.ok("state", "verify")).toBe("The state verifies: 2 records and 2 log entries.\n");
      expect(await alice.ok("state", "locks")).toBe("No claims.\n");
    },
  );

  test("one that ignores conditional writes is refused before any provider is called", async () => {
    const place = await minio.proxiedBucket({ anonymous: true });
    const { alice, sandbox, world } = await startTeam(CHAIN, place);
    sandbox.write("a.source", "text");
    expect(await alice.ok("state", "probe")).toMatch(/demo\/team honours conditional writes\.\n$/);
    await alice.ok("plan", "--out", "saved.plan");

    place.proxy.rule = () => "unconditional";
    expect(await alice.exits(1, "state", "probe")).toContain("FAILED  a write at an old version is refused");
    // With this setting a provider is heard as soon as it starts.
    sandbox.env.PRAVO_LOG = "trace";
    for (const command of [
      ["apply", "--auto-approve"],
      ["apply", "saved.plan"],
      ["plan", "--store"],
    ]) {
      expect(await alice.exits(1, ...command)).toMatch(/^Error: s3:\S+ ignores conditional writes.*\n.*\n$/);
    }
    expect(await alice.ok("plan")).toContain('"@level"');
    expect(world()).toEqual([]);
  });

  test("a 403 in mid-apply loses no id", async () => {
    const place = await minio.proxiedBucket();
    const { alice, bob, clock, gate, sandbox } = await startTeam(CHAIN, place);
    const a = gate("a");
    const run = alice.startApply();
    await a.reached();
    place.proxy.rule = () => 403;
    a.open("precious");

    const output = await ended(run, 1);
    expect(output).toContain(`a: the result (id ${idOf("precious")}) could not be written to its record`);
    expect(output).toContain(sandbox.path("alice/pravo.rescue"));
    expect(output).not.toContain("b: Creating");
    expect(await bob.exits(1, "plan")).toContain("403");

    place.proxy.rule = () => undefined;
    clock.advance(PAST_THE_LEASE);
    expect(await bob.ok("plan")).toMatch(/a: the create of this local_file by alice .* was interrupted/);
    expect(await alice.ok("plan")).toContain(`local_file with id ${idOf("precious")}`);
    expect(await alice.ok("state", "recover")).toContain("It is adopted into its record.");

    expect(await bob.json("plan")).toMatchObject({
      changes: [{ addr: "b", after: { input: idOf("precious") } }],
      warnings: [],
    });
    await bob.ok("state", "verify");
  });
});
