import { readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { describeWith } from "../support/tools.ts";
import { useMinio } from "./bucket.ts";
import { copied, FOLDER, startTeam, value } from "./team.ts";

const RECORD = "state/resources/db.json";

describeWith(["providers", "minio"], "looking after a state", () => {
  const minio = useMinio();

  test("rm forgets a resource and leaves it be, and the log tells who did what", async () => {
    const { alice, bob, sandbox, world } = await startTeam(copied("db") + value("app", "db.id"));
    sandbox.write("db.source", "rows");
    await alice.apply("--reason", "launch");

    expect(await bob.exits(1, "state", "rm", "db,typo")).toContain("the state holds no resource typo");
    expect(await bob.ok("state", "rm", "db", "--reason", "moved away")).toMatch(
      /^Warning: db: these still depend on it: app\nRemoved db from the state/,
    );
    expect(await bob.addresses()).toEqual(["app"]);
    expect(world()).toEqual(["db"]);

    expect(
      (await bob.ok("state", "log", "db")).replace(/^\S+Z|\[txn \w+\]|command: .*/gm, "…").split("\n"),
    ).toEqual([
      "…  alice  …",
      "  reason:  launch",
      "  …",
      "  db: created (revision 1)",
      "…  bob  …",
      "  reason:  moved away",
      "  …",
      "  db: forgotten",
      "",
    ]);
    expect((await bob.json("state", "log", "app")).transactions).toHaveLength(1);
    await bob.ok("state", "verify");
  });

  test("a state moves to a bucket and back with its plans, and an old copy cannot overwrite it", async () => {
    const { alice, bob } = await startTeam(value("db"));
    await alice.apply();
    const before = await alice.json("state", "show", "db");
    const bucket = await minio.bucket();
    await alice.ok("state", "pull", "../outbound");

    alice.moveTo(bucket);
    expect(await alice.ok("state", "push", "../outbound")).toMatch(/^Copied 4 objects from \S+ to s3:/);
    alice.declare(value("db") + value("cache"));
    expect(await alice.apply()).toContain("1 added, 0 changed");
    alice.declare(value("db", 2) + value("cache"));
    const id = await alice.store();
    expect(await alice.exits(1, "state", "push", "../outbound")).toContain("has history that");
    expect(await alice.exits(1, "state", "pull", ".")).toContain('"." holds the spec');
    expect(await alice.exits(1, "state", "pull", "../bob")).toContain(
      "neither empty nor a copy of this state",
    );
    await alice.ok("state", "pull", "../inbound");

    alice.moveTo(FOLDER);
    await alice.ok("state", "push", "../inbound");
    expect(await bob.json("state", "show", "db")).toEqual(before);
    expect((await bob.json("plan", "list")).plans).toMatchObject([{ id, status: "pending" }]);
    expect(await bob.ok("state", "verify")).toBe("The state verifies: 2 records and 4 log entries.\n");
  });

  test("a damaged or newer record is named, never overwritten, and restored by a push", async () => {
    const { alice, sandbox } = await startTeam(value("db") + value("app"));
    await alice.apply();
    await alice.ok("state", "pull", "../backup");
    const intact = sandbox.read(RECORD);
    const apply = ["apply", "--auto-approve"];

    for (const [text, command, complaint] of [
      [intact.replace('"format": 2', '"format": 3'), apply, "has format 3"],
      [intact.replace('"format": 2', '"format": 3'), ["state", "push", "../backup"], "has format 3"],
      ["", ["destroy", "--auto-approve"], "is damaged: it is empty"],
      [
        sandbox.read("state/resources/app.json"),
        ["state", "rm", "db"],
        "is damaged: it holds the record of app",
      ],
      [intact.slice(0, 100), apply, "is damaged: it is cut short"],
    ] as const) {
      sandbox.write(RECORD, text);
      expect(await alice.exits(7, ...command)).toContain(
        `resources/db.json in ${sandbox.path("state")} ${complaint}`,
      );
      expect(sandbox.read(RECORD)).toBe(text);
    }

    await alice.ok("state", "push", "../backup");
    expect(sandbox.read(RECORD)).toBe(intact);
    await alice.ok("plan", "--detailed-exitcode");
  });

  test("verify names every object that was edited, rolled back or removed", async () => {
    const rest = value("edited") + value("removed");
    const { alice, sandbox } = await startTeam(value("db") + rest);
    await alice.apply();
    const older = sandbox.read(RECORD);
    alice.declare(value("db", 2) + rest);
    await alice.apply();

    sandbox.write(RECORD, older);
    sandbox.edit("state/resources/edited.json", '"output": 1', '"output": 7');
    rmSync(sandbox.path("state/resources/removed.json"));
    sandbox.edit(`state/log/${readdirSync(sandbox.path("state/log"))[0]}`, '"alice"', '"carol"');

    const { code, stdout } = await alice.start("state", "verify", "--json").done;
    expect(code).toBe(7);
    expect(JSON.parse(stdout).problems.toSorted()).toEqual([
      "log/0000000001.json is not the entry that log/0000000002.json follows",
      "resources/db.json is older than the log says (write 2 of 4)",
      "resources/edited.json was edited after it was logged",
      "resources/removed.json is in the log, but missing",
    ]);
  });
});
