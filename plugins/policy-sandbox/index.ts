import type { Plugin, Voice } from "../../kernel/index.ts";
import type { PolicyTaps } from "./policy-taps.ts";
import { KEY, PLUGIN } from "./pushed.ts";
import type { Sandbox } from "./sandbox.ts";
import { findSources } from "./sources.ts";

/** As it reads in a refusal: "a policy failed, so the run is refused". */
const TAP = "a policy";

/** Runs the policies of the root's folders and of its state on every hook. Without any, it loads no more. */
export const policySandbox: Plugin = {
  name: PLUGIN,
  apiVersion: 1,
  apply({ hooks, adminDocuments }) {
    adminDocuments.register({ plugin: PLUGIN, key: KEY });

    let sandbox: Sandbox | undefined;

    // The sources are read for each event, so that a policy pushed since the plan was made binds its apply.
    async function tapsFor({ context, settings, storage }: Voice): Promise<PolicyTaps | undefined> {
      const sources = await findSources(context.root, settings, storage(PLUGIN));
      if (sources.length === 0) return undefined;
      const [{ Sandbox }, { PolicyTaps }] = await Promise.all([
        import("./sandbox.ts"),
        import("./policy-taps.ts"),
      ]);
      return PolicyTaps.of((sandbox ??= new Sandbox()), sources);
    }

    hooks.beforePlan.tapPromise(TAP, async (event) => (await tapsFor(event))?.beforePlan(event));
    hooks.onConflict.tapPromise(TAP, async (event) => (await tapsFor(event))?.onConflict(event));
    hooks.beforeApply.tapPromise(TAP, async (event) => (await tapsFor(event))?.beforeApply(event));
    hooks.onGc.tapPromise(TAP, async (event) => (await tapsFor(event))?.onGc(event));
  },
};
