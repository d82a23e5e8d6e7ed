import { cpSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { describeWith, projectRoot, toolPath } from "../support/tools.ts";
import { expectInOrder, Root } from "./support.ts";

const MODULE = { "cue.mod/module.cue": 'module: "infra.local"\nlanguage: version: "v0.16.0"\n' };
const HEAD = `package env
import "pravo.dev/pravo"
import "pravo.dev/providers/pravo/std"
$std: std.#Provider
`;

/** Gives the root an identity of this name, new or not. */
function become(root: Root, name: string) {
  Object.assign(root.env, { PRAVO_CONFIG_DIR: root.path(`.${name}`), PRAVO_IDENTITY: "" });
  return root.exists(`.${name}`) || root.ok("id", "new", "--name", name, "--no-passphrase");
}

describeWith(["providers"], "a folder for each environment", () => {
  test("shares a component and a policy, and an upgrade in dev leaves prod as it is", async () => {
    const module = new Root({
      ...MODULE,
      "pet/pet.cue": `package pet
import "pravo.dev/providers/hashicorp/random"
#Pet: {provider: random.#Provider, words: int, name: provider.#Resource.random_pet & {length: words}}`,
      "common.cue": `package env
import "infra.local/pet"
import "pravo.dev/providers/hashicorp/random"
$settings: policies: ["../policies"]
$random: random.#Provider
cat: pet.#Pet & {provider: $random}`,
      "dev/main.cue": "package env\ncat: words: 1",
      "prod/main.cue": "package env\ncat: words: 2",
      "policies/keep.ts": `import { protectTypes } from "pravo/policies";
export default protectTypes({ types: ["random_pet"] });`,
    });
    for (const root of ["dev", "prod"]) await module.ok("-C", root, "init");
    await module.ok("-C", "prod", "plan", "--out", "first.plan");
    const lock = module.read("prod/pravo.lock.json");

    const released = join(toolPath("providers"), "registry.terraform.io/hashicorp/random");
    const later = module.path(".mirror/registry.terraform.io/hashicorp/random/3.99.0");
    cpSync(join(released, readdirSync(released)[0]), later, { recursive: true, dereference: true });
    module.env.PRAVO_PROVIDER_MIRROR += delimiter + module.path(".mirror");
    await module.ok("-C", "dev", "init", "--upgrade");
    expect(module.read("dev/pravo.lock.json")).toContain("3.99.0");

    await module.ok("-C", "prod", "init");
    expect(module.read("prod/pravo.lock.json")).toBe(lock);
    await module.ok("-C", "prod", "apply", "first.plan");
    expect(await module.actions("-C", "dev")).toEqual(["create cat.name"]);
    expect(await module.exits(5, "-C", "prod", "plan", "--destroy")).toContain("random_pet is protected");
  });
});

test("a tag chooses a root's state, and one pravo.trust pins each of them", async () => {
  const root = new Root({
    "main.cue": `${HEAD}
env: "dev" | "prod" @tag(env)
$settings: pravo.#Settings & {state: path: "states/\\(env)"}
name: $std.#Resource.std_value & {input: env}`,
  });
  const [dev, prod] = [
    ["-t", "env=dev"],
    ["-t", "env=prod"],
  ];
  await become(root, "alice");
  await root.ok("init", ...dev);
  await root.ok("seal", "init", ...prod);
  await root.ok("plan", "--out", "prod.plan", ...prod);
  expect(await root.exits(7, "apply", "--auto-approve", ...dev)).toContain("pravo.trust does not name it");
  await root.ok("seal", "allow-unsealed", ...dev);
  await root.apply(...dev);
  await root.ok("seal", "init", ...dev);

  await root.ok("apply", "prod.plan");
  expect((await root.json("state", "show", "name", ...dev)).attributes.output).toBe("dev");
  expect((await root.json("state", "show", "name", ...prod)).attributes.output).toBe("prod");
  expect(await root.exits(6, "state", "list")).toContain("env");
});

test("std_state reads outputs, keeps them secret, and needs a member where they are sealed", async () => {
  const SECRET = "s3cr3t";
  const module = new Root(
    {
      ...MODULE,
      "network/main.cue": `${HEAD}
token: pravo.#SecretEnv & {name: "TOKEN"}
vpc_id: pravo.#Output & {value: "vpc-1"}
db: login: pravo.#Output & {value: {user: "app", password: token.value}}
tenants: pravo.#Output & {value: hidden_tenant: true, sensitive: true}
ports: [pravo.#Output & {value: 9007199254740993}]`,
      "app/main.cue": `${HEAD}
network: $std.#Data.std_state & {state: path: "../network/pravo.state"}
copy: $std.#Resource.std_value & {input: [network.outputs.vpc_id, network.outputs.ports[0]]}
mirror: $std.#Resource.std_value & {input: network.outputs.tenants}
mirrored: pravo.#Output & {value: mirror.output}
login: pravo.#Output & {value: network.outputs.db.login}`,
    },
    { TOKEN: SECRET },
  );
  await become(module, "alice");
  for (const root of ["network", "app"]) await module.ok("-C", root, "init");
  expect(await module.exits(1, "-C", "app", "plan")).toContain("there is no state in that place");
  await module.apply("-C", "network");
  await module.ok("-C", "network", "seal", "init");
  delete module.env.TOKEN;

  const applied = await module.exits(0, "-C", "app", "apply", "--auto-approve");
  expectInOrder(applied, "vpc-1", "9007199254740993", "password: (sensitive value)", '"app"');
  expect(applied).not.toContain(SECRET);
  expect(applied).not.toContain("hidden_tenant");
  expect(await module.ok("-C", "app", "output", "--show-sensitive")).toContain(SECRET);

  module.edit("app/main.cue", "outputs.vpc_id", "outputs.network_id");
  expectInOrder(await module.exits(6, "-C", "app", "plan"), "network_id", "db", "ports", "vpc_id");

  await become(module, "stranger");
  expect(await module.exits(7, "-C", "app", "plan")).toContain("member");
});

describeWith(["actionlint"], "examples/team", () => {
  const team = join(projectRoot, "examples/team");

  test("its workflows pass actionlint, and put no expression in a script", async () => {
    const repository = new Root({ ".git/HEAD": "" });
    cpSync(team, repository.dir, { recursive: true });
    expect(await repository.spawn(toolPath("actionlint"), []).done).toMatchObject({ code: 0, all: "" });

    for (const name of ["plan", "apply", "drift"]) {
      const { steps } = parse(readFileSync(join(team, `.github/workflows/${name}.yml`), "utf8")).jobs[name];
      expect(steps.map(({ run = "" }) => run).join("\n")).not.toContain("${{");
    }
  });

  test("its own policy passes its tests", async () => {
    const report = await new Root().json("policy", "test", join(team, "policies"));
    expect(report).toMatchObject({ passed: 3, failed: 0 });
  });
});
