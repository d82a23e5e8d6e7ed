import type { Address, Addressing } from "pravo";

const ADDRESS = /^[\p{L}\p{M}\p{N}_-]+(?:\/[\p{L}\p{M}\p{N}_-]+)*$/u;

/** Names with slashes between them: `web/token` lies in the group `web`. */
export const addresses: Addressing = {
  parse(text) {
    // An accented letter has two encodings, and a group may be typed with its slash.
    const address = text.normalize("NFC").replace(/\/$/, "");
    return ADDRESS.test(address) ? (address as Address) : undefined;
  },
  isUnder: (address, group) => address === group || address.startsWith(`${group}/`),
  examples: "token or web/index-page",
};
