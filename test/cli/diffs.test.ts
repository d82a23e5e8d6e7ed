import { expect, test } from "vitest";
import { served } from "../viewer/serving.ts";
import { initialised } from "./support.ts";

const policy = (...Action: string[]) =>
  JSON.stringify({ Statement: [{ Sid: "Data", Action }, { Sid: "Logs" }] });
const blob = (middle: string) => "a".repeat(5000) + middle + "z".repeat(5000);
const spec = (content: string, input: string) => `
policy: $std.#Resource.std_file & {path: "policy.json", content: ${JSON.stringify(content)}}
blob: $std.#Resource.std_value & {input: "${input}"}`;

test("a plan, its Markdown, drift and the viewer open documents and shorten what is huge", async () => {
  const root = await initialised(["std"], spec(policy("s3:Get"), blob("-old-")));
  await root.apply();

  root.write("policy.json", policy("s3:Get", "s3:*"));
  expect(await root.exits(2, "drift")).toMatch(/^ {2}\+ +"s3:\*"$/m);
  expect(await root.exits(2, "drift", "--markdown")).toMatch(/^\+ +"s3:\*"$/m);

  root.declare(spec(policy("s3:Get", "s3:*", "s3:Delete"), blob("-new-")));
  const planned = await root.ok("plan", "--out", "saved.plan");
  expect(planned).toMatch(/^ {2}\+ +"s3:Delete"\n.*\n +Sid: +"Data"$/m);
  expect(planned).toMatch(/a-old-z.*characters not shown.*a-new-z/);
  expect(await root.ok("show", "saved.plan", "--markdown")).toMatch(/^\+ +"s3:Delete"$/m);
  expect(await root.ok("show", "saved.plan", "--whole")).toContain(
    `"${blob("-old-")}" -> "${blob("-new-")}"`,
  );

  const viewer = await served(root.start("serve", "saved.plan"));
  const page = await viewer.get("plan", { id: "file" });
  expect(page.drift).toContainEqual(
    expect.objectContaining({ path: "policy.content.Statement[0].Action[1]", edit: "add" }),
  );
  expect(JSON.stringify(page)).not.toContain(blob("-new-"));
  expect(JSON.stringify(await viewer.get("plan", { id: "file", whole: 1 }))).toContain(blob("-new-"));
});

test("an apply shortens a huge output, and the output command does not", async () => {
  const root = await initialised(["std"], `${spec("{}", "")}\nhuge: pravo.#Output & {value: "x" * 100000}`);
  const applied = await root.apply();
  expect(applied).toMatch(/Outputs:\n +huge: "x+…\(\d+ characters not shown\)…x+"\n.*pravo output/);
  expect(applied.length).toBeLessThan(10_000);
  expect(await root.ok("output")).toContain("x".repeat(100_000));
});

test("every form of a plan says that an output stops being sensitive, and none shows it yet", async () => {
  const outputs = (sensitive: boolean) => `${spec("{}", "")}
bare: pravo.#Output & {value: "hush", sensitive: ${sensitive}}
kept: pravo.#Output & {value: ${sensitive}, sensitive: true}`;
  const root = await initialised(["std"], outputs(true));
  await root.apply();
  root.declare(outputs(false));

  const planned = await root.ok("plan", "--out", "saved.plan");
  const viewer = await served(root.start("serve", "saved.plan"));
  const page = JSON.stringify(await viewer.get("plan", { id: "file" }));
  for (const form of [planned, await root.ok("plan", "--markdown"), page]) {
    expect(form.match(/\w+(?=(: it)? is no longer sensitive)/)?.[0]).toBe("bare");
    expect(form.match(/no longer sensitive/g)).toHaveLength(1);
    expect(form).not.toContain("hush");
  }
  expect((await root.json("plan")).outputs.map(({ unmasked }) => unmasked)).toEqual([true, undefined]);
});
