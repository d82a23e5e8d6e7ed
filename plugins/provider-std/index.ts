import type { Plugin } from "../../kernel/index.ts";
import { file } from "./file.ts";
import { packageOf } from "./package.ts";
import { random } from "./random.ts";
import { state } from "./state.ts";
import { value } from "./value.ts";

/** The built-in provider, `pravo/std`. It needs no binary and no network. */
export const stdProvider: Plugin = {
  name: "provider-std",
  apiVersion: 1,
  apply({ providers }) {
    const resource = new Map(Object.entries({ std_file: file, std_random: random, std_value: value }));
    providers.register(packageOf({ resource, data: new Map([["std_state", state]]) }));
  },
};
