/** The keys of the library. The viewer and a string-out add their own. */

import { askToAnalyse } from "./analysis/actions";
import { showCursorMenu } from "./browser/clipMenu";
import { openCorrections } from "./corrections/actions";
import type { Keymap } from "./input/keyboard";
import { askForCollection, askForKeywords, askForNote, edit, step } from "./log/actions";
import { typeScene } from "./log/Fields";
import {
  addChosenMoments,
  findLike,
  leaveMoments,
  showCursorMomentMenu,
  toggleAllMoments,
} from "./moments/actions";
import { askToOffload } from "./offload/actions";
import { askToPair } from "./sound/actions";
import { askToSync } from "./sound/syncing";
import {
  chooseAllMoments,
  moveByMoments,
  moveToLastMoment,
  moveToMoment,
  openMoment,
} from "./state/choosing";
import { hasCuts, isAtMoments } from "./state/cutChoice";
import { addFolder } from "./state/folders";
import { layout, setLayout, toggle } from "./state/layout";
import { areClipsCovered, momentTotal } from "./state/moments";
import { showView } from "./state/navigation";
import { total } from "./state/results";
import { topMoment } from "./state/scroll";
import { moveBy, moveTo, openViewer, selectAll } from "./state/selecting";
import { clearSelection, focused, focusedMoment, selected } from "./state/selection";
import { say } from "./state/toasts";
import { addClips } from "./stringout/adding";

const focusSearch = (): void => document.querySelector<HTMLInputElement>("[type=search]")?.select();

function handOver(event: KeyboardEvent): void {
  if (hasCuts()) setLayout("dialog", event.shiftKey ? "media" : "export");
  else if (isAtMoments()) say("V puts moments in a string-out, which can be exported or rendered.");
}

const everywhere: Keymap = {
  "/": focusSearch,
  "Mod+f": focusSearch,
  "?": () => setLayout("dialog", "keys"),
  a: (event) => (event.shiftKey ? askToAnalyse() : addFolder()),
  b: () => toggle("sidebar"),
  i: () => toggle("inspector"),
  q: () => toggle("drawer"),
  g: () => showView("grid"),
  t: () => showView("table"),
  s: () => showView("sync"),
  y: (event) => (event.shiftKey ? askToPair() : askToSync()),
  u: () => setLayout("dialog", "lut"),
  ...Object.fromEntries([0, 1, 2, 3, 4, 5].map((rating) => [rating, () => edit({ rating })])),
  w: askForKeywords,
  n: askForNote,
  c: askForCollection,
  d: typeScene,
  r: openCorrections,
  "Mod+z": (event) => step(event.shiftKey ? "redo" : "undo"),
  e: handOver,
  p: () => selected().size > 0 && setLayout("dialog", "proxies"),
};

const move = (places: () => number) => (event: KeyboardEvent) => moveBy(places(), event.shiftKey);

/** From the last row of clips, it goes on to the moments below them. */
function moveDown(event: KeyboardEvent): void {
  const rowOf = (place = NaN): number => Math.floor(place / layout.columns);
  const isLast = rowOf(focused()?.index) === rowOf(total() - 1);
  if (isLast && !event.shiftKey && momentTotal() > 0) moveToMoment(topMoment());
  else moveBy(layout.columns, event.shiftKey);
}

const browsing: Keymap = {
  ...everywhere,
  ArrowLeft: move(() => -1),
  ArrowRight: move(() => 1),
  ArrowUp: move(() => -layout.columns),
  ArrowDown: moveDown,
  PageUp: move(() => -layout.columns * layout.rows),
  PageDown: move(() => layout.columns * layout.rows),
  Home: (event) => moveTo(0, event.shiftKey),
  End: (event) => moveTo(total() - 1, event.shiftKey),
  "Mod+a": selectAll,
  Escape: clearSelection,
  Enter: () => openViewer(),
  " ": () => openViewer(),
  v: (event) => event.repeat || addClips(event.shiftKey),
  m: toggleAllMoments,
  o: askToOffload,
  ContextMenu: showCursorMenu,
};

const moveAmongMoments = (places: () => number) => (event: KeyboardEvent) =>
  moveByMoments(places(), event.shiftKey);

function moveUpFromMoment(event: KeyboardEvent): void {
  const isFirstRow = (focusedMoment()?.place ?? NaN) < layout.momentColumns;
  if (isFirstRow && !event.shiftKey && !areClipsCovered()) moveTo(total() - 1);
  else moveByMoments(-layout.momentColumns, event.shiftKey);
}

const amongMoments: Keymap = {
  ...everywhere,
  ArrowLeft: moveAmongMoments(() => -1),
  ArrowRight: moveAmongMoments(() => 1),
  ArrowUp: moveUpFromMoment,
  ArrowDown: moveAmongMoments(() => layout.momentColumns),
  PageUp: moveAmongMoments(() => -layout.momentColumns * layout.momentRows),
  PageDown: moveAmongMoments(() => layout.momentColumns * layout.momentRows),
  Home: (event) => moveToMoment(0, event.shiftKey),
  End: (event) => moveToLastMoment(event.shiftKey),
  "Mod+a": () => chooseAllMoments(),
  Escape: leaveMoments,
  Enter: () => openMoment(),
  " ": () => openMoment(),
  v: (event) => event.repeat || addChosenMoments(event.shiftKey),
  f: (event) => event.shiftKey && findLike(),
  m: toggleAllMoments,
  o: askToOffload,
  ContextMenu: showCursorMomentMenu,
};

export function shortcuts(): Keymap {
  if (layout.viewer || layout.stringOut) return everywhere;
  return isAtMoments() ? amongMoments : browsing;
}
