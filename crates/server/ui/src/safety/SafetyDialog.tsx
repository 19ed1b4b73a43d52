import { createEffect, createSignal, For, type JSX, on, Show } from "solid-js";
import { createStore, reconcile } from "solid-js/store";
import { get, reasonOf } from "../api/client";
import type { DriveInfo } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { latestOnly } from "../state/latest";
import { setLayout } from "../state/layout";
import { revision } from "../state/library";
import { Drive, SearchLink } from "./Drive";

const isAtRisk = (it: DriveInfo): number => Number(it.only_here + it.damaged + it.lost > 0);

export function SafetyDialog(): JSX.Element {
  // A store, so that a link keeps the focus while the figures change.
  const [known, setKnown] = createStore<{ drives?: DriveInfo[] }>({});
  const [problem, setProblem] = createSignal<string>();
  const load = latestOnly<number>(async () => {
    try {
      const drives = await get<DriveInfo[]>("drives");
      setKnown(reconcile({ drives: drives.sort((a, b) => isAtRisk(b) - isAtRisk(a)) }));
      setProblem(undefined);
    } catch (error) {
      setProblem(reasonOf(error));
    }
  });
  createEffect(on(revision, load));
  return (
    <Dialog
      title="Safety: what would be lost if a drive died"
      class="safety"
      onClose={() => setLayout("dialog", null)}
    >
      <div class="drives" tabindex="-1" autofocus>
        <Show when={known.drives?.length === 0}>
          <p class="hint">The library has no footage yet.</p>
        </Show>
        <For each={known.drives}>{(drive) => <Drive drive={drive} />}</For>
      </div>
      <Problem reason={problem()} />
      <footer>
        <small>
          Only clips are counted, not the files beside them. A copy counts unless it is damaged,
          even if it is unverified or its drive is offline.
        </small>
        <SearchLink q="verified:<2">Clips not verified on two drives</SearchLink>
      </footer>
    </Dialog>
  );
}
