import { accessSync, constants, existsSync, readdirSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { is, listOf, messageOf, PravoError, shaped, type Head, type Shape } from "../../kernel/index.ts";
import { readDocument, writeDocument } from "./local-files.ts";

export const TRUST_FILE = "pravo.trust";

/** How far below the module's folder a root is looked for. */
const DEEPEST_ROOT = 6;

/** A link that the membership chain of a state must have. */
export interface Pin extends Head {
  /** Its URL, or its folder as the spec names it. */
  readonly state: string;
}

const PIN: Shape<Pin> = { state: is.string, sequence: is.integer, hash: is.string };
const PINS: Shape<{ states: readonly Pin[] }> = { states: listOf(shaped(PIN)) };

function readPins(root: string): readonly Pin[] {
  const repair =
    "Restore it from version control. After a merge conflict, keep the higher sequence of each state.";
  return readDocument(join(root, TRUST_FILE), PINS, repair)?.states ?? [];
}

const isAt = (root: string, location: string) => (pin: Pin) =>
  pin.state === location || resolve(root, pin.state) === location;

export function findPin(root: string, location: string): Pin | undefined {
  return readPins(root).find(isAt(root, location));
}

export function savePin(root: string, location: string, pin: Pin): void {
  const pins = readPins(root);
  const current = pins.find(isAt(root, location));
  if (current?.hash === pin.hash) return;
  const states = [...pins.filter((other) => other !== current), pin];
  try {
    writeDocument(join(root, TRUST_FILE), { states: states.sort((a, b) => (a.state < b.state ? -1 : 1)) });
  } catch (error) {
    throw new PravoError("failed", {
      summary: `the state has changed, but ${TRUST_FILE} cannot be written: ${messageOf(error)}`,
      next: 'Make the root writable, and run "pravo seal init" to pin the state.',
    });
  }
}

/** The roots that may pin a state that is not this root's own: those of its module, and the state's neighbour. */
export function otherRoots(root: string, location: string): string[] {
  let module = root;
  while (!existsSync(join(module, "cue.mod")) && module !== dirname(module)) module = dirname(module);
  const inModule = module === dirname(module) ? [root] : rootsUnder(module, DEEPEST_ROOT);
  return isAbsolute(location) ? [...inModule, dirname(location)] : inModule;
}

function rootsUnder(folder: string, depth: number): string[] {
  const entries = mayRead(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  const below = entries
    .filter((entry) => depth > 0 && entry.isDirectory())
    .filter(({ name }) => !/^(\.|(node_modules|cue\.mod|pravo\.state|pravo\.rescue)$)/.test(name))
    .flatMap(({ name }) => rootsUnder(join(folder, name), depth - 1));
  return entries.some(({ name }) => name === TRUST_FILE) ? [folder, ...below] : below;
}

function mayRead(folder: string): boolean {
  try {
    accessSync(folder, constants.R_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
