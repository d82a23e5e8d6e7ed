// `pravo.hcl`, which holds all that Terraform's files have no place for.

import {
  DEFAULT_SETTINGS,
  ensure,
  parseDuration,
  type Address,
  type Attributes,
  type Settings,
} from "../../../kernel/index.ts";
import type { Backend, Place } from "../backends/backend.ts";
import { backendOf } from "../backends/configured.ts";
import { requireNoHiddenBackend } from "../backends/doubts.ts";
import { placeOf } from "../backends/places.ts";
import { evaluate } from "../eval/evaluate.ts";
import type { Scope } from "../eval/scope.ts";
import { formatTarget } from "../modules/addresses.ts";
import { referenceListOf } from "../modules/blocks/arguments.ts";
import { targetOf } from "../modules/blocks/paths.ts";
import { attributesOf, contentOf, onlyBlock, type Content, type Shape } from "../modules/content.ts";
import { convertAt } from "../modules/conversion.ts";
import { blockAt, nodeAt, type ModuleNode } from "../modules/tree.ts";
import type { Attribute, Block } from "../syntax/ast.ts";
import { collecting, fail, type Report } from "../syntax/problem.ts";
import { textOf } from "../syntax/source.ts";
import { listOf, STRING, type Type } from "../values/type.ts";
import { isWhollyKnown } from "../values/value.ts";
import { toKernel } from "./bridge/to-kernel.ts";
import type { Root } from "./root.ts";

const FILE = "pravo.hcl";

const SHAPE: Shape = {
  attributes: ["refresh", "lease", "history", "policies", "crypto", "always_plan"],
  blocks: { state: [], plugin: ["NAME"] },
};

/** Undefined if the root has no such file. */
export function settingsFileOf({ reader }: Root): Content | undefined {
  if (!reader.filesIn(".")?.includes(FILE)) return undefined;
  return collecting((report) => contentOf(reader.parse(FILE, report), SHAPE, FILE, report));
}

export function settingsOf(root: Root): Settings {
  const { attributes, blocks = [] } = settingsFileOf(root) ?? {};
  const { scope } = root;
  const read = (name: string, type: Type) => {
    const attribute = attributes?.get(name);
    return attribute && (settingOf(attribute, scope, type).value ?? undefined);
  };
  const duration = (name: string, least: number) => {
    const text = read(name, STRING) as string | undefined;
    const length = text === undefined ? undefined : (parseDuration(text) ?? -1);
    if (length !== undefined && length < least)
      fail(
        attributes?.get(name) ?? [],
        `${name} is not a duration${least ? " longer than zero" : ""}`,
        'Write one such as "90s", "36h" or "7d".',
      );
    return length;
  };

  return collecting((report) => ({
    // A root whose backend is not complete yet can be initialised and validated all the same.
    get state() {
      return homeOf(root).place;
    },
    refresh: duration("refresh", 0) ?? DEFAULT_SETTINGS.refresh,
    lease: duration("lease", 1) ?? DEFAULT_SETTINGS.lease,
    history: duration("history", 0),
    policies: read("policies", listOf(STRING)) as string[] | undefined,
    crypto: read("crypto", STRING) as string | undefined,
    ...pluginsIn(blocks, scope, report),
  }));
}

function pluginsIn(
  blocks: readonly Block[],
  scope: Scope,
  report: Report,
): Pick<Settings, "plugins" | "pluginsWithSecrets"> {
  const all = blocks
    .filter(({ type }) => type === "plugin")
    .map((block) => ({ name: block.labels[0] ?? "", ...markedSettingsIn(block, scope, report) }));
  const withSecrets = all.filter(({ hasSecret }) => hasSecret).map(({ name }) => name);
  return {
    plugins: Object.fromEntries(all.map(({ name, settings }) => [name, settings])),
    ...(withSecrets.length > 0 && { pluginsWithSecrets: withSecrets }),
  };
}

/** The resources and modules that `always_plan` lists, in quotes or without. */
export function alwaysPlannedIn(root: Root, tree: ModuleNode): Address[] {
  const references = collecting((report) =>
    referenceListOf(settingsFileOf(root)?.attributes.get("always_plan"), report),
  );
  return references.map((reference) => {
    const target = targetOf(reference, "always_plan");
    const address = formatTarget(target);
    if (target.resource ? blockAt(tree, address) : nodeAt(tree, target.module)) return address as Address;
    return fail(
      reference,
      `always_plan names ${address}, which is not declared`,
      "Correct the address, or remove it.",
    );
  });
}

/** Where the two tools keep the state of a root. */
export interface Home {
  readonly backend: Backend;
  readonly place: Place;
  /** A `state` block says where pravo's is. */
  readonly isChosen: boolean;
}

const homes = new WeakMap<Root, Home>();

export function homeOf(root: Root): Home {
  return ensure(homes, root, () =>
    root.reporter.guard((report) => {
      const block = onlyBlock(settingsFileOf(root)?.blocks ?? [], "state", report);
      const mentions = (pattern: RegExp, among: (Block | undefined)[]) =>
        among.some((each) => each && pattern.test(textOf(each.body)));
      requireNoHiddenBackend(root, mentions(/\b(?:var|local)\./, [block, root.head.module.backend]));

      const backend = backendOf(root);
      const override = block && {
        settings: settingsIn(block, root.scope, report),
        readsWorkspace: mentions(/\b(?:terraform|tofu)\.workspace\b/, [block]),
        at: block,
      };
      return { backend, place: placeOf(backend, root.workspace, override), isChosen: block !== undefined };
    }),
  );
}

export function settingsIn(block: Block, scope: Scope, report: Report): Attributes {
  return markedSettingsIn(block, scope, report).settings;
}

function markedSettingsIn(
  { body, type }: Block,
  scope: Scope,
  report: Report,
): { settings: Attributes; hasSecret: boolean } {
  const attributes = attributesOf(body, `a ${type} block`, report);
  const all = Array.from(attributes, ([name, attribute]) => ({ name, ...settingOf(attribute, scope) }));
  return {
    settings: Object.fromEntries(all.map((it) => [it.name, it.value] as const)),
    hasSecret: all.some(({ sensitive }) => sensitive.length > 0),
  };
}

function settingOf(attribute: Attribute, scope: Scope, type?: Type) {
  const value = evaluate(attribute.read(), scope);
  if (!isWhollyKnown(value))
    fail(
      attribute,
      `${attribute.name} must be known before a plan`,
      "Use no function that waits for an apply.",
    );
  return toKernel(type ? convertAt(value, type, attribute, attribute.name) : value, attribute);
}
