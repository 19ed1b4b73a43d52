/** What V adds, and when it must ask first. */

import { createSignal } from "solid-js";
import type { ClipInfo, Mark } from "../api/types";
import { currentCutChoice } from "../state/cutChoice";
import type { Hit } from "../state/moments";
import { createPreference } from "../state/preferences";
import { queryInForce, total } from "../state/results";
import { selected } from "../state/selection";
import { targetStringOut } from "../state/stringOuts";
import { fpsOf, framesOf } from "../state/timelines";
import { attempt, say } from "../state/toasts";
import { addTo } from "./changes";

/** One clip, or a select of it. */
export interface Piece {
  clip: ClipInfo;
  select: Mark | undefined;
}

/** How much of each clip of a list to add. */
export type Part = "marks" | "selects" | "whole";

export interface Adding {
  /** Without one or the other, it is the list or the selection. */
  piece?: Piece;
  moments?: Hit[];
  /** What was asked for last time, if that was refused. */
  refused?: { name: string; part: Part; onlySelected: boolean; problem: string };
}

/** What the dialog is open for. */
export const [adding, setAdding] = createSignal<Adding>();

export const additionOf = ({ clip, select }: Piece) => ({
  clips: [clip.id!],
  q: queryInForce(),
  ...(select ? { select } : { whole: true }),
});

export function addPiece(piece: Piece, mustAsk: boolean): void {
  const target = targetStringOut();
  if (mustAsk || !target) setAdding({ piece });
  else attempt(addTo(target, Promise.resolve(additionOf(piece))));
}

/** As a marker comes with. */
const MARGIN_S = 2;

/** A word or two makes too short a cut to watch. */
export const [momentOptions, setMomentOptions] = createPreference("moments", { hasMargins: false });

export const additionOfMoments = (moments: Hit[]) => ({
  moments: moments.map(({ clip, first_frame, last_frame, text }) => {
    const margin = momentOptions().hasMargins ? Math.round(MARGIN_S * fpsOf(clip)) : 0;
    return {
      clip: clip.id!,
      frame: Math.max(0, first_frame - margin),
      last_frame: Math.max(last_frame, Math.min(last_frame + margin, framesOf(clip) - 1)),
      text: text ?? "",
    };
  }),
  q: queryInForce(),
});

export function addMoments(moments: Hit[], mustAsk: boolean): void {
  const target = targetStringOut();
  if (moments.length === 0) say("There are no moments to add.");
  else if (mustAsk || !target) setAdding({ moments });
  else attempt(addTo(target, Promise.resolve(additionOfMoments(moments))));
}

/** A whole list is never added without a look at how long it is. */
export function addClips(mustAsk: boolean): void {
  const target = targetStringOut();
  if (total() === 0) say("There are no clips to add.");
  else if (mustAsk || !target || selected().size === 0) setAdding({});
  else attempt(addTo(target, currentCutChoice({ onlySelected: true })));
}
