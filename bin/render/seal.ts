import type { SealReport } from "../../plugins/sealing/commands/members.ts";
import { toned, type Line } from "../terminal/screen.ts";

export function sealDocument({
  location,
  lineage,
  suite,
  dataKey,
  members,
  me,
  unfinished,
  links,
  pinned,
  pinnedLog,
}: SealReport) {
  return {
    sealed: true,
    state: location,
    lineage,
    crypto: suite,
    data_key: dataKey,
    members,
    me: me.name,
    unfinished,
    links,
    pinned,
    pinned_log: pinnedLog,
  };
}

/** What is left to do after a change, or when the status is asked for. */
export function unfinishedLines({ unfinished }: SealReport): Line[] {
  if (!unfinished) return [];
  const command = unfinished === "sealing" ? "init" : "rekey";
  return [
    toned("yellow", `The ${unfinished} is not finished. An admin finishes it with "pravo seal ${command}".`),
  ];
}

export const COMMIT_PIN =
  "Commit pravo.trust: it pins the members and the pushed policies for every checkout.";
