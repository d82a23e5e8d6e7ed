import { expect, test } from "vitest";
import { expectInOrder, initialised } from "./support.ts";

const file = (name: string) => `$std.#Resource.std_file & {path: "${name}.txt", content: "x"}`;

test("a group's $lifecycle protects what is in it, until it says false", async () => {
  const spec = (field: string) => `db: {${field}, data: ${file("db")}}`;
  const root = await initialised(["std"], spec("$lifecycle: prevent_destroy: true"));
  await root.apply();
  expect(await root.exits(1, "destroy", "--auto-approve")).toContain("it has prevent_destroy");

  root.declare(spec("$lifecylce: prevent_destroy: false"));
  expect(await root.exits(6, "plan")).toContain("Did you mean $lifecycle?");
  expect(root.exists("db.txt")).toBe(true);

  root.declare(spec("$lifecycle: prevent_destroy: false"));
  expect(await root.ok("destroy", "--auto-approve")).toContain("1 destroyed");
});

test("$depends_on orders a group, a key that starts with $, and what a guard may choose", async () => {
  const root = await initialised(
    ["std"],
    `last: ${file("last")} & {$depends_on: [if seed.hex != "" {routes}]}
    routes: {$depends_on: [seed], for key in ["$default"] {(key): ${file("route")}}}
    seed: $std.#Resource.std_random & {bytes: 2}`,
  );
  expectInOrder(
    await root.apply(),
    "seed: Creation complete",
    "routes.$default: Creating",
    "routes.$default: Creation complete",
    "last: Creating",
  );
  expect(await root.json("state", "show", "routes.$default")).toMatchObject({ depends_on: ["seed"] });
  expect(await root.actions()).toEqual([]);
});

test("a file that loses its package clause destroys nothing", async () => {
  const root = await initialised(["std"], "");
  root.write("db.cue", `package main\ndb: ${file("db")}`);
  await root.apply();
  root.write("db.cue", `db: ${file("db")}`);
  expect(await root.exits(6, "apply", "--auto-approve")).toContain("db.cue is left out");
  expect(root.exists("db.txt")).toBe(true);
});
