import { randomBytes } from "node:crypto";
import { KEY_BYTES, PravoError, requireRole, VersionConflict } from "../../kernel/index.ts";
import type { Reopen, Rules, Seal, Store, StoredObject, Version } from "../../kernel/index.ts";
import type { Caller } from "./caller.ts";
import { Chain } from "./chain.ts";
import { withDocument } from "./documents.ts";
import { CHAIN, type Expectations } from "./expectations.ts";
import { Keyring } from "./keyring.ts";
import { decodeChainFile, encodeChainFile } from "./link.ts";
import { MemberSeal } from "./member-seal.ts";
import { about, Membership, suiteFor } from "./membership.ts";
import { withRules } from "./rules.ts";

const DEFAULT_SUITE = "nacl";

export async function openSeal(
  raw: Store,
  found: StoredObject,
  expected: Expectations,
  caller: Caller,
  documentKeys: readonly string[],
): Promise<MemberSeal> {
  const suite = await suiteFor(raw, found, caller);
  const membership = new Membership(raw, suite, expected, caller, (await caller.identity()).name, found);
  expected.warnIfUnpinned();
  return new MemberSeal(membership, documentKeys);
}

export async function createSeal(
  store: Store,
  expected: Expectations,
  caller: Caller,
  documentKeys: readonly string[],
  { lineage, suite: suiteName = DEFAULT_SUITE, rules }: { lineage: string; suite?: string; rules?: Rules },
): Promise<void> {
  const suite = await caller.suite(suiteName, "$settings.crypto", "failed");
  const { name } = await caller.identity();
  let chain = Chain.found(lineage, name, suite.wrap(randomBytes(KEY_BYTES), suite.me), suite);
  for (const key of documentKeys) {
    const document = await store.get(key);
    if (document) chain = withDocument(chain, new Keyring(chain.epochs, suite), key, document.body);
  }
  if (rules) chain = withRules(chain, new Keyring(chain.epochs, suite), { rules });
  await replaceChain(store, chain, "absent", expected);
}

export async function restoreSeal(
  store: Store,
  expected: Expectations,
  caller: Caller,
  copy: Seal,
  reopen?: Reopen,
): Promise<void> {
  const [offered, current] = [await copy.raw.get(CHAIN), await store.get(CHAIN)];
  if (!offered) return;
  const suite = await suiteFor(copy.raw, offered, caller);
  const chainIn = (place: Store, { body }: StoredObject) =>
    about(CHAIN, place, () => new Chain(decodeChainFile(body), suite));

  const chain = chainIn(copy.raw, offered);
  await expected.requirePinnedLog(chain, copy.store, store);
  if (current) {
    await suiteFor(store, current, caller);
    const held = chainIn(store, current);
    if (held.isRetired) return;
    // A push may have been killed between the chain and its pin.
    if (expected.pinned === 0 && held.has(chain.head)) {
      expected.require(held);
      expected.pinCopy(held);
    }
    if (!chain.has(held.head) || held.head.hash === chain.head.hash) return;
  } else if ((await store.list("")).length > 0) {
    throw new PravoError("failed", {
      summary: `${copy.raw.location} is sealed, and ${store.location} is neither sealed nor empty`,
      next: `Copy into an empty place. If only its ${CHAIN} is lost, put that of the copy in its place first.`,
    });
  }
  requireRole(copy.trust, "admin", "push a copy into the state");
  expected.require(chain);
  expected.requireLatestCopy(chain, copy.raw);
  const opening = copy.rules && reopen?.(await copy.rules.read("known"));
  const arriving = opening ? withRules(chain, new Keyring(chain.epochs, suite), opening) : chain;
  await replaceChain(store, arriving, current?.version ?? "absent", expected);
}

async function replaceChain(store: Store, chain: Chain, version: Version | "absent", expected: Expectations) {
  const body = encodeChainFile(chain.file);
  await store.put(CHAIN, body, version).catch(async (error: unknown) => {
    if (!(error instanceof VersionConflict)) throw error;
    // The conflict may be with this very write, if its reply was lost.
    const found = await store.get(CHAIN);
    if (found && body.equals(found.body)) return;
    throw new PravoError("failed", {
      summary: `someone else has just written ${CHAIN} in ${store.location}`,
      next: '"pravo seal status" shows the members.',
    });
  });
  expected.pinCopy(chain);
}
