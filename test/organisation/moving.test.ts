import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { offlineSandbox, packageOf, registering } from "../installed-plugins/packages.ts";
import { startPostgres } from "../support/postgres.ts";
import { describeWith, projectRoot } from "../support/tools.ts";

/** Kills the process once a write to a key that starts with `KILL_AFTER` has landed: in a folder, or through "fragile". */
const KILLER = `
  const fragile = (open) => async (...settings) => {
    const store = await open(...settings);
    const passed = ["get", "list", "delete", "close"].map((name) => [name, store[name]?.bind(store)]);
    async function put(key, ...rest) {
      const version = await store.put(key, ...rest);
      if (key.startsWith(process.env.KILL_AFTER)) process.kill(process.pid, "SIGKILL");
      return version;
    }
    return { ...Object.fromEntries(passed), location: store.location, put };
  };
  const [local, postgres] = ["local", "postgres"].map((name) => kernel.stores.find(name));
  if (process.env.KILL_AFTER) local.open = fragile(local.open);
  kernel.stores.register({ name: "fragile", open: fragile(postgres.open) });`;

const HEADER = 'package p\nimport "pravo.dev/providers/pravo/std"\n$std: std.#Provider\n';
const resources = (size: number) => `${HEADER.replace("import", 'import "pravo.dev/pravo"\nimport')}
  for i in [${Array.from({ length: 40 }, (_, i) => i).join(", ")}] {
    tokens: "\\(i)": $std.#Resource.std_random & {bytes: 8}
  }
  net: $std.#Resource.std_value & {input: ${size}}
  size: pravo.#Output & {value: net.output}`;
const settings = (state: object, crypto = "nacl") =>
  `package p\n$settings: ${JSON.stringify({ state, crypto })}`;
const reader = (state: object) => `${HEADER}net: $std.#Data.std_state & {state: ${JSON.stringify(state)}}
  copy: $std.#Resource.std_value & {input: net.outputs.size}`;
const exit = (code: number, text: string) => ({ code, all: expect.stringContaining(text) });

describeWith(["postgres"], "a sealed state", () => {
  test("moves from a folder to PostgreSQL and from nacl to p256, though it is killed in each step", async () => {
    const server = await startPostgres();
    onTestFinished(server.stop);
    const [folder, database] = [{ path: "state" }, { backend: "postgres", name: "net", ...server.address }];
    const box = offlineSandbox({
      ...packageOf("postgres", ""),
      ...packageOf("zz-killer", registering("killer", KILLER)),
      "cue.mod/module.cue": 'module: "example.com/estate"\nlanguage: version: "v0.9.0"\n',
      "net/main.cue": resources(1),
      "net/settings.cue": settings(folder),
      "app/main.cue": reader({ path: "../net/state" }),
    });
    Object.assign(box.env, server.env);
    const as =
      (name: string) =>
      (...args: string[]) => {
        box.env.PRAVO_CONFIG_DIR = box.path(name);
        return box.run("-C", ...(args[0] === "app" ? [] : ["net"]), ...args);
      };
    const succeeding =
      (run) =>
      async (...args: string[]) => {
        const { code, stdout, all } = await run(...args);
        expect(code, all).toBe(0);
        return stdout.trim();
      };
    const [alice, bob] = [succeeding(as("alice")), succeeding(as("bob"))];
    async function killed(key: string, ...args: string[]) {
      box.env.KILL_AFTER = key;
      expect(await as("alice")(...args)).toMatchObject({ code: null });
      delete box.env.KILL_AFTER;
    }
    async function killedInDatabase(...args: string[]) {
      box.write("net/settings.cue", settings({ ...database, backend: "fragile" }));
      await killed("resources/", ...args);
      box.write("net/settings.cue", settings(database));
    }
    const records = async () => JSON.parse(await alice("show", "-json"));
    const log = async () => JSON.parse(await alice("state", "log", "--json"));

    // The example's own test packs and installs it, which takes far longer.
    const entryPoints = [join(projectRoot, "examples/plugins/postgres/src/register.ts")];
    await build({
      entryPoints,
      outdir: box.path("postgres"),
      bundle: true,
      format: "esm",
      packages: "external",
    });
    symlinkSync(join(projectRoot, "node_modules"), box.path("postgres/node_modules"));
    await box.ok("plugins", "link", "postgres");
    await box.ok("plugins", "link", "zz-killer");
    await alice("id", "new", "--name", "alice", "--no-passphrase");
    await bob("id", "new", "--name", "bob", "--no-passphrase");
    await alice("init");
    await alice("app", "init");
    await alice("seal", "init");
    await alice("seal", "add", "bob", await bob("id", "show"), "--role", "writer");
    await alice("plugins", "require", "killer");
    await bob("apply", "--auto-approve");
    box.write("net/main.cue", resources(2));
    await bob("apply", "--auto-approve");
    box.write("net/main.cue", resources(3));
    const stored = JSON.parse(await bob("plan", "--store", "--json")).id;
    const before = await records();
    expect(JSON.stringify(before).match(/"hex"/g)).toHaveLength(40);

    const retire = ["state", "retire", "--reason", "Moved to PostgreSQL"];
    await killed("seal.json", ...retire);
    expect(await alice(...retire)).toContain("already retired");
    const old = await log();

    await killed("resources/", "state", "pull", "../copy");
    await alice("state", "pull", "../copy");

    await killedInDatabase("state", "push", "../copy");
    const [{ id }] = JSON.parse(await alice("state", "locks", "--json")).claims;
    await alice("state", "unlock", id);
    await alice("state", "push", "../copy");

    await box.ok("plugins", "link", join(projectRoot, "examples/plugins/p256"));
    const rekey = ["seal", "rekey", "--crypto", "p256", "--key", await bob("id", "show", "--signed")];
    await killedInDatabase(...rekey);
    await alice(...rekey);
    box.write("net/settings.cue", settings(database, "p256"));

    expect(JSON.parse(await bob("seal", "status", "--json"))).toMatchObject({
      crypto: "p256",
      unfinished: null,
    });
    expect(await records()).toEqual(before);
    expect(JSON.parse(await bob("plugins", "--json")).required).toMatchObject([{ name: "killer" }]);
    expect(await bob("apply", stored, "--replan")).toContain("0 added, 1 changed, 0 destroyed");
    expect(await bob("state", "verify")).toContain("The state verifies: 42 records and 6 log entries");
    const { transactions, acts } = await log();
    expect(transactions).toEqual([...old.transactions, expect.objectContaining({ actor: "bob" })]);
    expect(acts.slice(0, old.acts.length)).toEqual(old.acts);
    expect(acts.slice(old.acts.length - 1, old.acts.length + 1)).toMatchObject([
      { action: "retired" },
      { action: "reopened" },
    ]);

    // Whoever still names the old place learns of the new one.
    expect(await as("bob")("app", "plan")).toMatchObject(exit(1, "Moved to PostgreSQL"));
    box.write("app/main.cue", reader(database));
    expect(await bob("app", "plan")).toMatch(/input: +3/);
    box.write("net/settings.cue", settings(folder));
    expect(await as("bob")("apply", "--auto-approve")).toMatchObject(exit(5, "Moved to PostgreSQL"));
    expect(await log()).toEqual(old);
  });
});
