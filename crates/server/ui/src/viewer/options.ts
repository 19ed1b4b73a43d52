/** How clips are shown and heard. These last from clip to clip. */

import { createSignal } from "solid-js";
import type { ClipInfo, SoundInfo } from "../api/types";

export const [isMuted, setMuted] = createSignal(false);
export const [isCameraHeard, setCameraHeard] = createSignal(false);
export const [isLutOn, setLutOn] = createSignal(true);
export const [isZoomed, setZoomed] = createSignal(false);
export const [isFullScreen, setFullScreen] = createSignal(false);

/** What to add to a request for a clip's picture. */
export const lookOf = (clip: ClipInfo): Record<string, boolean> =>
  clip.lut_id !== null && !isLutOn() ? { lut: false } : {};

export const toggleCameraSound = (): unknown => setCameraHeard(!isCameraHeard());

/** A picture's synced sound, if that is what plays. */
export const heardPair = ({ synced_sound: pair }: ClipInfo): SoundInfo | undefined =>
  pair?.status === "online" && !isCameraHeard() ? pair : undefined;

/** What to add to a request for a clip's preview, so that it has the sound that the page shows. */
export const soundOf = (clip: ClipInfo): Record<string, boolean> =>
  heardPair(clip) ? {} : { camera_sound: true };

/** Changes when a preview would have other sound. */
export const soundKeyOf = (clip: ClipInfo): string =>
  `${heardPair(clip)?.id} ${heardPair(clip)?.offset_s}`;

/** The whole page fills the screen, so that dialogs still show and the next clip can follow. */
export function showFullScreen(isWanted: boolean): void {
  setFullScreen(isWanted);
  // If the browser refuses, the viewer still fills the window.
  if (isWanted) document.documentElement.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) void document.exitFullscreen();
}

document.addEventListener("fullscreenchange", () => setFullScreen(!!document.fullscreenElement));
