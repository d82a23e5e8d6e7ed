import { describe, expect, test } from "vitest";
import { Shop, type Files, type Language } from "./shop.ts";

const CHANGED = "is unknown until apply, and what it is computed from has changed";
const INCOMPARABLE = "is unknown until apply, and cannot be compared";

const node = (name: string, body = "") =>
  `resource "cloud_node" "${name}" {\n name = "${name}"\n ${body}\n}\n`;
const tf = (body: string, files: Files = {}) => ({ "main.tf": node("base") + body, ...files });
const cue = (body: string, files: Files = {}) => ({
  "main.cue": `base: NODE & {name: "base"}\n${body}`,
  ...files,
});
const COMMENT = { cue: { "more.cue": "// nothing" }, hcl: { "more.tf": "# nothing" } };

const replacing = (files: Files, from: string | RegExp, to: string) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [name, text.replace(from, to)]));

const CHAINS = {
  cue: cue(`found: LOOKUP & {key: "\\(base.id)-key"}
web: NODE & {name: "web", value: "\\(base.id)-\\(found.text)-old"}
dns: NODE & {name: "dns", value: web.id, tags: team: "ops", $lifecycle: ignore_changes: ["name"]}`),
  hcl: tf(`data "cloud_lookup" "found" { key = "\${cloud_node.base.id}-key" }
${node("web", 'value = "${cloud_node.base.id}-${data.cloud_lookup.found.text}-old"')}
${node("dns", 'value = cloud_node.web.id\n tags = { team = "ops" }\n lifecycle { ignore_changes = [name] }')}`),
};

