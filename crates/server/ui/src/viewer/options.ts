/** How clips are shown and heard. These last from clip to clip. */

import { createSignal } from "solid-js";
import type { ClipInfo } from "../api/types";

export const [isMuted, setMuted] = createSignal(false);
export const [isLutOn, setLutOn] = createSignal(true);
export const [isZoomed, setZoomed] = createSignal(false);
export const [isFullScreen, setFullScreen] = createSignal(false);

/** What to add to a request for a clip's picture. */
export const lookOf = (clip: ClipInfo): Record<string, boolean> =>
  clip.lut_id !== null && !isLutOn() ? { lut: false } : {};

/** The whole page fills the screen, so that dialogs still show and the next clip can follow. */
export function showFullScreen(isWanted: boolean): void {
  setFullScreen(isWanted);
  // If the browser refuses, the viewer still fills the window.
  if (isWanted) document.documentElement.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) void document.exitFullscreen();
}

document.addEventListener("fullscreenchange", () => setFullScreen(!!document.fullscreenElement));
