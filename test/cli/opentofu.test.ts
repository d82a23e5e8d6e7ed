import { devNull } from "node:os";
import { expect, test } from "vitest";
import { describeWith, toolPath } from "../support/tools.ts";
import { initialised, type ProviderName } from "./support.ts";

/** A type and its inputs, in which `${name.attribute}` reads another entry. A data source's type starts with `data.`. */
type Declared = [
  type: string,
  inputs: object,
  directives?: { lifecycle?: object; from?: string; import?: string },
];
/** Entries to add or overwrite, and with null to remove. */
type Edit = Record<string, Declared | null>;
type World = Map<string, Declared>;

const PROVIDERS: ProviderName[] = ["random", "local", "null", "tls", "time"];
const REFERENCE = /\$\{(\w+)\.(\w+)\}/g;

const file = (filename: string, content: string): Declared => ["local_file", { filename, content }];
const trigger = (value: string): Declared => ["null_resource", { triggers: { value } }];
const certificate = (inputs: object): Declared => [
  "tls_self_signed_cert",
  {
    private_key_pem: "${key.private_key_pem}",
    validity_period_hours: 100,
    allowed_uses: ["server_auth"],
    ...inputs,
  },
];

const pause = (duration: string, triggers: object, directives: Declared[2] = {}): Declared => [
  "time_sleep",
  { create_duration: duration, triggers },
  directives,
];
const tagged = (duration: string, triggers: object) =>
  pause(duration, triggers, { lifecycle: { ignore_changes: ["create_duration", "triggers.owner"] } });
const pet = (length: number, lifecycle: object): Declared => ["random_pet", { length }, { lifecycle }];
const integer = (max: number, id: string): Declared => ["random_integer", { min: 1, max }, { import: id }];

/** What a step gives if `prevent_destroy` stops it. */
const REFUSED = { all: "refused" };

/** Each step: an edit, and the actions that it must cause, so that the two tools cannot agree on nothing. */
const SEQUENCES: Record<string, [Edit, Record<string, string>, { replace: string }?][]> = {
  "replacements spread, and stop at a value that stays": [
    [
      {
        port: ["random_integer", { min: 1, max: 100 }],
        conf: file("conf.txt", "port ${port.result}"),
        reload: trigger("${conf.id}"),
        watch: trigger("${conf.filename}"),
      },
      { port: "create", conf: "create", reload: "create", watch: "create" },
    ],
    [
      { port: ["random_integer", { min: 101, max: 200 }] },
      { port: "replace", conf: "replace", reload: "replace" },
    ],
    [
      { port: null, pet: ["random_pet", {}], conf: file("conf.txt", "${pet.id}"), watch: null },
      { port: "delete", pet: "create", conf: "replace", reload: "replace", watch: "delete" },
    ],
  ],
  "updates in place": [
    [
      {
        key: ["tls_private_key", { algorithm: "ECDSA" }],
        cert: certificate({ early_renewal_hours: 1 }),
        start: ["time_offset", { base_rfc3339: "2020-01-01T00:00:00Z", offset_days: 1 }],
        stamp: trigger("${start.rfc3339}"),
        pause: ["time_sleep", { create_duration: "1ms" }],
      },
      { key: "create", cert: "create", start: "create", stamp: "create", pause: "create" },
    ],
    [
      {
        key: ["tls_private_key", { algorithm: "ECDSA", ecdsa_curve: "P224" }],
        cert: certificate({ early_renewal_hours: 2 }),
        start: ["time_offset", { base_rfc3339: "2020-01-01T00:00:00Z", offset_days: 2 }],
        pause: ["time_sleep", { create_duration: "2ms" }],
      },
      { cert: "update", start: "update", stamp: "replace", pause: "update" },
    ],
    [{ key: ["tls_private_key", { algorithm: "ED25519" }] }, { key: "replace", cert: "replace" }],
  ],
  "data sources wait for what they read": [
    [
      {
        source: file("source.txt", "one"),
        read: ["data.local_file", { filename: "${source.filename}" }],
        copy: file("copy.txt", "${read.content}"),
      },
      { source: "create", read: "read", copy: "create" },
    ],
    [{ sum: trigger("${read.content_md5}") }, { sum: "create" }],
    [
      { source: file("source.txt", "two") },
      { source: "replace", read: "read", copy: "replace", sum: "replace" },
    ],
    [{ read: null, sum: null, copy: file("copy.txt", "two") }, { sum: "delete" }],
  ],
  "imports, moves and replacements on request": [
    [
      {
        port: integer(100, "42,1,100"),
        wider: integer(200, "7,1,100"),
        wait: pause("2ms", {}, { import: "1ms," }),
        reload: trigger("${port.result}"),
      },
      {
        port: "import 42,1,100",
        wider: "replace import 7,1,100",
        wait: "update import 1ms,",
        reload: "create",
      },
    ],
    [
      {
        port: null,
        listen: ["random_integer", { min: 1, max: 100 }, { from: "port" }],
        reload: trigger("${listen.result}"),
        wait: null,
        delay: pause("3ms", {}, { from: "wait" }),
      },
      { listen: "move from port", delay: "update from wait" },
    ],
    [{}, { listen: "replace", reload: "replace" }, { replace: "listen" }],
  ],
  "lifecycle settings": [
    [
      {
        base: pet(2, {}),
        server: pause("1ms", { on: "${base.id}" }, { lifecycle: { create_before_destroy: true } }),
        client: trigger("${server.id}"),
        tagged: tagged("1ms", { owner: "a", team: "a" }),
        kept: pet(2, { prevent_destroy: true }),
      },
      { base: "create", server: "create", client: "create", tagged: "create", kept: "create" },
    ],
    [
      {
        base: pet(3, {}),
        tagged: tagged("2ms", { owner: "b", team: "a" }),
      },
      { base: "replace creating first", server: "replace creating first", client: "replace" },
    ],
    [{ kept: pet(3, { prevent_destroy: true }) }, REFUSED],
    [
      {
        kept: pet(3, { prevent_destroy: false }),
        tagged: tagged("2ms", { owner: "b", team: "b" }),
      },
      { kept: "replace", tagged: "replace" },
    ],
  ],
};

