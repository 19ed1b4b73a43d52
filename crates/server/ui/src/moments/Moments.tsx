import ListPlus from "lucide-solid/icons/list-plus";
import LoaderCircle from "lucide-solid/icons/loader-circle";
import SearchX from "lucide-solid/icons/search-x";
import { For, type JSX, Match, Show, Switch } from "solid-js";
import { IconButton } from "../parts/IconButton";
import { layout, setLayout } from "../state/layout";
import {
  areClipsCovered,
  isSeeking,
  momentError,
  momentResults,
  momentTotal,
} from "../state/moments";
import { searchLike, showKind } from "../state/navigation";
import { total } from "../state/results";
import { example, momentKind, typed } from "../state/search";
import { clearSelection, momentChoice } from "../state/selection";
import { count, number } from "../text/format";
import { addChosenMoments } from "./actions";
import { MomentGrid } from "./MomentGrid";

const KINDS = [
  [undefined, "All"],
  ["speech", "Said"],
  ["pictures", "Seen"],
] as const;

/** They lie below the clips, so that no clip moves under the pointer when they arrive. */
export function Moments(): JSX.Element {
  return (
    <section classList={{ moments: true, alone: areClipsCovered() }} aria-busy={isSeeking()}>
      <header>
        <h3>{example() ? "More like this" : "Moments"}</h3>
        <small>{momentTotal() > 0 && number(momentTotal())}</small>
        <Show when={!example()}>
          <div class="group" role="group" aria-label="Kind of moment">
            <For each={KINDS}>
              {([kind, name]) => (
                <button
                  type="button"
                  class="quiet"
                  aria-pressed={momentKind() === kind}
                  onClick={() => showKind(kind)}
                >
                  {name}
                </button>
              )}
            </For>
          </div>
        </Show>
        <span />
        <Show when={momentChoice() && momentResults()?.isOutdated}>
          <button
            type="button"
            class="quiet outdated"
            title="They keep their places while any is chosen"
            onClick={clearSelection}
          >
            Show what is new
          </button>
        </Show>
        <Show when={!example() && total() > 0 && momentTotal() > 0}>
          <button
            type="button"
            class="quiet"
            onClick={() => setLayout("allMoments", !layout.allMoments)}
          >
            {layout.allMoments ? `Show the ${count(total(), "clip")} too` : "Show only moments"}
            <kbd aria-hidden="true">M</kbd>
          </button>
        </Show>
        <IconButton
          icon={ListPlus}
          label="Put moments in a string-out"
          keys="Shift+V"
          disabled={momentTotal() === 0}
          onClick={() => addChosenMoments(true)}
        />
      </header>
      <Show when={momentTotal() > 0} fallback={<NoMoments />}>
        <MomentGrid />
      </Show>
    </section>
  );
}

function NoMoments(): JSX.Element {
  return (
    <div class="nothing">
      <Switch>
        <Match when={isSeeking()}>
          <LoaderCircle class="spin" />
        </Match>
        <Match when={example()}>
          <SearchX />
          <p>
            {momentError()
              ? "That picture could not be searched for."
              : `Nothing else looks like it${typed() ? " in the clips that match" : ""}.`}
          </p>
          <button type="button" onClick={() => searchLike(undefined)}>
            Clear the search
          </button>
        </Match>
        <Match when={true}>
          <SearchX />
          <p>
            Nothing{" "}
            {{ speech: "said", pictures: "seen", all: "said or seen" }[momentKind() ?? "all"]}{" "}
            matches.
          </p>
        </Match>
      </Switch>
    </div>
  );
}
