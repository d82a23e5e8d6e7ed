import type { Overlaps, PlanHead, Shared } from "../../documents.ts";
import { planHref, resourceHref } from "../router.ts";
import { counted, numeral } from "../words.ts";
import { Sign } from "./marks.tsx";
import { titleOf } from "./plan-rows.tsx";

/**
 * A column for each plan and a row for each resource. A line joins the plans that change it. Where the columns
 * would be too narrow, each row lists its plans.
 */
export function OverlapPicture({ overlaps: { plans, rows, omitted } }: { overlaps: Overlaps }) {
  return (
    <div class="card">
      <table class="overlaps">
        <thead>
          <tr>
            <th scope="col">Resource</th>
            {plans.map((plan) => (
              <th key={plan.id} scope="col">
                <PlanName plan={plan} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <SharedRow key={row.actions.join()} {...row} plans={plans} />
          ))}
        </tbody>
      </table>
      {omitted.plans + omitted.rows > 0 && (
        <p class="footnote">
          Not drawn: {counted(omitted.plans, "older plan")} and {counted(omitted.rows, "row")}. The page of
          each plan lists all its overlaps.
        </p>
      )}
    </div>
  );
}

function PlanName({ plan }: { plan: PlanHead }) {
  return (
    <a class="plan-name" href={planHref(plan.id)} title={`${plan.id}: ${titleOf(plan)}`}>
      {plan.author} <span>{titleOf(plan)}</span>
    </a>
  );
}

function SharedRow({ addrs, total, actions, plans }: Shared & Pick<Overlaps, "plans">) {
  const [first, last] = [actions.findIndex(Boolean), actions.findLastIndex(Boolean)];
  const joins = (i: number) =>
    `${first < i && i <= last ? "from-left" : ""} ${first <= i && i < last ? "to-right" : ""}`;
  return (
    <tr>
      <th scope="row">
        {addrs.map((addr) => (
          <a key={addr} class="address" href={resourceHref(addr)}>
            {addr}
          </a>
        ))}
        {total > addrs.length && <span class="muted">and {numeral(total - addrs.length)} more</span>}
      </th>
      {plans.map((plan, i) => (
        <td key={plan.id} class={joins(i)}>
          {actions[i] ? (
            <>
              <Sign action={actions[i]} /> <PlanName plan={plan} />
            </>
          ) : (
            <span class="untouched" />
          )}
        </td>
      ))}
    </tr>
  );
}
