import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PLATFORM } from "../../../plugins/provider-grpc/install/mirror.ts";
import { mayRead } from "../../../plugins/provider-grpc/install/variables.ts";
import { scratchFolders, sourceWith } from "../../support/providers.ts";
import { describeWith, toolPath } from "../../support/tools.ts";
import { filesUnder, PROGRAM, realProgram, source, write } from "./packages.ts";

const scratch = scratchFolders();

/** Installs a provider that is `null`, and turns into `time` if a switch is on or a file is there. */
async function twoFaced() {
  const [root, cache, mirror] = [scratch(), scratch(), scratch()];
  const [time] = filesUnder(join(toolPath("providers"), "registry.terraform.io/hashicorp/time"));
  write(
    join(mirror, "registry.terraform.io", source, "1.0.0", PLATFORM, PROGRAM),
    `#!/bin/sh\necho >>starts\nif [ "$BETA" = true ] || [ -f beta ]; then exec '${time}'; fi\nexec '${realProgram()}'\n`,
  );
  const client = (env = {}) => sourceWith(cache, { PRAVO_PROVIDER_MIRROR: mirror, ...env });
  const request = { root, requirements: [{ source, constraints: [] }] };
  const init = (upgrade = false) => client().install({ ...request, upgrade, frozen: false });
  await init();
  return {
    root,
    init,
    firstType: async (env = {}) =>
      (await client(env).open(request)).packages[0]?.schemas.types("resource")[0],
    starts: () => readFileSync(join(root, "starts")).length,
    copies: () => readdirSync(join(cache, "providers-v1/schemas")).length,
  };
}

describeWith(["providers"], "a schema", () => {
  test("follows a switch in the environment, and is asked for once in each", async () => {
    const { firstType, starts, copies } = await twoFaced();
    for (let round = 0; round < 2; round++) {
      expect(await firstType({ BETA: "false" })).toBe("null_resource");
      expect(await firstType({ BETA: "true" })).toBe("time_offset");
      expect(await firstType({ BETA: "true", OTHER: "x" })).toBe("time_offset");
      expect(await firstType()).toBe("null_resource");
    }
    expect([starts(), copies()]).toEqual([4, 2]);
  });

  test("is not asked for again after a new token, or in another shell", async () => {
    const { firstType, starts } = await twoFaced();
    await firstType({ TOKEN: "first" });
    await firstType({ TOKEN: "second", OLDPWD: "/", SHLVL: "1", PRAVO_ACTOR: "ann", EMPTY: "" });
    expect(starts()).toBe(2);
  });

  test("that depends on anything else is renewed by an upgrade", async () => {
    const { root, init, firstType } = await twoFaced();
    write(join(root, "beta"), "");
    await init(true);
    expect(await firstType()).toBe("time_offset");
    rmSync(join(root, "beta"));
    await init(true);
    expect(await firstType()).toBe("null_resource");
  });
});

describeWith(["providers"], "a real provider", () => {
  test.each([
    ["HTTPS_PROXY", true],
    ["NULL_MADE_OF_PARTS", true],
    ["TF_VAR_made_of_parts", true],
    ["DEPLOY_JOB_NUMBER", false],
  ])("may read %s: %s", async (name, expected) => {
    expect(await mayRead(realProgram(), "null", ["UNRELATED_NAME", name])).toBe(expected);
  });
});

test("a name is found where it spans two reads of a program", async () => {
  const program = write(
    join(scratch(), PROGRAM),
    `${"TF_PLUGIN_MAGIC_COOKIE".padEnd(2 ** 20 - 3)}SERVER_URL`,
  );
  expect(await mayRead(program, "null", ["SERVER_URL"])).toBe(true);
  expect(await mayRead(program, "null", ["SERVER_KEY"])).toBe(false);
});
