import { askForCollection, askForKeywords, askForNote, edit, step } from "./log/actions";
import { addFolder } from "./state/folders";
import { layout, setLayout, toggle } from "./state/layout";
import { total } from "./state/results";
import { clearSelection, focused, moveFocus, selectAll, selected } from "./state/selection";

export type Keymap = Record<string, (event: KeyboardEvent) => unknown>;

/** Runs the key's action, unless the key belongs to a field, a dialog, a button or the browser. */
export function dispatch(event: KeyboardEvent, keymap: Keymap): void {
  const target = event.target as HTMLElement;
  const isTaken =
    target.closest("input, select, dialog") ??
    (["Enter", " "].includes(event.key) && target.matches("button:focus-visible, a:focus-visible"));
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const action = keymap[event.ctrlKey || event.metaKey ? `Mod+${key}` : key];
  if (action && !isTaken && !event.altKey && !event.defaultPrevented) {
    event.preventDefault();
    action(event);
  }
}

const focusSearch = (): void => document.querySelector<HTMLInputElement>("[type=search]")?.select();

const everywhere: Keymap = {
  "/": focusSearch,
  "Mod+f": focusSearch,
  "?": () => setLayout("dialog", "keys"),
  a: addFolder,
  b: () => toggle("sidebar"),
  i: () => toggle("inspector"),
  q: () => toggle("drawer"),
  g: () => setLayout({ view: "grid", viewer: false }),
  t: () => setLayout({ view: "table", viewer: false }),
  u: () => setLayout("dialog", "lut"),
  ...Object.fromEntries([0, 1, 2, 3, 4, 5].map((rating) => [rating, () => edit({ rating })])),
  w: askForKeywords,
  n: askForNote,
  c: askForCollection,
  "Mod+z": (event) => step(event.shiftKey ? "redo" : "undo"),
  e: () => total() > 0 && setLayout("dialog", "export"),
  p: () => selected().size > 0 && setLayout("dialog", "proxies"),
};

/** The first move only takes up the first clip. */
const move = (by: () => number) => (event: KeyboardEvent) =>
  moveFocus(focused() ? focused()!.index + by() : 0, event.shiftKey);
const open = (): unknown => focused() && setLayout("viewer", true);

const browsing: Keymap = {
  ArrowLeft: move(() => -1),
  ArrowRight: move(() => 1),
  ArrowUp: move(() => -layout.columns),
  ArrowDown: move(() => layout.columns),
  PageUp: move(() => -layout.columns * layout.rows),
  PageDown: move(() => layout.columns * layout.rows),
  Home: (event) => moveFocus(0, event.shiftKey),
  End: (event) => moveFocus(total() - 1, event.shiftKey),
  "Mod+a": selectAll,
  Escape: clearSelection,
  Enter: open,
  " ": open,
};

export function listenForKeys(): void {
  window.addEventListener("keydown", (event) =>
    dispatch(event, layout.viewer ? everywhere : { ...everywhere, ...browsing }),
  );
}
