/** Going to another list, order or view. */

import { batch } from "solid-js";
import type { AnalysisKind } from "../api/types";
import { shareWords } from "../text/query";
import { setLayout, type View } from "./layout";
import { revealCursor, setSpot, setTopMoment, spot } from "./scroll";
import {
  type Example,
  example,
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
export function goTo(wantedFolder: Folder | undefined, text: string, like?: Example): void {
  batch(() => {
    // They would otherwise hide what a new search finds.
    if (!shareWords(typed(), text)) {
      setLayout("allMoments", false);
      setMomentKind(undefined);
    }
    setFolder(wantedFolder);
    setTyped(text);
    setExample(like);
    searchAgain();
    clearSelection();
    setLayout("stringOut", null);
    setSpot({ top: 0 });
    setTopMoment(0);
  });
}

/** Finds the moments that look like a frame, in the open folder. Without one, it ends that. */
export const searchLike = (frame: Example | undefined, text = ""): void =>
  goTo(folder(), text, frame);

export function showKind(kind: AnalysisKind | undefined): void {
  batch(() => {
    setMomentKind(kind);
    setTopMoment(0);
    if (momentChoice()) clearSelection();
  });
}

export const searchFor = (text: string): void => searchLike(example(), text);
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

export function showView(view: View): void {
  if (example()) searchLike(undefined, typed());
  revealCursor();
  setLayout({ view, allMoments: false, viewer: false, stringOut: null });
}
