import { accessSync, constants, readdirSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import {
  is,
  listOf,
  messageOf,
  optional,
  PravoError,
  shaped,
  type Head,
  type SealContext,
  type Shape,
} from "../../kernel/index.ts";
import type { Chain } from "./chain.ts";
import { readDocument, writeDocument } from "./local-files.ts";
import type { Place } from "./place.ts";

export const TRUST_FILE = "pravo.trust";

/** How far below the project's folder a root is looked for. */
const DEEPEST_ROOT = 6;
const HOLDS_NO_ROOT = /^(\.|(node_modules|pravo\.state(\.d)?|pravo\.rescue)$)/;

/** A link that the membership chain of a state must have. */
export interface Pin extends Head {
  /** Its URL, or its folder as the spec names it. */
  readonly state: string;
  /** The hash of the chain's first link, by which its copies are known. The first release wrote none. */
  readonly origin?: string;
  /** An entry that its log must have. */
  readonly log?: Head;
}

export const HEAD: Shape<Head> = { sequence: is.integer, hash: is.string };
const PIN: Shape<Pin> = {
  state: is.string,
  ...HEAD,
  origin: optional(is.string),
  log: optional(shaped(HEAD)),
};

/** Of a file that pins a log. A client that knows only the first would ignore that pin, and drop it. */
const LOG_FORMAT = 2;

interface TrustFile {
  readonly states: readonly Pin[];
  /** Named like the states of pins. */
  readonly unsealed?: readonly string[];
}

const SHAPE: Shape<TrustFile> = { states: listOf(shaped(PIN)), unsealed: optional(is.strings) };

function readTrust(root: string): TrustFile | undefined {
  const repair =
    "Restore it from version control. After a merge conflict, keep the higher sequence of each state and of its log.";
  return readDocument(join(root, TRUST_FILE), SHAPE, repair, LOG_FORMAT);
}

function writeTrust(root: string, { states, unsealed = [] }: TrustFile): void {
  const trust = {
    states: states.toSorted((a, b) => (a.state < b.state ? -1 : 1)),
    unsealed: unsealed.length > 0 ? unsealed.toSorted() : undefined,
  };
  writeDocument(join(root, TRUST_FILE), trust, states.some(({ log }) => log) ? LOG_FORMAT : undefined);
}

export function findPin(root: string, place: Place): Pin | undefined {
  return readTrust(root)?.states.find(({ state }) => place.isCalled(state, root));
}

/** The latest log entry that the root pins, in any place, of the state that has this chain. */
export function findLogPin(root: string, chain: Pick<Chain, "has">): Head | undefined {
  const logs = readTrust(root)?.states.flatMap((pin) => (pin.log && chain.has(pin) ? pin.log : []));
  return logs?.sort((a, b) => a.sequence - b.sequence).at(-1);
}

/** A link that the root pins of this chain's state, in any place, and that this chain lacks. */
export function findLaterPin(root: string, chain: Pick<Chain, "origin" | "has">): Pin | undefined {
  return readTrust(root)?.states.find((pin) => pin.origin === chain.origin && !chain.has(pin));
}

/** Whether the root has a trust file that neither pins this state nor lists it as unsealed. */
export function isStranger(root: string, place: Place): boolean {
  const trust = readTrust(root);
  const names = trust && [...trust.states.map(({ state }) => state), ...(trust.unsealed ?? [])];
  return names?.every((name) => !place.isCalled(name, root)) ?? false;
}

/** Without a `log` of its own, the pin keeps the one that is there. */
export function savePin(root: string, place: Place, given: Pin): Pin {
  const { states = [], unsealed = [] } = readTrust(root) ?? {};
  const current = states.find(({ state }) => place.isCalled(state, root));
  const pin = { ...given, log: given.log ?? current?.log };
  if (current?.hash === pin.hash && current.log?.hash === pin.log?.hash) return pin;
  try {
    writeTrust(root, {
      states: [...states.filter((other) => other !== current), pin],
      unsealed: unsealed.filter((name) => !place.isCalled(name, root)),
    });
    return pin;
  } catch (error) {
    const isOfLog = current && given.log;
    throw new PravoError("failed", {
      summary: `${isOfLog ? "" : "the state has changed, but "}${TRUST_FILE} cannot be written: ${messageOf(error)}`,
      next: `Make the root writable, and run "pravo seal ${isOfLog ? "pin" : "init"}" to pin the state.`,
    });
  }
}

export function saveUnsealed(root: string, place: Place): void {
  const { states = [], unsealed = [] } = readTrust(root) ?? {};
  if (unsealed.some((name) => place.isCalled(name, root))) return;
  try {
    writeTrust(root, { states, unsealed: [...unsealed, place.name] });
  } catch (error) {
    throw new PravoError("failed", {
      summary: `${TRUST_FILE} cannot be written: ${messageOf(error)}`,
      next: "Make the root writable.",
    });
  }
}

/** The roots that may pin a state that is not this root's own: those of its project, and the state's neighbour. */
export function otherRoots({ root, project }: SealContext, location: string): string[] {
  // The whole file system is never searched.
  const isAlone = !project || project.folder === dirname(project.folder);
  const inProject = isAlone ? [root] : rootsUnder(project.folder, project.vendorFolders, DEEPEST_ROOT);
  if (!isAbsolute(location)) return inProject;
  // A workspace's state lies one folder further from its root.
  const beside = dirname(location);
  return [...inProject, beside, ...(beside.endsWith(".d") ? [dirname(beside)] : [])];
}

function rootsUnder(folder: string, skipped: readonly string[], depth: number): string[] {
  const entries = mayRead(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  const below = entries
    .filter((entry) => depth > 0 && entry.isDirectory())
    .filter(({ name }) => !skipped.includes(name) && !HOLDS_NO_ROOT.test(name))
    .flatMap(({ name }) => rootsUnder(join(folder, name), skipped, depth - 1));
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
