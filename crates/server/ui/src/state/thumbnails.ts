import { createEffect } from "solid-js";
import { send } from "../api/client";
import type { ClipInfo } from "../api/types";
import { isSound } from "../text/sound";
import { latestOnly } from "./latest";
import { clipAt } from "./results";
import { visible } from "./scroll";

const MOST_WANTED = 500;

const wantsThumbnail = (clip?: ClipInfo): clip is ClipInfo =>
  clip?.status === "online" &&
  (clip.codec !== null || isSound(clip)) &&
  (clip.thumbnail_is_old || (!clip.thumbnail && !clip.no_picture));

/** Tells the server which clips on screen lack theirs, so that those are made first. */
export function hurryThumbnails(): void {
  let asked = "";
  const want = latestOnly<number[]>(
    async (ids) => void (await send("PUT", "wanted-thumbnails", ids)),
  );
  createEffect(() => {
    const [first, last] = visible();
    const length = Math.min(last - first + 1, MOST_WANTED);
    const wanted = Array.from({ length }, (_, at) => clipAt(first + at)).filter(wantsThumbnail);
    // The same clips are asked for again if their LUT has changed again.
    const asking = wanted.map((clip) => `${clip.id} ${clip.look}`).join();
    if (asking !== asked) void want(wanted.map((clip) => clip.id!));
    asked = asking;
  });
}
