import type { Address } from "../model/address.ts";
import type { Diagnostic } from "../model/diagnostics.ts";
import { suggestAddress } from "../run/mistyped.ts";
import type { PlanContext } from "./context.ts";

type Asked = Pick<PlanContext, "workspace" | "options">;

/** Whether `--replace` names this resource, or a group or module that holds it. */
export function isToReplace({ workspace, options }: Asked, address: Address): boolean {
  return options.replace?.some((group) => workspace.language.addresses.isUnder(address, group)) ?? false;
}

export interface Replacing {
  /** With no group in it, so that a plan that is made again replaces no more than this one. */
  readonly addresses: Address[] | undefined;
  /** What names nothing. */
  readonly strays: readonly Diagnostic[];
  /** What names only resources that a partial plan leaves out. */
  readonly spared: readonly Diagnostic[];
}

export function replacingAmong(
  { workspace, options: { replace } }: Asked,
  resources: readonly Address[],
  isCovered: (address: Address) => boolean,
): Replacing {
  const groups = (replace ?? []).map((group) => ({
    group,
    members: resources.filter((address) => workspace.language.addresses.isUnder(address, group)),
  }));
  const named = groups.flatMap(({ group, members }) =>
    members.length > 0 ? members.filter(isCovered) : group,
  );
  return {
    addresses: replace && [...new Set(named)],
    strays: groups
      .filter(({ members }) => members.length === 0)
      .map(({ group }) => ({
        summary: `--replace names ${group}, which is not a resource of the spec`,
        next:
          suggestAddress(group, resources, workspace.language.addresses) ??
          '"pravo graph" lists the addresses.',
      })),
    spared: groups
      .filter(({ members }) => members.length > 0 && !members.some(isCovered))
      .map(({ group }) => ({
        summary: `--replace names ${group}, which this plan leaves out`,
        next: "Add it to the targets, or do not exclude it or what it depends on.",
      })),
  };
}
