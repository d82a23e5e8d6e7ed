import { timestamp } from "../model/time.ts";
import { claimKey } from "../ports/keys.ts";
import { unlessOvertaken } from "../ports/store.ts";
import { requireRole } from "../ports/trust.ts";
import { clearIfDead } from "./breaking.ts";
import {
  clashBetween,
  isLive,
  published,
  withReads,
  readClaims,
  type Claim,
  type ClaimRequest,
  type Clash,
} from "./claims.ts";
import { Lease } from "./lease.ts";
import type { Reads } from "./queries.ts";
import type { State } from "./state.ts";

/** A rival that is pending decides within a few requests, unless it has died. */
const PATIENCE = { turns: 50, pause: 100 };

/**
 * One try at a claim. Each run writes its claim before it lists the others, so of two rivals at least one
 * sees the other; the lower id goes first. Undefined means that the claim lapsed before it was held.
 */
export async function tryClaim(
  state: State,
  request: ClaimRequest,
  duration: number,
): Promise<Lease | Clash | undefined> {
  const { objects, runtime } = state;
  requireRole(state.seal?.trust, "applier", "change it, or claim a part of it");
  await state.prepareToWrite();
  state.hasClaimed = true;

  const id = runtime.randomId();
  const expiry = () => timestamp(runtime.now() + duration);
  const mine: Claim = { id, status: "pending", since: state.now(), expires: expiry(), ...request };
  const claim = published(mine);
  const pending = await unlessOvertaken(objects.write(claimKey(id), claim, undefined));
  if (!pending) return undefined;

  const withdraw = () => new Lease(state, pending, duration).release();
  try {
    const clash = await firstClash(state, mine);
    const held = clash
      ? undefined
      : await unlessOvertaken(
          objects.write(pending.key, { ...claim, status: "held" as const, expires: expiry() }, pending),
        );
    // Like any renewal, this counts only if it is answered in time: it may have brought a removed claim back.
    if (held && isLive(claim, runtime.now())) return new Lease(state, held, duration);
    await withdraw();
    return clash;
  } catch (error) {
    await withdraw().catch(() => undefined);
    throw error;
  }
}

/**
 * Adds reads to a claim that is held, and gives what is in their way. Here too the write comes before the listing.
 * A rival that reads what this claim writes is no obstacle: that rival waits.
 */
export async function tryWidening(state: State, lease: Lease, reads: Reads): Promise<Clash | undefined> {
  const held = await lease.amend((claim) => published(withReads(claim, reads)));
  return held && firstClash(state, { ...held, exclusive: [], imports: undefined });
}

async function firstClash(state: State, mine: Claim): Promise<Clash | undefined> {
  for (let turn = 1; ; turn++) {
    const clashes: Clash[] = [];
    for (const other of await readClaims(state.objects)) {
      if (other.data.id === mine.id || (await clearIfDead(state, other, mine.actor))) continue;
      const clash = clashBetween(mine, other.data);
      if (clash) clashes.push(clash);
    }

    // A lapsed claim that could not be broken has just changed: look again.
    const goesFirst = ({ status, id }: Claim) =>
      status === "held" || (mine.status !== "held" && id < mine.id);
    const isFirm = ({ claim }: Clash) => Date.parse(claim.expires) > state.runtime.now() && goesFirst(claim);
    const firm = clashes.find(isFirm);
    if (firm || clashes.length === 0 || turn === PATIENCE.turns) return firm ?? clashes[0];
    await state.runtime.sleep(PATIENCE.pause);
  }
}
