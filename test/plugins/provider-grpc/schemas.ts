// Short ways to write the schemas of named cases.

import type { Attribute, Nested, Type } from "../../../kernel/host.ts";

type Members = Record<string, Attribute>;

export const optional = (type: Type = "string", more = {}): Attribute => ({ type, optional: true, ...more });
export const computed = (type: Type = "string"): Attribute => ({ type, computed: true });
export const either = (type: Type = "string") => optional(type, { computed: true });

export const collection = (kind: "list" | "set" | "map", element: Type = "string"): Type => ({
  kind,
  element,
});

export const nested = (nesting: Nested["nesting"], attributes: Members): Nested => ({
  kind: "nested",
  nesting,
  attributes,
});

export const block = (nesting: Nested["nesting"], attributes: Members, limits = {}) =>
  optional({ ...nested(nesting, attributes), isBlock: true, ...limits });
