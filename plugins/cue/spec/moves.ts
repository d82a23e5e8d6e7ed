import { parsePath, type Address, type Deferred } from "../../../kernel/index.ts";
import type { BlockedPart, Spelling } from "../eval/host.ts";
import { addressOf, isUnder, parseAddress } from "./addresses.ts";
import { deferredParts } from "./discovery.ts";
import type { Groups } from "./groups.ts";
import type { Reporter } from "./reporter.ts";

/** The deferred parts, each of which also holds back the records that a `$from` may yet bring to it. */
export function awaitingMoves(
  blocked: readonly BlockedPart[],
  groups: Groups,
  reporter: Reporter,
): Deferred[] {
  if (blocked.length === 0) return [];
  const moves = groups.moves().map(({ from, to }) => ({ from: addressOf(from), depth: from.length, to }));
  const arrivalsOf = (address: Address) =>
    moves
      .filter(({ from }) => isUnder(address, from))
      .map(({ to, depth }) => addressOf([...to, ...(parsePath(address) ?? []).slice(depth)]));
  const samples = new Map(blocked.map((part) => [addressOf(part.path), part]));

  return deferredParts(blocked, reporter).map((part) => {
    let hidden: AddressTest[] | undefined;
    const hides = (address: Address) =>
      (hidden ??= samples.get(part.address)?.mayGive("$from").map(mayName))?.some((test) => test(address));
    return {
      ...part,
      mayDeclare: (address) =>
        [address, ...arrivalsOf(address)].some(part.mayDeclare) || hides(address) === true,
    };
  });
}

type AddressTest = (address: Address) => boolean;

function mayName({ text, isWhole }: Spelling): AddressTest {
  if (isWhole) {
    const group = parseAddress(text);
    return (address) => group !== undefined && isUnder(address, group);
  }
  // Whether a label is quoted depends on the part that is not known.
  const unquoted = (address: string) => address.replace(/["\\]/g, "");
  // An escape and a padded index have other spellings, so they end what can be compared.
  const prefix = unquoted(text.replace(/(?:\\|\[0).*/s, ""));
  return (address) => unquoted(address).startsWith(prefix);
}
