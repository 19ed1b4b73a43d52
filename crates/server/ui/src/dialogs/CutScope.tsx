import { createSignal, type JSX, Show } from "solid-js";
import type { CutChoice } from "../api/types";
import { Tick } from "../parts/Tick";
import { currentCutChoice, searchMatchesMarks } from "../state/cutChoice";
import { queryInForce, results, total } from "../state/results";
import { folder } from "../state/search";
import { selected } from "../state/selection";
import { openedStringOut as stringOut } from "../state/stringOuts";
import { count } from "../text/format";

/** By query, as a name suits one list and not the next. */
const names = new Map<string, string>();

/** Which cuts a dialog hands over: the open string-out, or some of the list. */
export interface CutScope {
  /** As in `3 clips`. */
  what: () => string;
  isEmpty: () => boolean;
  /** A sentence about the clips that are shown and not taken, or nothing. */
  omission: () => string;
  usualName: string;
  /** Keeps the name that they were given, for the next dialog. */
  choose: (name: string) => Promise<CutChoice>;
  Ticks: () => JSX.Element;
}

export function createCutScope(ofSelection?: boolean): CutScope {
  // One selected clip is usually just where the keyboard is.
  const [onlySelected, setOnlySelected] = createSignal(ofSelection ?? selected().size > 1);
  const [matchingMarks, setMatchingMarks] = createSignal(false);
  const lapsed = (): number => (onlySelected() || stringOut() ? 0 : (results()?.total_lapsed ?? 0));
  const clips = (): number => (onlySelected() ? selected().size : total() - lapsed());
  return {
    what: () =>
      stringOut()
        ? count(stringOut()!.entries, "entry", "entries")
        : `${matchingMarks() ? "marks of " : ""}${count(clips(), "clip")}`,
    isEmpty: () => (stringOut()?.entries ?? clips()) === 0,
    omission: () =>
      lapsed() > 0
        ? ` It leaves out ${count(lapsed(), "clip")} that the search no longer finds.`
        : "",
    usualName: stringOut()?.name ?? names.get(queryInForce()) ?? folder()?.name ?? "Selects",
    choose: (name) => {
      if (!stringOut()) names.set(queryInForce(), name);
      return currentCutChoice({ onlySelected: onlySelected(), matchingMarks: matchingMarks() });
    },
    Ticks: () => (
      <Show when={!stringOut()}>
        <Show when={selected().size > 0 || onlySelected()}>
          <Tick checked={onlySelected()} onChange={setOnlySelected}>
            {`Only the ${count(selected().size, "selected clip")}`}
          </Tick>
        </Show>
        <Show when={searchMatchesMarks() || matchingMarks()}>
          <Tick checked={matchingMarks()} onChange={setMatchingMarks}>
            Only the marks that match. A marker comes with 2 seconds on each side
          </Tick>
        </Show>
      </Show>
    ),
  };
}
