import { expect, test } from "vitest";
import { describeWith } from "../support/tools.ts";
import { initialised } from "./support.ts";

const MASK = "(sensitive value)";

describeWith(["providers"], "a generated password", () => {
  test("is in no output of any command", async () => {
    const root = await initialised(
      ["random", "local", "std"],
      `
password: $random.#Resource.random_password & {length: 24, special: false}
conf: $local.#Resource.local_file & {filename: "db.conf", content: "password=\\(password.result)"}
echo: $local.#Data.local_file & {filename: conf.filename}
copy: $std.#Resource.std_file & {path: "copy.conf", content: echo.content}
url: pravo.#Output & {value: {host: "db", login: "admin:\\(password.result)"}}`,
    );
    const printed = [await root.apply()];
    const secret = root.read("db.conf").replace("password=", "");
    expect(secret).toMatch(/^\w{24}$/);

    async function expectMasked(code: number, ...args: string[]) {
      const text = await root.exits(code, ...args);
      expect(text).toContain(MASK);
      printed.push(text);
    }
    root.write("copy.conf", `password=${secret} and more`);
    await expectMasked(2, "drift");
    await expectMasked(2, "drift", "--json");
    root.edit("main.cue", "password=", "secret=");
    await expectMasked(0, "plan", "--out", "saved.plan");
    await expectMasked(0, "plan", "--destroy", "--json");
    await expectMasked(0, "show", "saved.plan");
    await expectMasked(0, "show", "saved.plan", "--json");
    await expectMasked(0, "apply", "saved.plan", "--json");
    await expectMasked(0, "eval");
    await expectMasked(0, "eval", "-e", '"<\\(password.result)>"', "--json");
    await expectMasked(0, "state", "show", "copy");
    await expectMasked(0, "state", "show", "password", "--json");
    await expectMasked(0, "output", "--json");
    printed.push(
      await root.exits(1, "output", "url", "--raw"),
      await root.exits(6, "eval", "-e", 'password.result & "other"'),
      await root.exits(6, "eval", "-e", "{(password.result): 1}"),
      await root.ok("why", "copy"),
      await root.ok("state", "log", "--json"),
    );
    expect(await root.json("output", "url", "--show-sensitive")).toEqual({
      host: "db",
      login: `admin:${secret}`,
    });

    // The provider quotes the path that it cannot read.
    root.edit("main.cue", "filename: conf.filename", "filename: password.result");
    await expectMasked(1, "plan");
    expect(printed.filter((text) => text.includes(secret))).toEqual([]);
  });
});

test("a saved plan keeps #Env, and reads #SecretEnv again", async () => {
  const root = await initialised(
    ["std"],
    `
region: pravo.#Env & {name: "REGION", default: "north"}
token: pravo.#SecretEnv & {name: "TOKEN"}
place: $std.#Resource.std_file & {path: "place.txt", content: region.value}
login: $std.#Resource.std_file & {path: "login.txt", content: "Bearer \\(token.value)"}`,
  );
  expect(await root.exits(6, "plan")).toContain("the environment variable TOKEN is not set");

  Object.assign(root.env, { REGION: "south", TOKEN: "s3cr3t" });
  const planned = await root.ok("plan", "--out", "saved.plan");
  expect(planned).toContain(`content: ${MASK}`);
  expect(planned).not.toContain("s3cr3t");

  Object.assign(root.env, { REGION: "west", TOKEN: undefined });
  expect(await root.exits(6, "apply", "saved.plan")).toContain("TOKEN");
  root.env.TOKEN = "rotated";
  expect(await root.exits(3, "apply", "saved.plan")).not.toMatch(/s3cr3t|rotated/);
  expect(root.exists("login.txt")).toBe(false);
  root.env.TOKEN = "s3cr3t";
  await root.ok("apply", "saved.plan");
  expect([root.read("place.txt"), root.read("login.txt")]).toEqual(["south", "Bearer s3cr3t"]);

  delete root.env.REGION;
  expect((await root.json("plan")).changes).toMatchObject([{ addr: "place", after: { content: "north" } }]);
});

describeWith(["providers"], "an id that holds a secret", () => {
  const PET = `
s: pravo.#SecretEnv & {name: "S"}
pet: $random.#Resource.random_pet & {prefix: s.value}`;

  test("is masked wherever it goes, may be a label, and hides nothing else", async () => {
    const root = await initialised(
      ["random", "std"],
      `${PET}
byId: $std.#Resource.std_value & {input: {(pet.id): "a"}}
next: $std.#Resource.std_value & {input: {for id, _ in byId.output {"\\(id)-2": "b"}}}
files: (pet.id): $std.#Resource.std_file & {path: "f1", content: "one 1"}
open: $std.#Resource.std_value & {input: {count: 1, zone: "us-east-1"}}
name: pravo.#Output & {value: {id: "<\\(pet.id)>", keys: next.output, plain: open.output}}`,
      { S: "1" },
    );
    await root.apply();
    expect(await root.apply()).toMatch(/path: +"f1"/);
    const plain = { count: 1, zone: "us-east-1" };
    expect(await root.json("output", "name")).toEqual({ id: MASK, keys: MASK, plain });
    const { id, keys } = await root.json("output", "name", "--show-sensitive");
    expect(keys).toEqual({ [`${id.slice(1, -1)}-2`]: "b" });
    expect(await root.exits(0, "plan", "--full", "--detailed-exitcode")).toContain("No changes");
  });

  test("cannot put a long secret in an address", async () => {
    const root = await initialised(["random", "std"], PET, { S: "walrustango" });
    await root.apply();
    root.declare(`${PET}\nfiles: (pet.id): $std.#Resource.std_value & {input: 1}`);
    const refusal = await root.exits(6, "plan");
    expect(refusal).toContain("cannot be a label of an address");
    expect(refusal).not.toContain("walrus");
  });

  test("stays masked when the secret is rotated and the object is kept", async () => {
    const kept = `${PET} & {$lifecycle: ignore_changes: ["prefix"]}\nname: pravo.#Output & {value: pet.id}`;
    const root = await initialised(["random"], kept, { S: "zq7" });
    await root.apply();
    root.env.S = "jx8";
    expect((await root.apply()) + (await root.ok("state", "show", "pet"))).not.toContain("zq7");
    expect(await root.json("output", "name")).toBe(MASK);
  });
});
