import { createSignal, For, type JSX, onCleanup, onMount, Show } from "solid-js";
import { createModal } from "../state/modals";

export interface MenuItem {
  label: string;
  keys?: string;
  act: () => unknown;
}

/** Lines part the groups. What is `false` does not apply, and is left out. */
type Groups = (MenuItem | false | null | undefined)[][];

interface OpenMenu {
  x: number;
  y: number;
  groups: MenuItem[][];
}

const EDGE_PX = 6;

const [menu, setMenu] = createSignal<OpenMenu>();
export { menu };

const close = (): void => setMenu(undefined);

function choose(item: MenuItem): void {
  close();
  item.act();
}

export function showMenu(at: { x: number; y: number }, groups: Groups): void {
  const kept = groups.map((group) => group.filter((item) => !!item));
  setMenu({ x: at.x, y: at.y, groups: kept.filter((group) => group.length > 0) });
}

/** A handler for `contextmenu`. */
export const withMenu =
  (groups: () => Groups) =>
  (event: MouseEvent): void => {
    event.preventDefault();
    showMenu(event, groups());
  };

export function Menu(props: { menu: OpenMenu }): JSX.Element {
  const { x, y, groups } = props.menu;
  let dialog!: HTMLDialogElement;
  createModal(() => dialog, close);
  onMount(() => {
    const within = (at: number, most: number) => `${Math.max(0, Math.min(at, most - EDGE_PX))}px`;
    dialog.style.left = within(x, innerWidth - dialog.offsetWidth);
    dialog.style.top = within(y, innerHeight - dialog.offsetHeight);
  });
  addEventListener("popstate", close);
  onCleanup(() => removeEventListener("popstate", close));

  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const named = groups.flat().find((item) => item.keys === event.key.toUpperCase());
    if (!(step || named) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    if (!step) return choose(named!);
    const items = [...dialog.querySelectorAll("button")];
    const at = items.findIndex((item) => item === document.activeElement);
    items.at(at < 0 ? Math.min(0, step) : (at + step) % items.length)?.focus();
  };
  return (
    <dialog
      ref={dialog}
      class="menu"
      onClick={(event) => event.target === dialog && close()}
      onContextMenu={(event) => {
        event.preventDefault();
        // The menu key sends one too, as it is let go.
        if (event.target === dialog) close();
      }}
      onKeyDown={onKeyDown}
    >
      <div role="menu" tabindex="-1">
        <For each={groups}>
          {(group) => (
            <div role="group">
              <For each={group}>
                {(item) => (
                  <button type="button" role="menuitem" onClick={() => choose(item)}>
                    <span>{item.label}</span>
                    <Show when={item.keys}>
                      <small aria-hidden="true">{item.keys}</small>
                    </Show>
                  </button>
                )}
              </For>
            </div>
          )}
        </For>
      </div>
    </dialog>
  );
}
