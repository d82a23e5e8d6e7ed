// Guesses at the address that a user meant. A guess is only ever shown, so it may read more into an address than
// the kernel otherwise does.

import type { Address } from "../model/address.ts";
import { didYouMean, isSlip, likeliest } from "../model/suggest.ts";
import type { Addressing } from "../ports/language.ts";

/** "Did you mean …?", for an address that names none of `among`. With `addressing`, it may mean a group of them. */
export function suggestAddress(
  typed: string,
  among: Iterable<Address>,
  addressing?: Addressing,
): string | undefined {
  const candidates = new Map<string, Address>();
  for (const address of among) {
    if (addressing)
      for (const { index } of address.matchAll(/[.[]/g)) candidates.set(address.slice(0, index), address);
    candidates.set(address, address);
  }
  // Parsing is the dear part, so the start of an address is judged only once it would win.
  const isAddress = (candidate: string) => {
    const whole = candidates.get(candidate);
    const group = addressing?.parse(candidate);
    return candidate === whole || Boolean(group && whole && addressing?.isUnder(whole, group));
  };
  const steps = stepsOf(typed);
  const isNear = (candidate: string) => hasSlip(steps, stepsOf(candidate)) && isAddress(candidate);
  // In some languages, an address does not start with a type.
  const untyped = typed.slice(typed.indexOf(".") + 1);
  if (untyped !== typed && candidates.get(untyped) === untyped) return didYouMean(untyped);
  return didYouMean(
    likeliest(typed, candidates.keys(), isNear) ?? shortestWith(steps, candidates.keys(), isAddress),
  );
}

function stepsOf(address: string): string[] {
  return address.toLowerCase().match(/[^.[\]"]+/g) ?? [];
}

/** Only the steps that differ are weighed, or a long type in common would make any two names near. */
function hasSlip(typed: readonly string[], meant: readonly string[]): boolean {
  if (typed.length !== meant.length) return typed.join("") === meant.join("");
  return typed.every((step, i) => isSlip(step, meant[i] ?? ""));
}

/** For an address that was typed without its module, its type or a key. */
function shortestWith(
  steps: readonly string[],
  candidates: Iterable<string>,
  isAddress: (candidate: string) => boolean,
): string | undefined {
  const last = steps.at(-1);
  if (last === undefined) return undefined;
  let best: string | undefined;
  for (const candidate of candidates) {
    if ((best && candidate.length >= best.length) || !candidate.toLowerCase().includes(last)) continue;
    const matched = stepsOf(candidate).reduce((count, step) => count + Number(step === steps[count]), 0);
    if (matched === steps.length && isAddress(candidate)) best = candidate;
  }
  return best;
}
