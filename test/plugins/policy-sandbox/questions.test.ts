import { EventEmitter } from "node:events";
import { expect, test, vi } from "vitest";
import { SandboxProcess } from "../../../plugins/policy-sandbox/sandbox-process.ts";

// In a real isolate, which of the limits on time and on questions comes first would depend on the machine.
vi.mock("node:child_process", () => ({
  fork() {
    const child = new EventEmitter();
    const reply = (message: object) => setImmediate(() => child.emit("message", JSON.stringify(message)));
    const queries = Array(50_000).fill({ method: "get", subject: "a" });
    reply({ value: null });
    return Object.assign(child, { send: () => reply({ queries }), unref() {}, kill() {} });
  },
}));

test("a policy that asks the estate without end is stopped", async () => {
  const answer = vi.fn(async () => "[]");
  await expect(new SandboxProcess().call("guard", "consult", "{}", answer)).rejects.toThrow(
    "guard asked the estate more than 200000 questions",
  );
  expect(answer).toHaveBeenCalledTimes(4);
});
