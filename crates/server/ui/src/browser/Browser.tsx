import LoaderCircle from "lucide-solid/icons/loader-circle";
import SearchX from "lucide-solid/icons/search-x";
import { type JSX, Match, Show, Switch } from "solid-js";
import { Caveat } from "../moments/Caveat";
import { Moments } from "../moments/Moments";
import { SyncResults } from "../sound/SyncResults";
import { layout } from "../state/layout";
import { queue } from "../state/library";
import { areMomentsShown, isSeeking, momentResults } from "../state/moments";
import { searchFor } from "../state/navigation";
import { queryError, results } from "../state/results";
import { typed } from "../state/search";
import { isBusy } from "../state/turns";
import { sentence } from "../text/format";
import { COLUMNS } from "./columns";
import { Grid } from "./Grid";
import { Table } from "./Table";

export function Browser(): JSX.Element {
  const isScanning = (): boolean =>
    queue.jobs.some((job) => job.kind === "scan" && job.state === "running");
  return (
    <div
      class="browser"
      inert={layout.viewer || layout.stringOut !== null}
      aria-busy={isBusy()}
      data-revision={results()?.revision}
    >
      <Show when={queryError()}>
        {(error) => (
          <p class="query-error" role="alert">
            {sentence(error())}
          </p>
        )}
      </Show>
      <div class="lists">
        <Switch fallback={<Grid />}>
          <Match when={layout.view === "table"}>
            <Table columns={COLUMNS} />
          </Match>
          <Match when={layout.view === "sync"}>
            <SyncResults />
          </Match>
        </Switch>
        <Show when={areMomentsShown()}>
          <Moments />
        </Show>
        <Show when={results()?.total === 0 && !areMomentsShown()}>
          <div class="nothing">
            <Switch fallback={<p>There is no footage here.</p>}>
              <Match when={isSeeking()}>
                <LoaderCircle class="spin late" />
              </Match>
              <Match when={typed()}>
                <SearchX />
                <p>No clip matches.</p>
                <button type="button" onClick={() => searchFor("")}>
                  Clear the search
                </button>
              </Match>
              <Match when={isScanning()}>
                <LoaderCircle class="spin" />
                <p>Looking for footage…</p>
              </Match>
            </Switch>
          </div>
        </Show>
      </div>
      <Show when={momentResults()}>
        <Caveat />
      </Show>
    </div>
  );
}
