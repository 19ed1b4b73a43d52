import FolderPlus from "lucide-solid/icons/folder-plus";
import HardDrive from "lucide-solid/icons/hard-drive";
import { createEffect, createSignal, For, type JSX, on, onMount, Show } from "solid-js";
import type { Listing } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import type { FolderQuestion } from "../state/folders";
import { createPicker, type Picker } from "../state/picker";
import { count, fileName, joined, number } from "../text/format";
import { meantPath } from "../text/paths";
import { FolderList } from "./FolderList";

const inWords = ({ folders, unlisted, videos }: Listing): string =>
  joined(
    count(folders.length, "folder"),
    unlisted && `${number(unlisted)} more not listed`,
    videos && count(videos, "video or sound file"),
  );

export function FolderDialog(props: { question: FolderQuestion }): JSX.Element {
  const picker = createPicker();
  const { places, listing, here, typed, isBusy } = picker;
  const [isNaming, setNaming] = createSignal(false);
  let list!: HTMLElement;

  const toList = (): void => {
    setNaming(false);
    picker.dismissProblem();
    list.focus();
  };
  const open = (path: string): void => {
    toList();
    void picker.open(path);
  };
  // Naming ends when the folder is made, and when another path is typed.
  createEffect(on(listing, () => isNaming() && toList()));
  createEffect(on(typed, () => setNaming(false)));

  /** A path that is typed is the one that is meant, whether or not it has been entered. */
  const chosenName = (text = typed()): string =>
    text === undefined
      ? (here()?.name ?? "")
      : fileName(meantPath(text, places()[0]?.path ?? "~").replace(/(.)[/\\]+$/, "$1"));
  const canChoose = (text = typed()): boolean =>
    !isNaming() && (text === undefined ? !!here() && !isBusy() : text.trim() !== "");
  const choose = async (): Promise<void> => {
    const folder = await picker.openTyped();
    if (folder) props.question.answer(folder.path);
  };

  return (
    <Dialog
      title={props.question.title}
      class="folders"
      onClose={() => props.question.answer(null)}
    >
      <PathField picker={picker} toList={toList} />
      <nav aria-label="Places">
        <For each={places()}>
          {(place) => (
            <button
              type="button"
              class="entry"
              title={place.path}
              aria-pressed={place.path === here()?.path}
              onClick={() => open(place.path)}
            >
              <HardDrive />
              <span>{place.name}</span>
            </button>
          )}
        </For>
      </nav>
      <section>
        <div class="trail">
          <For each={listing()?.trail}>
            {(place) => (
              <button
                type="button"
                class="quiet"
                title={place.path}
                tabindex={-1}
                onClick={() => open(place.path)}
              >
                <span>{place.name}</span>
              </button>
            )}
          </For>
        </div>
        <FolderList picker={picker} ref={(element) => (list = element)} />
        <Show when={isNaming()}>
          <NewFolder picker={picker} onCancel={toList} />
        </Show>
        <Problem reason={picker.problem()} />
      </section>
      <footer>
        <button
          type="button"
          disabled={!here() || isNaming() || typed() !== undefined}
          onClick={() => setNaming(true)}
        >
          <FolderPlus /> New folder
        </button>
        <small>{listing() && inWords(listing()!)}</small>
        <button type="button" class="primary" disabled={!canChoose()} onClick={choose}>
          <span>{`${props.question.action} ${chosenName()}`}</span>
        </button>
      </footer>
    </Dialog>
  );
}

function PathField(props: { picker: Picker; toList: () => void }): JSX.Element {
  const { here, typed, type, openTyped } = props.picker;
  let field!: HTMLInputElement;
  // So that a path which is pasted takes its place.
  createEffect(on(here, () => typed() === undefined && field.matches(":focus") && field.select()));
  const enter = async (event: SubmitEvent): Promise<void> => {
    event.preventDefault();
    if ((await openTyped()) && typed() === undefined) props.toList();
  };
  return (
    <form class="path" onSubmit={enter}>
      <input
        ref={field}
        aria-label="Path"
        placeholder="Type or paste a folder’s path"
        autofocus
        autocomplete="off"
        spellcheck={false}
        value={typed() ?? here()?.path ?? ""}
        onInput={(event) => type(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== "ArrowDown") return;
          event.preventDefault();
          props.toList();
        }}
      />
    </form>
  );
}

function NewFolder(props: { picker: Picker; onCancel: () => void }): JSX.Element {
  let field!: HTMLInputElement;
  onMount(() => field.focus());
  const make = (event: SubmitEvent): void => {
    event.preventDefault();
    field.focus();
    void props.picker.makeFolder(field.value);
  };
  return (
    <form class="new-folder" onSubmit={make}>
      <input
        ref={field}
        aria-label="Name of the new folder"
        placeholder="Name of the new folder"
        onKeyDown={(event) => {
          if (event.key !== "Escape") return;
          event.preventDefault();
          props.onCancel();
        }}
        autocomplete="off"
        spellcheck={false}
      />
      <button type="submit" disabled={props.picker.isBusy()}>
        Create
      </button>
      <button type="button" class="quiet" onClick={() => props.onCancel()}>
        Cancel
      </button>
    </form>
  );
}
