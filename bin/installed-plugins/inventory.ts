import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, PravoError } from "../../kernel/host.ts";

export interface Installed {
  /** The name of the npm package, which need not be that of the plugin in it. */
  readonly name: string;
  readonly folder: string;
  readonly linked: boolean;
}

export interface Inventory {
  readonly packages: readonly Installed[];
  /** What npm was asked for, such as `file:packed/a-1.0.0.tgz`. */
  readonly sources: readonly string[];
}

/** The package.json in which oclif lists what it has installed and linked. */
interface Listing {
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly oclif: { readonly plugins: readonly { readonly name: string; readonly root?: string }[] };
}

/** In order of name, so that taps run in one order on every machine. */
export function readInventory(dataDir: string): Inventory {
  const file = join(dataDir, "package.json");
  if (!existsSync(file)) return { packages: [], sources: [] };
  try {
    const { oclif, dependencies = {} } = JSON.parse(readFileSync(file, "utf8")) as Listing;
    const packages = oclif.plugins.map(({ name, root }) => ({
      name,
      folder: root ?? join(dataDir, "node_modules", name),
      linked: root !== undefined,
    }));
    return {
      packages: packages.sort((a, b) => (a.name < b.name ? -1 : 1)),
      sources: Object.values(dependencies),
    };
  } catch (error) {
    throw new PravoError("failed", {
      summary: `the list of installed plugins, ${file}, cannot be read`,
      detail: messageOf(error),
      next: "Repair it, or delete it and install the plugins again.",
    });
  }
}
