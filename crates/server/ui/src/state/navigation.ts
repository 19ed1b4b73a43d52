/** Going to another list, order or view. */

import { batch } from "solid-js";
import { setLayout } from "./layout";
import { revealCursor, setSpot, spot } from "./scroll";
import {
  type Folder,
  folder,
  newHold,
  setFolder,
  setHold,
  setSort,
  setTyped,
  typed,
} from "./search";
import { clearSelection, cursor } from "./selection";

/** It starts at its top, with nothing selected and nothing held. */
export function goTo(wantedFolder: Folder | undefined, text: string): void {
  batch(() => {
    setFolder(wantedFolder);
    setTyped(text);
    searchAgain();
    clearSelection();
    setLayout("stringOut", null);
    setSpot({ top: 0 });
  });
}

export const searchFor = (text: string): void => goTo(folder(), text);
export const openFolder = (wanted?: Folder): void => goTo(wanted, typed());

/** Lets go of the clips that stayed only because they were logged. */
export const searchAgain = (): void => void setHold(newHold());

/** The view follows the cursor to its new place. */
export function sortBy(key: string): void {
  const id = cursor();
  batch(() => {
    setSort(key);
    setSpot({ top: 0, cursor: id ? { id, downPx: spot().cursor?.downPx ?? 0 } : undefined });
  });
}

export function showView(view: "grid" | "table"): void {
  revealCursor();
  setLayout({ view, viewer: false, stringOut: null });
}
