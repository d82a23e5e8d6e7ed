import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Kernel, parseNumber, UNKNOWN } from "../../index.ts";
import { languageContract } from "../contracts/index.ts";
import { toy } from "../contracts/language-example.ts";
import { launcher, Sandbox } from "../support/cli.ts";
import { describeWith, projectRoot } from "../support/tools.ts";
import {
  offline,
  offlineSandbox,
  ONE_VALUE,
  packageOf,
  packExample,
  registering,
  runText,
  transcriptOf,
} from "./packages.ts";

const read = (name: string) => readFileSync(join(projectRoot, "examples/plugins/yaml", name), "utf8");
const [, SITE] = /```yaml\n(.*?)```/s.exec(read("README.md")) ?? [];

let example: ReturnType<typeof packExample>;
let env: Record<string, string>;

beforeAll(() => {
  example = packExample("yaml");
  env = { ...offline(example.folder), PRAVO_DATA_DIR: join(example.folder, "data") };
  const install = [launcher, "plugins", "install", example.tarball];
  execFileSync(process.execPath, install, { env: { ...process.env, ...env }, stdio: "pipe" });
});
afterAll(() => rmSync(example.folder, { recursive: true, force: true }));

const rootWith = (spec: string, more = {}) => new Sandbox({ "pravo.yaml": spec, ...more }, env);

test("the YAML language passes every clause of the Language contract", () => {
  let clauses = 0;
  languageContract(() => clauses++, { mistakes: {} });
  expect(example.test()).toBe(clauses);
});

test("the spec in its README lives from init to destroy", async () => {
  const root = rootWith(SITE);
  await root.ok("init");
  expect(root.exists("cue.mod")).toBe(false);
  expect(await root.ok("plan", "--out", "first.plan")).toContain("Plan: 3 to add");
  await root.ok("apply", "first.plan");
  expect(root.read("index.txt")).toMatch(/^Hello, [0-9a-f]{8}$/);
  expect(await root.ok("plan")).toContain("3 unchanged and skipped");

  root.edit("pravo.yaml", "Hello,", "Goodbye,");
  root.edit("pravo.yaml", "Welcome", "Keep out");
  const [id] = /plan-[0-9a-f]+/.exec(await root.ok("plan", "--store")) ?? [""];
  await root.ok("apply", id, "--only", "web/robots");
  expect([root.read("robots.txt"), root.read("index.txt")]).toEqual([
    "Keep out",
    expect.stringMatching(/^Hello/),
  ]);
  await root.ok("apply", id);

  const [output, shown, log, hex] = await Promise.all([
    root.ok("output", "greeting", "--raw"),
    root.ok("state", "show", "web/index"),
    root.ok("state", "log", "web/"),
    root.ok("eval", "-e", "token.hex"),
  ]);
  expect(output).toBe(`Goodbye, ${JSON.parse(hex)}`);
  expect(shown).toContain("// depends on token\nweb/index: {");
  expect(log).toMatch(
    /web\/index: updated[^]*web\/robots: created|web\/robots: created[^]*web\/index: updated/,
  );
  expect(log).not.toContain("token");

  root.edit("pravo.yaml", "  web/robots:\n", "  сайт/robots:\n    from: web/robots\n");
  expect(await root.ok("apply", "--auto-approve")).toContain("0 added, 0 changed, 0 destroyed");

  root.write("robots.txt", "by hand");
  expect(await root.run("drift")).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("сайт/robots: update"),
  });

  expect(await root.ok("destroy", "--auto-approve")).toContain("3 destroyed");
  expect([root.exists("index.txt"), root.exists("robots.txt")]).toEqual([false, false]);
});

test("it does what the manual shows", async () => {
  const steps = transcriptOf("docs/plugin-languages.md");
  expect(steps).toHaveLength(2);
  await runText(steps.join(""), {}, env);
});

describeWith(["providers"], "with a real provider", () => {
  test("it imports, keeps numbers exact and secrets masked, and another root reads its outputs", async () => {
    const root = rootWith(
      `providers:
  std: { source: pravo/std }
  random: { source: hashicorp/random, version: ~> 3.0 }
resources:
  db/password:
    type: random_password
    config: { length: 24, special: false }
  db/port:
    type: random_integer
    import: 5432,1,9999
    config: { min: 1, max: 9999 }
    lifecycle: { prevent_destroy: true }
  url:
    type: std_value
    config:
      input: { text: "db://\${db/password.result}@host:\${db/port.result}", big: 9007199254740993 }
outputs:
  db/url: { value: "\${url.output.text}" }
  big: { value: "\${url.output.big}" }
`,
      {
        "app/pravo.yaml": `providers:
  std: { source: pravo/std }
data:
  db: { type: std_state, config: { state: { path: ../pravo.state } } }
outputs:
  url: { value: "\${db.outputs.db/url}" }
`,
      },
    );
    await Promise.all([root.ok("init"), root.ok("-C", "app", "init")]);
    const applied = await root.ok("apply", "--auto-approve");
    expect(applied).toContain("big: 9007199254740993");

    const [url, planned, whole, reread, destroyed] = await Promise.all([
      root.ok("output", "db/url", "--raw", "--show-sensitive"),
      root.ok("plan"),
      root.ok("eval"),
      root.ok("-C", "app", "apply", "--auto-approve"),
      root.run("destroy", "--auto-approve"),
    ]);
    const [, password] = /^db:\/\/(\w{24})@host:5432$/.exec(url) ?? expect.unreachable(url);
    for (const text of [applied, whole, reread]) {
      expect(text).toContain("(sensitive value)");
      expect(text).not.toContain(password);
    }
    expect(planned).toContain("3 unchanged and skipped");
    expect(destroyed).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("lifecycle.prevent_destroy: false"),
    });
  });
});

