import {
  equal,
  holdsOneObject,
  isAttributes,
  isList,
  isNested,
  mapParts,
  partOf,
  partsOf,
  typeOfObject,
  UNKNOWN,
  type Attribute,
  type Attributes,
  type Block,
  type Nested,
  type Value,
} from "../../../kernel/index.ts";
import { mapRecord } from "../values/types.ts";

/** Where a provider's plan starts: the config, with what the provider computed earlier in its gaps. */
export function propose(block: Block, prior: Value, config: Value): Value {
  if (!isAttributes(config)) return config;
  return mapRecord(block.attributes, (attribute, name) =>
    proposeAttribute(attribute, partOf(prior, name) ?? null, config[name] ?? null),
  );
}

function proposeAttribute(attribute: Attribute, prior: Value, config: Value): Value {
  const { type, computed, optional, writeOnly } = attribute;
  if (writeOnly) return null;
  if (config !== null) return isNested(type) ? proposeNested(type, prior, config) : config;
  if (!computed) return null;
  // What only a spec can have put there has since been removed from the spec.
  return optional && isNested(type) && holdsInputs(type, prior) ? null : prior;
}

function proposeNested(type: Nested, prior: Value, config: Value): Value {
  if (holdsOneObject(type)) return propose(type, prior, config);
  if (type.nesting !== "set")
    return mapParts(config, (element, step) => propose(type, partOf(prior, step) ?? null, element));

  // Elements of a set have no identity, so each takes the first prior one that it could have led to.
  const unpaired = isList(prior) ? [...prior] : [];
  return mapParts(config, (element) => {
    const index = unpaired.findIndex((candidate) => couldLeadTo(typeOfObject(type), element, candidate));
    return propose(type, index < 0 ? null : (unpaired.splice(index, 1)[0] ?? null), element);
  });
}

function holdsInputs(type: Nested, value: Value): boolean {
  const objects = holdsOneObject(type) ? [value] : partsOf(value).map(([, element]) => element);
  return objects.filter(isAttributes).some((object: Attributes) =>
    Object.entries(type.attributes).some(([name, { type: inner, computed }]) => {
      const part = object[name] ?? null;
      return part !== null && (!computed || (isNested(inner) && holdsInputs(inner, part)));
    }),
  );
}

/** True when `prior` differs from `config` only in computed attributes that `config` leaves out. */
function couldLeadTo(type: Nested, config: Value, prior: Value): boolean {
  if (config === UNKNOWN || config === null || prior === null || type.nesting === "set")
    return equal(config, prior);
  if (!holdsOneObject(type)) {
    const elements = partsOf(config);
    return (
      elements.length === partsOf(prior).length &&
      elements.every(([step, element]) =>
        couldLeadTo(typeOfObject(type), element, partOf(prior, step) ?? null),
      )
    );
  }
  return Object.entries(type.attributes).every(([name, { type: inner, computed, writeOnly }]) => {
    const wanted = partOf(config, name) ?? null;
    const had = partOf(prior, name) ?? null;
    if (writeOnly || (computed && wanted === null)) return true;
    return isNested(inner) ? couldLeadTo(inner, wanted, had) : equal(wanted, had);
  });
}
