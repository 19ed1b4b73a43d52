/** What can be done with the moments that a search has found. */

import { cursorPoint } from "../browser/clipMenu";
import { showMenu } from "../parts/Menu";
import { chooseAllMoments, chosenHits, moveToMoment, openMoment } from "../state/choosing";
import { copyPath } from "../state/files";
import { layout, setLayout } from "../state/layout";
import { areMomentsShown, hitAt, isSeeking } from "../state/moments";
import { searchLike } from "../state/navigation";
import { topMoment } from "../state/scroll";
import { example } from "../state/search";
import { clearSelection, focusedMoment, momentChoice } from "../state/selection";
import { say } from "../state/toasts";
import { addMoments } from "../stringout/adding";
import { count, pathOf } from "../text/format";

/** With none chosen it chooses them all, and asks. */
export function addChosenMoments(mustAsk: boolean): void {
  if (momentChoice()) addMoments(chosenHits(), mustAsk);
  else chooseAllMoments(() => addMoments(chosenHits(), true));
}

export function findLike(hit = focusedMoment()?.hit): void {
  if (!hit) say("Choose a moment first, or go to a frame in the viewer.");
  else if (hit.clip.codec === null) say("That clip has no picture.");
  else searchLike({ id: hit.id, frame: hit.frame });
}

export function toggleAllMoments(): void {
  if (!areMomentsShown() && !isSeeking()) return say("Search for something that is said or seen.");
  setLayout("allMoments", !layout.allMoments);
  if (layout.allMoments && !momentChoice()) moveToMoment(topMoment());
}

/** A step at a time, back to the clips. */
export function leaveMoments(): void {
  if (momentChoice()) clearSelection();
  else if (example()) searchLike(undefined);
  else setLayout("allMoments", false);
}

/** It acts on those that are chosen, of which the one at `place` is one. */
export function showMomentMenu(at: { x: number; y: number }, place: number): void {
  const [hit, chosen] = [hitAt(place)!, chosenHits().length];
  const what = chosen === 1 ? "" : ` ${count(chosen, "moment")}`;
  showMenu(at, [
    [
      { label: "Open", keys: "Enter", act: () => openMoment(place) },
      hit.clip.codec !== null && {
        label: "More like this",
        keys: "Shift+F",
        act: () => findLike(hit),
      },
    ],
    [{ label: `Add${what} to a string-out…`, keys: "Shift+V", act: () => addChosenMoments(true) }],
    [chosen === 1 && { label: "Copy the path", act: () => copyPath(pathOf(hit.clip)) }],
  ]);
}

export function showCursorMomentMenu(): void {
  const [at, focus] = [cursorPoint(), focusedMoment()];
  if (at && focus) showMomentMenu(at, focus.place);
}
