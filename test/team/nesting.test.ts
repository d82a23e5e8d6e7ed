import { expect, test } from "vitest";
import { initialised } from "../cli/support.ts";
import { describeWith } from "../support/tools.ts";
import { useMinio } from "./bucket.ts";

describeWith(["minio"], "a state whose prefix is inside another's", () => {
  const minio = useMinio();

  test("is left whole when the outer one is sealed, though its folder has a name that a state uses", async () => {
    const { state, env } = await minio.bucket();
    async function appliedAt(prefix: string, name: string) {
      const settings = `$settings: pravo.#Settings & {state: ${JSON.stringify({ ...state, prefix })}}`;
      const root = await initialised(
        ["std"],
        `${settings}\n${name}: $std.#Resource.std_value & {input: 1}`,
        env,
      );
      await root.apply();
      return root;
    }
    const outer = await appliedAt("prod", "meta");
    const inner = await Promise.all(["cache", "plugins"].map((name) => appliedAt(`prod/${name}`, name)));

    await outer.ok("id", "new", "--name", "alice", "--no-passphrase");
    expect(await outer.ok("seal", "init")).not.toContain("Warning");
    for (const root of [outer, ...inner]) expect(await root.actions()).toEqual([]);
  });
});
