import { fork, type ChildProcess } from "node:child_process";
import pLimit from "p-limit";
import { PravoError } from "../../kernel/index.ts";
import { RESUME, type Calls, type Pause, type Query, type Reply } from "../../policies/runtime/protocol.ts";
import { TIME_LIMIT_S, type Files, type Request, type Source } from "./messages.ts";

const START_LIMIT_S = 9;
/** For one policy and one event. Their answers take no time of the policy's, so the time limit would end no loop of them. */
const MOST_QUERIES = 200_000;

/** Gives the encoded answers. */
type Answerer = (queries: readonly Query[]) => Promise<string>;

export class PolicyFailure extends PravoError {
  constructor(
    label: string,
    readonly problem: string,
  ) {
    super("refused", { summary: `${label} ${problem}` });
  }
}

/**
 * A child process that holds isolates. An isolate can abort its process or outlast its own timeout, so
 * the limit is kept here, by a kill. Requests go one at a time, which tells whose fault a death is.
 */
export class SandboxProcess {
  readonly #inTurn = pLimit(1);
  #child: ChildProcess | undefined;
  #lastAsk: string | undefined;

  /** Runs a module, unless it is loaded as it now reads, and gives the files that it is made of. */
  load(source: Source): Promise<Files> {
    return this.#request(source.label, () => ({ load: source }));
  }

  call<Name extends keyof Calls>(
    label: string,
    call: Name,
    ask = "",
    answerer?: Answerer,
  ): Promise<Calls[Name]> {
    const request = () => {
      const isNew = ask !== this.#lastAsk;
      this.#lastAsk = ask;
      return { label, call, ask: isNew ? ask : undefined };
    };
    return this.#request(label, request, answerer);
  }

  #request<T>(label: string, request: () => Request, answerer?: Answerer): Promise<T> {
    return this.#inTurn(async () => {
      const child = this.#child ?? (await this.#start(label));
      child.send(request());
      for (let asked = 0; ;) {
        const reply = await this.#reply(child, label, TIME_LIMIT_S);
        if ("answer" in reply) return reply.answer as T;
        if (!answerer) throw new PolicyFailure(label, "asked the estate outside a hook");
        asked += reply.queries.length;
        if (asked > MOST_QUERIES)
          throw new PolicyFailure(label, `asked the estate more than ${MOST_QUERIES} questions`);
        const ask = await answerer(reply.queries).catch((error: unknown) => {
          throw error instanceof TypeError
            ? new PolicyFailure(label, `asked amiss: ${error.message}`)
            : error;
        });
        child.send({ label, call: RESUME, ask } satisfies Request);
      }
    });
  }

  async #start(label: string): Promise<ChildProcess> {
    const child = fork(new URL("./child/main.js", import.meta.url), {
      env: {},
      execArgv: ["--no-node-snapshot"],
      stdio: ["ignore", "ignore", "ignore", "ipc"],
      serialization: "advanced",
      // Out of reach of Ctrl-C, after which pravo still finishes what it has begun.
      detached: true,
    });
    // It ends by itself when the channel closes, however pravo ends.
    child.unref();
    child.channel?.unref();
    child.on("error", () => this.#stop(child)).on("exit", () => this.#stop(child));

    await this.#reply(child, `${label} cannot run: the sandbox`, START_LIMIT_S).catch((error: unknown) => {
      this.#stop(child);
      throw error;
    });
    this.#lastAsk = undefined;
    return (this.#child = child);
  }

  #stop(child: ChildProcess): void {
    if (this.#child === child) this.#child = undefined;
    child.kill("SIGKILL");
  }

  async #reply(child: ChildProcess, label: string, seconds: number): Promise<{ answer: unknown } | Pause> {
    const reply = JSON.parse(await this.#nextMessage(child, seconds)) as Reply<unknown> | Pause;
    if ("error" in reply) throw new PolicyFailure(label, reply.error);
    return reply;
  }

  #nextMessage(child: ChildProcess, seconds: number): Promise<string> {
    return new Promise((resolve) => {
      const settle = (message: string) => {
        clearInterval(timer);
        child.off("message", settle).off("exit", onExit).off("error", onError);
        resolve(message);
      };
      const fail = (error: string) => {
        this.#stop(child);
        settle(JSON.stringify({ error }));
      };
      const onExit = (code: number | null, signal: string | null) =>
        fail(`crashed (${signal ?? `exit code ${code ?? 0}`}), perhaps for lack of memory`);
      const onError = ({ message }: Error) => fail(`could not be reached: ${message}`);

      // Counted in ticks, so that time in which pravo was itself busy or suspended is not held against it.
      let ticks = 0;
      const timer = setInterval(() => {
        if (++ticks >= seconds * 4) fail(`ran for more than ${seconds} s`);
      }, 250);
      child.on("message", settle).on("exit", onExit).on("error", onError);
    });
  }
}
