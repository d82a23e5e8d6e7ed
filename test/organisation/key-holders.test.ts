import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { Kernel } from "../../kernel/host.ts";
import { builtInPlugins } from "../../plugins/index.ts";
import { Root } from "../cli/support.ts";
import { keyHolderContract } from "../contracts/index.ts";
import { askKms, AWS_KEYS, kmsEndpoint, newKmsKey } from "../support/kms.ts";
import { startMoto, type Moto } from "../support/moto.ts";
import { describeWith } from "../support/tools.ts";
import { served } from "../viewer/serving.ts";

const { keyHolders } = new Kernel(builtInPlugins({ cacheDir: "none", env: { PRAVO_PASSPHRASE: "sesame" } }));
const STD = 'package p\nimport "pravo.dev/providers/pravo/std"\n$std: std.#Provider\n';

describe("a passphrase", () => keyHolderContract(test, keyHolders.find("passphrase"), { bindsOwner: false }));

describeWith(["moto_server"], "AWS KMS", () => {
  let moto: Moto;
  beforeAll(async () => {
    moto = await startMoto();
    for (const [name, value] of Object.entries({ ...moto.env, ...AWS_KEYS })) vi.stubEnv(name, value);
    await askKms(moto, "CreateAlias", { AliasName: "alias/pravo", TargetKeyId: await newKmsKey(moto) });
  });
  afterAll(() => moto.stop());

  const key = "arn:aws:kms:us-east-1:123456789012:alias/pravo";
  keyHolderContract(test, keyHolders.find("aws-kms"), { key });

  test("a run makes one call, however many states, files and requests it opens", async () => {
    const { endpoint, calls } = await kmsEndpoint(({ action, body }) => askKms(moto, action, body));
    const reading = (name: string) =>
      `${name}: $std.#Data.std_state & {state: path: "../${name}/pravo.state"}\n`;
    const repo = new Root(
      {
        "cue.mod/module.cue": 'module: "example.com/estate"\nlanguage: version: "v0.9.0"\n',
        "net/main.tf": 'output "id" { value = "vpc-1" }',
        "dns/main.cue": `${STD}zone: $std.#Resource.std_value & {input: 1}`,
        "app/main.cue": `${STD}${reading("net")}${reading("dns")}web: $std.#Resource.std_value & {input: net.outputs.id}`,
      },
      { AWS_ENDPOINT_URL_KMS: endpoint, PRAVO_IDENTITY: "ci.json" },
    );
    const callsOf = async (...args: string[]) => {
      await repo.ok(...args);
      return calls.splice(0).map(({ action }) => action);
    };

    expect(await callsOf("id", "new", "--name", "ci", "--kms", key)).toEqual(["Encrypt"]);
    expect(JSON.parse(repo.read("ci.json"))).toEqual({
      format: 2,
      holder: "aws-kms",
      name: "ci",
      keys: [expect.stringMatching(/^nacl:/)],
      secret: {
        key: expect.stringMatching(/^arn:aws:kms:us-east-1:\d+:key\//),
        ciphertext: expect.any(String),
      },
    });
    expect(await callsOf("id", "show")).toEqual([]);
    for (const root of ["net", "dns", "app"]) {
      expect(await callsOf("-C", root, "init")).toEqual([]);
      if (root !== "app") await repo.ok("-C", root, "apply", "--auto-approve");
      expect(await callsOf("-C", root, "seal", "init")).toEqual(["Decrypt"]);
    }
    for (const command of [
      "plan --out app.plan",
      "apply app.plan",
      "seal rekey",
      "state pull copy",
      "state push copy",
    ])
      expect(await callsOf("-C", "app", ...command.split(" ")), command).toEqual(["Decrypt"]);

    const server = await served(repo.start("-C", "app", "serve"));
    for (const route of ["overview", "plans", "drift"])
      expect(await server.get(route)).not.toHaveProperty("error");
    server.child.kill("SIGINT");
    await server.done;
    expect(calls.splice(0)).toHaveLength(1);
  });

  test("the file opens nothing under another name, and nothing without KMS", async () => {
    const root = new Root({ "main.cue": "package p" }, { PRAVO_IDENTITY: "ci.json" });
    await root.ok("id", "new", "--name", "applier", "--kms", await newKmsKey(moto));
    await root.ok("seal", "init");
    root.edit("ci.json", '"applier"', '"planner"');
    expect(await root.exits(7, "plan")).toContain("ci.json was altered");

    root.env.PRAVO_IDENTITY = "other.json";
    const unknown = "arn:aws:kms:us-east-1:123456789012:key/1234abcd-12ab-34cd-56ef-1234567890ab";
    expect(await root.exits(1, "id", "new", "--name", "ci", "--kms", unknown)).toContain("does not exist");
    for (const name of Object.keys(root.env))
      if (/^AWS_(ACCESS|CONTAINER|WEB_IDENTITY|PROFILE)/.test(name)) root.env[name] = undefined;
    expect(await root.exits(1, "id", "new", "--name", "ci", "--kms", key)).toContain(
      "cannot get AWS credentials",
    );
    expect(root.exists("other.json")).toBe(false);
  });
});

test("an installed plugin can be a key holder, and is named when it fails or is gone", async () => {
  const register = `import { readFile, writeFile } from "node:fs/promises";
export default () => ({ name: "drawer", apiVersion: 1, apply: ({ keyHolders }) => keyHolders.register({
  name: "drawer",
  lock: async (seed, owner, path) => (await writeFile(path, seed), { path }),
  unlock: ({ path }) => readFile(path),
})});`;
  const manifest = {
    name: "drawer",
    version: "1.0.0",
    type: "module",
    oclif: { hooks: { "pravo:register": "./register.js" } },
  };
  const root = new Root({
    "main.cue": "package p",
    "drawer/package.json": JSON.stringify(manifest),
    "drawer/register.js": register,
  });
  await root.ok("plugins", "link", "drawer");
  await root.ok("id", "new", "--name", "alice", "--holder", "drawer", "--holder-key", root.path("seed"));
  await root.ok("seal", "init");

  root.edit(".config/identity.json", '/seed"', '/lost"');
  expect(await root.exits(1, "plan")).toContain(
    'the key holder "drawer" of the plugin drawer failed: ENOENT',
  );
  await root.ok("plugins", "uninstall", "drawer");
  expect(await root.exits(7, "plan")).toContain('needs the key holder "drawer", which no plugin provides');
});
