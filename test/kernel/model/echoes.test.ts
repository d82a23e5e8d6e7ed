import { createHash } from "node:crypto";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import {
  markAnswer,
  SENSITIVE,
  upToSecrets,
  type Address,
  type Attributes,
  type Block,
  type Path,
  type Provider,
  type ProviderPackage,
} from "../../../kernel/host.ts";
import { Redactor } from "../../../kernel/model/secrets/redactor.ts";
import { ProviderLog } from "../../../kernel/run/providers/log.ts";

const given = { type: "string", optional: true };
const map = { type: { kind: "map", element: "string" }, optional: true };
const schema = {
  attributes: {
    password: { ...given, sensitive: true },
    name: { ...given, computed: true },
    id: { ...given, computed: true },
    url: { type: "string", computed: true },
    tags: map,
    tags_all: { ...map, computed: true },
  },
} as Block;

const base64 = (text: string | Buffer) => Buffer.from(text).toString("base64");
const secretly = (value: Attributes, ...sensitive: Path[]) => ({ value, sensitive });
const echoesOf = (config: Attributes, computed: Attributes, suspects = {}) =>
  markAnswer(schema, { ...config, ...computed }, secretly(config, ["password"]), suspects).echoes;

describe("a computed value", () => {
  const password = 'é"\n?>';
  test.each([
    ["as it is", `db-${password}-1`],
    ["in another case", password.toUpperCase()],
    ["in JSON", JSON.stringify({ password })],
    ["in JSON, as Go writes it, twice", JSON.stringify('"\\u00e9\\"\\n?\\u003e"')],
    ["in a URL", `https://u:${encodeURIComponent(password)}@db`],
    ["in JSON in a URL", encodeURIComponent(JSON.stringify({ password }))],
    ["in XML", "<p>&#233;&quot;&#xA;?&gt;</p>"],
    ["in hex", Buffer.from(password).toString("hex").toUpperCase()],
    ...["", "a", "ab"].map((lead) => [`in base64, after "${lead}"`, base64(`${lead}${password}z`)]),
    ["in base64 for URLs", Buffer.from(password).toString("base64url")],
    ["across two lines of PEM", base64("x".repeat(45) + password).replace(/.{64}/, "$&\n")],
    ["compressed", base64(gzipSync(password))],
    ["as a digest", createHash("sha1").update(password).digest("hex")],
  ])("is masked if it holds a short secret %s", (_, url) => {
    expect(echoesOf({ password }, { url, id: "db-1" })).toEqual([["url"]]);
  });

  test("is masked for a secret of one character, and what the spec gives in clear is not", () => {
    expect(echoesOf({ password: "1", name: "db-1" }, { id: "db-1", url: "host-01" })).toEqual([["url"]]);
  });

  test("that is one of its provider's open settings is not masked", () => {
    expect(
      echoesOf({ password: "1" }, { url: "us-east-1" }, { clear: new Set(["us-east-1"]) }),
    ).toBeUndefined();
  });

  test("is masked for a long secret of its provider, and not for a short one", () => {
    const far = ["test", "long-token"];
    expect(echoesOf({}, { id: "test-1", url: "?t=long-token" }, { far })).toEqual([["url"]]);
  });

  test("is masked for a secret that its object had before", () => {
    expect(echoesOf({ password: "new" }, { id: "old-7", url: "x" }, { former: ["old"] })).toEqual([["id"]]);
  });

  test("in tags_all is masked as its twin in tags is", () => {
    const tags = { pin: "42", size: "142" };
    const marks = (...paths: Path[]) =>
      markAnswer(schema, { tags, tags_all: { ...tags, team: "a" } }, secretly({ tags }, ...paths)).echoes;
    expect([marks(["tags", "pin"]), marks(["tags"])]).toEqual([[["tags_all", "pin"]], [["tags_all"]]]);
  });

  test("that is masked by chance hides nothing elsewhere", () => {
    const redactor = new Redactor();
    redactor.learn(markAnswer(schema, { password: "1", url: "us-east-1" }, secretly({})), "db" as Address);
    expect(redactor.markEchoes(secretly({ region: "us-east-1", count: 1 })).sensitive).toEqual([]);
  });
});

