import { describe, expect, test } from "vitest";
import { describeWith } from "../support/tools.ts";
import { holding, useMinio } from "./bucket.ts";
import { copied, ended, FOLDER, idOf, startTeam, value } from "./team.ts";

describeWith(["providers", "minio"], "two applies on one state", () => {
  const minio = useMinio();

  describe.each([
    ["the local store", async () => FOLDER],
    ["MinIO", minio.bucket],
  ])("on %s", (_, newPlace) => {
    test("disjoint ones run together, though both read one resource; a rival exits 4, or waits", async () => {
      const { alice, bob, gate } = await startTeam(
        value("net") + copied("a", "net") + copied("b", "net"),
        await newPlace(),
      );
      await alice.apply("--only", "net");
      const [a, b] = [gate("a"), gate("b")];
      const first = alice.startApply("--only", "a", "--reason", "ticket 17");
      const second = bob.startApply("--only", "b");
      await Promise.all([a.reached(), b.reached()]);

      const { claims } = await bob.json("state", "locks");
      expect(claims.toSorted((x, y) => x.actor.localeCompare(y.actor))).toMatchObject([
        { actor: "alice", status: "held", exclusive: ["a"], shared: ["net"], reason: "ticket 17" },
        { actor: "bob", status: "held", exclusive: ["b"], shared: ["net"] },
      ]);
      b.open();
      expect(await ended(second, 0)).toContain("1 added, 0 changed, 0 destroyed");

      const { id, since } = claims.find(({ actor }) => actor === "alice");
      const refusal = await bob.exits(4, "apply", "--auto-approve");
      expect(refusal).toContain(`Error: alice holds a since ${since} (just now): ticket 17\n`);
      expect(refusal).toContain(`"pravo state unlock ${id}"`);

      const waiter = bob.startApply("--lock-timeout", "5m");
      await waiter.printed(/Waiting: alice holds a /);
      a.open("by alice");
      expect(await ended(first, 0)).toContain(`[id=${idOf("by alice")}]`);
      expect(await ended(waiter, 0)).toMatch(/Planning again[^]*0 added, 0 changed, 0 destroyed/);

      expect(await bob.json("state", "show", "a")).toMatchObject({
        revision: 1,
        attributes: { id: idOf("by alice") },
      });
      expect(await bob.ok("state", "verify")).toBe("The state verifies: 3 records and 6 log entries.\n");
    });

    test("a plan made again after a wait may not destroy or revert what the first left alone", async () => {
      const { alice, bob, gate } = await startTeam(value("conf"), await newPlace());
      await alice.apply();
      alice.declare(value("conf", "a.id") + value("db", "a.id") + copied("a"));
      bob.declare(value("conf") + copied("a"));
      const a = gate("a");
      const holder = alice.startApply();
      await a.reached();

      const waiter = bob.startApply("--lock-timeout", "5m", "--allow-revert");
      await waiter.printed(/Waiting: alice holds a /);
      a.open();
      await ended(holder, 0);
      expect(await ended(waiter, 3)).toContain("left alone\n  - it destroys db\n  - it reverts conf\n");
      expect(await bob.addresses()).toEqual(["a", "conf", "db"]);
    });

    test("a destroy loses to a new dependent, in flight or recorded", async () => {
      const { alice, bob, gate } = await startTeam(value("net"), await newPlace());
      await bob.apply();
      await bob.ok("plan", "--destroy", "--out", "destroy.plan");

      alice.declare(value("net") + copied("app", "net"));
      const app = gate("app");
      const adding = alice.startApply();
      await app.reached();
      expect(await bob.exits(4, "destroy", "--auto-approve")).toContain("alice holds app, net");
      app.open();
      await ended(adding, 0);

      expect(await bob.exits(3, "apply", "destroy.plan")).toContain(
        "app has come to depend on net, which the plan destroys",
      );
      expect(await bob.addresses()).toEqual(["app", "net"]);
    });

    test("a new dependent loses to a destroy, in flight or recorded", async () => {
      const net = 'net: $time.#Resource.time_sleep & {destroy_duration: "1h"}\n';
      const { alice, bob } = await startTeam(net, await newPlace());
      await bob.apply();
      alice.declare(net + value("app", "net.id"));
      await alice.ok("plan", "--out", "app.plan");

      const destroying = bob.start("destroy", "--auto-approve");
      await destroying.printed(/net: Destroying/);
      expect(await alice.exits(4, "apply", "app.plan")).toContain("bob holds net");
      destroying.child.kill("SIGINT");
      await ended(destroying, 1);

      await bob.ok("state", "rm", "net");
      expect(await alice.exits(3, "apply", "app.plan")).toContain("net changed in state");
      expect(await bob.addresses()).toEqual([]);
    });
  });

  test("of two that claim one resource at the same moment, one wins", async () => {
    const place = await minio.proxiedBucket();
    const { alice, bob } = await startTeam(value("port", 1), place);
    bob.declare(value("port", 2));
    const claims = holding(({ method, path }) => method === "PUT" && path.includes("/claims/"), 2);
    place.proxy.rule = claims.rule;

    const runs = [alice.startApply(), bob.startApply()];
    await claims.arrived;
    claims.release();
    const codes = (await Promise.all(runs.map(({ done }) => done))).map(({ code }) => code);

    expect([
      [0, 3],
      [0, 4],
    ]).toContainEqual(codes.toSorted());
    expect(await bob.json("state", "show", "port")).toMatchObject({
      revision: 1,
      attributes: { output: codes.indexOf(0) + 1 },
    });
    expect(await bob.ok("state", "locks")).toBe("No claims.\n");
  });

  test("a wait ends with its timeout or a signal, and unlock fences a holder that still runs", async () => {
    // A renewal would tell the holder that its claim is gone, and it would exit 4. None falls due.
    const lease = '$settings: lease: "4h"\n';
    const { alice, bob, clock, gate, world } = await startTeam(lease + copied("a") + copied("b", "a"));
    const a = gate("a");
    const holder = alice.startApply();
    await a.reached();

    const [impatient, cancelled] = [
      bob.startApply("--lock-timeout=10s"),
      bob.startApply("--lock-timeout=1h"),
    ];
    await Promise.all([impatient.printed(/Waiting/), cancelled.printed(/Waiting/)]);
    clock.advance("11s");
    expect(await ended(impatient, 4)).toContain("alice holds a, b since");
    cancelled.child.kill("SIGINT");
    await ended(cancelled, 1);

    const locks = await bob.ok("state", "locks");
    expect(locks).toMatch(/^\w+ {2}apply {2}held {2}alice {2}since .*\n.*\n {2}writes: {2}a, b\n.*\n$/);
    expect(await bob.exits(1, "state", "unlock", "nonesuch")).toContain("there is no claim nonesuch");
    bob.declare("broken: 1 & 2\n");
    const [id] = locks.split(" ");
    expect(await bob.ok("state", "unlock", id)).toBe(`Broke the claim ${id} of alice on a, b.\n`);

    a.open("late");
    const all = await ended(holder, 1);
    expect(all).toContain(`the result (id ${idOf("late")}) could not be written to its record`);
    expect(world()).toEqual(["a"]);

    expect(await alice.ok("state", "recover")).toContain("It is adopted into its record.");
    expect((await alice.json("plan")).changes).toMatchObject([{ addr: "b", action: "create" }]);
    await alice.ok("state", "verify");
  });
});
