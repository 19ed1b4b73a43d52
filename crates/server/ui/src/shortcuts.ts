/** The keys of the library. The viewer and a string-out add their own. */

import { showCursorMenu } from "./browser/clipMenu";
import { openCorrections } from "./corrections/actions";
import type { Keymap } from "./input/keyboard";
import { askForCollection, askForKeywords, askForNote, edit, step } from "./log/actions";
import { typeScene } from "./log/Fields";
import { hasCuts } from "./state/cutChoice";
import { addFolder } from "./state/folders";
import { layout, setLayout, toggle } from "./state/layout";
import { showView } from "./state/navigation";
import { total } from "./state/results";
import { moveBy, moveTo, openViewer, selectAll } from "./state/selecting";
import { clearSelection, selected } from "./state/selection";
import { addClips } from "./stringout/adding";

const focusSearch = (): void => document.querySelector<HTMLInputElement>("[type=search]")?.select();

const everywhere: Keymap = {
  "/": focusSearch,
  "Mod+f": focusSearch,
  "?": () => setLayout("dialog", "keys"),
  a: addFolder,
  b: () => toggle("sidebar"),
  i: () => toggle("inspector"),
  q: () => toggle("drawer"),
  g: () => showView("grid"),
  t: () => showView("table"),
  u: () => setLayout("dialog", "lut"),
  ...Object.fromEntries([0, 1, 2, 3, 4, 5].map((rating) => [rating, () => edit({ rating })])),
  w: askForKeywords,
  n: askForNote,
  c: askForCollection,
  d: typeScene,
  r: openCorrections,
  "Mod+z": (event) => step(event.shiftKey ? "redo" : "undo"),
  e: (event) => hasCuts() && setLayout("dialog", event.shiftKey ? "media" : "export"),
  p: () => selected().size > 0 && setLayout("dialog", "proxies"),
};

const move = (places: () => number) => (event: KeyboardEvent) => moveBy(places(), event.shiftKey);

const browsing: Keymap = {
  ...everywhere,
  ArrowLeft: move(() => -1),
  ArrowRight: move(() => 1),
  ArrowUp: move(() => -layout.columns),
  ArrowDown: move(() => layout.columns),
  PageUp: move(() => -layout.columns * layout.rows),
  PageDown: move(() => layout.columns * layout.rows),
  Home: (event) => moveTo(0, event.shiftKey),
  End: (event) => moveTo(total() - 1, event.shiftKey),
  "Mod+a": selectAll,
  Escape: clearSelection,
  Enter: () => openViewer(),
  " ": () => openViewer(),
  v: (event) => event.repeat || addClips(event.shiftKey),
  ContextMenu: showCursorMenu,
};

export const shortcuts = (): Keymap => (layout.viewer || layout.stringOut ? everywhere : browsing);
