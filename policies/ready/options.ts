export interface Named {
  /** Needed only to push two policies of one kind. */
  readonly name?: string;
}

export interface Kind {
  readonly expected: string;
  readonly fits: (value: unknown) => boolean;
}

export const text: Kind = { expected: "a string", fits: (value) => typeof value === "string" };
export const flag: Kind = { expected: "true or false", fits: (value) => typeof value === "boolean" };
export const func: Kind = { expected: "a function", fits: (value) => typeof value === "function" };
export const whole: Kind = {
  expected: "a whole number",
  fits: (value) => Number.isSafeInteger(value) && Number(value) >= 0,
};

const MOMENT = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

/** A time with its zone. */
export const isMoment = (value: unknown) =>
  typeof value === "string" && MOMENT.test(value) && !Number.isNaN(Date.parse(value));

export const oneOf = (...choices: string[]): Kind => ({
  expected: `one of ${choices.join(", ")}`,
  fits: (value) => choices.includes(value as string),
});

export const listOf = ({ expected, fits }: Kind): Kind => ({
  expected: `a list, each element ${expected}`,
  fits: (value) => Array.isArray(value) && value.every(fits),
});

export const optional = ({ expected, fits }: Kind): Kind => ({
  expected,
  fits: (value) => value === undefined || fits(value),
});

/** No type checker runs before a plan, and a misspelt option must not weaken a policy in silence. */
export function checkOptions<Options extends Named>(
  maker: string,
  options: Options,
  kinds: Record<Exclude<keyof Options, "name">, Kind>,
): Options {
  const known: Record<string, Kind> = { name: optional(text), ...kinds };
  const given = { ...options } as Record<string, unknown>;
  const stray = Object.keys(given).find((option) => !Object.hasOwn(known, option));
  if (stray !== undefined) {
    throw new TypeError(`${maker} has no option "${stray}"; it takes ${Object.keys(known).join(", ")}`);
  }
  for (const [option, { expected, fits }] of Object.entries(known)) {
    if (!fits(given[option])) throw new TypeError(`the option "${option}" of ${maker} must be ${expected}`);
  }
  return options;
}
