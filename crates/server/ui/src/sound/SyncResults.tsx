import { For, type JSX, Show } from "solid-js";
import { Table } from "../browser/Table";
import { bindKeys } from "../input/keyboard";
import { stateText } from "../jobs/words";
import { layout } from "../state/layout";
import { areClipsCovered } from "../state/moments";
import { number } from "../text/format";
import { PAIR_KEYS } from "./actions";
import { SYNC_COLUMNS } from "./columns";
import { choose, counts, FILTER_NAMES, hasSoundFiles, isChosen } from "./filters";
import { activeSync, askToSync } from "./syncing";

/** The list, with each picture's sound or the reason that it has none. */
export function SyncResults(): JSX.Element {
  bindKeys(() => (layout.stringOut ? {} : PAIR_KEYS));
  return (
    <>
      <div class="sync-results" role="group" aria-label="Show only" inert={areClipsCovered()}>
        <Show when={hasSoundFiles()} fallback={<small>The library has no sound files.</small>}>
          <For each={FILTER_NAMES}>
            {(name) => (
              <button
                type="button"
                class="quiet"
                aria-pressed={isChosen(name)}
                onClick={() => choose(name)}
              >
                {name}{" "}
                <small classList={{ doubtful: name === "Doubtful" && Boolean(counts()[name]) }}>
                  {number(counts()[name] ?? 0)}
                </small>
              </button>
            )}
          </For>
        </Show>
        <span>
          <Show when={activeSync()}>
            {(job) => (
              <>
                <progress aria-label="Syncing" value={job().share ?? 0} />
                {stateText(job())}
              </>
            )}
          </Show>
        </span>
        <button type="button" title="Sync sound (Y)" onClick={askToSync}>
          Sync…
        </button>
      </div>
      <Table columns={SYNC_COLUMNS} />
    </>
  );
}
