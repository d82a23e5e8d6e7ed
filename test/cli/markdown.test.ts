import fc from "fast-check";
import { expect, test } from "vitest";
import { heading, page } from "../../bin/render/markdown/page.ts";
import { expectInOrder, initialised } from "./support.ts";

const HOSTILE = "```\n</details> <img src=x> | @octocat #1 [a](b) ````";
const bytes = (lines: string[]) => Buffer.byteLength(`${lines.join("\n")}\n`);

/** What a renderer would act on: all but fenced blocks, as CommonMark closes them, and pravo's own tags. */
function live(markdown: string) {
  let fence = 0;
  const outside = markdown.split(/\r\n|\r|\n/).filter((line) => {
    const [, run = "", info] = /^ {0,3}(`{3,})(.*)$/.exec(line) ?? [];
    if (fence === 0) return (fence = run.length) === 0;
    if (run.length >= fence && info.trim() === "") fence = 0;
    return false;
  });
  expect(fence).toBe(0);
  return outside.join("\n").replace(/<\/?(details|summary|code)>|&#\d+;|^### |^> \*\*Cut to fit.*/gm, "");
}

test("any text stays text, and any amount of it fits", () => {
  const piece = fc.constantFrom(...HOSTILE.split(" "), "`", "\r", "~~~", "é", "😀", " ", "x".repeat(9000));
  const text = fc.array(piece, { maxLength: 8 }).map((pieces) => pieces.join(""));
  const section = fc.record({ title: text, lines: fc.array(text), folded: fc.constant(true) });
  const holds = fc.property(text, fc.array(section), (root, sections) => {
    const lines = page([heading("plan", root)], sections);
    expect(bytes(lines)).toBeLessThanOrEqual(65_536);
    expect(live(lines.join("\n"))).not.toMatch(/[<>`@|#[\]~]/);
  });
  fc.assert(holds, { seed: 11, numRuns: 100 });
});

test("one huge diff is shortened, and costs the others nothing", () => {
  const small = { title: "small", lines: ["+ whole"], folded: true };
  const lines = page([], [{ title: "huge", lines: ["`".repeat(200_000)], folded: true }, small]);
  expectInOrder(
    lines.join("\n"),
    "Cut to fit 65,536 characters:** 1 section shortened.",
    "cut here",
    "+ whole",
  );
  expect(bytes(lines)).toBeGreaterThan(60_000);
  expect(bytes(lines)).toBeLessThanOrEqual(65_536);
});

test("of too many changes, those that destroy are kept, and the rest are counted", () => {
  const sections = Array.from({ length: 10_000 }, (_, i) => ({
    title: `r${i}`,
    lines: ["+ a"],
    folded: true,
    vital: i === 9_999,
  }));
  const text = page([], sections).join("\n");
  const shown = text.split("<details>").length - 1;
  expect(text).toContain("<code>r9999</code>");
  expect(text).toContain(`${10_000 - shown} sections left out`);
  expect(text.length).toBeLessThanOrEqual(65_536);
});

test("plan, show and drift print Markdown alone, with verdicts and without secrets", async () => {
  const root = await initialised(
    ["std"],
    `token: pravo.#SecretEnv & {name: "TOKEN"}
${JSON.stringify(HOSTILE)}: $std.#Resource.std_file & {path: "a.txt", content: ${JSON.stringify(HOSTILE)}}
hidden: $std.#Resource.std_file & {path: "b.txt", content: token.value}`,
    { TOKEN: "correct-horse" },
  );
  const judging = (body: string) =>
    root.write("policies/p.js", `export default { name: "p", beforeApply(event) { ${body} } };`);
  async function markdown(code: number, ...args: string[]) {
    const { stdout, ...outcome } = await root.run(...args, "--markdown");
    expect(outcome.code, outcome.all).toBe(code);
    expect(stdout).toMatch(/^### pravo /);
    expect(stdout).not.toContain("correct-horse");
    expect(live(stdout)).not.toMatch(/[<>`@|#]/);
    return stdout;
  }

  judging(`event.deny(${JSON.stringify(HOSTILE)});`);
  expectInOrder(await markdown(5, "plan"), "2 to add", "**Refused:**", "refused by p", "@octocat");

  judging('event.warn("mind the gap"); event.requireApprovals({ count: 2 });');
  const planned = await markdown(0, "plan", "--store", "--reason", HOSTILE);
  const [, id] = /Stored the plan as (plan-\w+)/.exec(planned) ?? [];
  for (const text of [planned, await markdown(0, "show", id)])
    expectInOrder(
      text,
      "Needs 2 more approvals",
      "mind the gap",
      "<details>",
      "@octocat",
      "(sensitive value)",
    );

  judging("");
  await root.apply();
  root.write("a.txt", `${HOSTILE}!`);
  root.write("b.txt", "correct-horse!");
  expectInOrder(await markdown(2, "drift"), "Drift. 2 of 2", "<details>", "@octocat", "(sensitive value)");
});
