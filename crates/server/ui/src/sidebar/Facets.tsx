import { createMemo, createSignal, Index, type JSX, Show } from "solid-js";
import { get } from "../api/client";
import type { Facet, FacetChoice } from "../api/types";
import { createFetched } from "../state/latest";
import { setLayout } from "../state/layout";
import { revision } from "../state/library";
import { query } from "../state/search";
import { capitalised, number } from "../text/format";
import { Choice, LongList } from "./FacetChoices";

const FIRST_SHOWN = 4;
/** More than this scroll in a list of their own, so that the facets below stay within reach. */
const MOST_UNSCROLLED = 12;
const TITLES: Record<string, string> = {
  keyword: "Keywords",
  res: "Resolution",
  is: "Shape",
  fps: "Frame rate",
  date: "Shot",
  has: "Proxy",
};

export function Facets(): JSX.Element {
  const facets = createFetched(
    () => ({ q: query(), revision: revision() }),
    ({ q }) => get<Facet[]>("facets", { q }),
  );
  return <Index each={facets()}>{(facet) => <Group facet={facet()} />}</Index>;
}

/** Those and the chosen ones, in the server's order, which for sizes and dates is not by count. */
function commonest(choices: FacetChoice[]): FacetChoice[] {
  const first = choices.toSorted((a, b) => b.count - a.count).slice(0, FIRST_SHOWN);
  return choices.filter((it) => it.is_chosen || first.includes(it));
}

function Group(props: { facet: Facet }): JSX.Element {
  const filter = props.facet.filter;
  const title = TITLES[filter] ?? capitalised(filter);
  const choices = (): FacetChoice[] => props.facet.choices;
  const [showsAll, setShowsAll] = createSignal(false);
  const shown = createMemo(() => (showsAll() ? choices() : commonest(choices())));
  const hasMissing = (): boolean =>
    filter === "status" && choices().some((it) => it.value === "missing" && it.count > 0);
  return (
    <Show when={choices().length > 0}>
      <section aria-label={title}>
        <h3>
          {title}
          <Show when={choices().length > FIRST_SHOWN}>
            <button type="button" class="link" onClick={() => setShowsAll(!showsAll())}>
              {showsAll() ? "Fewer" : `All ${number(choices().length)}`}
            </button>
          </Show>
          <Show when={hasMissing()}>
            <button type="button" class="link" onClick={() => setLayout("dialog", "purge")}>
              Purge missing…
            </button>
          </Show>
        </h3>
        <Show
          when={shown().length > MOST_UNSCROLLED}
          fallback={
            <Index each={shown()}>{(it) => <Choice filter={filter} choice={it()} />}</Index>
          }
        >
          <LongList filter={filter} title={title} choices={shown()} />
        </Show>
      </section>
    </Show>
  );
}