describe("a provider's message", () => {
  const [db, web] = ["db", "web"] as Address[];
  function said(secret: string, summary: string, about = db) {
    const redactor = new Redactor();
    redactor.learn(secretly({ secret }, ["secret"]), db);
    return redactor.diagnostic({ summary }, [about]).summary.replaceAll(SENSITIVE, "*");
  }

  test.each([
    ["zq7", "no such user: appzq7", "no such user: app*"],
    ["Walrus", "WALRUS is taken", "* is taken"],
    ["tangö\t1", 'cannot parse "tang\\xc3\\xb6\\t1" as a time', 'cannot parse "*" as a time'],
    ["2031-x9z", 'cannot parse "x9z" as "01"', 'cannot parse "*" as "01"'],
    ["one-line\nand-another", "row 2: and-another: no such key", "row 2: *: no such key"],
    ["correct-horse-battery", "unknown word horse", "unknown word *"],
    ["1", "1 is under 10, in zone 1a", "* is under 10, in zone 1a"],
    ["value", `${SENSITIVE} is no value`, "* is no *"],
  ])("that quotes %j is masked", (secret, summary, clean) => expect(said(secret, summary)).toBe(clean));

  test("about another resource is masked for long secrets alone", () => {
    expect(said("1", "1 is too few", web)).toBe("1 is too few");
    expect(said("long-secret", `got ${base64("long-secret")}`, web)).toBe("got *");
  });
});

test("a policy's message is masked for short secrets as words", () => {
  const redactor = new Redactor();
  redactor.learn(secretly({ a: "prod", b: "1" }, ["a"], ["b"]), "db" as Address);
  const summary = 'production needs 1 more, and has "prod"';
  expect(redactor.opinions([{ summary }, { summary, address: "db" as Address }])).toMatchObject([
    { summary: `production needs 1 more, and has "${SENSITIVE}"` },
    { summary: `${SENSITIVE}uction needs ${SENSITIVE} more, and has "${SENSITIVE}"` },
  ]);
});

test("a command line is masked for a short secret that a tag gives", () => {
  const redactor = new Redactor();
  redactor.learn(secretly({ a: "zq7", b: "plan" }, ["a"], ["b"]));
  expect(redactor.typed("pravo plan -t pw=zq7 -t n=3")).toBe(`pravo plan -t pw=${SENSITIVE} -t n=3`);
});

test("a log line waits for the answer whose secret it holds, though it comes in pieces", async () => {
  const written: string[] = [];
  const from = { schemas: { schema: () => schema } } as unknown as ProviderPackage;
  const log = new ProviderLog(from, new Redactor(), (text) => written.push(text));
  async function read() {
    log.hear('body: {"password": "z');
    log.hear('q7"}\nunfinished');
    expect(written).toEqual(["started\n"]);
    return { attributes: { password: "zq7" } };
  }
  const provider = log.watching({ read, plan: read, apply: read } as unknown as Provider);
  log.hear("started\n");
  await provider.read({ type: "db" } as never);
  await provider.close?.();
  expect(written).toEqual(["started\n", `body: {"password": "${SENSITIVE}"}\n`, "unfinished\n"]);
});

test("a path that is shown ends where a secret begins", () => {
  const paths = [["tags", "a"], ["tags", "b"], ["password"], ["rule", 0]];
  expect(upToSecrets(paths, secretly({}, ["tags"], ["password"]))).toEqual([
    ["tags"],
    ["password"],
    ["rule", 0],
  ]);
});

describe("a secret in a set", () => {
  const rules = { type: { kind: "set", element: "dynamic" }, optional: true };
  const firewall = { attributes: { ...schema.attributes, ingress: rules, egress: rules } } as Block;
  const open = { note: "public", port: 0, range: "0.0.0.0/0" };
  const config = { ingress: [{ ...open, note: "correct-horse" }], egress: [open] };
  const told = secretly(config, ["ingress", 0, "note"]);
  const computed = { id: "sg-100", name: "Managed by hand", url: "?note=correct-horse" };
  const answer = markAnswer(firewall, { ...config, ...computed }, told);

  test("hides that set and its echoes, and nothing else of the resource, in a later read too", () => {
    expect(answer.sensitive).toEqual([["ingress"], ["url"]]);
    expect(markAnswer(firewall, answer.value, answer).sensitive).toEqual([["ingress"], ["url"]]);
  });

  test("does not make the rest of the set a secret in other resources", () => {
    const redactor = new Redactor();
    redactor.learn(answer, "web" as Address);
    expect(redactor.logLine("said correct-horse")).toBe(`said ${SENSITIVE}`);
    redactor.learn(told, "web" as Address);
    const other = secretly({ range: "0.0.0.0/0", copy: "correct-horse" });
    expect(redactor.markEchoes(other).sensitive).toEqual([["copy"]]);
    expect(redactor.isBetrayedBy("0.0.0.0/0")).toBe(false);
  });
});

test("two letters are not taken for the base64 of a secret of one", () => {
  expect(echoesOf({ password: "0" }, { name: "Managed", url: "MA==" })).toEqual([["url"]]);
});
