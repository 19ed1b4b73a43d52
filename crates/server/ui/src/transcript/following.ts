/** Keeps the word at the playhead in sight, until the user scrolls to read somewhere else. */

import { type Accessor, createEffect, createSignal, on, onCleanup, onMount } from "solid-js";
import type { Player } from "../viewer/player";
import type { Reading } from "./reading";

/** While it plays, this much of what is to come stays in sight. */
const AHEAD_PX = 48;
/** How far down a word is put when it has to be fetched into sight. */
const RESTING_SHARE = 0.3;

export interface Following {
  isFollowing: Accessor<boolean>;
  resume: () => void;
}

export function createFollowing(
  scroller: () => HTMLElement,
  { place, words }: Reading,
  player: Player,
  isPointerDown: () => boolean,
): Following {
  const [isFollowing, setFollowing] = createSignal(true);
  let [ownTopPx, ownLengthPx] = [0, 0];
  const noteOwn = (): unknown =>
    ([ownTopPx, ownLengthPx] = [scroller().scrollTop, scroller().scrollHeight]);

  function follow(): void {
    // The word under the pointer must stay there.
    if (!isFollowing() || isPointerDown()) return;
    const word = scroller().querySelector(`[data-word="${Math.max(0, place())}"]`);
    const [box, view] = [word?.getBoundingClientRect(), scroller().getBoundingClientRect()];
    const aheadPx = player.speed() > 0 ? Math.min(AHEAD_PX, view.height / 3) : 0;
    if (box && (box.top < view.top || box.bottom > view.bottom - aheadPx))
      scroller().scrollTop += box.top - view.top - view.height * RESTING_SHARE;
    noteOwn();
  }
  const resume = (): void => {
    setFollowing(true);
    follow();
  };
  createEffect(on([place, words], follow));
  // A step or a jump is the user's own, and says where they want to be.
  createEffect(on(player.index, () => player.speed() === 0 && resume(), { defer: true }));

  const resizes = new ResizeObserver(follow);
  onMount(() => {
    resizes.observe(scroller());
    scroller().addEventListener("scroll", () => {
      // A text that gets shorter can move the scroll too.
      const isUsers = scroller().scrollTop !== ownTopPx && scroller().scrollHeight >= ownLengthPx;
      if (isUsers && !isPointerDown()) setFollowing(false);
      noteOwn();
    });
  });
  onCleanup(() => resizes.disconnect());
  return { isFollowing, resume };
}
