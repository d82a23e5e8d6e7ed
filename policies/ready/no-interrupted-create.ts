import { definePolicy, type Policy } from "pravo/policy";
import { matcher } from "../runtime/patterns.ts";
import { checkOptions, listOf, optional, text, type Named } from "./options.ts";

interface Options extends Named {
  /** By default, every type. */
  readonly types?: readonly string[];
}

/** Denies creating a resource again while an interrupted attempt may have left a real object behind. */
export function noInterruptedCreate(options: Options = {}): Policy {
  const checked = checkOptions("noInterruptedCreate", options, { types: optional(listOf(text)) });
  const { name = "no-interrupted-create", types = ["*"] } = checked;
  const isCovered = matcher(types);
  return definePolicy({
    name,
    description: "An interrupted create is not retried until someone has looked",
    eachChange({ change, deny }) {
      if (change.interrupted && ["create", "replace"].includes(change.action) && isCovered(change.type)) {
        deny(
          'an earlier attempt was interrupted, and may have made it. Look, then run "pravo state recover"',
        );
      }
    },
  });
}
