import { describeAge, listClaims, listSome } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { toned } from "../../terminal/screen.ts";

export default class StateLocks extends BaseCommand<typeof StateLocks> {
  static override summary = "List the claims: who holds which resources, since when and why";
  static override examples = [{ description: "See who is applying what", command: "pravo state locks" }];
  static override flags = json;

  async run(): Promise<void> {
    const claims = (await this.inRoot(listClaims)).map((claim) => {
      const {
        id,
        kind,
        actor,
        reason = null,
        command,
        plan = null,
        since,
        expires,
        exclusive,
        shared,
        queries,
      } = claim;
      return {
        id,
        kind,
        status: claim.live ? claim.status : "lapsed",
        actor,
        reason,
        command,
        plan,
        since,
        expires,
        exclusive,
        shared,
        queries,
      };
    });
    const lines = claims.flatMap(
      ({ id, kind, status, actor, reason, command, plan, since, expires, exclusive, shared, queries }) => [
        toned(
          "bold",
          `${id}  ${kind}  ${status}  ${actor}  since ${since} (${describeAge(Date.now() - Date.parse(since))})`,
        ),
        ...Object.entries({
          reason,
          command,
          plan,
          writes: listSome(exclusive),
          reads: listSome(shared),
          asks:
            queries && listSome([...queries.types, ...queries.dependents.map((at) => `dependents of ${at}`)]),
          until: expires,
        })
          .filter(([, text]) => text)
          .map(([name, text]) => `  ${`${name}:`.padEnd(8)} ${text ?? ""}`),
      ],
    );
    this.answer(
      () => ({ claims }),
      () => (lines.length > 0 ? lines : ["No claims."]),
    );
  }
}
