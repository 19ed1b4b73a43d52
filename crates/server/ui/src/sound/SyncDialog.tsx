import { createResource, createSignal, For, type JSX, Show } from "solid-js";
import { reasonOf } from "../api/client";
import type { SyncBy } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { Tick } from "../parts/Tick";
import { layout } from "../state/layout";
import { showView } from "../state/navigation";
import { createPreference } from "../state/preferences";
import { count, nameOf } from "../text/format";
import { hasSoundFiles, PICTURES } from "./filters";
import { dayQuery, likelyDay, type Scope, type ScopeKind, scopeOf, scopeText } from "./scope";
import { setSyncing, showResultsIn, startSync, type SyncSubject } from "./syncing";

const WAYS: [SyncBy | null, string, string][] = [
  [
    null,
    "Timecode, checked by waveform",
    "By waveform where there is no timecode, or it is wrong.",
  ],
  ["timecode", "Timecode alone", "At once, and with no drive connected. Nothing is checked."],
  ["waveform", "Waveform alone", "By the camera’s own sound, whatever timecodes and dates say."],
];
const NO_SOUND = "the library has no sound files. Add the recorder’s card or folder first";

const [choices, remember] = createPreference<{ by: SyncBy | null }>("sync", { by: null });
const close = (): void => setSyncing(undefined);

function kindsOf({ clips, clip, folder }: SyncSubject): [ScopeKind, string][] {
  const chosen = clip && clips.length === 1 ? nameOf(clip) : count(clips.length, "selected clip");
  const kinds: [ScopeKind, string][] = [
    ["selection", chosen],
    ["folder", folder?.name ?? "All clips"],
    ["day", "One day"],
  ];
  return kinds.slice(clips.length > 0 ? 0 : 1);
}

export function SyncDialog(props: { subject: SyncSubject }): JSX.Element {
  const [subject, kinds] = [props.subject, kindsOf(props.subject)];
  const [kind, setKind] = createSignal(kinds[0]![0]);
  const [day, setDay] = createSignal("");
  // It overrides people's work, so it is never remembered.
  const [isAfresh, setAfresh] = createSignal(false);
  const [isStarting, setStarting] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  const fail = (error: unknown): undefined => void setProblem(reasonOf(error));
  likelyDay(subject).then((likely) => setDay(day() || likely), fail);
  const [scope] = createResource(
    () => [kind(), kind() === "day" ? day() : ""] as const,
    (wanted) => scopeOf(subject, ...wanted).catch(fail),
  );

  const showResults = ({ clips, sounds }: Scope): void => {
    if (kind() === "day") showResultsIn(undefined, dayQuery(day()));
    else if (sounds === clips.length) showResultsIn(undefined, PICTURES);
    else if (kind() === "folder") showResultsIn(subject.folder, PICTURES);
    else if (!layout.viewer) showView("sync");
  };
  const start = async (): Promise<void> => {
    // Enter can come before the count, and a scan may have added clips since.
    const now = await scopeOf(subject, kind(), day());
    if (now.clips.length === 0) return;
    const order = { clips: now.clips, q: now.q, by: choices().by, force: isAfresh() };
    await startSync(order, kind() === "selection");
    close();
    showResults(now);
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    setStarting(true);
    setProblem(undefined);
    start()
      .catch(fail)
      .finally(() => setStarting(false));
  };
  const isEmpty = (): boolean => !scope.loading && scope()?.clips.length === 0;
  return (
    <Dialog title="Sync sound" class="sync" onClose={close}>
      <form onSubmit={submit}>
        <div class="destination">
          <small>Of</small>
          <select
            aria-label="Which clips"
            onChange={(event) => setKind(event.currentTarget.value as ScopeKind)}
          >
            <For each={kinds}>{([value, words]) => <option value={value}>{words}</option>}</For>
          </select>
          <Show when={kind() === "day"}>
            <input
              type="date"
              aria-label="Day"
              value={day()}
              onInput={({ currentTarget: { value } }) => value && setDay(value)}
            />
          </Show>
        </div>
        <p class="staying" role="status" aria-busy={scope.loading}>
          {scope.latest ? scopeText(scope.latest) : "Counting…"}
        </p>
        <For each={WAYS}>
          {([by, title, use]) => (
            <label class="preset">
              <input
                type="radio"
                name="by"
                checked={choices().by === by}
                autofocus={choices().by === by}
                onChange={() => remember({ by })}
              />
              <b>{title}</b>
              <small>{use}</small>
            </label>
          )}
        </For>
        <Tick checked={isAfresh()} onChange={setAfresh}>
          Afresh: also redo what is confirmed, or was done by hand
        </Tick>
        <Problem reason={hasSoundFiles() ? problem() : NO_SOUND} />
        <footer>
          <small>No file is changed, and Ctrl+Z undoes it.</small>
          <button
            type="submit"
            class="primary"
            disabled={isStarting() || isEmpty() || !hasSoundFiles()}
          >
            Sync
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
