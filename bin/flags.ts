import { Args, Flags } from "@oclif/core";
import {
  parseDuration,
  PravoError,
  REFRESH_MODES,
  type Address,
  type Assignment,
  type Workspace,
} from "../kernel/host.ts";

function mistyped(summary: string, next: string): PravoError {
  return new PravoError("failed", { summary, next });
}

export function toAddress({ language }: Workspace, text: string): Address {
  const address = language.addresses.parse(text.trim());
  if (address !== undefined) return address;
  throw mistyped(
    `${JSON.stringify(text)} is not an address`,
    `An address looks like ${language.addresses.examples}.`,
  );
}

/** Commas inside a quoted label do not separate. */
export function toAddresses(
  workspace: Workspace,
  lists: readonly string[] | undefined,
): Address[] | undefined {
  return lists?.flatMap((list) =>
    (list.match(/(?:"(?:[^"\\]|\\.)*"|[^,])+/g) ?? [list]).map((text) => toAddress(workspace, text)),
  );
}

/** A bare `-t name` has an empty value. */
export function toTags(tags: readonly string[] = []): Record<string, string> {
  const pairs = tags.map((tag) => {
    const [name = "", ...value] = tag.split("=");
    return [name, value.join("=")] as const;
  });
  const clash = pairs.find(([name, value]) => pairs.some((other) => other[0] === name && other[1] !== value));
  if (clash) throw mistyped(`-t gives ${clash[0]} two values`, "Keep one.");
  return Object.fromEntries(pairs);
}

/** The later of `--var` and `--var-file` wins, so their order comes from the tokens. */
export function toAssignments(
  tokens: readonly { type: string; flag?: string; input: string }[],
): Assignment[] {
  return tokens.flatMap(({ flag, input }): Assignment | [] => {
    if (flag !== "var") return flag === "var-file" ? { file: input } : [];
    const [, name, text = ""] = /^([^=]+)=(.*)$/s.exec(input) ?? [];
    if (name === undefined)
      throw mistyped("--var takes NAME=VALUE", "Write the variable's name, an equals sign and its value.");
    return { name: name.trim(), text };
  });
}

export const durationFlag = Flags.custom<number>({
  helpValue: "DURATION",
  parse(text) {
    const duration = parseDuration(text);
    if (duration !== undefined) return Promise.resolve(duration);
    throw new Error(`${JSON.stringify(text)} is not a duration such as 90s, 36h or 7d`);
  },
});

export const repeated = { multiple: true, multipleNonGreedy: true } as const;

export const globalFlags = {
  chdir: Flags.string({
    char: "C",
    helpValue: "DIR",
    summary: "Use the root in this folder",
    helpGroup: "GLOBAL",
  }),
  tag: Flags.string({
    ...repeated,
    char: "t",
    helpValue: "KEY=VALUE",
    summary: "Set a @tag() of a CUE root",
    helpGroup: "GLOBAL",
  }),
  var: Flags.string({
    ...repeated,
    helpValue: "NAME=VALUE",
    summary: "Set a variable of an HCL root",
    helpGroup: "GLOBAL",
  }),
  "var-file": Flags.string({
    ...repeated,
    helpValue: "FILE",
    summary: "Set variables from a .tfvars file",
    helpGroup: "GLOBAL",
  }),
  workspace: Flags.string({
    helpValue: "NAME",
    summary: "Use this workspace of an HCL root",
    helpGroup: "GLOBAL",
  }),
  actor: Flags.string({
    helpValue: "NAME",
    summary: "The name to record in plans and the log (default: the system user)",
    helpGroup: "GLOBAL",
  }),
  reason: Flags.string({
    helpValue: "TEXT",
    summary: "The reason to record in plans and the log",
    helpGroup: "GLOBAL",
  }),
  "no-color": Flags.boolean({ summary: "Print no colour", helpGroup: "GLOBAL" }),
};

export const json = { json: Flags.boolean({ summary: "Print one JSON document" }) };

export const reveal = { "show-sensitive": Flags.boolean({ summary: "Print sensitive values in clear" }) };

export const whole = {
  whole: Flags.boolean({ summary: "Shorten no value, and hide no unchanged part of a change" }),
};

/** For a command that prints a plan or a part of one. */
export const reporting = {
  ...json,
  markdown: Flags.boolean({ summary: "Print a summary for a pull request", exclusive: ["json"] }),
  ...reveal,
  ...whole,
};

export const parallelism = {
  parallelism: Flags.integer({
    min: 1,
    max: 1000,
    helpValue: "N",
    summary: "How many resources to work on at once (default: 10)",
  }),
};

export const lockTimeout = {
  "lock-timeout": durationFlag({ summary: "How long to wait for resources that another run holds" }),
};

export const refresh = {
  refresh: Flags.option({ options: REFRESH_MODES })({
    summary:
      "Which real objects to read: overdue ones that a change reaches (age, the default), every overdue one (expired), all, or none (false)",
  }),
};

export const replace = {
  replace: Flags.string({
    ...repeated,
    helpValue: "ADDR",
    summary: "Replace this resource, group or module, even if it has not changed",
  }),
};

export const targets = {
  target: Flags.string({
    ...repeated,
    helpValue: "ADDR",
    summary: "Cover only this resource, group or module, and what it needs",
  }),
  exclude: Flags.string({
    ...repeated,
    helpValue: "ADDR",
    summary: "Leave out this resource, group or module, and what needs it",
  }),
};

export function toTargets(workspace: Workspace, flags: { target?: string[]; exclude?: string[] }) {
  return { target: toAddresses(workspace, flags.target), exclude: toAddresses(workspace, flags.exclude) };
}

export const allowCreate = {
  "allow-create": Flags.string({
    ...repeated,
    helpValue: "ADDR",
    summary: "Create this resource even if it may exist already, after an interrupted create or an import",
  }),
};

export const only = {
  only: Flags.string({
    ...repeated,
    helpValue: "A,B",
    summary: "Apply only the changes to these resources or groups, which must include all that they need",
  }),
};

export const noWrite = {
  "no-write": Flags.boolean({ summary: "Write nothing to the state, so that read-only access is enough" }),
};

export const planId = {
  id: Args.string({
    required: true,
    description: 'A stored plan\'s id, or its first six digits, as "pravo plan list" prints it',
  }),
};
