import Plus from "lucide-solid/icons/plus";
import { batch, createMemo, createSignal, For, type JSX, Show } from "solid-js";
import { reloadModels } from "../analysis/models";
import { reasonOf, send } from "../api/client";
import type { OffloadRequest, ProxyRequest } from "../api/types";
import { noteReuse } from "../checks/reuse";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { chooseFolder } from "../state/folders";
import { setLayout } from "../state/layout";
import { cards, lastReport } from "../state/library";
import { fileName } from "../text/format";
import { setOffloading } from "./actions";
import { dismissCard } from "./cards";
import { choices, MOST_DESTINATIONS, remember } from "./choices";
import { Destinations } from "./Destinations";
import { Options } from "./Options";
import { hasWarning, isPossible, Outlook } from "./Outlook";
import { createPlanner, type Route } from "./plan";

const HAS_CHANGED = "the source or a destination has changed, so nothing was started. Look again";

const close = (): void => setOffloading(undefined);

function addDestination(path: string): void {
  remember({ destinations: [...new Set([...choices().destinations, path])] });
}

export function OffloadDialog(props: { source: string | undefined }): JSX.Element {
  const [source, setSource] = createSignal(props.source);
  const [name, setName] = createSignal("");
  // Leave to write in a card is given afresh for each offload.
  const [intoCards, setIntoCards] = createSignal(false);
  const [isStarting, setStarting] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();
  const fail = (error: unknown): void => void setProblem(reasonOf(error));
  reloadModels().catch(() => {});

  // Or each change of an option would list the card again.
  const destinations = createMemo(() => choices().destinations);
  const route = createMemo((): Route | undefined => {
    const from = source();
    if (!from) return undefined;
    return { source: from, destinations: destinations(), name: name().trim() || null };
  });
  const { plan, error, isStale, stillHolds } = createPlanner(route);
  const usualDrives = createMemo<number | undefined>((last) => plan()?.required_drives ?? last);
  const canStart = (it = plan()): boolean => !isStale() && !isStarting() && !!it && isPossible(it);
  const awaitsDrive = (): boolean =>
    !!error() || !!plan()?.copies.some((it) => it.fault ?? it.absence);

  const proxies = (): ProxyRequest => ({ ...choices().proxies, into_cards: intoCards() });
  const setProxies = (wanted: ProxyRequest): void =>
    batch(() => {
      setIntoCards(wanted.into_cards);
      remember({ proxies: { ...wanted, into_cards: false } });
    });
  const changeSource = (path: string): void =>
    batch(() => {
      setSource(path);
      setName("");
    });
  const pick = (title: string, use: (path: string) => void) => (): void => {
    setProblem(undefined);
    chooseFolder(title, "Choose").then((path) => path && use(path), fail);
  };

  const post = async (): Promise<void> => {
    // Cards are swapped, and other offloads begin, while the dialog is open.
    if (!(await stillHolds())) throw new Error(HAS_CHANGED);
    const { drives, checksum, rereadsSource, makesProxies, analyses } = choices();
    const request: OffloadRequest = {
      ...route()!,
      drives: drives === usualDrives() ? null : drives,
      checksum,
      reread_source: rereadsSource,
      skip_thumbnails: false,
      proxies: makesProxies ? proxies() : null,
      analyse: analyses,
    };
    const earlier = lastReport() ?? 0;
    await send("POST", "offloads", request);
    noteReuse(request.source, earlier);
    dismissCard(request.source);
    setLayout("drawer", true);
    close();
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    setStarting(true);
    setProblem(undefined);
    post()
      .catch(fail)
      .finally(() => setStarting(false));
  };

  return (
    <Dialog title="Offload" class="offload" onClose={close}>
      <form onSubmit={submit} onInput={() => setProblem(undefined)}>
        <div class="choices">
          <div class="destination">
            <small>Source</small>
            <Sources chosen={source()} onChange={changeSource} />
            <button type="button" onClick={pick("The card or folder to offload", changeSource)}>
              Choose…
            </button>
          </div>
          <label class="destination">
            <small>Folder name</small>
            <input
              type="text"
              autocomplete="off"
              spellcheck={false}
              placeholder={fileName(source() ?? "") || "That of the source"}
              value={name()}
              onInput={(event) => setName(event.currentTarget.value)}
            />
          </label>
          <div class="destination copies">
            <small>Copy to</small>
            <div>
              <Destinations plan={plan()} />
              <button
                type="button"
                disabled={destinations().length >= MOST_DESTINATIONS}
                onClick={pick("Put a copy in", addDestination)}
              >
                <Plus /> Add a destination…
              </button>
            </div>
          </div>
          <Options usualDrives={usualDrives()} proxies={proxies()} onProxies={setProxies} />
        </div>
        <div class="estimate" aria-busy={isStale()} aria-live="polite">
          <Show
            when={plan()}
            fallback={!error() && (source() ? "Listing its files…" : "Choose a card or a folder.")}
          >
            {(it) => <Outlook plan={it()} />}
          </Show>
          <Problem reason={error()} />
        </div>
        <Problem reason={error() ? undefined : problem()} />
        <footer>
          <Show
            when={awaitsDrive()}
            fallback={
              <small>The source is only read. Each copy is read back from its drive.</small>
            }
          >
            <button type="button" onClick={stillHolds}>
              Look again
            </button>
          </Show>
          <button type="submit" class="primary" disabled={!canStart()}>
            {plan() && isPossible(plan()!) && hasWarning(plan()!) ? "Start anyway" : "Start"}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

/** The cards that are mounted, and any other folder that has been chosen. */
function Sources(props: {
  chosen: string | undefined;
  onChange: (path: string) => void;
}): JSX.Element {
  const paths = (): string[] => [
    ...new Set([...(cards() ?? []).map((it) => it.path), props.chosen ?? ""]),
  ];
  return (
    <select
      aria-label="Source"
      title={props.chosen}
      autofocus
      onChange={(event) => props.onChange(event.currentTarget.value)}
    >
      <For each={paths()}>
        {(path) => (
          <option value={path} selected={path === (props.chosen ?? "")} disabled={!path}>
            {path || "None chosen"}
          </option>
        )}
      </For>
    </select>
  );
}