test("a mistake exits 6 with its line and a next step, and leaves the state readable", async () => {
  const root = rootWith(SITE.replace("token.hex", "tokken.hex"));
  await root.ok("init");
  const [planned] = await Promise.all([root.run("plan"), root.ok("state", "list")]);
  expect(planned).toMatchObject({
    code: 6,
    stderr: expect.stringContaining(
      "Error: there is no resource or data source tokken\n  at pravo.yaml:18:7\n  next: Correct the name, or declare it.\n",
    ),
  });
});

test("a folder with both specs is a CUE root, and no plan file may pass for either", async () => {
  const [both, yaml] = [rootWith(SITE, { "main.cue": ONE_VALUE }), rootWith(SITE)];
  await Promise.all([both.ok("init"), yaml.ok("init")]);
  const [planned, ...refused] = await Promise.all([
    both.json("plan"),
    both.run("plan", "--out", "pravo.yaml"),
    yaml.run("plan", "--out", "next.cue"),
  ]);
  expect(planned.changes.map(({ addr }) => addr)).toEqual(["one"]);
  for (const outcome of refused)
    expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining("taken for part of the spec") });
  expect([both.read("pravo.yaml"), yaml.exists("next.cue")]).toEqual([SITE, false]);
});

test("on a machine without the plugin, a YAML root is refused and loses nothing", async () => {
  const root = rootWith(SITE);
  await root.ok("init");
  await root.ok("apply", "--auto-approve");
  const contents = () =>
    readdirSync(root.dir, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !entry.parentPath.endsWith("cue.mod"))
      .map((entry) => [entry.name, readFileSync(join(entry.parentPath, entry.name), "utf8")]);
  const before = contents();

  root.env.PRAVO_DATA_DIR = join(example.folder, "no plugins");
  for (const command of [["init"], ["apply", "--auto-approve"], ["destroy", "--auto-approve"]])
    expect(await root.run(...command)).toMatchObject({
      code: 6,
      stderr: expect.stringContaining("in another language, install its plugin"),
    });
  expect(contents()).toEqual(before);

  Object.assign(root.env, env);
  expect(await root.ok("plan")).toContain("No changes.");
});

test("a language that throws is blamed by name", async () => {
  const language = `kernel.languages.register({
    name: "toml",
    detect: async () => true,
    isSpecFile: () => false,
    open: async () => ({ settings() { throw new TypeError("oops"); }, requirements() {}, files() {}, begin() {} }),
    addresses: { parse() {}, isUnder() {}, examples: "a" },
    spell: (term) => term,
  });`;
  const root = offlineSandbox(packageOf("acme-toml", registering("acme", language)));
  await root.ok("plugins", "link", "acme-toml");
  expect(await root.run("plan")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('the language "toml" of the plugin acme failed: oops'),
  });
});

