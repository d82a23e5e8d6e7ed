import { once } from "node:events";
import { expect } from "vitest";
import type { Sandbox } from "../support/cli.ts";
import { eventually } from "../team/gate.ts";

/** Waits for the URL of a `pravo serve` that has been started, and calls it as its pages do. */
export async function served(server: ReturnType<Sandbox["start"]>) {
  const [[line]] = await Promise.all([once(server.child.stdout, "data"), server.printed(/token=/)]);
  expect(line).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{48}\n$/);
  const url = new URL(line);

  const at = (path: string, query = {}) =>
    `${url.origin}${path}?${new URLSearchParams({ ...query, ...Object.fromEntries(url.searchParams) })}`;
  const get = async (route: string, query = {}) =>
    JSON.parse(await (await fetch(at(`/api/${route}`, query))).text());
  const post = (route: string, { id, fingerprint }, more = {}) =>
    fetch(at(`/api/${route}`, { id, fingerprint, ...more }), {
      method: "POST",
      headers: { origin: url.origin },
    });

  /** The latest apply of a plan, once it is as `expected`. */
  const run = (id: string, expected: object) =>
    eventually(async () => {
      const latest = await get("run", { id });
      expect(latest).toMatchObject(expected);
      return latest;
    });

  return { ...server, url, at, get, post, run };
}
