import { createSignal, For, type JSX, Show } from "solid-js";
import { reasonOf, send } from "../api/client";
import type { Removal } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { setLayout } from "../state/layout";
import { openFolder } from "../state/navigation";
import { queryInForce } from "../state/results";
import { folder, typed } from "../state/search";
import { say } from "../state/toasts";
import { count, number } from "../text/format";
import { withoutFilter } from "../text/query";

const close = (): void => setLayout("dialog", null);

function inWords({ clips, logged, proxies }: Removal): string {
  if (clips.length === 0) return "No clip will leave the library.";
  const leaving = `${count(clips.length, "clip")} will leave the library, ${number(logged)} of them logged.`;
  return proxies === 0
    ? leaving
    : `${leaving} ${count(proxies, "proxy", "proxies")} in the library’s own folder will be deleted.`;
}

function outcome({ clips, spared }: Removal): string {
  const purged = `Purged ${count(clips.length, "clip")}.`;
  return spared === 0
    ? purged
    : `${purged} ${number(spared)} more went missing meanwhile, and ${spared === 1 ? "is" : "are"} still in the library.`;
}

/** Names what will go before anything does: the open source, or the missing clips. No more goes. */
export function RemovalDialog(props: { what: "remove" | "purge" }): JSX.Element {
  const [isSource, open] = [props.what === "remove", folder()];
  const route = isSource ? `sources/${open?.sourceId}/remove` : "purge";
  // The missing clips are those that the status filter counts.
  const q = isSource ? `source:${open?.sourceId}` : withoutFilter(queryInForce(), "status");
  const isSearched = !isSource && withoutFilter(typed(), "status") !== "";
  const [announced, setAnnounced] = createSignal<Removal>();
  const [problem, setProblem] = createSignal<string>();
  const [isBusy, setBusy] = createSignal(false);
  const fail = (error: unknown): void => void setProblem(reasonOf(error));
  const post = async (yes: boolean, body?: unknown): Promise<Removal> =>
    (await send("POST", route, body, { q, yes })).json() as Promise<Removal>;

  const announce = (): void => {
    setAnnounced(undefined);
    post(false).then(setAnnounced, fail);
  };
  const confirm = async (): Promise<void> => {
    setBusy(true);
    try {
      const gone = await post(true, { clips: announced()!.clips });
      if (isSource) openFolder();
      else say(outcome(gone));
      close();
    } catch (error) {
      fail(error);
      announce();
    }
    setBusy(false);
  };
  announce();

  const canConfirm = (it = announced()): boolean =>
    !isBusy() && it !== undefined && (isSource || it.clips.length > 0);
  return (
    <Dialog
      title={
        isSource
          ? `Remove ${open?.name}?`
          : `Purge the missing clips${open ? ` of ${open.name}` : ""}?`
      }
      class="source"
      onClose={close}
    >
      <Show when={announced()} fallback={problem() ? undefined : <p>Looking at what would go…</p>}>
        {(it) => (
          <>
            <p>{inWords(it())}</p>
            <For each={it().string_outs}>
              {({ name, entries }) => (
                <p class="problem mild">
                  The string-out {name} will lose {count(entries, "entry", "entries")}.
                </p>
              )}
            </For>
            <Names removal={it()} />
            <p class="staying">
              {isSource ? "Clips with a copy elsewhere stay" : "Offline clips stay"}
              {isSearched && ", as do those that the search does not find"}. So do proxies outside
              the library.
            </p>
          </>
        )}
      </Show>
      <Problem reason={problem()} />
      <footer>
        <small>No footage is touched. This cannot be undone.</small>
        <button type="button" disabled={!canConfirm()} onClick={() => void confirm()}>
          {isSource ? "Remove" : "Purge"}
        </button>
      </footer>
    </Dialog>
  );
}

function Names(props: { removal: Removal }): JSX.Element {
  const unnamed = (): number => props.removal.clips.length - props.removal.named.length;
  return (
    <Show when={props.removal.clips.length > 0}>
      <ul class="findings leaving" aria-label="Clips that will leave">
        <For each={props.removal.named}>
          {({ path, is_logged }) => (
            <li>
              {path} {is_logged && <em>logged</em>}
            </li>
          )}
        </For>
        <Show when={unnamed() > 0}>
          <li>and {number(unnamed())} more</li>
        </Show>
      </ul>
    </Show>
  );
}