function asCue(world: World) {
  const lines = [...world].map(([name, [type, inputs, directives = {}]]) => {
    const meta = Object.entries(directives).map(([key, value]) => [`$${key}`, value]);
    const fields = JSON.stringify({ ...inputs, ...Object.fromEntries(meta) });
    const bare = type.replace("data.", "");
    const definition = `$${bare.split("_")[0]}.${bare === type ? "#Resource" : "#Data"}.${bare}`;
    return `${name}: ${definition} & ${fields.replace(REFERENCE, "\\($1.$2)")}`;
  });
  return lines.join("\n");
}

function asTerraformJson(world: World) {
  function blocks(mode: "resource" | "data") {
    const found = [...world]
      .filter(([, [type]]) => type.startsWith("data.") === (mode === "data"))
      .map(([name, [type, inputs, { lifecycle } = {}]]) => ({
        [type.replace("data.", "")]: { [name]: { ...inputs, lifecycle } },
      }));
    return found.length > 0 ? { [mode]: found } : {};
  }
  const all = [...world].map(([name, [type, , directives]]) => ({
    type,
    to: `${type}.${name}`,
    ...directives,
  }));
  const moved = all.flatMap(({ type, from, to }) => (from ? { from: `${type}.${from}`, to } : []));
  const imports = all.flatMap(({ import: id, to }) => (id ? { id, to } : []));
  const sources = PROVIDERS.map((name) => [name, { source: `registry.terraform.io/hashicorp/${name}` }]);
  return (
    JSON.stringify({
      terraform: { required_providers: Object.fromEntries(sources) },
      ...blocks("resource"),
      ...blocks("data"),
      ...(moved.length > 0 && { moved }),
      ...(imports.length > 0 && { import: imports }),
    })
      // OpenTofu takes a map's key only in brackets.
      .replace("triggers.owner", 'triggers[\\"owner\\"]')
      .replace(REFERENCE, (_, name, attribute) => `\${${world.get(name)?.[0]}.${name}.${attribute}}`)
  );
}

/** Such as "update from wait" or "replace creating first". */
function inWords({
  action,
  from,
  import: id,
  create_before_destroy,
}: Record<string, string | boolean | undefined>) {
  const notes = [from && `from ${from}`, id && `import ${id}`, create_before_destroy && "creating first"];
  return [action !== "import" && action, ...notes].filter(Boolean).join(" ");
}

describeWith(["providers", "tofu"], "pravo and OpenTofu choose the same action for every resource", () => {
  test.each(Object.entries(SEQUENCES))("%s", async (_, steps) => {
    const root = await initialised(PROVIDERS, "", { TF_CLI_CONFIG_FILE: devNull });
    const world: World = new Map();

    const tofu = (...args: string[]) => root.spawn(toolPath("tofu"), ["-chdir=tofu", ...args]).done;

    async function byTofu(replace?: string) {
      root.write("tofu/main.tf.json", asTerraformJson(world));
      const flags = replace ? [`-replace=${world.get(replace)?.[0]}.${replace}`] : [];
      const { code, stdout, all } = await tofu("apply", "-auto-approve", "-json", ...flags);
      if (code === 1 && all.includes("prevent_destroy")) return REFUSED;
      expect(code, all).toBe(0);

      const events = stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      const firstCall = (addr: string) =>
        events.find(({ type, hook }) => type === "apply_start" && hook.resource.addr === addr)?.hook.action;
      const planned = events.filter(({ type }) => type === "planned_change").map(({ change }) => change);
      return Object.fromEntries(
        planned.map(({ resource, action, previous_resource, importing }) => [
          resource.resource_name,
          inWords({
            action,
            from: previous_resource?.resource_name,
            import: importing?.id,
            create_before_destroy: action === "replace" && firstCall(resource.addr) === "create",
          }),
        ]),
      );
    }
    async function byPravo(replace?: string) {
      root.declare(asCue(world));
      const flags = replace ? ["--replace", replace] : [];
      const { code, stdout, all } = await root.run("plan", "--json", "--out", "step.plan", ...flags);
      if (code === 1 && all.includes("prevent_destroy")) return REFUSED;
      expect(code, all).toBe(0);
      await root.ok("apply", "step.plan");
      return Object.fromEntries(JSON.parse(stdout).changes.map((change) => [change.addr, inWords(change)]));
    }

    root.write("tofu/main.tf.json", asTerraformJson(world));
    expect(await tofu("init", `-plugin-dir=${toolPath("providers")}`)).toMatchObject({ code: 0 });
    for (const [edit, expected, flags] of steps) {
      for (const [name, declared] of Object.entries(edit)) {
        if (declared) world.set(name, declared);
        else world.delete(name);
      }
      const [theirs, ours] = await Promise.all([byTofu(flags?.replace), byPravo(flags?.replace)]);
      expect(ours).toEqual(theirs);
      expect(ours).toEqual(expected);
    }
    expect(await root.actions("--full")).toEqual([]);
  });
});