describe.each<Language>(["cue", "hcl"])("a plan with unknowns in %s", (language) => {
  const [files, comment] = [CHAINS[language], COMMENT[language]];
  const at = (name: string) =>
    language === "cue" ? name : `${name === "found" ? "data.cloud_lookup" : "cloud_node"}.${name}`;

  test("is refused by the name of each input whose expression has changed", async () => {
    const shop = new Shop(language);
    const { id } = await shop.store(files);
    expect(await shop.replan(id, replacing(files, "-old", "-new"))).toBe(
      `- ${at("web")}: its input value ${CHANGED}`,
    );
    expect(await shop.replan(id, replacing(files, "-key", "-other"))).toBe(
      `- ${at("found")}: its input key ${CHANGED}`,
    );
    expect(await shop.replan(id, replacing(files, /(?<=\["?)name/, "tags"))).toBe(
      `- ${at("dns")}: its declaration has changed`,
    );
    expect(shop.made).toEqual([]);
  });

  test("resumes once some are known, and still refuses what has changed", async () => {
    const shop = new Shop(language);
    const [{ id }, merged] = [await shop.store(files), { ...files, ...comment }];
    shop.failing = "web";
    await expect(shop.replan(id, merged)).rejects.toThrow("out of stock");
    shop.failing = undefined;

    expect(await shop.replan(id, replacing(merged, "-old", "-new"))).toContain(
      `${at("web")}: its input value`,
    );
    expect(await shop.replan(id, replacing(merged, "-key", "-other"))).toContain(
      `${at("found")}: its input key`,
    );
    expect(await shop.replan(id, replacing(merged, '"ops"', '"dev"'))).toBe(
      `- ${at("dns")}: its declaration has changed`,
    );
    expect(await shop.replan(id, merged)).toBe("");
    expect(shop.made.map((made) => JSON.parse(made).value)).toEqual([
      null,
      "id-base-found-id-base-key-old",
      "id-web",
    ]);
  });

  test("is refused as ever if it was stored without fingerprints", async () => {
    const shop = new Shop(language);
    const { id } = await shop.store(files);
    const reasons = await shop.replan(id, { ...files, ...comment }, (plan) => ({
      ...plan,
      fingerprints: undefined,
    }));
    expect(reasons).toContain(`- ${at("dns")}: its input value ${INCOMPARABLE}`);
  });
});

test.each<[string, Files]>([
  [
    "cloud_node.web",
    tf(
      node(
        "web",
        'lifecycle {\n precondition {\n condition = cloud_node.base.size > 1\n error_message = "Small."\n }\n}',
      ),
    ),
  ],
  [
    "cloud_node.web",
    tf(
      node(
        "web",
        'lifecycle {\n postcondition {\n condition = self.size > 1\n error_message = "Small."\n }\n}',
      ),
    ),
  ],
  [
    "module.m.var.size",
    tf('module "m" {\n source = "./m"\n size = cloud_node.base.size\n}', {
      "m/main.tf":
        'variable "size" {\n validation {\n condition = var.size > 1\n error_message = "Small."\n }\n}',
    }),
  ],
])("a condition of %s that is unknown may not change, though its message may", async (address, files) => {
  const shop = new Shop("hcl");
  const { id } = await shop.store(files);
  expect(await shop.replan(id, replacing(files, "> 1", "> 0"))).toBe(
    `- ${address}: a condition of it ${CHANGED}`,
  );
  expect(await shop.replan(id, replacing(files, "Small.", "Too small."))).toBe("");
});

test("the ephemeral resource behind a provisioner may not change", async () => {
  const files = tf(`ephemeral "cloud_token" "t" { role = "reader" }
${node("web", 'provisioner "local-exec" { command = "login ${ephemeral.cloud_token.t.text}" }')}`);
  const shop = new Shop("hcl");
  const { id } = await shop.store(files);
  expect(await shop.replan(id, replacing(files, "reader", "admin"))).toBe(
    "- ephemeral.cloud_token.t: its declaration has changed",
  );
  expect(await shop.replan(id, replacing(files, "login", "logout"))).toContain("cloud_node.web");
  expect(await shop.replan(id, { ...files, ...COMMENT.hcl })).toBe("");
});

test("a value that is new in each apply counts by who shares it", async () => {
  const files = tf(
    `locals {\n a = uuid()\n b = uuid()\n}\n${node("web", 'value = "${local.a} ${local.a}"')}`,
  );
  const shop = new Shop("hcl");
  const { id } = await shop.store(files);
  expect(await shop.replan(id, replacing(files, "local.a", "local.b"))).toContain(CHANGED);
  expect(await shop.replan(id, { ...files, ...COMMENT.hcl })).toBe("");
});

test("a template that waits for its variables is among the files of a plan", async () => {
  const value = 'value = templatefile("t.tpl", jsondecode(cloud_node.base.id))';
  const { plan } = await new Shop("hcl").store(tf(node("web", value), { "t.tpl": "${a}" }));
  expect(plan.inputs.files).toHaveProperty(["t.tpl"]);
});

test("another instance of for_each is no concern of an instance", async () => {
  const spec = (keys: string) =>
    tf(`resource "cloud_node" "net" {\n for_each = toset([${keys}])\n name = each.key\n}
resource "cloud_node" "web" {\n for_each = cloud_node.net\n name = "web-\${each.key}"\n value = each.value.id\n}`);
  const shop = new Shop("hcl");
  const { id } = await shop.store(spec('"a"'));
  expect(await shop.replan(id, spec('"a", "b"'))).toBe("");
});

test.each([
  ["a file whose name is unknown", 'try(file(cloud_node.base.id), "none")'],
  ["a template that is unknown", "templatestring(cloud_node.base.id, {})"],
])("%s cannot be compared", async (_, value) => {
  const [shop, files] = [new Shop("hcl"), tf(node("web", `value = ${value}`))];
  const { id } = await shop.store(files);
  expect(await shop.replan(id, { ...files, ...COMMENT.hcl })).toBe(
    `- cloud_node.web: its input value ${INCOMPARABLE}`,
  );
});

describe("no fingerprint confirms a guess at a secret", () => {
  const mixed = (secret: string) => node("web", `value = "\${${secret}}-\${cloud_node.base.id}"`);
  const web = (secret: string) => `web: NODE & {name: "web", value: "\\(${secret})-\\(base.id)"}`;

  test.each<[string, Language, Files]>([
    ["from #SecretEnv", "cue", cue(web('(pravo.#SecretEnv & {name: "PIN"}).value'))],
    [
      "in a part of one",
      "cue",
      cue(`_s: json.Unmarshal("{\\"a\\": \\((pravo.#SecretEnv & {name: "PIN"}).value)}")\n${web("_s.a")}`),
    ],
    [
      "that is an index",
      "cue",
      cue(`_t: {"1234": "a", "4321": "b"}\n${web('_t[(pravo.#SecretEnv & {name: "PIN"}).value]')}`),
    ],
    [
      "in an ephemeral variable",
      "hcl",
      tf(
        `variable "pin" { ephemeral = true }\n${node("web", 'provisioner "local-exec" { command = "${var.pin}${self.id}" }')}`,
      ),
    ],
  ])("%s, which counts by its name", async (_, language, files) => {
    const fingerprintsWith = async (pin: string) => {
      const shop = new Shop(language);
      shop.env = { PIN: pin, TF_VAR_pin: pin };
      return (await shop.store(files)).plan.fingerprints;
    };
    const fingerprints = await fingerprintsWith("1234");
    expect(JSON.stringify(fingerprints)).toMatch(/(value|provisioner 1)":"\w{64}"/);
    expect(await fingerprintsWith("4321")).toEqual(fingerprints);
  });

  test.each<[string, Language, Files]>([
    [
      "the default of a #SecretEnv",
      "cue",
      cue(web('(pravo.#SecretEnv & {name: "PIN", default: "1234"}).value')),
    ],
    ["a write-only value", "cue", cue('web: NODE & {name: "web", login: [{host: base.id, word: "1234"}]}')],
    ["a write-only value", "hcl", tf(node("web", 'login {\n host = cloud_node.base.id\n word = "1234"\n}'))],
    [
      "a variable's default",
      "hcl",
      tf(`variable "pin" {\n default = "1234"\n sensitive = true\n}\n${mixed("var.pin")}`),
    ],
    ["an argument of sensitive()", "hcl", tf(`locals { pin = "1234" }\n${mixed("sensitive(local.pin)")}`)],
    [
      "a module's sensitive variable",
      "hcl",
      tf('module "m" {\n source = "./m"\n pin = "1234"\n}', {
        "m/main.tf": `variable "pin" { sensitive = true }\n${node("base").replace('= "base"', '= "inner"')}${mixed("var.pin")}`,
      }),
    ],
  ])("%s in %s, which counts by its whole file", async (_, language, files) => {
    const shop = new Shop(language);
    const { id, plan } = await shop.store(files);
    expect(JSON.stringify(plan)).not.toContain('1234"');
    expect(await shop.replan(id, replacing(files, "1234", "4321"))).toContain(CHANGED);

    // Whoever has the right secret, and not the rest of its file, gets another fingerprint.
    const [main = "", text] = Object.entries(files)[0] ?? [];
    expect(await shop.replan(id, { ...files, [main]: `${text}\n// unguessed` })).toContain(CHANGED);
    expect(await shop.replan(id, { ...files, ...COMMENT[language] })).toBe("");
  });
});

describe("a loop or a guard that is added to a CUE struct", () => {
  const [files, changed] = [CHAINS.cue, `- web: its input value ${CHANGED}`];
  const each = 'for k in ["a", "b"] {"x-\\(k)": NODE & {name: k}}';

  test.each([
    each,
    'for k in ["a", "b"] {(k): NODE & {name: k}}',
    'if true {extra: NODE & {name: "extra"}}',
    'if false {extra: NODE & {name: "extra"}}',
    'if base.name == "base" {extra: NODE & {name: "extra"}}',
    'if base.size > 1 {extra: NODE & {name: "extra"}}',
    'for z in base.zones {"x-\\(z)": NODE & {name: z}}',
    "_on: true\nif _on {_spare: 1}",
  ])("is no concern of other fields: %s", async (added) => {
    for (const merged of [
      { ...files, "more.cue": added },
      { "main.cue": `${added}\n${files["main.cue"]}` },
    ]) {
      const shop = new Shop("cue");
      expect(await shop.replan((await shop.store(files)).id, merged)).toBe("");
    }
  });

  test("is no concern of the other members of a group", async () => {
    const group = (more: string) => cue(`g: {\nweb: NODE & {name: "web", value: base.id}\n${more}\n}`);
    const shop = new Shop("cue");
    expect(await shop.replan((await shop.store(group(""))).id, group(each))).toBe("");
  });

  test.each(['if true {_end: "b"}', 'if base.size > 1 {_end: "b"}', 'for z in base.zones {_end: "b"}'])(
    "counts for the field that it adds to: %s",
    async (added) => {
      const open = cue('_end: *"a" | string\nweb: NODE & {name: "web", value: base.id + _end}');
      const [shop, merged] = [new Shop("cue"), { ...open, "more.cue": added }];
      expect(await shop.replan((await shop.store(open)).id, merged)).toBe(changed);
    },
  );
});
