import fc from "fast-check";
import { expect, test } from "vitest";
import { served } from "../viewer/serving.ts";
import { describeWith } from "../support/tools.ts";
import { initialised } from "./support.ts";

// One root carries all the secrets of a sample, since each command costs the same with one as with a dozen.

const SEED = Number(process.env.PRAVO_SECRETS_SEED ?? 19);
const MASK = "(sensitive value)";

const LETTERS = [..."zqjZQJ"];
const SIGNS = [..."\"'`\\\n\t &<>%+/="];
/** Nothing but a secret has these, so a single one in an output is a leak. */
const FOREIGN = [..."жЖשّ漢🔑"];

const textOf = (units: string[], minLength: number, maxLength: number) =>
  fc.string({ unit: fc.constantFrom(...units), minLength, maxLength, size: "max" });
/** Its ends are letters, so that the shortest are not met by chance. */
const secretOf = (units: string[], shortest: number, longest: number) =>
  fc
    .tuple(textOf(LETTERS, 1, 1), textOf(units, shortest - 2, longest - 2), textOf(LETTERS, 1, 1))
    .map((parts) => parts.join(""));

const ALL = [...LETTERS, ...SIGNS, ...FOREIGN];
const secrets = fc.tuple(
  secretOf(FOREIGN, 3, 3),
  secretOf(['"', "\n", "\\"], 3, 3),
  secretOf(LETTERS, 5, 7),
  secretOf(ALL, 4, 7),
  secretOf([...LETTERS, ...SIGNS], 8, 40),
  secretOf(ALL, 8, 199),
  secretOf(ALL, 200, 200),
);

/** Written apart from the product's own list. */
function tracesOf(secret: string): string[] {
  const quoted = (text: string) => JSON.stringify(text).slice(1, -1);
  const characters = [...secret];
  const pieces = characters.map((_, i) => characters.slice(i, i + 10).join("")).slice(0, -9);
  const bytes = Buffer.from(secret);
  return [
    ...[secret, ...pieces].flatMap((text) => [text, quoted(text), quoted(quoted(text))]),
    ...FOREIGN.flatMap((sign) => [sign, encodeURIComponent(sign).toLowerCase().replaceAll("%", "\\x")]),
    encodeURIComponent(secret),
    bytes.toString("base64"),
    bytes.toString("hex"),
  ].filter((trace) => /[^\s\\nt"]/.test(trace));
}

const forEach = (count: number, body: string) => `
for i in [${[...Array(count).keys()].join(", ")}] {
	"g\\(i)": {
		s: pravo.#SecretEnv & {name: "S\\(i)"}
${body}
	}
}`;

const ESTATE = `
pet:  $random.#Resource.random_pet & {prefix: s.value, keepers: token: s.value}
name: $random.#Resource.random_id & {byte_length: 2, prefix: s.value}
file: $local.#Resource.local_file & {filename: "f\\(i)", content: "password=\\(s.value)"}
note: $std.#Resource.std_file & {path: "n\\(i)", content: "name=\\(pet.id)\\n"}
back: $local.#Data.local_file & {filename: file.filename}
key:  $tls.#Resource.tls_private_key & {algorithm: "ED25519"}
request: $tls.#Resource.tls_cert_request & {private_key_pem: key.private_key_pem, subject: [{common_name: s.value}]}
out: pravo.#Output & {value: [pet.id, name.hex, back.content, back.content_base64, request.cert_request_pem]}`;

const MISTAKES = `
time: $time.#Resource.time_static & {rfc3339: s.value}
rest: $time.#Resource.time_static & {rfc3339: "2031-\\(s.value)"}
mode: $local.#Resource.local_file & {filename: "m", content: "c", file_permission: s.value}`;

const MISSING = 'none: $local.#Data.local_file & {filename: "none/\\(s.value)"}';

const QUOTING_POLICY = `export default {
  name: "quoting",
  eachChange({ change, warn }) {
    if (change.type === "random_pet" && change.before) warn(JSON.stringify(change.before) + change.before.id);
  },
};`;

describeWith(["providers"], "secrets of any length and script", () => {
  test("are in no output, log or page, unless they are asked for", async () => {
    const [first = [], second = []] = fc.sample(secrets, { seed: SEED, numRuns: 2 });
    const variables = (values: string[]) => Object.fromEntries(values.map((value, i) => [`S${i}`, value]));
    const root = await initialised(["random", "local", "std", "time", "tls"], forEach(first.length, ESTATE));
    root.write("policies/quoting.js", QUOTING_POLICY);

    const traces = [...new Set([...first, ...second].flatMap(tracesOf))];
    const leaksIn = (text: string) =>
      traces.flatMap((trace) => {
        const at = text.indexOf(trace);
        return at < 0 ? [] : text.slice(Math.max(0, at - 80), at + 80);
      });
    async function look(code: number, ...args: string[]) {
      const text = await root.exits(code, ...args);
      expect(leaksIn(text).slice(0, 3), args.join(" ")).toEqual([]);
      return text;
    }

    Object.assign(root.env, variables(first), { PRAVO_LOG: "trace" });
    expect(await look(0, "apply", "--auto-approve")).toContain('"tf_rpc":"ApplyResourceChange"');
    delete root.env.PRAVO_LOG;
    expect(await look(0, "eval")).toContain(MASK);

    // With the variables unset, only the records know what is secret.
    Object.assign(root.env, variables(first.map(() => "")));
    for (const args of [["output"], ["output", "--json"], ["state", "log"], ["state", "show", "g0.pet"]])
      await look(0, ...args);
    const clear = await root.json("output", "--show-sensitive");
    for (const [i, secret] of first.entries())
      expect(clear[`g${i}.out`][2]).toBe(`password=${secret.normalize()}`);

    Object.assign(root.env, variables(first));
    for (const [i, secret] of first.entries()) root.write(`n${i}`, `by hand: ${secret}`);
    expect(await look(2, "drift")).toContain(MASK);

    Object.assign(root.env, variables(second));
    const { id } = JSON.parse((await root.run("plan", "--store", "--json")).stdout);
    for (const form of [["--whole"], ["--json"], ["--markdown"], ["--terraform-json"]])
      expect(await look(0, "show", id, ...form)).toContain(MASK);

    const viewer = await served(root.start("serve"));
    const pages = [await viewer.get("plan", { id, whole: 1 }), await viewer.get("review", { id })];
    for (const i of first.keys()) {
      for (const name of ["pet", "name", "file", "note", "request"])
        for (const route of ["resource", "drift", "history"])
          pages.push(await viewer.get(route, { addr: `g${i}.${name}`, whole: 1 }));
    }
    await viewer.post("apply", pages[0]);
    pages.push(await viewer.run(id, { state: "finished" }));
    for (const route of ["plans", "estate", "graph", "log"]) pages.push(await viewer.get(route));
    expect(JSON.stringify(pages)).toContain("sensitive value");
    expect(leaksIn(JSON.stringify(pages)).slice(0, 3)).toEqual([]);

    root.env.PRAVO_LOG = "debug";
    await look(0, "destroy", "--auto-approve");
    root.declare(forEach(first.length, MISTAKES));
    expect(await look(6, "validate")).toContain(`parsing time "${MASK}"`);
    root.declare(forEach(first.length, MISSING));
    expect(await look(1, "plan")).toContain(`open ${MASK}`);
  });
});
