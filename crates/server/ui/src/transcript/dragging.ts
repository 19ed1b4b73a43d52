/** A click on a word goes to it, and a drag over words makes a select of them. */

import { onCleanup } from "solid-js";
import type { Player } from "../viewer/player";
import type { Reading } from "./reading";

/** A pointer that moves less than this is clicking, though it slip on to the next word. */
const CLICK_SLACK_PX = 6;

export function wordOf(target: EventTarget | null): number | undefined {
  const place = (target as Element | null)?.closest<HTMLElement>("[data-word]")?.dataset.word;
  return place === undefined ? undefined : Number(place);
}

export interface Dragging {
  press: (event: PointerEvent) => void;
  isDown: () => boolean;
}

export function createDragging(
  scroller: () => HTMLElement,
  reading: Reading,
  player: Player,
): Dragging {
  let held: AbortController | undefined;
  const end = (): void => {
    held?.abort();
    held = undefined;
  };
  onCleanup(end);

  function press(down: PointerEvent): void {
    const pressed = wordOf(down.target);
    if (down.button !== 0 || pressed === undefined) return;
    // With Shift it runs from the playhead's word, which may be far out of sight.
    const from = down.shiftKey ? Math.max(0, reading.place()) : pressed;
    let [x, y, isDrag] = [down.clientX, down.clientY, down.shiftKey];
    const speed = player.speed();
    end();
    const { signal } = (held = new AbortController());
    reading.goTo(pressed, isDrag ? from : undefined);

    /** Above or below the text, it scrolls. */
    const aim = (): void => {
      const { top, bottom } = scroller().getBoundingClientRect();
      const withinY = Math.max(top + 1, Math.min(y, bottom - 1));
      scroller().scrollTop += (y - withinY) / 3;
      const over = wordOf(document.elementFromPoint(x, withinY));
      if (over !== undefined && over !== reading.place()) reading.goTo(over, from);
    };
    const eachFrame = (): void => {
      if (signal.aborted) return;
      if (isDrag) aim();
      requestAnimationFrame(eachFrame);
    };
    const move = (event: PointerEvent): void => {
      [x, y] = [event.clientX, event.clientY];
      isDrag ||= Math.hypot(x - down.clientX, y - down.clientY) > CLICK_SLACK_PX;
    };
    const letGo = (): void => {
      if (isDrag) aim();
      const span = reading.range();
      // Back on the word where it began, the drag has been thought better of.
      if (span && span[0] !== span[1]) reading.makeSelect();
      else if (speed > 0) player.run(speed);
      giveUp();
    };
    const giveUp = (): void => {
      end();
      reading.dropRange();
    };
    const onKeyDown = (event: KeyboardEvent): void => {
      if (event.key !== "Escape") return;
      event.preventDefault();
      giveUp();
    };
    addEventListener("pointermove", move, { signal });
    addEventListener("pointerup", letGo, { signal });
    addEventListener("pointercancel", giveUp, { signal });
    addEventListener("keydown", onKeyDown, { signal, capture: true });
    requestAnimationFrame(eachFrame);
  }
  return { press, isDown: () => held !== undefined };
}
