/** Cyrillic and Greek letters, each followed by the Latin one that it is drawn like, in capitals or in small. */
const DRAWN_LIKE =
  "аa вb еe ѕs іi јj кk мm нh оo рp сc тt уy хx һh ԁd ԛq ԝw αa βb εe ζz ηh ιi κk μm νn οo ρp τt υy χx ıi";
const LATIN = new Map(DRAWN_LIKE.split(" ").map((pair) => [pair.charAt(0), pair.charAt(1)]));

/** Without its case, accents, spaces, punctuation and invisible characters. */
function skeletonOf(name: string): string {
  const letters = name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]|[\p{P}\p{Z}\p{C}\p{Default_Ignorable_Code_Point}]/gu, "");
  return letters.replace(/./gu, (letter) => LATIN.get(letter) ?? letter) || name;
}

/** Whether a reader could take one name for the other, as "Bob" or "@bob" for "bob". */
export function looksAlike(a: string, b: string): boolean {
  return skeletonOf(a) === skeletonOf(b);
}
