/** Going to another list, order or view. */

import { batch } from "solid-js";
import type { AnalysisKind } from "../api/types";
import { setLayout } from "./layout";
import { revealCursor, setSpot, setTopMoment, spot } from "./scroll";
import {
  type Example,
  type Folder,
  folder,
  newHold,
  setExample,
  setFolder,
  setHold,
  setMomentKind,
  setSort,
  setTyped,
  typed,
} from "./search";
import { clearSelection, cursor, momentChoice } from "./selection";

/** It starts at its top, with nothing selected and nothing held. */
export function goTo(wantedFolder: Folder | undefined, text: string): void {
  batch(() => {
    setFolder(wantedFolder);
    setTyped(text);
    searchAgain();
    clearSelection();
    setLayout("stringOut", null);
    setSpot({ top: 0 });
    setTopMoment(0);
    // They would otherwise hide what the next search finds.
    if (text === "") {
      setLayout("allMoments", false);
      setMomentKind(undefined);
    }
  });
}

/** Finds the moments that look like a frame, in the open folder. Without one, it ends that. */
export function searchLike(frame: Example | undefined, text = ""): void {
  batch(() => {
    setExample(frame);
    searchFor(text);
  });
}

export function showKind(kind: AnalysisKind | undefined): void {
  batch(() => {
    setMomentKind(kind);
    setTopMoment(0);
    if (momentChoice()) clearSelection();
  });
}

export const searchFor = (text: string): void => goTo(folder(), text);
export const openFolder = (wanted?: Folder): void => goTo(wanted, typed());

/** Lets go of the clips that stayed only because they were logged. */
export const searchAgain = (): void => void setHold(newHold());

/** The view follows the cursor to its new place. */
export function sortBy(key: string): void {
  const id = momentChoice() ? undefined : cursor();
  batch(() => {
    setSort(key);
    setSpot({ top: 0, cursor: id ? { id, downPx: spot().cursor?.downPx ?? 0 } : undefined });
  });
}

export function showView(view: "grid" | "table"): void {
  revealCursor();
  setLayout({ view, allMoments: false, viewer: false, stringOut: null });
}
