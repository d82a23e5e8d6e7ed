import { describe, expect, test } from "vitest";
import { providersStartedBy, remainsOf } from "../support/providers.ts";
import { describeWith } from "../support/tools.ts";
import { useMinio } from "./bucket.ts";
import { eventually } from "./gate.ts";
import { copied, ended, FOLDER, idOf, PAST_THE_LEASE, startTeam, value } from "./team.ts";

const CHAIN = value("first") + copied("second", "first") + value("third", "second.id");

/** Notes the providers that a run has now. The function that it gives waits until they are gone. */
function watchProviders({ child }) {
  const ids = providersStartedBy(child.pid).map(({ pid }) => pid);
  expect(ids).not.toEqual([]);
  return () => eventually(() => expect(remainsOf(...ids)).toEqual([]));
}

describeWith(["providers", "minio"], "an apply that does not end by itself", () => {
  const minio = useMinio();

  describe.each([
    ["the local store", async () => FOLDER],
    ["MinIO", minio.bucket],
  ])("on %s", (_, newPlace) => {
    test("kill -9 loses nothing, and needs no manual step", async () => {
      const { alice, bob, clock, gate } = await startTeam(CHAIN, await newPlace());
      const second = gate("second");
      const run = alice.startApply();
      await second.reached();
      const providersGone = watchProviders(run);
      run.child.kill("SIGKILL");
      await run.done;
      await providersGone();

      expect(await bob.addresses()).toEqual(["first"]);
      expect(await bob.exits(4, "apply", "--auto-approve")).toContain(
        "If that run is dead, its claim lapses in",
      );

      clock.advance(PAST_THE_LEASE);
      const next = await bob.apply();
      expect(next).toMatch(/Warning: second: the create of this local_file by alice .* was interrupted/);
      expect(next.match(/Warning/g)).toHaveLength(1);
      expect(next).toContain("2 added, 0 changed, 0 destroyed");
      await bob.ok("state", "verify");
      expect((await bob.json("state", "log")).transactions).toMatchObject([
        {
          actor: "alice",
          changes: [{ addr: "first" }, { addr: "second", outcome: "interrupted" }],
          notes: ["alice did not end this transaction; bob broke its claim"],
        },
        { actor: "bob", changes: [{ addr: "second" }, { addr: "third" }] },
      ]);

      // The interrupted call may have left an object behind, so it is reported until someone has looked.
      expect((await bob.json("state", "recover")).recovered).toMatchObject([
        { addr: "second", kind: "interrupted", outcome: "dismissed" },
      ]);
      expect(await bob.json("plan")).toMatchObject({ changes: [], warnings: [] });
    });

    test("a holder frozen past its lease overwrites nothing, and its late result is reported", async () => {
      const { alice, bob, clock, gate } = await startTeam(CHAIN, await newPlace());
      const second = gate("second");
      const frozen = alice.startApply();
      await second.reached();
      frozen.child.kill("SIGSTOP");
      second.open("late");

      clock.advance(PAST_THE_LEASE);
      await bob.apply();
      const record = await bob.json("state", "show", "second");
      expect(record.attributes.id).toBe(idOf("not held"));

      frozen.child.kill("SIGCONT");
      const all = await ended(frozen, 4);
      expect(all).toContain(`second: the result (id ${idOf("late")}) could not be written to its record`);
      expect(all).not.toContain("third: Creating");

      const finding = `did not reach its record: local_file with id ${idOf("late")}`;
      expect(await bob.ok("plan")).toContain(finding);
      expect(await bob.ok("state", "recover")).toContain(`${finding}\n  Its record has changed since.`);
      expect(await bob.json("state", "show", "second")).toEqual(record);
      expect(await bob.json("plan")).toMatchObject({ changes: [], warnings: [] });
      await bob.ok("state", "verify");
    });
  });

  test.each(["SIGINT", "SIGTERM"] as const)(
    "%s stops the providers and releases the claim",
    async (signal) => {
      const { alice, bob } = await startTeam(`${value("first")}
      slow: $time.#Resource.time_sleep & {create_duration: "1h", $depends_on: [first]}
      ${value("unrelated")}`);
      const run = alice.startApply("--parallelism", "1");
      await run.printed(/slow: Creating/);
      const providersGone = watchProviders(run);
      run.child.kill(signal);

      const output = await ended(run, 1);
      expect(output).toContain("interrupted; all that finished is recorded");
      expect(output).not.toContain("unrelated: Creating");
      await providersGone();
      expect(await bob.ok("state", "locks")).toBe("No claims.\n");
      expect(await bob.json("plan")).toMatchObject({
        changes: [{ addr: "slow" }, { addr: "unrelated" }],
        warnings: [],
      });
    },
  );

  test("a call that outlasts a signal is recorded, unless a later signal ends the wait", async () => {
    const { alice, clock, gate } = await startTeam(copied("a") + copied("b", "a"));
    const [a, b] = [gate("a"), gate("b")];
    const patient = alice.startApply();
    await a.reached();
    patient.child.kill("SIGTERM");
    await patient.printed(/Stopping/);
    // The same signal, as a wrapper such as npx passes it on.
    patient.child.kill("SIGTERM");
    a.open();
    expect(await ended(patient, 1)).toMatch(/a: Creation complete(?![^]*b: Creating)/);

    const hurried = alice.startApply();
    await b.reached();
    const providersGone = watchProviders(hurried);
    hurried.child.kill("SIGINT");
    await hurried.printed(/Stopping/);
    clock.advance("1s");
    hurried.child.kill("SIGINT");
    await ended(hurried, 1);
    await providersGone();

    clock.advance(PAST_THE_LEASE);
    expect(await alice.ok("plan")).toMatch(/Plan: 1 to add[^]*Warning: b: the create .* was interrupted/);
  });

  test("a provider that dies in mid-call leaves that change interrupted, and no claim", async () => {
    const { alice, gate } = await startTeam(CHAIN);
    const second = gate("second");
    const run = alice.startApply();
    await second.reached();
    for (const { pid } of providersStartedBy(run.child.pid)) process.kill(pid, "SIGKILL");

    expect(await ended(run, 1)).toContain("the provider hashicorp/local crashed");
    expect(await alice.apply()).toMatch(/second: the create .* was interrupted[^]*2 added/);
  });
});
