import { expect, test } from "vitest";
import { Root } from "./support.ts";

test("a mistyped address gets a guess, also where it is no error", async () => {
  const root = new Root({
    "main.tf": 'resource "terraform_data" "web" {}\noutput "address" { value = "a" }\n',
  });
  const [typed, guess] = ["terraform_data.wbe", "Did you mean terraform_data.web?"];
  await root.ok("init");
  expect(await root.exits(0, "apply", "--auto-approve", "--allow-create", typed)).toContain(guess);
  expect(await root.exits(1, "why", typed)).toContain(guess);
  expect(await root.exits(1, "output", "adress")).toContain("Did you mean address?");

  const listed = await root.run("state", "list", typed);
  expect(listed).toMatchObject({ code: 0, stdout: "", stderr: expect.stringContaining(guess) });
  expect(await root.exits(0, "state", "log", typed)).toContain(guess);
});
