import Folder from "lucide-solid/icons/folder";
import HardDrive from "lucide-solid/icons/hard-drive";
import { createResource, createSignal, For, type JSX, onMount, Show } from "solid-js";
import { get, reasonOf } from "../api/client";
import type { About, Listing, Place } from "../api/types";
import { Dialog } from "../parts/Dialog";
import type { FolderQuestion } from "../state/folders";
import { attempt } from "../state/toasts";
import { count, joined } from "../text/format";

/** It opens where it was last left. */
const [path, setPath] = createSignal<string>();

export function FolderDialog(props: { question: FolderQuestion }): JSX.Element {
  const [places, setPlaces] = createSignal<Place[]>([]);
  // Asked afresh, as a card may have been put in since the page was opened.
  const findPlaces = async (): Promise<void> => {
    setPlaces((await get<About>("about")).places);
    setPath(path() ?? places()[0]?.path);
  };
  onMount(() => attempt(findPlaces()));
  const [answer] = createResource(path, (path) => get<Listing>("browse", { path }).catch(reasonOf));
  const listing = (): Listing | undefined =>
    typeof answer() === "object" ? (answer() as Listing) : undefined;
  const entry = (place: Place, icon: JSX.Element): JSX.Element => (
    <button
      type="button"
      class="entry"
      title={place.path}
      aria-pressed={place.path === path()}
      onClick={() => setPath(place.path)}
    >
      {icon}
      <span>{place.name}</span>
    </button>
  );

  return (
    <Dialog
      title={props.question.title}
      class="folders"
      onClose={() => props.question.answer(null)}
    >
      <nav aria-label="Places">
        <For each={places()}>{(place) => entry(place, <HardDrive />)}</For>
      </nav>
      <div class="trail">
        <For each={listing()?.trail}>
          {(place) => (
            <button type="button" class="quiet" onClick={() => setPath(place.path)}>
              {place.name}
            </button>
          )}
        </For>
      </div>
      <div class="listing" role="group" aria-label="Folders">
        <For
          each={listing()?.folders}
          fallback={<p class="hint">{listing() ? "No folders inside." : (answer() as string)}</p>}
        >
          {(place) => entry(place, <Folder />)}
        </For>
      </div>
      <footer>
        <Show when={listing()} fallback={<small />}>
          {(it) => (
            <small>
              {joined(
                count(it().folders.length, "folder"),
                it().videos && count(it().videos, "video file"),
              )}
            </small>
          )}
        </Show>
        <button
          type="button"
          class="primary"
          disabled={!listing() || answer.loading}
          onClick={() => props.question.answer(path()!)}
        >
          <span>{`${props.question.action} ${listing()?.trail.at(-1)?.name ?? ""}`}</span>
        </button>
      </footer>
    </Dialog>
  );
}
