import type { Address, HistoryPage, MarkedDrift } from "../../../kernel/host.ts";
import { diff } from "../../diffs/diff.ts";
import { plannerOf } from "../../history.ts";
import { accountOf, changeOf, outcomeOf, type PagedRevision } from "../../revisions.ts";
import type { Commit, Drift, History, ResourceDetail, Revision } from "../documents.ts";
import type { StateView } from "../state-view.ts";
import { groupsAround } from "./outline.ts";
import { pageOf } from "./paging.ts";
import { headOf, intentions, openPlans } from "./plans.ts";
import { claimOf, type ResourceGraph } from "./resource-graph.ts";
import { rowsOf, wantsWhole } from "./rows.ts";

const NEIGHBOURS_PER_PAGE = 50;

export function resourceDetail(
  graph: ResourceGraph,
  address: Address,
  query: URLSearchParams,
): ResourceDetail {
  const { stateView } = graph;
  const [resource, record] = [graph.resource(address), stateView.recordOf(address)];
  const neighbours = (name: string, all: readonly Address[]) =>
    pageOf(all, query.get(name), NEIGHBOURS_PER_PAGE, (other) => graph.resource(other));
  return {
    record: record
      ? {
          ...resource,
          ...record,
          attributes: rowsOf(diff(record.attributes, record.attributes), { whole: wantsWhole(query) }),
        }
      : null,
    unsettled: resource.unsettled,
    groups: groupsAround(address, stateView.addressing),
    dependencies: neighbours("dependencies", graph.dependenciesOf(address)),
    dependents: neighbours("dependents", graph.dependentsOf(address)),
    claims: stateView.claims
      .filter(({ exclusive }) => exclusive.includes(address))
      .map((claim) => claimOf(claim, stateView)),
    plans: openPlans(stateView)
      .filter((plan) => intentions(plan).has(address))
      .map((plan) => headOf(plan, stateView)),
  };
}

export function drift(marked: MarkedDrift, query: URLSearchParams): Drift {
  const { time, gone, isWithheld = false, attributes, fingerprint } = marked;
  const whole = wantsWhole(query);
  const rows = attributes.flatMap(({ path, recorded, real }) =>
    rowsOf(diff(recorded, real), { name: "", path, whole }),
  );
  return { time, gone, isWithheld, rows, fingerprint };
}

export function history(
  { revisions, next }: HistoryPage,
  stateView: StateView,
  query: URLSearchParams,
): History {
  return {
    revisions: revisions.map((revision) => revisionOf(revision, stateView, wantsWhole(query))),
    next: next ? { was: next.address, before: next.before } : null,
  };
}

function revisionOf(revision: PagedRevision, { redact }: StateView, whole: boolean): Revision {
  const account = accountOf(revision);
  const { txn, actor, signer, reason, command, plan, approvers } = account;
  const author = plannerOf(account);
  const { difference, note = null } = changeOf(revision);
  return {
    addr: revision.address,
    revision: revision.revision,
    outcome: outcomeOf(revision),
    time: revision.changed.time,
    ...{ txn, actor, signer, plan, approvers, note },
    reason: reason && redact(reason),
    command: command && redact(command),
    commit: commitOf(account),
    author: author && {
      name: author.for ? `${author.name} for ${author.for.name}` : author.name,
      reason: author.reason && redact(author.reason),
      commit: commitOf(author),
    },
    rows: difference ? rowsOf(difference, { whole }) : [],
  };
}

function commitOf({ commit, dirty }: { commit: string | null; dirty: boolean | null }): Commit | null {
  return commit === null ? null : { id: commit, isDirty: dirty === true };
}
