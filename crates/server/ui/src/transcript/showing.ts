import { type Accessor, createMemo } from "solid-js";
import type { ClipInfo } from "../api/types";
import { createPreference } from "../state/preferences";
import { createLoader, type Loader } from "./loading";
import { analysisOf } from "./Status";

/** Until the user says, it shows for the clips that have something to put in it. */
const [choice, remember] = createPreference<{ isShown?: boolean }>("transcript", {});

/** The next clip is taken to be like the last until it is known, or the picture would jump. */
let wasWorthShowing = false;

export interface Showing {
  loader: Loader;
  isShown: Accessor<boolean>;
  toggle: () => void;
}

export function createShowing(clip: ClipInfo): Showing {
  const loader = createLoader(clip.id!, () => choice().isShown !== false);
  const isWorthShowing = createMemo((wasForThisClip: boolean) => {
    const transcript = loader.transcript();
    if (!transcript) return false;
    const isHeard = !!clip.audio_channels && (transcript.is_whole || !!analysisOf(clip));
    return (wasWorthShowing = wasForThisClip || isHeard || transcript.words.length > 0);
  }, false);
  const isShown = (): boolean =>
    choice().isShown ?? (loader.transcript() ? isWorthShowing() : wasWorthShowing);
  return { loader, isShown, toggle: () => remember({ isShown: !isShown() }) };
}
