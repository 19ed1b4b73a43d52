/** The cuts that an export, or any other handing over, is to take. */

import { get } from "../api/client";
import type { CutChoice } from "../api/types";
import { layout } from "./layout";
import { areClipsCovered } from "./moments";
import { queryInForce, results, total } from "./results";
import { momentChoice, selected } from "./selection";
import { openedStringOut } from "./stringOuts";

/** Whether keys are for the moments, and not for the list of clips. */
export const isAtMoments = (): boolean =>
  layout.stringOut === null && (momentChoice() !== undefined || areClipsCovered());

/** Whether there is anything to take. Moments are handed over by way of a string-out. */
export const hasCuts = (): boolean =>
  layout.stringOut === null ? total() > 0 && !isAtMoments() : (openedStringOut()?.entries ?? 0) > 0;

/** Whether the search has found marks, and not only clips. */
export const searchMatchesMarks = (): boolean =>
  [...(results()?.pages.values() ?? [])].some((page) =>
    page.clips.some((clip) => clip.found_at !== null),
  );

/** In the order of the list. Those that only stay in it because they were logged must be selected. */
async function listedClips(onlySelected: boolean): Promise<number[]> {
  const [{ q, sort, hold }, chosen] = [results()!.search, selected()];
  if (!onlySelected) return get("clip-ids", { q, sort });
  return (await get<number[]>("clip-ids", { q, sort, hold })).filter((id) => chosen.has(id));
}

/** The open string-out, or else the clips of the list, to which alone the options apply. */
export async function currentCutChoice({
  onlySelected = false,
  matchingMarks = false,
} = {}): Promise<CutChoice> {
  if (layout.stringOut === null) {
    const q = queryInForce();
    return { clips: await listedClips(onlySelected), q, matching_marks: matchingMarks };
  }
  if (!openedStringOut()) throw new Error("this string-out has been deleted. Ctrl+Z undoes that");
  return { string_out: openedStringOut()!.name };
}
