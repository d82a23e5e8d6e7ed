import { definePolicy, type Policy } from "pravo/policy";
import { matcher } from "../runtime/patterns.ts";
import { destroyedType, destroys, exceptions } from "./changes.ts";
import { checkOptions, listOf, optional, text, type Named } from "./options.ts";

interface Options extends Named {
  /** Resource types, in which `*` stands for any characters. */
  readonly types: readonly string[];
  /** Addresses that may be destroyed all the same, with `*` likewise. */
  readonly except?: readonly string[];
}

/** Denies the delete, the replace or the forget of a resource of these types, and a move that would end its protection. */
export function protectTypes(options: Options): Policy {
  const kinds = { types: listOf(text), except: optional(listOf(text)) };
  const { name = "protect-types", types, except = [] } = checkOptions("protectTypes", options, kinds);
  const isProtected = matcher(types);
  const { isExcepted, isMovingIn } = exceptions(except);
  return definePolicy({
    name,
    description: `Nothing of the type ${types.join(", ")} is destroyed`,
    eachChange({ change, deny }) {
      const type = destroyedType(change);
      if (!isProtected(type) || isExcepted(change)) return;
      if (destroys(change)) deny(`${type} is protected, and this ${change.action} would destroy it`);
      else if (change.action === "forget") deny(`${type} is protected, and forgetting it would end that`);
      else if (isMovingIn(change) || !isProtected(change.type))
        deny(`${type} is protected, and the move from ${change.from ?? ""} would end that`);
    },
  });
}