describe("the language", () => {
  const SAMPLE = read("contract.yaml");

  async function begin(text: string | Uint8Array, { more = {}, tags = {}, provider = toy } = {}) {
    const { default: register } = await import(pathToFileURL(join(example.folder, "dist/register.js")).href);
    const root = new Sandbox({ "pravo.yaml": text, ...more }).dir;
    const spec = await new Kernel([register()]).languages.all()[0].open({ root, tags, env: () => undefined });
    spec.settings();
    spec.requirements();
    return spec.begin([provider]);
  }

  test.each([
    ["settings:", "setings:", 2, "the spec takes no setings"],
    ["path: elsewhere", "paht: elsewhere", 3, "state takes no paht"],
    ["path: elsewhere", 'path: "${base.id}"', 3, "a reference cannot stand here"],
    ["90s", "90", 4, "lease must be a string, not a number"],
    ["90s", "soon", 4, "soon is not a duration"],
    ["90s", "0s", 4, "the lease is zero"],
    ["example/toy", "../toy", 10, "../toy is not the source of a provider"],
    ["~> 1.2", "1.10", 11, "version must be a string, not a number"],
    ["  base:\n", "  gone:\n  base:\n", 15, "gone is empty"],
    ["  base:\n", "  a base:\n", 15, '"a base" is not an address'],
    ["type: toy_box", "type: toy_bax", 16, "example/toy has no resource type toy_bax"],
    ["type: toy_box", "type: aws_vpc", 16, "there is no provider aws"],
    ["      name: base\n", "", 17, "config needs name"],
    ["name: base", "name: 0644", 18, "name must be a string, not a number"],
    ["name: base", "name: !env NAME", 18, "invalid YAML: Unresolved tag: !env"],
    ["name: base", "name: &a x\n      note: *a", 19, "a spec cannot use an alias"],
    ["size: 9007199254740993", "size: .inf", 19, "a number must be decimal"],
    ["size: 9007199254740993", "id: mine", 19, "config takes no id"],
    ["size: 9007199254740993", "name: again", 19, "name is there twice"],
    ["${base.id}", "${base.idd}", 24, "${base.idd} names nothing that base has"],
    ["${base.id}", "${base.id", 24, "${ starts no reference here"],
    ["${base.id}", "${toy.region}", 24, "there is no resource or data source toy"],
    ["was-moved:", "base:", 27, "base is there twice"],
    ["was-moved:", "base/:", 27, "base is declared twice"],
    ["[base]", "[bass]", 30, "there is no resource or data source bass"],
    ["[base]", "base", 30, "depends_on must be a list, not a string"],
    ["prevent_destroy: true", "prevent_destroy: yes", 34, "prevent_destroy must be a bool, not a string"],
    ["prevent_destroy", "prevent_destory", 34, "lifecycle takes no prevent_destory"],
    ["[note]", "[nite]", 36, "nite is not an attribute"],
    ["data:", "resources:", 38, "resources is there twice"],
    ["data:", "---\ndata:", 38, "a second document starts here"],
    ["found:", "base:", 45, "base is declared twice"],
  ])("refuses %j as %j", async (from, to, line, summary) => {
    const text = SAMPLE.replace(from, () => to);
    const { failure, diagnostics } = await begin(`\ufeff${text.replaceAll("\n", "\r\n")}`).catch(
      (error) => error,
    );
    expect(failure).toBe("invalid-spec");
    expect(diagnostics).toMatchObject([{ summary, next: expect.any(String) }]);
    expect(diagnostics[0].at[0]).toEqual({ file: "pravo.yaml", line, column: expect.any(Number) });
  });

  test("refuses an empty file, another encoding, a second file and a tag", async () => {
    await expect(begin("")).rejects.toThrow("pravo.yaml holds no sections");
    await expect(begin(Buffer.from(`\ufeff${SAMPLE}`, "utf16le"))).rejects.toThrow("is not UTF-8");
    await expect(begin(SAMPLE, { more: { "pravo.yml": "" } })).rejects.toThrow(
      "has both pravo.yaml and pravo.yml",
    );
    await expect(begin(SAMPLE, { tags: { env: "prod" } })).rejects.toThrow("takes no tags");
  });

  test("reads CRLF, a byte-order mark, other scripts, escapes and exact numbers", async () => {
    const text = `\ufeff${SAMPLE}  日本/値:
    value:
      __proto__: |
        один
        $\${два} \${base.size}
      fraction: 0.10000000000000000001
      no: no
`;
    const evaluation = await begin(text.replaceAll("\n", "\r\n"));
    evaluation.supply("base", { value: { size: parseNumber("9007199254740993") }, sensitive: [] });
    expect(Object.entries(evaluation.inspect("日本/値").value)).toEqual([
      ["__proto__", "один\n${два} 9007199254740993\n"],
      ["fraction", parseNumber("0.10000000000000000001")],
      ["no", "no"],
    ]);
  });

  test("depends on a group, and masks a sensitive output", async () => {
    const evaluation = await begin(`${SAMPLE.replace("[base]", "[web]")}    sensitive: true\n`);
    expect(evaluation.evaluate("was-moved").reads).toEqual(["web/reader"]);
    expect(evaluation.evaluate("found").config).toEqual({
      value: { value: UNKNOWN },
      sensitive: [["value"]],
    });
  });

  test("refuses a value that turns out not to fit, and names no key of a secret", async () => {
    const note = { type: { kind: "map", element: "string" }, optional: true };
    const schema = (mode, type) => ({ attributes: { ...toy.schemas.schema(mode, type)?.attributes, note } });
    const evaluation = await begin(SAMPLE, { provider: { ...toy, schemas: { ...toy.schemas, schema } } });
    evaluation.supply("base", { value: { id: null, note: { hunter2: [] } }, sensitive: [["note"]] });
    expect(() => evaluation.evaluate("web/reader")).toThrow(
      /^a null, a list or a mapping cannot be part of a string\na part of a secret does not fit here$/,
    );
  });
});
