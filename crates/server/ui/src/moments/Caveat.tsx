import { type JSX, Match, Show, Switch } from "solid-js";
import { askToAnalyseRest, unanalysedQuery } from "../analysis/actions";
import { hasModels, models, setModelsDialogOpen } from "../analysis/models";
import { get } from "../api/client";
import type { ClipPage } from "../api/types";
import { createFetched } from "../state/latest";
import { queue, revision } from "../state/library";
import { momentError, momentResults, momentTotal } from "../state/moments";
import { queryError } from "../state/results";
import { count, sentence } from "../text/format";

const countOf = async (q: string): Promise<number> =>
  (await get<ClipPage>("clips", { q, limit: 0 })).total;

/** One quiet line on what a search for moments has not looked at, and how to put that right. */
export function Caveat(): JSX.Element {
  const clips = createFetched(
    () => ({ q: unanalysedQuery(), revision: revision() }),
    async ({ q }) => ({ left: await countOf(q), analysed: await countOf("is:analysed") }),
  );
  const isAnalysing = (): boolean =>
    queue.jobs.some((job) => job.kind === "analysis" && ["running", "waiting"].includes(job.state));
  const left = (): string => count(clips()!.left, "clip is", "clips are");
  const Offer = (): JSX.Element => (
    <button type="button" class="link" onClick={askToAnalyseRest}>
      Analyse…
    </button>
  );
  return (
    <Switch>
      <Match when={!clips()}>{null}</Match>
      <Match when={clips()!.left > 0 && clips()!.analysed + momentTotal() === 0 && !isAnalysing()}>
        <p class="caveat">
          <span>Rushes can also find what is said and seen, once your footage is analysed.</span>
          <Offer />
        </p>
      </Match>
      <Match
        when={(momentError() ?? momentResults()?.notice) && models() && !hasModels("pictures")}
      >
        <p class="caveat">
          <span>Pictures cannot be searched without their model.</span>
          <button type="button" class="link" onClick={() => setModelsDialogOpen(true)}>
            Install it…
          </button>
        </p>
      </Match>
      <Match when={queryError()}>{null}</Match>
      <Match when={momentError() ?? momentResults()?.notice}>
        {(reason) => (
          <p classList={{ caveat: true, unreadable: momentError() !== undefined }}>
            <span>{sentence(reason())}.</span>
          </p>
        )}
      </Match>
      <Match when={clips()!.left > 0}>
        <p class="caveat">
          <span>{left()} not fully analysed, so there may be more.</span>
          <Show when={!isAnalysing()}>
            <Offer />
          </Show>
        </p>
      </Match>
    </Switch>
  );
}
