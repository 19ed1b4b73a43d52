/** Choosing entries of the open string-out, and moving, trimming and removing them. */

import { type Accessor, createEffect, createMemo, createSignal, on } from "solid-js";
import type { StringOutEdit } from "../api/types";
import { step } from "../log/actions";
import { inOrder } from "../log/saving";
import { framesOf } from "../state/timelines";
import { say } from "../state/toasts";
import { waitFor } from "../state/turns";
import { editStringOut, entries } from "./changes";
import type { Contents, Cut } from "./cuts";
import type { Playhead } from "./playhead";

export type End = "first" | "last";

export interface Editing {
  /** The playhead's entry is always among them. */
  chosen: Accessor<ReadonlySet<number>>;
  /** With Shift, all from the last that was chosen alone. With Ctrl, this one as well or no longer. */
  choose: (cut: Cut | undefined, how?: Partial<MouseEvent>) => void;
  chooseAll: () => void;
  /** Before the entry that is now at a place, or at the end. */
  moveTo: (index: number) => void;
  moveBy: (direction: 1 | -1) => void;
  remove: () => void;
  /** The end of the playhead's entry that a nudge moves. */
  end: Accessor<End>;
  goToEnd: (end: End) => void;
  /** The nearest frame to one that an end of a cut can be. */
  allowed: (cut: Cut, end: End, frame: number) => number;
  trim: (cut: Cut, end: End, frame: number) => Promise<void>;
  nudge: (frames: number, end?: End) => void;
  undo: (direction: "undo" | "redo") => void;
}

export function createEditing(id: number, contents: Contents, playhead: Playhead): Editing {
  const { cuts, reload } = contents;
  const [others, setOthers] = createSignal<ReadonlySet<number>>(new Set());
  const [end, setEnd] = createSignal<End>("first");
  const current = createMemo(() => playhead.cut()?.entry.id);
  let anchor: number | undefined;
  // A choice of several lasts for as long as the playhead is on one of them.
  createEffect(on(current, (now) => others().has(now!) || setOthers(new Set<number>())));
  const chosenCuts = createMemo(() =>
    cuts().filter(({ entry }) => entry.id === current() || others().has(entry.id)),
  );
  const chosen = createMemo(() => new Set(chosenCuts().map((it) => it.entry.id)));

  function choose(cut: Cut | undefined, how: Partial<MouseEvent> = {}): void {
    if (!cut) return;
    const ids = new Set(how.ctrlKey || how.metaKey ? chosen() : []);
    const kept = others().size > 1 && cuts().find((it) => it.entry.id === anchor);
    const from = (how.shiftKey && (kept || playhead.cut())) || cut;
    anchor = from.entry.id;
    if (!how.shiftKey && ids.size > 1 && ids.delete(anchor)) {
      setOthers(ids);
      return playhead.goTo(cuts().find((it) => ids.has(it.entry.id)));
    }
    const range = cuts().slice(
      Math.min(from.index, cut.index),
      Math.max(from.index, cut.index) + 1,
    );
    setOthers(new Set([...ids, ...range.map((it) => it.entry.id)]));
    playhead.goTo(cut);
  }

  /** Later keys wait until it shows, as they start from what is on screen. */
  function save(edit: StringOutEdit, then?: () => void): Promise<void> {
    const saved = editStringOut(id, edit).finally(reload).then(then);
    waitFor(saved);
    return saved.catch(() => {});
  }

  function moveTo(index: number): void {
    const before = cuts()[index]?.entry.id ?? null;
    void save({ kind: "move", entries: [...chosen()], before });
  }

  function moveBy(direction: 1 | -1): void {
    const [first, last] = [chosenCuts()[0], chosenCuts().at(-1)];
    if (first && last) moveTo(direction < 0 ? Math.max(0, first.index - 1) : last.index + 2);
  }

  function remove(): void {
    const gone = [...chosen()];
    const report = (): void => say(`Removed ${entries(gone.length)}. Ctrl+Z undoes it.`);
    playhead.pause();
    if (gone.length > 0) void save({ kind: "remove", entries: gone }, report);
  }

  function goToEnd(which: End): void {
    setEnd(which);
    playhead.goTo(playhead.cut(), playhead.cut()?.[which]);
  }

  const allowed = (cut: Cut, which: End, frame: number): number =>
    which === "first"
      ? Math.max(0, Math.min(frame, cut.last))
      : Math.max(cut.first, Math.min(frame, framesOf(cut.clip) - 1));

  async function trim(cut: Cut, which: End, wanted: number): Promise<void> {
    const frame = allowed(cut, which, wanted);
    setEnd(which);
    playhead.goTo(cut, frame);
    if (frame === cut[which] || cut.lengthS === 0) return;
    const ends = { first_frame: null, last_frame: null, [`${which}_frame`]: frame };
    await save({ kind: "trim", entry: cut.entry.id, ...ends });
  }

  function nudge(frames: number, which = end()): void {
    const cut = playhead.cut();
    if (cut) void trim(cut, which, cut[which] + frames);
  }

  function undo(direction: "undo" | "redo"): void {
    step(direction);
    waitFor(inOrder(reload, {}));
  }

  const chooseAll = (): void => void setOthers(new Set(cuts().map((it) => it.entry.id)));
  return {
    chosen,
    choose,
    chooseAll,
    moveTo,
    moveBy,
    remove,
    end,
    goToEnd,
    allowed,
    trim,
    nudge,
    undo,
  };
}
