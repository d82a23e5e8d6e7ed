import { FormatError, RULE_ACTIONS, type Act } from "../../kernel/index.ts";
import type { Chain } from "./chain.ts";
import type { Keyring } from "./keyring.ts";
import { decodeLink, type Decision, type Link } from "./link.ts";
import { MissingSuite, toBytes, toText } from "./suite.ts";

/** Anyone who can read the store can read a link, so its reason is encrypted. */
export function because(reason: string | undefined, keyring: Keyring): Decision {
  return reason ? { reason: toText(keyring.encrypt(Buffer.from(reason))) } : {};
}

/** What the links of a chain say, oldest first. Each is as sure as the signature of its admin. */
export function actsOf(chain: Chain, keyring: Keyring): Act[] {
  const links = chain.file.links.map(decodeLink);
  const sealed = links.findIndex(({ settled }) => settled);
  return links.flatMap((link, i): Act[] => {
    const deed = deedOf(link, (key) => chain.member(key, i));
    // The policies from before the sealing are only carried over.
    if (!deed || (link.document && (sealed < 0 || i < sealed))) return [];
    // The first link is made before there is a keyring, so the one that ends the sealing has its reason.
    const { reason } = (i === 0 ? links[sealed] : undefined) ?? link;
    const actor = chain.member(link.by, Math.max(i, 1))?.name ?? link.by;
    return [{ ...deed, time: link.time, actor, key: link.by, reason: opened(reason, keyring) }];
  });
}

function deedOf(
  { state, member, removed, suite, earlier, document, rule, plugin }: Link,
  before: Chain["member"],
): Pick<Act, "action" | "member" | "plugin" | "document"> | undefined {
  if (state) return { action: "sealed", member };
  if (member) {
    const { role } = before(member.key) ?? {};
    return {
      action: role ? (role === member.role ? "groups changed" : "role changed") : "member added",
      member,
    };
  }
  if (removed !== undefined) return { action: "member removed", member: before(removed) };
  if (RULE_ACTIONS.some((action) => action === rule)) return { action: rule ?? "", plugin };
  if (suite) return { action: `suite changed to ${suite.name}` };
  if (document) return { action: "document changed", document: document.key };
  return earlier === undefined ? undefined : { action: "rekeyed" };
}

/** A reason that does not open must not hide the act. */
function opened(reason: string | undefined, keyring: Keyring): string | undefined {
  try {
    return reason && Buffer.from(keyring.decrypt(toBytes(reason))).toString();
  } catch (error) {
    if (error instanceof FormatError || error instanceof MissingSuite) return "(unreadable)";
    throw error;
  }
}
