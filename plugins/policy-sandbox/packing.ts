import {
  ensure,
  toJson,
  type ChangeDocument,
  type EstateResource,
  type PlanDocument,
} from "../../kernel/index.ts";
import type { Packed } from "../../policies/runtime/protocol.ts";

/** The changes of a plan are frozen, and come twice: with the plan, and one by one. */
const packed = new WeakMap<ChangeDocument | EstateResource, Packed>();

export function packChange(change: ChangeDocument): Packed {
  const { addr, type, before_type, action, interrupted } = change;
  const head = { addr, type, before_type, action, interrupted };
  const result = packed.get(change) ?? { head, text: toJson(change) };
  packed.set(change, result);
  return result;
}

export function packResource(resource: EstateResource): Packed {
  const { addr, type } = resource;
  return ensure(packed, resource, () => ({ head: { addr, type }, text: toJson(resource) }));
}

export function packOutput(output: PlanDocument["outputs"][number]): Packed {
  return { head: { name: output.name, action: output.action }, text: toJson(output) };
}
