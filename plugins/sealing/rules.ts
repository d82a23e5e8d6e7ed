import { decode, FORMAT, RULES, sha256, toJson } from "../../kernel/index.ts";
import type { Amendment, Freshness, Rules, RulesHome } from "../../kernel/index.ts";
import { because } from "./acts.ts";
import type { Chain } from "./chain.ts";
import { CHAIN } from "./expectations.ts";
import type { Keyring } from "./keyring.ts";
import { about, FRESH, type Membership } from "./membership.ts";
import { toBytes, toText } from "./suite.ts";

/** Among the chain's documents. No plugin's storage reaches it. */
const KEY = "rules.json";

function rulesIn({ file }: Chain, keyring: Keyring): Rules {
  const text = file.documents[KEY];
  if (text === undefined) return {};
  const { plugins, retired } = decode(RULES, new TextDecoder().decode(keyring.decrypt(toBytes(text))));
  return { plugins, retired };
}

/** Without a `change`, the rules are those from before the sealing. */
export function withRules(
  chain: Chain,
  keyring: Keyring,
  { rules, change }: Pick<Amendment, "rules"> & Partial<Amendment>,
): Chain {
  const text = toText(keyring.encrypt(Buffer.from(toJson({ format: FORMAT, ...rules }))));
  const decision = {
    document: { key: KEY, hash: sha256(text) },
    rule: change?.action ?? "rules kept",
    plugin: change?.plugin,
    ...because(change?.reason, keyring),
  };
  return chain.extended(decision, { [KEY]: text });
}

/** The rules of a sealed state lie in its chain, where `pravo.trust` pins them. */
export class ChainRules implements RulesHome {
  #last: { readonly chain: Chain; readonly rules: Rules } | undefined;

  constructor(
    private readonly membership: Membership,
    readonly notice: number,
  ) {}

  async read(freshness: Freshness): Promise<Rules> {
    if (freshness !== "known") await this.membership.refresh(freshness === "recent" ? FRESH : 0);
    return this.#rulesIn(this.membership.chain);
  }

  async amend(decide: (rules: Rules) => Amendment | undefined): Promise<boolean> {
    let amendment: Amendment | undefined;
    await this.membership.append("change the state's rules", (chain) => {
      amendment = decide(this.#rulesIn(chain));
      return amendment && withRules(chain, this.membership.keyring, amendment);
    });
    return amendment !== undefined;
  }

  /** Every write asks. */
  #rulesIn(chain: Chain): Rules {
    if (chain.file.documents[KEY] === undefined) return {};
    const { store, keyring } = this.membership;
    if (this.#last?.chain !== chain)
      this.#last = { chain, rules: about(CHAIN, store, () => rulesIn(chain, keyring)) };
    return this.#last.rules;
  }
}
