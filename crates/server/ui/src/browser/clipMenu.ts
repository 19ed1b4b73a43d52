import { askToAnalyse } from "../analysis/actions";
import type { ClipInfo } from "../api/types";
import { askToVerifySelection } from "../checks/actions";
import { openCorrections } from "../corrections/actions";
import { askForCollection, askForKeywords, askForNote, edit } from "../log/actions";
import { showMenu } from "../parts/Menu";
import { askToPair, unpair } from "../sound/actions";
import { hasSoundFiles } from "../sound/filters";
import { askToSync } from "../sound/syncing";
import { copyPath, reveal } from "../state/files";
import { setLayout } from "../state/layout";
import { about } from "../state/library";
import { openViewer } from "../state/selecting";
import { focused, selected } from "../state/selection";
import { addClips } from "../stringout/adding";
import { count, pathOf, stars } from "../text/format";

/** It acts on the selection, of which `clip` is one. */
export function showClipMenu(at: { x: number; y: number }, clip: ClipInfo): void {
  const isOne = selected().size === 1;
  const ofAll = isOne ? "" : ` of ${count(selected().size, "clip")}`;
  showMenu(at, [
    [{ label: "Open", keys: "Enter", act: () => openViewer(clip.id!) }],
    [5, 4, 3, 2, 1, 0].map((rating) => ({
      label: stars(rating) || "No rating",
      keys: `${rating}`,
      act: () => edit({ rating }),
    })),
    [
      { label: "Keywords…", keys: "W", act: askForKeywords },
      { label: "Note…", keys: "N", act: askForNote },
      { label: "Add to a collection…", keys: "C", act: askForCollection },
      { label: "Correct reel, timecode, date…", keys: "R", act: openCorrections },
      { label: "Add to a string-out…", keys: "Shift+V", act: () => addClips(true) },
    ],
    [
      hasSoundFiles() && { label: "Sync sound…", keys: "Y", act: askToSync },
      hasSoundFiles() &&
        isOne &&
        clip.codec !== null && { label: "Pair with a take…", keys: "Shift+Y", act: askToPair },
      clip.synced_sound && { label: "Unpair", act: unpair },
    ],
    [
      { label: `Make proxies${ofAll}…`, keys: "P", act: () => setLayout("dialog", "proxies") },
      { label: "Analyse…", keys: "Shift+A", act: askToAnalyse },
      { label: "Verify…", act: askToVerifySelection },
      { label: "Set a LUT…", keys: "U", act: () => setLayout("dialog", "lut") },
      { label: "Export…", act: () => setLayout("dialog", "export-selected") },
      { label: "Render or trim…", act: () => setLayout("dialog", "media-selected") },
    ],
    [
      isOne && { label: "Copy the path", act: () => copyPath(pathOf(clip)) },
      isOne && about()?.desktop && { label: "Show in the file manager", act: () => reveal(clip) },
    ],
  ]);
}

/** Where a menu goes that a key has asked for. */
export function cursorPoint(): { x: number; y: number } | undefined {
  const box = document.querySelector(".browser [aria-current=true]")?.getBoundingClientRect();
  return box && { x: box.left + 40, y: box.top + 20 };
}

export function showCursorMenu(): void {
  const at = cursorPoint();
  if (at && focused()) showClipMenu(at, focused()!.clip);
}
