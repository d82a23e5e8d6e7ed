import { join } from "node:path";
import { test } from "vitest";
import { describeWith, projectRoot } from "../support/tools.ts";
import { useMinio } from "../team/bucket.ts";
import { walkThrough } from "./pages.ts";

const PAGES = ["approvals.md"];

describeWith(["minio"], "the walk-through of docs/approvals.md", () => {
  const minio = useMinio();

  test("passes on MinIO", async () => {
    const { state, env } = await minio.bucket();
    await walkThrough(PAGES, `state: ${JSON.stringify(state)}`, env);
  });

  test("passes with the second crypto plugin", async () => {
    const { state, env } = await minio.bucket();
    await walkThrough(
      PAGES,
      `state: ${JSON.stringify(state)}, crypto: "p256"`,
      { ...env, PLUGIN: join(projectRoot, "examples/plugins/p256") },
      {
        before: '$ pravo plugins link "$PLUGIN" &> /dev/null',
        after: "$ as carol seal status | grep -o -m 1 p256\np256",
      },
    );
  });
});
