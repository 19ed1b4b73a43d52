import { createSignal, Index, type JSX, Show } from "solid-js";
import { get } from "../api/client";
import type { Facet, FacetChoice } from "../api/types";
import { createFetched } from "../state/latest";
import { setLayout } from "../state/layout";
import { revision } from "../state/library";
import { searchFor } from "../state/navigation";
import { query, typed } from "../state/search";
import { capitalised, codecName, number, stars } from "../text/format";
import { hasValue, toggleValue } from "../text/query";

const FIRST_SHOWN = 4;
const TITLES: Record<string, string> = {
  keyword: "Keywords",
  res: "Resolution",
  is: "Shape",
  fps: "Frame rate",
  date: "Shot",
  has: "Proxy",
};
const LABELS: Record<string, (label: string) => string> = {
  rating: (label) => stars(Number(label)),
  codec: codecName,
  is: capitalised,
  status: capitalised,
  has: () => "Has a proxy",
  date: (month) =>
    new Date(`${month}-15`).toLocaleDateString("en", { month: "long", year: "numeric" }),
};

export function Facets(): JSX.Element {
  const facets = createFetched(
    () => ({ q: query(), revision: revision() }),
    ({ q }) => get<Facet[]>("facets", { q }),
  );
  return <Index each={facets()}>{(facet) => <Group facet={facet()} />}</Index>;
}

function Group(props: { facet: Facet }): JSX.Element {
  const filter = props.facet.filter;
  const [showsAll, setShowsAll] = createSignal(false);
  const isOn = (choice: FacetChoice): boolean => hasValue(typed(), filter, choice.value);
  // The commonest, in the server's order, which for sizes and dates is not by count.
  const shown = (): FacetChoice[] => {
    const commonest = props.facet.choices
      .toSorted((a, b) => b.count - a.count)
      .slice(0, FIRST_SHOWN);
    return props.facet.choices.filter((it) => showsAll() || commonest.includes(it) || isOn(it));
  };
  const title = TITLES[filter] ?? capitalised(filter);
  return (
    <Show when={props.facet.choices.length > 0}>
      <section aria-label={title}>
        <h3>
          {title}
          <Show when={props.facet.choices.length > FIRST_SHOWN}>
            <button type="button" class="link" onClick={() => setShowsAll(!showsAll())}>
              {showsAll() ? "Fewer" : `All ${props.facet.choices.length}`}
            </button>
          </Show>
          <Show
            when={props.facet.choices.some((it) => filter === "status" && it.value === "missing")}
          >
            <button type="button" class="link" onClick={() => setLayout("dialog", "purge")}>
              Purge missing…
            </button>
          </Show>
        </h3>
        <Index each={shown()}>
          {(choice) => (
            <button
              type="button"
              class="entry choice"
              aria-pressed={isOn(choice())}
              onClick={() => searchFor(toggleValue(typed(), filter, choice().value))}
            >
              <span>{LABELS[filter]?.(choice().label) ?? choice().label}</span>
              <small>{number(choice().count)}</small>
            </button>
          )}
        </Index>
      </section>
    </Show>
  );
}
