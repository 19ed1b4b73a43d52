import X from "lucide-solid/icons/x";
import { createMemo, createSignal, For, type JSX, Show } from "solid-js";
import { get } from "../api/client";
import type { FacetChoice } from "../api/types";
import { Name } from "../parts/Name";
import { searchFor } from "../state/navigation";
import { typed } from "../state/search";
import { inTurn, waitFor } from "../state/turns";
import { capitalised, codecName, number, stars } from "../text/format";

/** That of a `.choice`. */
const ROW_PX = 23;
/** All that a `.long-list` has room for. */
const ROWS_IN_VIEW = 11;
const SPARE_ROWS = 5;

const months = new Intl.DateTimeFormat("en", { month: "long", year: "numeric" });
const LABELS: Record<string, (label: string) => string> = {
  rating: (label) => stars(Number(label)),
  codec: codecName,
  is: capitalised,
  status: capitalised,
  has: () => "Has a proxy",
  date: (month) => months.format(new Date(`${month}-15`)),
};
const labelOf = (filter: string, { label }: FacetChoice): string =>
  LABELS[filter]?.(label) ?? label;

const letters = new Intl.Collator("en", { sensitivity: "base" });
/** Whatever the case and accents. */
function hasPart(text: string, part: string): boolean {
  for (let end = part.length; end <= text.length; end++)
    if (letters.compare(text.slice(end - part.length, end), part) === 0) return true;
  return false;
}

/** In turn, so that each click acts on what the one before has left in the search box. */
function click(choice: string, add: boolean): void {
  const act = async (): Promise<void> => {
    const q = typed();
    const after = await get<string>("facets/click", { q, choice, add });
    if (typed() === q) searchFor(after);
  };
  inTurn(() => waitFor(act()));
}

export function Choice(props: { filter: string; choice: FacetChoice }): JSX.Element {
  const label = (): string => labelOf(props.filter, props.choice);
  const hint = (): string =>
    props.choice.is_chosen ? "Click to take it away" : "Shift+click to add it to those chosen";
  return (
    <button
      type="button"
      class="entry choice"
      title={`${label()}\n${hint()}`}
      aria-pressed={props.choice.is_chosen}
      onClick={(event) =>
        click(
          `${props.filter}:${props.choice.value}`,
          event.shiftKey || event.ctrlKey || event.metaKey,
        )
      }
    >
      <span>
        <Name text={label()} />
      </span>
      <Show when={props.choice.is_chosen} fallback={<small>{number(props.choice.count)}</small>}>
        <X />
      </Show>
    </button>
  );
}

/** A field to find a choice by, over a list in which only the rows in view exist. */
export function LongList(props: {
  filter: string;
  title: string;
  choices: FacetChoice[];
}): JSX.Element {
  const [wanted, setWanted] = createSignal("");
  const [scrolledPx, setScrolledPx] = createSignal(0);
  const found = createMemo(() =>
    props.choices.filter((it) =>
      [labelOf(props.filter, it), it.label].some((text) => hasPart(text, wanted().trim())),
    ),
  );
  const first = (): number => Math.max(0, Math.floor(scrolledPx() / ROW_PX) - SPARE_ROWS);
  // By value, so that the focus stays on its row as the list scrolls or is counted again.
  const inView = createMemo(() => {
    const rows = found().slice(first(), first() + ROWS_IN_VIEW + 2 * SPARE_ROWS);
    return new Map(rows.map((it) => [it.value, it]));
  });
  return (
    <>
      <input
        class="find-choice"
        placeholder="Find"
        aria-label={`Find in ${props.title}`}
        spellcheck={false}
        onInput={(event) => setWanted(event.currentTarget.value)}
      />
      <div class="long-list" onScroll={(event) => setScrolledPx(event.currentTarget.scrollTop)}>
        <div style={{ height: `${Math.max(1, found().length) * ROW_PX}px` }}>
          <div style={{ translate: `0 ${first() * ROW_PX}px` }}>
            <For each={[...inView().keys()]} fallback={<small>None has that in its name</small>}>
              {(value) => <Choice filter={props.filter} choice={inView().get(value)!} />}
            </For>
          </div>
        </div>
      </div>
    </>
  );
}
