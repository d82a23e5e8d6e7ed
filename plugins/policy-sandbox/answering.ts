import type { EstateReader } from "../../kernel/index.ts";
import { encodeAnswers, type Query } from "../../policies/runtime/protocol.ts";
import { packResource } from "./packing.ts";

/** In characters. An isolate could not hold more. */
const LONGEST_ANSWERS = 256 * 2 ** 20;

/** Puts a policy's queries to the estate. They come from code that nobody trusts. */
export async function answer(estate: EstateReader, queries: readonly Query[]): Promise<string> {
  const answers = [];
  let length = 0;
  for (const query of queries) {
    const found = (await resourcesFor(estate, query)).map(packResource);
    for (const { text } of found) length += text.length;
    if (length > LONGEST_ANSWERS) throw new TypeError("the answers would not fit in its memory");
    answers.push(found);
  }
  return encodeAnswers(answers);
}

async function resourcesFor(estate: EstateReader, { method, subject }: Query) {
  switch (method) {
    case "get":
      return [await estate.get(subject)].filter((found) => found !== undefined);
    case "ofType":
      return estate.ofType(subject);
    case "dependencies":
      return estate.dependencies(subject);
    case "dependents":
      return estate.dependents(subject);
  }
}
