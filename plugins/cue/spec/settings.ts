import { distance } from "fastest-levenshtein";
import {
  DEFAULT_SETTINGS,
  isAttributes,
  isList,
  type Attribute,
  type Attributes,
  type Block,
  type Settings,
} from "../../../kernel/index.ts";
import type { LoadedPackage } from "../load/loader.ts";
import type { Field } from "../syntax/ast.ts";
import { labelName } from "../syntax/labels.ts";
import { contains } from "../syntax/walk.ts";
import { FixedField, underGuard } from "./fixed.ts";
import type { Mistake } from "./reporter.ts";
import { isMeta, SETTINGS_FIELDS, type Node } from "./role.ts";

const SUSPECT = /^(?:\$|settings$|plugins$)/;

const text: Attribute = { type: "string", optional: true };

export const SETTINGS: Block = {
  attributes: {
    state: { type: { kind: "map", element: "dynamic" }, optional: true },
    refresh: text,
    lease: text,
    history: text,
    policies: { type: { kind: "list", element: "string" }, optional: true },
    crypto: text,
  },
};

const BACKENDS = new Map<unknown, Block>([
  ["local", { attributes: { backend: text, path: text } }],
  [
    "s3",
    {
      attributes: {
        ...Object.fromEntries(
          ["backend", "prefix", "region", "endpoint", "profile", "role_arn", "kms_key_id", "checksums"].map(
            (name) => [name, text],
          ),
        ),
        bucket: { type: "string", required: true },
        path_style: { type: "bool", optional: true },
      },
    },
  ],
]);

/** Of use only if it adds no mistakes. */
export function settingsOf(root: Node, mistakes: Mistake[]): Settings {
  mistakes.push(...root.blocked().flatMap((part) => underGuard(part, SETTINGS_FIELDS)));
  const node = root.child("$settings");
  const field = new FixedField(node, mistakes, SETTINGS);
  const state = isAttributes(field.fields.state) ? field.fields.state : {};
  const backend = state.backend ?? DEFAULT_SETTINGS.state.backend;
  if (typeof backend !== "string") field.refuse(["state", "backend"], "backend must be a string");
  const stateNode = field.value === undefined ? undefined : node?.child("state");
  const checked = new FixedField(stateNode, mistakes, BACKENDS.get(backend)).fields;

  const lease = field.duration("lease") ?? DEFAULT_SETTINGS.lease;
  if (lease === 0) field.refuse(["lease"], "lease must be longer than zero");
  return {
    state: {
      ...(backend === DEFAULT_SETTINGS.state.backend && DEFAULT_SETTINGS.state),
      ...checked,
      backend: typeof backend === "string" ? backend : "",
    },
    refresh: field.duration("refresh") ?? DEFAULT_SETTINGS.refresh,
    lease,
    history: field.duration("history"),
    policies: isList(field.fields.policies)
      ? field.fields.policies.filter((folder) => typeof folder === "string")
      : undefined,
    ...(typeof field.fields.crypto === "string" && { crypto: field.fields.crypto }),
    ...pluginsOf(new FixedField(root.child("$plugins"), mistakes)),
  };
}

/** Fields that were surely meant to be `$settings` or `$plugins`. Ignoring one would select the wrong state. */
export function misnamedSettings({ files }: LoadedPackage): Mistake[] {
  const fields = files.flatMap(({ decls }) =>
    decls.filter((decl): decl is Field => decl.kind === "field" && SUSPECT.test(labelName(decl.label) ?? "")),
  );
  const names = new Set(fields.map(({ label }) => labelName(label)));
  const absent = SETTINGS_FIELDS.filter((name) => !names.has(name));
  return fields.flatMap((field) => {
    const name = labelName(field.label) ?? "";
    const meant = absent.find((wanted) =>
      isMeta(name) ? distance(name, wanted) <= 2 : `$${name}` === wanted && mentionsSettings(field),
    );
    return meant
      ? [{ message: `${name} means nothing to pravo`, positions: [field], next: `Did you mean ${meant}?` }]
      : [];
  });
}

function mentionsSettings(field: Field): boolean {
  return contains(field, (node) => node.kind === "selector" && labelName(node.label) === "#Settings");
}

function pluginsOf(field: FixedField): Pick<Settings, "plugins" | "pluginsWithSecrets"> {
  const entries = Object.entries(field.fields);
  const plugins = entries.filter((entry): entry is [string, Attributes] => isAttributes(entry[1]));
  if (field.value !== undefined && (!isAttributes(field.value) || plugins.length < entries.length))
    field.refuse([], "$plugins takes a struct of settings for each plugin", "Write $plugins: NAME: {...}.");
  const withSecrets = plugins
    .map(([name]) => name)
    .filter((name) => field.secrets.some(([step = name]) => step === name));
  return {
    plugins: Object.fromEntries(plugins),
    ...(withSecrets.length > 0 && { pluginsWithSecrets: withSecrets }),
  };
}
