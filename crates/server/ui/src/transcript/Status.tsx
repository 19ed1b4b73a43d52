import LoaderCircle from "lucide-solid/icons/loader-circle";
import { type JSX, Match, Show, Switch } from "solid-js";
import { askToAnalyse } from "../analysis/actions";
import type { ClipInfo, JobInfo, Transcript } from "../api/types";
import { queue } from "../state/library";

export const analysisOf = (clip: ClipInfo): JobInfo | undefined =>
  queue.jobs.find(
    (job) =>
      job.kind === "analysis" && job.clip === clip.id && ["running", "waiting"].includes(job.state),
  );

function progressOf({ state, share }: JobInfo): string {
  if (queue.paused) return "Its analysis is paused.";
  if (state === "waiting") return "It is waiting to be analysed.";
  return `It is being analysed: ${Math.floor(100 * (share ?? 0))}%`;
}

/** Where the words come from, and why there are none or not all. */
export function Status(props: { clip: ClipInfo; transcript: Transcript }): JSX.Element {
  const hasWords = (): boolean => props.transcript.words.length > 0;
  return (
    <div classList={{ state: true, alone: !hasWords() }} role="status">
      <Show when={props.transcript.foreign}>
        {(language) => (
          <p>
            {hasWords() && props.transcript.source === "speech" ? "Some of it" : "It"} is spoken in{" "}
            {language()}, which the speech model does not know.
            {!hasWords() && " An SRT or VTT file beside the clip would be read instead."}
          </p>
        )}
      </Show>
      <Switch>
        <Match when={props.transcript.source === "subtitles"}>
          <p>From the clip’s subtitles, so a word’s time is approximate.</p>
        </Match>
        <Match when={!hasWords() && !props.clip.audio_channels}>
          <p>This clip has no sound.</p>
        </Match>
        <Match when={props.transcript.is_whole}>
          <Show when={!hasWords() && !props.transcript.foreign}>
            <p>No speech was heard in this clip.</p>
          </Show>
        </Match>
        <Match when={analysisOf(props.clip)}>
          {(job) => (
            <p>
              <Show when={job().state === "running" && !queue.paused}>
                <LoaderCircle class="spin" />
              </Show>
              {progressOf(job())}
            </p>
          )}
        </Match>
        <Match when={true}>
          <p>
            {hasWords()
              ? "Only part of it has been analysed."
              : "Its speech has not been analysed yet."}
          </p>
          <button type="button" class={hasWords() ? "link" : ""} onClick={askToAnalyse}>
            Analyse…
          </button>
        </Match>
      </Switch>
    </div>
  );
}
