import type { Estate, Resource } from "../api/types.ts";
import { placeOf } from "./errors.ts";
import type { Packed, Query } from "./protocol.ts";
import { unpack, type OnUnknown } from "./unknowns.ts";

export type Ask = (query: Query) => Promise<readonly Packed[]>;

/** A promise that knows whether anyone has asked for its value. `await` calls `then` on all but a plain promise. */
class Answer<T> extends Promise<T> {
  isAwaited = false;

  static override get [Symbol.species]() {
    return Promise;
  }

  override then<A = T, B = never>(
    onValue?: ((value: T) => A | PromiseLike<A>) | null,
    onError?: ((error: unknown) => B | PromiseLike<B>) | null,
  ): Promise<A | B> {
    this.isAwaited = true;
    return super.then(onValue, onError);
  }
}

/** How many changes are asked about in one crossing. */
const AHEAD = 200;

interface Call {
  readonly method: Query["method"];
  readonly answer: Answer<unknown>;
  isAnswered: boolean;
}

/** The estate during one event. A question that many changes ask crosses out of the sandbox once. */
export class Inquiry {
  readonly #answers = new Map<string, Promise<readonly Resource[]>>();
  /** Those of the hook that is running. */
  #calls: Call[] = [];
  #turn = 0;
  #isUsed = false;

  constructor(
    private readonly ask: Ask,
    private readonly on: { use(): void; unknown: OnUnknown; misuse(problem: string): void },
    /** In `eachChange`, one for each turn. */
    private readonly changes: readonly Packed[] = [],
  ) {}

  /** Gives `estate` to the event of the hook that is about to run. */
  lendTo(event: object): object {
    const turn = this.#turn;
    const get = (): Estate => {
      if (!this.#isUsed) this.on.use();
      this.#isUsed = true;
      const list = (method: Query["method"]) => (subject: string) =>
        this.#call(turn, { method, subject }, (found) => [...found]);
      return {
        get: (subject) => this.#call(turn, { method: "get", subject }, ([found]) => found),
        ofType: list("ofType"),
        dependencies: list("dependencies"),
        dependents: list("dependents"),
      };
    };
    return Object.defineProperty(event, "estate", { enumerable: true, get });
  }

  /** Comes when that hook has ended. One that has returned without an answer has judged nothing by it. */
  endTurn(hasReturned: boolean): void {
    this.#turn++;
    if (this.#calls.length === 0) return;
    const dropped = this.#calls.find(({ answer, isAnswered }) => !answer.isAwaited || !isAnswered);
    this.#calls = [];
    if (dropped && hasReturned)
      this.on.misuse(`did not wait for estate.${dropped.method}. Is an await missing?`);
  }

  #call<T>(turn: number, query: Query, pick: (found: readonly Resource[]) => T): Promise<T> {
    const { method, subject } = query;
    if (typeof subject !== "string") throw new TypeError(`estate.${method} takes a string`);
    if (turn !== this.#turn)
      this.on.misuse(
        `called estate.${method} after its hook had returned${placeOf(new Error())}. Is an await missing?`,
      );

    const found = this.#answers.get(keyOf(query)) ?? this.#fetchWithNext(query);
    const answer = new Answer<T>((resolve, reject) => {
      found.then((resources) => {
        call.isAnswered = true;
        resolve(pick(resources));
      }, reject);
    });
    const call: Call = { method, answer, isAnswered: false };
    this.#calls.push(call);
    return answer;
  }

  /**
   * What a hook asks about its own change, it will ask about the next of that type. Only those questions are put ahead
   * whose answers an apply has claimed anyway.
   */
  #fetchWithNext(query: Query): Promise<readonly Resource[]> {
    const { method, subject } = query;
    const own = this.changes[this.#turn]?.head;
    if (own?.addr === subject && (method === "get" || method === "dependencies")) {
      for (const { head } of this.changes.slice(this.#turn + 1, this.#turn + AHEAD))
        if (head.type === own.type) void this.#fetch({ method, subject: head.addr ?? subject });
    }
    return this.#fetch(query);
  }

  #fetch(query: Query): Promise<readonly Resource[]> {
    const open = (packed: Packed) => unpack(packed, this.on.unknown) as Resource;
    const found = this.#answers.get(keyOf(query)) ?? this.ask(query).then((all) => all.map(open));
    this.#answers.set(keyOf(query), found);
    return found;
  }
}

const keyOf = ({ method, subject }: Query) => `${method} ${subject}`;
