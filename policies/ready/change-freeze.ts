import { definePolicy, type Policy } from "pravo/policy";
import { checkOptions, isMoment, listOf, oneOf, optional, text, type Kind, type Named } from "./options.ts";

const DAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"] as const;

interface Period {
  /** With a zone, as in `2030-12-20T18:00:00Z`. `until` is the first moment after the freeze. */
  readonly from: string;
  readonly until: string;
  readonly reason?: string;
}

interface Options extends Named {
  readonly periods?: readonly Period[];
  /** Frozen every week. */
  readonly days?: readonly (typeof DAYS)[number][];
  /** Where those days are counted, such as `Europe/Berlin`; UTC by default. */
  readonly timeZone?: string;
}

const period: Kind = {
  expected: "{ from, until } in that order, with times such as 2030-12-20T18:00:00Z",
  fits(value) {
    const { from = "", until = "" } = { ...(value as Partial<Period>) };
    return isMoment(from) && isMoment(until) && Date.parse(from) < Date.parse(until);
  },
};

/** Denies applying during a freeze. A plan made then only gets a warning, so that it can be stored for later. */
export function changeFreeze(options: Options): Policy {
  const checked = checkOptions("changeFreeze", options, {
    periods: optional(listOf(period)),
    days: optional(listOf(oneOf(...DAYS))),
    timeZone: optional(text),
  });
  const { name = "change-freeze", periods = [], days = [], timeZone = "UTC" } = checked;
  if (!checked.periods && !checked.days) throw new TypeError("changeFreeze needs periods or days");
  const weekday = new Intl.DateTimeFormat("en-US", { weekday: "long", timeZone });

  function freezeAt(now: number): string | undefined {
    const current = periods.find(({ from, until }) => Date.parse(from) <= now && now < Date.parse(until));
    if (current) return `until ${current.until}${current.reason ? `: ${current.reason}` : ""}`;
    const today = days.find((day) => day === weekday.format(now));
    return today && `on ${today}s (${timeZone})`;
  }

  return definePolicy({
    name,
    description: "Nothing is applied during a freeze",
    beforeApply({ plan, preview, context, warn, deny }) {
      const freeze = freezeAt(Date.parse(context.now));
      const changesSomething =
        plan.outputs.length > 0 || plan.changes.some(({ action }) => action !== "read");
      if (freeze && changesSomething) (preview ? warn : deny)(`changes are frozen ${freeze}`);
    },
  });
}
