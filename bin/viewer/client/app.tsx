import { FILE, type Overview, type Session } from "../documents.ts";
import { EstatePage } from "./pages/estate.tsx";
import { GraphPage } from "./pages/graph.tsx";
import { LogPage } from "./pages/log.tsx";
import { PlanPage } from "./pages/plan.tsx";
import { PlansPage } from "./pages/plans.tsx";
import { ResourcePage } from "./pages/resource.tsx";
import { Notices } from "./parts/notices.tsx";
import { Absence, Presence } from "./parts/presence.tsx";
import { href, usePath } from "./router.ts";
import { useAnswer } from "./server.ts";
import { numeral } from "./words.ts";

export function App() {
  const session = useAnswer<Session>("session").data;
  const overview = useAnswer<Overview>("overview").data;
  const home = session?.file ? `/plans/${FILE}` : "/plans";
  const typed = usePath();
  const path = typed === "/" ? home : typed;

  const tabs = [
    ...(session?.file ? [{ to: home, label: "Plan file" }] : []),
    { to: "/plans", label: "Plans", amount: overview?.openPlans },
    { to: "/estate", label: "Estate", amount: overview?.resources },
    { to: "/graph", label: "Graph" },
    { to: "/log", label: "Log" },
  ];
  const current = tabs.find(({ to }) => path.startsWith(to));
  const member = overview?.member ?? null;

  return (
    <>
      <a class="skip" href="#main">
        Skip to the content
      </a>
      <header class="masthead">
        <a class="brand" href={href("/")} title={overview?.location}>
          <img src={href("/assets/icon.svg")} alt="" width="24" height="24" />
          pravo <span>{session?.root}</span>
        </a>
        <nav aria-label="Sections">
          {tabs.map((tab) => (
            <a key={tab.to} href={href(tab.to)} aria-current={tab === current ? "page" : undefined}>
              {tab.label} {tab.amount ? <span class="amount">{numeral(tab.amount)}</span> : null}
            </a>
          ))}
        </nav>
        <p class="presence">
          <Presence />
          <span title="Plans are approved and applied in this name">
            {member ? `${member.name} (${member.role})` : session?.actor}
          </span>
        </p>
      </header>
      <main id="main" tabIndex={-1}>
        <Absence />
        <Notices tone="warn" notices={overview?.warnings} />
        {session && <Route key={path} path={path} session={session} member={member} />}
      </main>
    </>
  );
}

function Route({ path, ...who }: { path: string; session: Session; member: Overview["member"] }) {
  const [, section, encoded] = path.split("/");
  const name = encoded && decodeURIComponent(encoded);
  switch (section) {
    case "estate":
      return name ? <ResourcePage addr={name} {...who} /> : <EstatePage />;
    case "graph":
      return <GraphPage />;
    case "log":
      return <LogPage />;
    default:
      return name ? <PlanPage id={name} {...who} /> : <PlansPage />;
  }
}
