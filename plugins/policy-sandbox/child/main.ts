// The child process. It answers each request with one reply, as JSON text.
import { RESUME } from "../../../policies/runtime/protocol.ts";
import type { Request } from "../messages.ts";
import { loadEngine, type Engine } from "./engine.ts";
import { Guest } from "./guest.ts";

// Isolates run on threads of their own, so this is heard even during an endless loop, which `exit` would wait for.
const die = () => process.kill(process.pid, "SIGKILL");
process.on("disconnect", die);
const send = (reply: string) => process.send?.(reply, (error) => error && die());

// A verdict must not depend on the machine that gives it.
process.env.TZ = "UTC";

const guests = new Map<string, Guest>();
let lastAsk = "";

async function handle(engine: Engine, request: Request): Promise<string> {
  if ("call" in request) {
    if (request.call !== RESUME) lastAsk = request.ask ?? lastAsk;
    const guest = guests.get(request.label);
    if (!guest) throw new Error("was lost when the sandbox stopped");
    return guest.call(request.call, request.ask ?? lastAsk);
  }

  const { label } = request.load;
  let guest = guests.get(label);
  if (!guest?.isCurrent(request.load)) {
    guest?.dispose();
    guests.delete(label);
    guest = await Guest.load(engine, request.load);
    guests.set(label, guest);
  }
  return JSON.stringify({ answer: guest.files });
}

const failure = (error: string) => JSON.stringify({ error });

try {
  const engine = loadEngine();
  process.on("message", (request: Request) => {
    void handle(engine, request)
      .catch((error: unknown) => failure((error as Error).message))
      .then(send);
  });
  send(JSON.stringify({ answer: null }));
} catch (error) {
  const [cause = ""] = (error as Error).message.split("\n");
  send(
    failure(
      `is not installed for Node ${process.versions.node} (${cause}). Install pravo again with this Node, ` +
        "with optional dependencies and install scripts allowed. Node 20 needs a C++ compiler for it; 22 and later do not.",
    ),
  );
}
