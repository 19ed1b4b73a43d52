import X from "lucide-solid/icons/x";
import { For, type JSX, Show } from "solid-js";
import { showView } from "../state/navigation";
import { number } from "../text/format";
import { choose, counts, FILTER_NAMES, type FilterName, hasSoundFiles, isChosen } from "./filters";

export function SoundFacet(): JSX.Element {
  const offered = (): FilterName[] => FILTER_NAMES.filter((it) => counts()[it] || isChosen(it));
  return (
    <Show when={hasSoundFiles() && offered().length > 0}>
      <section aria-label="Sound">
        <h3>
          Sound
          <button type="button" class="link" onClick={() => showView("sync")}>
            Results
          </button>
        </h3>
        <For each={offered()}>
          {(name) => (
            <button
              type="button"
              class="entry choice"
              aria-pressed={isChosen(name)}
              onClick={() => choose(name)}
            >
              <span>{name}</span>
              <Show when={isChosen(name)} fallback={<small>{number(counts()[name] ?? 0)}</small>}>
                <X />
              </Show>
            </button>
          )}
        </For>
      </section>
    </Show>
  );
}
