import { definePolicy, type Events, type Policy } from "pravo/policy";
import { exceptions } from "./changes.ts";
import { isMoment } from "./options.ts";

interface Waiver {
  /** The resources that it is for, with `*` for any characters. Without it, it is for the whole policy. */
  readonly addr?: string;
  /** The first moment at which it no longer holds, as in `2030-12-20T18:00:00Z`. */
  readonly until: string;
  readonly reason: string;
}

type Voice = Pick<Events["eachChange"], "context" | "warn" | "deny">;

/** `policy`, which is not asked about what a waiver covers until that waiver ends. It keeps its name. */
export function waive(policy: Policy, waivers: readonly Waiver[]): Policy {
  const { name, beforeApply, eachChange } = definePolicy(policy);
  if (!Array.isArray(waivers satisfies object) || !waivers.every(isWaiver)) {
    throw new TypeError(
      "waive takes a list of { addr?, until, reason }, with times such as 2030-12-20T18:00:00Z",
    );
  }
  if (!eachChange && (!beforeApply || waivers.some(({ addr }) => addr !== undefined))) {
    const what = beforeApply
      ? "judges the plan as a whole, so a waiver of it takes no addr"
      : "judges no plan";
    throw new TypeError(`${name} ${what}`);
  }
  const general = waivers.filter(({ addr }) => addr === undefined);
  const scoped = waivers.map((waiver) => ({ ...waiver, ...exceptions([waiver.addr ?? "*"]) }));

  return definePolicy({
    ...policy,
    ...(beforeApply && {
      beforeApply: (event: Events["beforeApply"]) => unlessWaived(general, event, beforeApply.bind(policy)),
    }),
    ...(eachChange && {
      eachChange(event: Events["eachChange"]) {
        const own = scoped.filter(({ isExcepted }) => isExcepted(event.change));
        return unlessWaived(own, event, eachChange.bind(policy));
      },
    }),
  });
}

function isWaiver(value: unknown): boolean {
  const { addr = "", until, reason, ...rest } = { ...(value as Partial<Waiver>) };
  const hasReason = typeof reason === "string" && reason.trim() !== "";
  return typeof addr === "string" && isMoment(until) && hasReason && Object.keys(rest).length === 0;
}

/** The hook does not run at all under a waiver, so that no unknown which it would read can hold the change up. */
function unlessWaived<Event extends Voice>(
  waivers: readonly Waiver[],
  event: Event,
  hook: (event: Event) => unknown,
): unknown {
  const [last] = waivers.toSorted((a, b) => Date.parse(b.until) - Date.parse(a.until));
  if (!last) return hook(event);
  if (Date.parse(event.context.now) >= Date.parse(last.until)) {
    const { deny: refuse } = event;
    const deny = (message: string) => refuse(`${message} (its waiver ended at ${last.until})`);
    // Not a spread, which would take the estate for a policy that has no use for it.
    return hook(Object.assign(event, { deny }));
  }
  event.warn(`waived until ${last.until}: ${last.reason}`);
  return undefined;
}
