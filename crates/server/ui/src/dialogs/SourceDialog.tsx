import { createMemo, createSignal, type JSX, Show } from "solid-js";
import { hasModels, reloadModels, withModels } from "../analysis/models";
import { get, reasonOf, send } from "../api/client";
import type { SourceInfo } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { Tick } from "../parts/Tick";
import { createEstimator, overfullDisk } from "../state/estimate";
import { setLayout } from "../state/layout";
import { reloadSources, sources } from "../state/library";
import { folder } from "../state/search";
import { sentence } from "../text/format";
import { Estimate } from "./ProxyEstimate";
import { ProxyOptions, USUAL_PROXIES } from "./ProxyOptions";

const [USUAL_MONTHS, MOST_MONTHS] = [6, 120];

const close = (): void => setLayout("dialog", null);

/** The settings of the source that is open. Nothing changes until they are saved. */
export function SourceDialog(): JSX.Element {
  const source = () => sources()?.find((it) => it.source?.id === folder()?.sourceId)?.source;
  return (
    <Dialog title={folder()?.name ?? ""} class="source" onClose={close}>
      <Show when={source()}>{(it) => <Settings source={it()} />}</Show>
    </Dialog>
  );
}

function Settings(props: { source: SourceInfo }): JSX.Element {
  const { id, watched, proxies, analyses, verify_every_months: savedMonths } = props.source;
  const [isWatched, setWatched] = createSignal(watched);
  const [makesProxies, setMakesProxies] = createSignal(proxies !== null);
  const [isAnalysed, setAnalysed] = createSignal(analyses);
  const [request, setRequest] = createSignal(proxies ?? USUAL_PROXIES);
  const [isVerified, setVerified] = createSignal(savedMonths !== null);
  const [months, setMonths] = createSignal(savedMonths ?? USUAL_MONTHS);
  const [problem, setProblem] = createSignal<string>();
  const fail = (error: unknown): void => void setProblem(reasonOf(error));

  const q = `source:${id}`;
  const [due, setDue] = createSignal<number[]>();
  get<number[]>("clip-ids", { q: `${q} -has:proxy -status:missing` }).then(setDue, fail);
  const order = createMemo(() => {
    const clips = makesProxies() ? due() : undefined;
    return clips && { ...request(), clips, q, force: false, as_estimated: true };
  });
  const estimator = createEstimator(order);
  const startsProxies = (): boolean => isWatched() && makesProxies();

  reloadModels().catch(fail);
  const lacksModels = (): boolean => isWatched() && isAnalysed() && !hasModels();

  const store = async (): Promise<void> => {
    const every_months = isVerified() ? months() : null;
    if (every_months !== props.source.verify_every_months)
      await send("PUT", `sources/${id}/verifying`, { every_months });
    await send("PUT", `sources/${id}/watching`, {
      watched: isWatched(),
      proxies: makesProxies() ? request() : null,
      analyses: isAnalysed(),
    });
    // Opened again at once, the dialog must start from what was saved.
    await reloadSources();
    if (lacksModels()) await withModels({ sourceId: id });
  };
  const save = (event: Event): void => {
    event.preventDefault();
    store().then(close, fail);
  };
  return (
    <form onSubmit={save}>
      <Tick checked={isWatched()} onChange={setWatched}>
        Watch for new clips while Rushes runs
      </Tick>
      <Show when={props.source.watch_fault}>
        {(fault) => <p class="problem mild">{sentence(fault())}, so it is scanned on a timer.</p>}
      </Show>
      <Tick checked={isAnalysed()} onChange={setAnalysed}>
        Analyse its speech and pictures, now and as clips arrive
      </Tick>
      <Show when={isAnalysed() && !isWatched()}>
        <p class="problem mild">Nothing is analysed by itself while it is not watched.</p>
      </Show>
      <Show when={lacksModels()}>
        <p class="problem mild">That needs models, which you are offered when you save.</p>
      </Show>
      <div class="schedule">
        <Tick checked={isVerified()} onChange={setVerified}>
          Verify it every
        </Tick>
        <input
          type="number"
          aria-label="Months between verifications"
          min="1"
          max={MOST_MONTHS}
          required
          disabled={!isVerified()}
          value={savedMonths ?? USUAL_MONTHS}
          onInput={(event) => setMonths(event.currentTarget.valueAsNumber)}
        />
        {months() === 1 ? "month" : "months"}, while Rushes runs
      </div>
      <Tick checked={makesProxies()} onChange={setMakesProxies}>
        Make proxies of its clips, now and as they arrive
      </Tick>
      <Show when={makesProxies()}>
        <Show when={!isWatched()}>
          <p class="problem mild">None is made while it is not watched. These choices are kept.</p>
        </Show>
        <ProxyOptions
          request={request()}
          meetsCard={Boolean(estimator.estimate()?.in_cards)}
          onChange={setRequest}
        />
        <Estimate of={estimator} />
      </Show>
      <Problem reason={problem()} />
      <footer>
        <button type="button" onClick={() => setLayout("dialog", "remove")}>
          Remove from the library…
        </button>
        <button type="submit" class="primary" disabled={startsProxies() && estimator.isStale()}>
          {startsProxies() && overfullDisk(estimator.estimate()) ? "Save anyway" : "Save"}
        </button>
      </footer>
    </form>
  );
}
