import Folder from "lucide-solid/icons/folder";
import { createEffect, createMemo, createSignal, For, type JSX, on, Show } from "solid-js";
import type { Picker } from "../state/picker";

/** Day 2 before Day 10, whatever their case. */
const naturally = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" }).compare;
/** Letters that follow each other within this time spell one name. */
const SPELLING_MS = 1000;
const ROWS_A_PAGE = 10;

/** The folders in the picker's folder. It is one stop for Tab, and the arrows move in it. */
export function FolderList(props: {
  picker: Picker;
  ref: (list: HTMLElement) => void;
}): JSX.Element {
  const { listing, here, open, isBusy } = props.picker;
  const folders = createMemo(() =>
    (listing()?.folders ?? []).toSorted((a, b) => naturally(a.name, b.name)),
  );
  const [cursor, setCursor] = createSignal(-1);
  const id = (index: number): string => `folder-${index}`;
  let list!: HTMLDivElement;
  let spelt = { text: "", at: 0 };

  createEffect(
    on(listing, () => {
      list.scrollTop = 0;
      spelt = { text: "", at: 0 };
      setCursor(-1);
    }),
  );

  function point(index: number): void {
    setCursor(Math.min(Math.max(index, 0), folders().length - 1));
    document.getElementById(id(cursor()))?.scrollIntoView({ block: "nearest" });
  }
  function pointAt(isIt: (folder: { name: string }) => boolean): void {
    const index = folders().findIndex(isIt);
    if (index >= 0) point(index);
  }
  function goIn(): void {
    const folder = folders()[cursor()];
    if (folder) void open(folder.path);
  }
  async function goUp(): Promise<void> {
    const [left, parent] = [here(), listing()?.trail.at(-2)];
    if (parent && (await open(parent.path))) pointAt((it) => it.name === left?.name);
  }
  function spell({ key, timeStamp }: KeyboardEvent): void {
    const text = (timeStamp - spelt.at < SPELLING_MS ? spelt.text : "") + key;
    spelt = { text, at: timeStamp };
    pointAt((it) => naturally(it.name.slice(0, text.length), text) === 0);
  }

  const keys: Record<string, () => unknown> = {
    ArrowDown: () => point(cursor() + 1),
    ArrowUp: () => point(cursor() - 1),
    PageDown: () => point(cursor() + ROWS_A_PAGE),
    PageUp: () => point(cursor() - ROWS_A_PAGE),
    Home: () => point(0),
    End: () => point(Infinity),
    Enter: goIn,
    ArrowRight: goIn,
    ArrowLeft: goUp,
    Backspace: goUp,
  };
  function press(event: KeyboardEvent): void {
    const action = event.key.length === 1 ? spell : keys[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action(event);
  }

  return (
    <div
      ref={(element) => props.ref((list = element))}
      class="listing"
      role="group"
      aria-label="Folders"
      aria-busy={isBusy()}
      aria-activedescendant={cursor() < 0 ? undefined : id(cursor())}
      tabindex={0}
      onKeyDown={press}
    >
      <For
        each={folders()}
        fallback={
          <Show when={listing()}>
            <p class="hint">No folders inside.</p>
          </Show>
        }
      >
        {(folder, index) => (
          <button
            type="button"
            id={id(index())}
            classList={{ entry: true, cursor: index() === cursor() }}
            title={folder.path}
            tabindex={-1}
            onClick={() => {
              // This button is about to go, and would take the focus with it.
              list.focus();
              void open(folder.path);
            }}
          >
            <Folder />
            <span>{folder.name}</span>
          </button>
        )}
      </For>
    </div>
  );
}
