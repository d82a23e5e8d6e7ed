// `provider` blocks, and the entries of `required_providers`.

import { evaluateConstant } from "../../eval/evaluate.ts";
import type { Attribute, Block, Expression } from "../../syntax/ast.ts";
import { fail, type Report } from "../../syntax/problem.ts";
import { BUILT_IN } from "../addresses.ts";
import { contentOf, type Shape } from "../content.ts";
import type { ProviderBlock, Requirement } from "../module.ts";
import { providerChoiceOf, repetitionOf, requireName, textOf } from "./arguments.ts";
import { unescaped } from "./resources.ts";
import { PUBLIC_REGISTRIES } from "../registries.ts";

const PROVIDER: Shape = { attributes: ["alias", "version", "for_each"], blocks: { _: [] }, isOpen: true };

const PART = "[a-z0-9](?:[a-z0-9_-]*[a-z0-9])?";
const SOURCE = new RegExp(String.raw`^(?:(?:([a-z0-9.-]+(?::\d+)?)/)?(${PART})/)?(${PART})$`);

export function providerOf(block: Block, report: Report): ProviderBlock {
  const [name = ""] = block.labels;
  const content = contentOf(block.body, PROVIDER, "a provider", report);
  const alias = textOf(content.attributes.get("alias"), report);
  for (const word of [name, alias ?? name]) requireName(word, block, report);
  const repetition = repetitionOf(content, undefined, report);
  if (repetition && alias === undefined)
    report({
      summary: "only a provider with an alias can have for_each",
      at: [repetition.expression],
      next: "Add an alias.",
    });

  const body = unescaped(content, report);
  const ignore = () => undefined;
  const version = textOf(content.attributes.get("version"), report);
  const isEmpty = body.items(ignore, ignore).length === 0 && !repetition;
  return { kind: "provider", name, alias, repetition, version, body, isEmpty, at: block };
}

/** What a local name stands for if `required_providers` does not say. */
export const impliedSource = (name: string): string =>
  name === "terraform" ? BUILT_IN : `hashicorp/${name}`;

export function requirementOf(attribute: Attribute): Requirement {
  const { name } = attribute;
  const written = attribute.read("literal");
  const implied = { source: impliedSource(name), aliases: [], at: attribute };
  // Before Terraform 0.13, an entry was only a version.
  if (written.kind !== "object") return { ...implied, version: stringOf(written, "a provider's version") };

  return written.entries.reduce<Requirement>((requirement, { key, value }) => {
    const field = stringOf(key, "a key");
    if (field === "source") return { ...requirement, source: sourceOf(value) };
    if (field === "version") return { ...requirement, version: stringOf(value, field) };
    if (field === "configuration_aliases") return { ...requirement, aliases: aliasesOf(name, value) };
    return fail(
      key,
      `a required provider has no ${field}`,
      "Give it source, version or configuration_aliases.",
    );
  }, implied);
}

function stringOf(expression: Expression, subject: string): string {
  const value = evaluateConstant(expression);
  return value.kind === "string"
    ? value.value
    : fail(expression, `${subject} must be a string`, "Put it in quotes.");
}

function sourceOf(expression: Expression): string {
  const [, host, namespace = "hashicorp", type] =
    SOURCE.exec(stringOf(expression, "source").toLowerCase()) ?? [];
  if (type === undefined)
    fail(
      expression,
      "this is not the source of a provider",
      'Write "NAMESPACE/TYPE" or "HOST/NAMESPACE/TYPE".',
    );
  return host === undefined || PUBLIC_REGISTRIES.includes(host)
    ? `${namespace}/${type}`
    : `${host}/${namespace}/${type}`;
}

function aliasesOf(name: string, list: Expression): string[] {
  const refuse = (at: Expression) =>
    fail(at, `configuration_aliases lists aliases of ${name}`, `Write [${name}.ALIAS].`);
  return (list.kind === "tuple" ? list.items : refuse(list)).flatMap((item) => {
    const choice = providerChoiceOf(item);
    return choice.name === name && !choice.key ? (choice.alias ?? []) : refuse(item);
  });
}
