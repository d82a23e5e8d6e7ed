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

    const key = `${method} ${subject}`;
    const found = this.#answers.get(key) ?? this.#fetch(query);
    this.#answers.set(key, found);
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

  async #fetch(query: Query): Promise<Resource[]> {
    return (await this.ask(query)).map((packed) => unpack(packed, this.on.unknown) as Resource);
  }
}
