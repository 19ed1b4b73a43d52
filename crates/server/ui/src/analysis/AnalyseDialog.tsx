import { createSignal, For, type JSX, Show } from "solid-js";
import { get, reasonOf } from "../api/client";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { createPreference } from "../state/preferences";
import { count } from "../text/format";
import { setAnalysing, type Subject } from "./actions";
import { hasModels, models, type Only, reloadModels, withModels } from "./models";

const CHOICES: [Only, string, string][] = [
  [null, "Speech and pictures", "Find any moment by what is said or seen."],
  ["speech", "Only speech", "A transcript of each clip, with the time of every word."],
  ["pictures", "Only pictures", "Find a shot by describing it, or by one that is like it."],
];

const [choices, remember] = createPreference<{ only: Only }>("analysis", { only: null });
const close = (): void => setAnalysing(undefined);

export function AnalyseDialog(props: { subject: Subject }): JSX.Element {
  const { name, q, clips: given } = props.subject;
  const [clips, setClips] = createSignal(given);
  const [isStarting, setStarting] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  const fail = (error: unknown): void => void setProblem(reasonOf(error));
  const listed = given ? Promise.resolve(given) : get<number[]>("clip-ids", { q });
  listed.then(setClips, fail);
  reloadModels().catch(fail);

  const submit = (event: Event): void => {
    event.preventDefault();
    setStarting(true);
    setProblem(undefined);
    listed
      .then((ids) => withModels({ order: { clips: ids, q, only: choices().only } }))
      .then(close, fail)
      .finally(() => setStarting(false));
  };
  return (
    <Dialog title={`Analyse ${name}`} class="analyse" onClose={close}>
      <form onSubmit={submit}>
        <For each={CHOICES}>
          {([only, title, use]) => (
            <label class="preset">
              <input
                type="radio"
                name="only"
                checked={choices().only === only}
                autofocus={choices().only === only}
                onChange={() => remember({ only })}
              />
              <b>{title}</b>
              <small>{use}</small>
            </label>
          )}
        </For>
        <Show when={models() && !hasModels(choices().only)}>
          <p class="staying">
            {models()!.installing
              ? "It starts when the models have been installed."
              : "It needs models that are not on this machine yet. You are asked before any is fetched."}
          </p>
        </Show>
        <Problem reason={problem()} />
        <footer>
          <small>
            It runs on this machine, in the background. What is done already is not repeated.
          </small>
          <button type="submit" class="primary" disabled={isStarting() || clips()?.length === 0}>
            {clips() ? `Analyse ${count(clips()!.length, "clip")}` : "Analyse"}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
