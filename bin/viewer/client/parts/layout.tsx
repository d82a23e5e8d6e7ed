import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Page } from "../../documents.ts";
import { useIsLive } from "../connection.ts";
import { itemFollowing } from "../keyboard.ts";
import { resumePlace } from "../place.ts";
import { amended, navigate, useQuery } from "../router.ts";
import type { Answer } from "../server.ts";
import { numeral } from "../words.ts";
import { Notices } from "./notices.tsx";

interface Parent {
  readonly children?: ComponentChildren;
}

/** The title of a page, with its controls as children. */
export function Heading(
  props: Parent & { title: string; above?: ComponentChildren; below?: ComponentChildren },
) {
  useEffect(() => void (document.title = `${props.title} · pravo`), [props.title]);
  return (
    <header class="heading">
      <div>
        {props.above && <p class="above">{props.above}</p>}
        <h1>{props.title}</h1>
        {props.below && <p class="below">{props.below}</p>}
      </div>
      {props.children && <div class="controls">{props.children}</div>}
    </header>
  );
}

export function Section({
  id,
  title,
  aside,
  children,
}: Parent & { id?: string; title: string; aside?: ComponentChildren }) {
  return (
    <section id={id} aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside && <div class="aside">{aside}</div>}
      </header>
      {children}
    </section>
  );
}

export function Loaded<T>({
  answer,
  children,
}: {
  answer: Answer<T>;
  children: (data: T) => ComponentChildren;
}) {
  const { data, errors, isAwaited, isLate } = answer;
  // If it is not, the frame says why.
  const isLive = useIsLive();
  useLayoutEffect(resumePlace, [isAwaited]);
  return (
    <>
      <Notices
        tone="bad"
        title={data ? "What is shown may be out of date" : "This cannot be shown"}
        notices={isLive ? errors : []}
      />
      {isLive && isLate && !errors && (
        <Notices
          tone="warn"
          title={data === undefined ? undefined : "What is shown may be out of date"}
          notices={[{ summary: "The state is taking long to read. The viewer waits for its store." }]}
        />
      )}
      {data === undefined
        ? isLive && !errors && !isLate && <p class="loading">Reading the state…</p>
        : children(data)}
    </>
  );
}

/** Says why there is nothing, and what to do about it. */
export function Empty({ title, command, children }: Parent & { title: string; command?: string }) {
  return (
    <div class="card empty">
      <h3>{title}</h3>
      <p>{children}</p>
      {command && <code class="command">{command}</code>}
    </div>
  );
}

export function Facts({ facts }: { facts: Record<string, ComponentChildren> }) {
  const known = Object.entries(facts).filter(([, value]) => value);
  return (
    <dl class="card facts">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Pager({ page, name = "page" }: { page: Page<unknown>; name?: string }) {
  const { offset, total, size, items } = page;
  if (total <= size) return null;
  const turn = (label: string, by: number, exists: boolean) => (
    <a class="button" href={exists ? amended({ [name]: offset / size + 1 + by }) : undefined} onClick={toTop}>
      {label}
    </a>
  );
  return (
    <nav class="pager" aria-label="Pages">
      <span>
        {numeral(offset + 1)}–{numeral(offset + items.length)} of {numeral(total)}
      </span>
      {turn("Previous", -1, offset > 0)}
      {turn("Next", 1, offset + size < total)}
    </nav>
  );
}

export function toTop({ currentTarget }: Event): void {
  if (currentTarget instanceof Element) currentTarget.closest("section, main")?.scrollIntoView();
}

/** Keeps its text in the URL, as `q`. Enter goes to the first match, once the matches of that text are no longer awaited. */
export function Search({ label, isAwaited }: { label: string; isAwaited: boolean | undefined }) {
  const { q } = useQuery("q");
  const input = useRef<HTMLInputElement>(null);
  const [isEntered, setEntered] = useState(false);
  useLayoutEffect(() => {
    if (!isEntered || isAwaited) return;
    setEntered(false);
    if (input.current && input.current === document.activeElement) itemFollowing(input.current)?.focus();
  });
  return (
    <label class="search">
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        spellcheck={false}
        value={q ?? ""}
        onInput={({ currentTarget }) => {
          setEntered(false);
          navigate(amended({ q: currentTarget.value, page: null }), { replace: true });
        }}
        onKeyDown={({ key, isComposing }) => key === "Enter" && !isComposing && setEntered(true)}
      />
      <kbd aria-hidden="true">/</kbd>
    </label>
  );
}
