import { expect, test } from "vitest";
import { policy } from "../plugins/policy-sandbox/support.ts";
import { initialised, type Root } from "./support.ts";

const VALUE = "v: $std.#Resource.std_value & {input: 1}";

/** Parsing fails unless stdout is exactly one document. */
async function failure(root: Root, code: number, ...args: string[]) {
  const outcome = await root.run(...args, "--json");
  expect(outcome.code, outcome.all).toBe(code);
  expect(outcome.stderr).toContain("Error: ");
  const document = JSON.parse(outcome.stdout);
  expect(document.exit_code).toBe(code);
  return document;
}

test("a refusal is data, whether the plan is new or saved", async () => {
  const root = await initialised(["std"], VALUE);
  expect((await root.json("plan", "--out", "saved")).denials).toEqual([]);
  root.write("policies/p.ts", policy('eachChange({ deny, warn }) { warn("soft"); deny("hard"); }'));

  const denials = [expect.stringMatching(/^v: refused by .*guard.*: hard$/)];
  const refusal = { failure: "refused", denials, errors: [{ addr: "v" }] };
  const warnings = [expect.stringContaining("soft")];
  expect(await failure(root, 5, "plan")).toMatchObject({ ...refusal, warnings, changes: [{ addr: "v" }] });
  expect(await failure(root, 5, "apply", "--auto-approve")).toMatchObject({ ...refusal, warnings });
  expect(await failure(root, 5, "apply", "saved")).toMatchObject(refusal);
});

test("every other kind of failure is one document too", async () => {
  const root = await initialised(["std"], VALUE);
  expect(await failure(root, 1, "plan", "--nonesuch")).toMatchObject({
    failure: "failed",
    denials: [],
    errors: [{ summary: expect.stringContaining("--nonesuch") }],
  });
  expect((await failure(root, 1, "plan", "--markdown")).errors[0].summary).toContain("--markdown");
  expect((await failure(root, 1, "why")).errors[0].summary).toContain("ADDRESS");
  expect(JSON.parse(await root.ok("--json", "plan")).changes).toHaveLength(1);
  await failure(root, 1, "nonesuch");
  for (const words of [
    ["plan", "--json=true"],
    ["--json=true", "plan"],
  ])
    expect(JSON.parse((await root.run(...words)).stdout)).toMatchObject({ failure: "failed", exit_code: 1 });
  await failure(root, 1, "apply");

  await root.ok("plan", "--out", "saved");
  await root.apply();
  expect((await failure(root, 3, "apply", "saved")).failure).toBe("stale");

  root.write("folder", "a file");
  root.declare(`${VALUE}\nf: $std.#Resource.std_file & {path: "folder/f", content: "x"}`);
  expect(await failure(root, 1, "apply", "--auto-approve")).toMatchObject({
    txn: expect.stringMatching(/^\w{16}$/),
    summary: { add: 0, change: 0, destroy: 0 },
    remaining: 1,
    errors: [{ addr: "f" }],
  });

  root.write("pravo.state/resources/v.json", "{");
  expect(await failure(root, 7, "state", "verify")).toMatchObject({ ok: false, failure: "bad-state" });

  root.declare(
    Array.from({ length: 25 }, (_, i) => `r${i}: $std.#Resource.std_value & {inpt: 1}`).join("\n"),
  );
  const { errors } = await failure(root, 6, "validate");
  expect(errors).toHaveLength(25);
  expect(errors[0]).toMatchObject({ addr: "r0", at: [{ file: "main.cue", line: 3 }] });
});
