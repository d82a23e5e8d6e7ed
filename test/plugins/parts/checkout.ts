// A root that is edited at random, and written out as files.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export function writeFiles(root: string, files: Record<string, string>): void {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text);
  }
}

export abstract class Checkout {
  /** The variables in HCL, and the environment in CUE. */
  given = { plain: "p", secret: "secret-of-some-length" };
  version = "1.0.0";
  /** A resource that no other reads. */
  abstract readonly leaf: string;

  constructor(protected readonly random: () => number) {}

  /** Returns what it did. */
  abstract edit(): string;

  protected abstract texts(): Record<string, string>;

  pick<T>(choices: readonly T[]): T {
    return choices[Math.floor(this.random() * choices.length)] as T;
  }

  copy(): this {
    const { random, ...rest } = this;
    return Object.assign(new this.constructor(random), structuredClone(rest));
  }

  write(root: string): void {
    rmSync(root, { recursive: true, force: true });
    writeFiles(root, this.texts());
  }
}
