/** What V adds, and when it must ask first. */

import { createSignal } from "solid-js";
import type { ClipInfo, Mark } from "../api/types";
import { currentCutChoice } from "../state/cutChoice";
import { queryInForce, total } from "../state/results";
import { selected } from "../state/selection";
import { targetStringOut } from "../state/stringOuts";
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
  /** Without one, it is the list or the selection. */
  piece?: Piece;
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

/** A whole list is never added without a look at how long it is. */
export function addClips(mustAsk: boolean): void {
  const target = targetStringOut();
  if (total() === 0) say("There are no clips to add.");
  else if (mustAsk || !target || selected().size === 0) setAdding({});
  else attempt(addTo(target, currentCutChoice({ onlySelected: true })));
}
