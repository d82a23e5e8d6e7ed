import { describe, expect, test } from "vitest";
import { brief, diagnosticsOf, open } from "./support.ts";

const refusal = (step) => diagnosticsOf(step).map(brief).join("\n");

describe("settings", () => {
  test("have defaults", () => {
    expect(open("").settings()).toEqual({
      state: { backend: "local", path: "pravo.state" },
      refresh: 0,
      lease: 60_000,
      plugins: {},
    });
  });

  test("use tags, the environment and other fields", () => {
    const spec = open(
      `stage: string @tag(stage)
      BUCKET="the-bucket": pravo.#Env & {name: "BUCKET"}
      $settings: pravo.#Settings & {refresh: *"1h" | string, state: pravo.#S3State & {bucket: BUCKET.value, prefix: stage}}
      if stage == "prod" {$settings: lease: "2m"}
      $plugins: freeze: until: "Monday"`,
      { tags: { stage: "prod" }, env: { BUCKET: "b" } },
    );
    expect(spec.settings()).toEqual({
      state: { backend: "s3", bucket: "b", prefix: "prod" },
      refresh: 3_600_000,
      lease: 120_000,
      plugins: { freeze: { until: "Monday" } },
    });
  });

  test("leave a plugin's backend open", () => {
    expect(
      open('$settings: pravo.#Settings & {state: {backend: "etcd", hosts: ["a"]}}').settings().state,
    ).toEqual({ backend: "etcd", hosts: ["a"] });
  });

  test.each(["a: SERVER & {name: missing}", "a: 1 & 2", "a: {\n\tname: 1 2\n}", "for x in 1 {(x): SERVER}"])(
    "and requirements can be read next to %j",
    (broken) => {
      const spec = open(`${broken}\n$settings: state: path: "s"\n$cloud: $version: "~> 1.0"`);
      expect(spec.settings().state.path).toBe("s");
      expect(spec.requirements()).toEqual([{ source: "acme/cloud", constraints: ["~> 1.0"] }]);
    },
  );

  test.each([
    ['$settings: refesh: "1h"', "Did you mean refresh?"],
    ['$settings: pravo.#Settings & {refesh: "1h"}', "Did you mean refresh?"],
    ['$setings: refresh: "1h"', "Did you mean $settings?"],
    ["settings: pravo.#Settings", "Did you mean $settings?"],
    ['$settings: state: pth: "s"', "Did you mean path?"],
    ['$settings: state: backend: "s3"', "requires bucket"],
    ['$settings: refresh: "soon"', "refresh is not a duration | main.cue:4:"],
    ["a: SERVER\n$settings: state: path: a.name", "cannot depend on a resource or data source, but reads a"],
    ['$settings: state: path: (pravo.#Env & {name: "P"}).value', "the environment variable P is not set"],
    ['$settings: {state: path: "s" 1}', "expected ','"],
    ['dir: *"a" | string\ndir: "b" 1\n$settings: state: path: dir', "expected ','"],
    ["$plugins: freeze: true", "a struct of settings for each plugin"],
  ])("refuse %j", (body, message) => {
    expect(refusal(() => open(body).settings())).toContain(message);
  });

  test("cannot be changed through a computed label", () => {
    const spec = open('dir: *"a" | string\n("d" + "ir"): "b"\n$settings: state: path: dir');
    expect(
      refusal(() => spec.begin([{ source: "acme/cloud", schemas: { settings: { attributes: {} } } }])),
    ).toContain("computed label");
  });
});

test("requirements gather every import and $version, in components too", () => {
  const component = `package site
    import dns "pravo.dev/providers/example.com/acme/dns"
    #Site: {version: string, $dns: dns.#Provider & {$version: version}}`;
  const use = 'package main\nimport s "example.com/m/site"\n#Mine: s.#Site\nsite: #Mine & {version: ">= 2"}';
  const spec = open(
    '_v: "< 3"\n$cloud: $version: _v\nfor r in ["b"] {("$" + r): cloud.#Provider & {$version: "> 1"}}',
    {
      files: { "site/site.cue": component, "use.cue": use },
    },
  );
  expect(spec.requirements()).toEqual([
    { source: "acme/cloud", constraints: ["< 3", "> 1"] },
    { source: "example.com/acme/dns", constraints: [">= 2"] },
  ]);
});

test("a $version comes through a template in a $ field", () => {
  expect(open('$base: $version: "> 1"\n$cloud: $base\na: SERVER & {name: missing}').requirements()).toEqual([
    { source: "acme/cloud", constraints: ["> 1"] },
  ]);
});
