import { expect, test } from "vitest";
import { describeWith } from "../support/tools.ts";
import { holding, isWrite, useMinio } from "../team/bucket.ts";
import { ended, startTeam, value } from "../team/team.ts";
import { drops, shows, useChromium } from "../viewer/browsing.ts";
import { served } from "../viewer/serving.ts";

describeWith(["chromium", "minio", "providers"], "the viewer on a bucket in trouble", () => {
  const minio = useMinio();
  const tabsOn = useChromium();

  test("says so, offers nothing, spares the store, catches up, and stops on Ctrl-C", async () => {
    const bucket = await minio.proxiedBucket();
    const { proxy } = bucket;
    const { alice, bob } = await startTeam(value("a"), bucket);
    bob.moveTo({ state: bucket.direct });
    const id = await alice.store("--reason", "The first plan");
    proxy.requests.length = 0;
    const viewer = await served(alice.start("serve"));
    const { page, main, button, region } = await (await tabsOn(viewer.url))(viewer.at(`/plans/${id}`));
    const tab = (name: string) => page.getByRole("navigation").getByRole("link", { name }).click();
    await shows(main, "The policies allow this plan");
    const shown = await viewer.get("plan", { id });

    async function expectOutage(cause: string) {
      await shows(page.getByRole("alert"), cause);
      expect(await page.getByRole("alert").innerText()).toMatch(
        /cannot be read.*What this page shows is from/s,
      );
      expect(await page.getByRole("status").innerText()).toBe("No state");
      expect(await main.innerText()).not.toContain("The policies allow");
      expect(await button("Apply…").isDisabled()).toBe(true);
      for (const act of ["apply", "approve", "unapprove"])
        expect((await viewer.post(act, shown)).status).toBe(503);
    }

    proxy.rule = () => 503;
    await expectOutage("keeps answering 503");
    proxy.rule = () => undefined;
    await shows(main, "The policies allow this plan");
    expect(await page.getByRole("alert").count()).toBe(0);

    const hang = holding(() => true, Infinity);
    proxy.rule = hang.rule;
    const before = proxy.requests.length;
    await expectOutage("its store does not answer");
    await Promise.all(
      ["overview", "plans", "plan", "review", "estate", "log"].map(async (route) =>
        expect((await viewer.get(route, { id })).errors).toHaveLength(1),
      ),
    );
    await page.reload();
    await tab("Plans");
    await shows(page.getByRole("alert"), "The state cannot be read");
    expect(await main.innerText()).not.toContain("Reading the state");
    // Those of one look, which the store's client may have sent again.
    const asked = proxy.requests.slice(before).map(({ path }) => path);
    expect(asked.filter((path) => /\/(plans|log|resources)\/./.test(path))).toEqual([]);
    expect(asked.length).toBeLessThanOrEqual(18);
    await bob.store("--reason", "Stored meanwhile");
    hang.release();
    await shows(region("Open"), "Stored meanwhile");
    await drops(main, "The state cannot be read");

    // The listings, by which the viewer watches, still answer.
    const slowReads = holding(({ path }) => path.includes("/plans/"), Infinity);
    proxy.rule = slowReads.rule;
    await bob.store("--reason", "Not read yet");
    await shows(main, "The state is taking long to read");
    await shows(main, "What is shown may be out of date");
    slowReads.release();
    await shows(region("Open"), "Not read yet");
    await drops(main, "out of date");

    const last = holding(() => true, Infinity);
    proxy.rule = last.rule;
    await shows(page.getByRole("alert"), "its store does not answer");
    const waiting = proxy.requests.length;
    viewer.child.kill("SIGINT");
    await ended(viewer, 0);
    // It did not stay for the third try of each.
    expect(proxy.requests.length - waiting).toBeLessThanOrEqual(8);
    await shows(main, "The viewer has stopped");

    const first = holding(() => true);
    proxy.rule = async (seen) => (await first.rule(seen)) ?? last.rule(seen);
    const starting = alice.start("serve");
    await first.arrived;
    starting.child.kill("SIGINT");
    expect(await ended(starting, 0)).not.toContain("token=");
    expect(proxy.requests.filter(isWrite)).toEqual([]);
  });
});
