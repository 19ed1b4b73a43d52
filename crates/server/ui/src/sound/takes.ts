/** The takes that a picture could be paired with, the likeliest first. */

import { get } from "../api/client";
import type { ClipInfo, ClipPage } from "../api/types";
import { joined } from "../text/format";
import { startOfDayS } from "../text/timecode";
import { SOUND_FILES } from "./filters";

const DAY_S = 86_400;
/** Of those from about its day, and of the rest. Others are reached by searching. */
const [MOST_NEAR, MOST_OTHERS] = [5000, 100];
/** The most that the server gives at once. */
const PAGE_SIZE = 1000;
const MOST_OFFERED = 100;

export interface Take {
  clip: ClipInfo;
  /** The time in it at the picture's first frame, if their timecodes overlap. */
  offsetS: number | undefined;
  /** What speaks for it. */
  evidence: string;
}

export interface Takes {
  offered: Take[];
  total: number;
}

/** As its maker's clock showed it. */
const clockS = ({ created }: ClipInfo): number => Date.parse(`${created?.slice(0, 19)}Z`) / 1000;

/** How long after the sound's start the picture's is, across midnight too. */
function timecodeGapS(picture: ClipInfo, sound: ClipInfo): number {
  const gapS = startOfDayS(picture) - startOfDayS(sound);
  return gapS - DAY_S * Math.round(gapS / DAY_S);
}

/** A take's `003` is a slate's 3. */
const plain = (text: string | null) => text?.toLowerCase().replace(/^0+(?=\d)/, "");

function weigh(picture: ClipInfo, clip: ClipInfo): Take & { rank: number[] } {
  const [gapS, apartS] = [timecodeGapS(picture, clip), Math.abs(clockS(picture) - clockS(clip))];
  const overlaps = -(picture.duration_s ?? 0) < gapS && gapS < (clip.duration_s ?? 0);
  const isSameDate = picture.created?.slice(0, 10) === clip.created?.slice(0, 10);
  const isOtherDay = apartS > DAY_S / 2 && !isSameDate;
  const isCurrent = picture.synced_sound?.id === clip.id;
  // A synced picture's slate may only be an echo of its sound's.
  const hasSlate =
    !isCurrent &&
    Boolean(picture.scene && picture.take) &&
    plain(picture.scene) === plain(clip.scene) &&
    plain(picture.take) === plain(clip.take);
  return {
    clip,
    offsetS: overlaps ? gapS : undefined,
    evidence: joined(
      isCurrent && "Its sound now",
      overlaps && "Has its timecode",
      hasSlate && "Same slate",
      isOtherDay && "Another day",
    ),
    rank: [
      Number(!(overlaps && !isOtherDay) && !hasSlate && !isCurrent),
      Number(isOtherDay),
      Number(!overlaps),
      // Without timecodes the clocks say which is near, and without those the lengths.
      ...[Math.abs(gapS), apartS, Math.abs((picture.duration_s ?? 0) - (clip.duration_s ?? 0))].map(
        (it) => (Number.isNaN(it) ? Number.MAX_VALUE : it),
      ),
    ],
  };
}

function daysAround(picture: ClipInfo): string | undefined {
  const day = (later: number): string =>
    new Date(1000 * (clockS(picture) + later * DAY_S)).toISOString().slice(0, 10);
  return Number.isNaN(clockS(picture)) ? undefined : `date:${day(-1)}..${day(1)}`;
}

export async function findTakes(picture: ClipInfo, text: string): Promise<Takes> {
  const find = async (filter: string, most: number): Promise<ClipPage> => {
    const search = { q: `${SOUND_FILES} -status:unreadable ${filter} ${text}`, sort: "-date" };
    const page = (offset: number) =>
      get<ClipPage>("clips", { ...search, offset, limit: Math.min(most, PAGE_SIZE) });
    const found = await page(0);
    for (let offset = PAGE_SIZE; offset < Math.min(found.total, most); offset += PAGE_SIZE)
      found.clips.push(...(await page(offset)).clips);
    return found;
  };
  const days = daysAround(picture);
  const pages = await Promise.all(
    days ? [find(days, MOST_NEAR), find(`-${days}`, MOST_OTHERS)] : [find("", MOST_NEAR)],
  );
  const takes = pages.flatMap((page) => page.clips).map((clip) => weigh(picture, clip));
  takes.sort((a, b) => a.rank.map((it, at) => it - b.rank[at]!).find(Boolean) ?? 0);
  const total = pages.reduce((sum, page) => sum + page.total, 0);
  return { offered: takes.slice(0, MOST_OFFERED), total };
}
