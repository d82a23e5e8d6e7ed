import {
  aRole,
  decode,
  FormatError,
  is,
  nullable,
  optional,
  roleToWrite,
  sha256,
} from "../../kernel/index.ts";
import type { Role, Shape } from "../../kernel/index.ts";
import { isAtLeast, type Chain } from "./chain.ts";
import { suiteOf } from "./identity/index.ts";
import type { Suite } from "./suite.ts";

/** Who wrote an object, and where. */
interface Label {
  readonly key: string;
  /** The signer's key, and the length of the chain as the signer knew it. */
  readonly by: string;
  readonly link: number;
  /** An admin signs in place of the member of this name or, with null, of whoever wrote it before the sealing. */
  readonly for?: string | null;
}

const LABEL: Shape<Label> = {
  key: is.string,
  by: is.string,
  link: is.integer,
  for: optional(nullable(is.string)),
};
const NEWLINE = 0x0a;

/** What is encrypted: a line with the signature of all that follows, a line with the label, and the body. */
export class Envelope {
  readonly label: Label;
  readonly body: Uint8Array;
  readonly #signature: string;
  readonly #signed: Uint8Array;

  constructor(readonly bytes: Uint8Array) {
    const decoder = new TextDecoder();
    const first = bytes.indexOf(NEWLINE);
    const second = bytes.indexOf(NEWLINE, first + 1);
    if (second < 0) throw new FormatError("is not signed");
    this.#signature = decoder.decode(bytes.subarray(0, first));
    this.#signed = bytes.subarray(first + 1);
    this.label = decode(LABEL, decoder.decode(bytes.subarray(first + 1, second)));
    this.body = bytes.subarray(second + 1);
  }

  /** The bytes of one that the caller signs. */
  static sign(
    key: string,
    body: Uint8Array,
    chain: Chain,
    suite: Suite,
    original?: Label["for"],
  ): Uint8Array {
    const label: Label = { key, by: suite.me, link: chain.head.sequence, for: original };
    const signed = Buffer.concat([Buffer.from(`${JSON.stringify({ format: 1, ...label })}\n`), body]);
    return Buffer.concat([Buffer.from(`${suite.sign(statementOf(signed, chain))}\n`), signed]);
  }

  /** What its signer must be. */
  get role(): Role {
    return this.label.for === undefined ? roleToWrite(this.label.key) : "admin";
  }

  /** The name of the member who first wrote it. */
  signer(chain: Chain): string | undefined {
    const { by, link, for: original } = this.label;
    return original === undefined ? chain.member(by, link)?.name : (original ?? undefined);
  }

  /** Throws unless its signer had the role for it, and that role still counts. */
  requireAuthority(chain: Chain): void {
    const { by, link } = this.label;
    const signer = chain.member(by, link);
    if (!signer) throw new FormatError("is signed by a key that is not a member's");
    if (!isAtLeast(signer, this.role))
      throw new FormatError(`is signed by ${signer.name}, who as ${aRole(signer.role)} may not write it`);
    if (!chain.honours(by, this.role))
      throw new FormatError(`is signed by ${signer.name}, who may no longer write it`);
  }

  requireSignature(chain: Chain, suite: Suite): void {
    const { by } = this.label;
    if (!suite.in(suiteOf(by))?.verify(by, statementOf(this.#signed, chain), this.#signature))
      throw new FormatError("has a forged signature");
  }
}

function statementOf(signed: Uint8Array, { lineage }: Chain) {
  return { purpose: "object", lineage, message: sha256(signed) };
}
