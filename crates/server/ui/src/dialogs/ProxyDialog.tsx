import { batch, createMemo, createSignal, type JSX, Show } from "solid-js";
import { reasonOf, send } from "../api/client";
import type { ProxyEstimate, ProxyOrder, ProxyRequest } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { createEstimator, overfullDisk } from "../state/estimate";
import { setLayout } from "../state/layout";
import { createPreference } from "../state/preferences";
import { queryInForce } from "../state/results";
import { selected } from "../state/selection";
import { say } from "../state/toasts";
import { count } from "../text/format";
import { Estimate } from "./ProxyEstimate";
import { areDailies, ProxyOptions, USUAL_PROXIES } from "./ProxyOptions";

const HAS_CHANGED = "something has changed since the estimate, so nothing was started. Look again";

const [choices, remember] = createPreference("proxies", USUAL_PROXIES);
const close = (): void => setLayout("dialog", null);

function action(estimate?: ProxyEstimate): string {
  if (estimate?.jobs) return `Make ${count(estimate.jobs, "proxy", "proxies")}`;
  if (estimate?.existing)
    return `Use ${count(estimate.existing, "existing proxy", "existing proxies")}`;
  return "Make proxies";
}

export function ProxyDialog(): JSX.Element {
  // Leave to write in a card is given afresh for each batch.
  const [intoCards, setIntoCards] = createSignal(false);
  const request = (): ProxyRequest => ({ ...choices(), into_cards: intoCards() });
  const setRequest = (wanted: ProxyRequest): void =>
    batch(() => {
      setIntoCards(wanted.into_cards);
      remember({ ...wanted, into_cards: false });
    });
  // Or each refresh of the results would start the estimate again.
  const q = createMemo(queryInForce);
  const order = createMemo((): ProxyOrder => ({
    ...request(),
    clips: [...selected()],
    q: q(),
    force: false,
    as_estimated: true,
  }));
  const estimator = createEstimator(order);
  const { estimate, isStale } = estimator;
  const [isStarting, setStarting] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  const lacksRoom = (): boolean => overfullDisk(estimate()) !== undefined;
  const canStart = (it = estimate()): boolean =>
    !isStale() && !isStarting() && it !== undefined && it.jobs + it.existing > 0;

  const post = async (force: boolean): Promise<void> => {
    // Drives come and go, and other batches finish, while the dialog is open.
    if (!(await estimator.stillHolds())) throw new Error(HAS_CHANGED);
    const { jobs, existing } = estimate()!;
    await send("POST", "proxies", { ...order(), force });
    if (jobs > 0) setLayout("drawer", true);
    else say(`Using ${count(existing, "existing proxy", "existing proxies")}.`);
    close();
  };
  const start = (force: boolean): void => {
    setStarting(true);
    setProblem(undefined);
    post(force)
      .catch((error: unknown) => setProblem(reasonOf(error)))
      .finally(() => setStarting(false));
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    start(false);
  };
  return (
    <Dialog title="Make proxies" class="proxies" onClose={close}>
      <form onSubmit={submit}>
        <ProxyOptions
          request={request()}
          meetsCard={Boolean(estimate()?.in_cards)}
          onChange={setRequest}
        />
        <Estimate of={estimator} />
        <Problem reason={problem()} />
        <footer>
          <Show
            when={lacksRoom()}
            fallback={
              <small>
                {areDailies(request())
                  ? "A clip with no synced sound keeps its own."
                  : "Rate, timecode and every audio track are kept."}
              </small>
            }
          >
            <button type="button" disabled={!canStart()} onClick={() => start(true)}>
              Start anyway
            </button>
          </Show>
          <button type="submit" class="primary" disabled={!canStart() || lacksRoom()}>
            {action(estimate())}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
