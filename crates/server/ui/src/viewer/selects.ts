/** Making selects with I and O, and moving their ends. */

import { type Accessor, createSignal } from "solid-js";
import type { ClipInfo, Mark } from "../api/types";
import { edit } from "../log/actions";
import { whenSaved } from "../log/saving";
import { say } from "../state/toasts";

export type Select = Mark & { last_frame: number };
export type End = "frame" | "last_frame";

export interface Selects {
  /** Where a select has been started, until it is ended. */
  inPoint: Accessor<number | undefined>;
  inHand: () => Select | undefined;
  /** The one in hand, unless the frame is outside it and inside another. */
  meantAt: (frame: number) => Select | undefined;
  /** Leaves none in hand. */
  letGo: () => void;
  add: (select: Select) => void;
  markIn: (frame: number) => void;
  markOut: (frame: number) => void;
  /** Of a given select, or else of the one that is nearest to the frame. */
  moveEnd: (end: End, frame: number, select?: Select) => void;
}

export const selectsOf = (clip: ClipInfo): Select[] =>
  clip.marks.filter((mark): mark is Select => mark.last_frame !== null);

export const between = (a: number, b: number, text = ""): Select => ({
  frame: Math.min(a, b),
  last_frame: Math.max(a, b),
  text,
});

export const withEnd = (select: Select, end: End, frame: number): Select =>
  between(frame, end === "frame" ? select.last_frame : select.frame, select.text);

const isAt = (a: Select) => (b: Select) => a.frame === b.frame && a.last_frame === b.last_frame;

/** The select that was last made or moved stays in hand, and I and O correct it, as in an editor. */
export function createSelects(clip: Accessor<ClipInfo>): Selects {
  const id = clip().id!;
  const [inPoint, setInPoint] = createSignal<number>();
  let last: Select | undefined;
  /** Where it ended before O last moved that. */
  let formerEnd: number | undefined;

  /** As it is stored, since it may have been reworded. */
  const inHand = (): Select | undefined => last && selectsOf(clip()).find(isAt(last));

  /** Of those that can have that end there. */
  function nearest(end: End, frame: number): Select | undefined {
    const distance = (it: Select) => Math.max(it.frame - frame, frame - it.last_frame, 0);
    const fits = (it: Select) => (end === "frame" ? frame <= it.last_frame : frame >= it.frame);
    return selectsOf(clip())
      .filter(fits)
      .toSorted((a, b) => distance(a) - distance(b))[0];
  }

  function meantAt(frame: number): Select | undefined {
    const covers = (it?: Select) => it && it.frame <= frame && frame <= it.last_frame;
    return [inHand(), ...selectsOf(clip())].find(covers) ?? inHand();
  }

  function put(selects: Select[], replaced?: Select): void {
    // One that lands on another takes its place, and must not wipe its words.
    const worded = selects.map((it) => {
      const texts = [it.text, selectsOf(clip()).find(isAt(it))?.text];
      return { ...it, text: [...new Set(texts.filter(Boolean))].join("\n") };
    });
    edit({ add_marks: worded, remove_marks: replaced ? [replaced] : [] }, [id]);
    [last, formerEnd] = [worded.at(-1), undefined];
    setInPoint(undefined);
  }

  function markIn(frame: number): void {
    const held = inPoint() === undefined ? inHand() : undefined;
    if (!held || frame < held.frame || frame >= held.last_frame) setInPoint(frame);
    // That O came before this I, and was meant for a new select.
    else if (formerEnd !== undefined && frame > formerEnd)
      put([withEnd(held, "last_frame", formerEnd), between(frame, held.last_frame)], held);
    else put([withEnd(held, "frame", frame)], held);
  }

  function markOut(frame: number): void {
    const [held, start] = [inHand(), inPoint()];
    if (start !== undefined) {
      const made = between(start, frame);
      const isCorrection = held && made.frame < held.last_frame && made.last_frame > held.frame;
      return isCorrection ? put([{ ...made, text: held.text }], held) : put([made]);
    }
    const select = held && frame >= held.frame ? held : nearest("last_frame", frame);
    // With no start yet it runs from the first frame, until I says otherwise.
    if (!select) return put([between(0, frame)]);
    const end = Math.min((held && formerEnd) ?? Infinity, select.last_frame);
    put([withEnd(select, "last_frame", frame)], select);
    formerEnd = end;
  }

  function moveEnd(end: End, frame: number, given?: Select): void {
    const select = given ? selectsOf(clip()).find(isAt(given)) : nearest(end, frame);
    if (select) put([withEnd(select, end, frame)], select);
    else say(`No select can ${end === "frame" ? "start" : "end"} here.`);
  }

  /** Each starts from what the one before it stored. */
  const inOrder =
    <T extends unknown[]>(action: (...given: T) => void) =>
    (...given: T): void =>
      whenSaved("marks", () => action(...given));
  return {
    inPoint,
    inHand,
    meantAt,
    letGo: () => (last = undefined),
    add: inOrder((select: Select) => put([select])),
    markIn: inOrder(markIn),
    markOut: inOrder(markOut),
    moveEnd: inOrder(moveEnd),
  };
}
