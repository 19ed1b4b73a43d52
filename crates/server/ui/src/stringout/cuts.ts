/** The open string-out: its entries with their clips, laid end to end. */

import { type Accessor, createEffect, createMemo, createSignal, on } from "solid-js";
import { get, Refusal } from "../api/client";
import type { ClipInfo, Entry, StringOutContents } from "../api/types";
import { latestOnly } from "../state/latest";
import { revision } from "../state/library";
import { framesOf, timeOf } from "../state/timelines";
import { timecodeAt } from "../text/timecode";

const NOT_FOUND = 404;

export interface Cut {
  entry: Entry;
  clip: ClipInfo;
  /** Its place in the string-out, from 0. */
  index: number;
  first: number;
  last: number;
  /** The running time at which it starts. */
  startS: number;
  /** 0 if that is not known. */
  lengthS: number;
}

export interface Contents {
  /** `undefined` until the library answers, and `null` if it has no such string-out. */
  name: Accessor<string | null | undefined>;
  cuts: Accessor<Cut[]>;
  lengthS: Accessor<number>;
  /** Ends when they are as the library was at the call. */
  reload: () => Promise<void>;
}

function layOut({ entries, clips }: StringOutContents): Cut[] {
  const byId = new Map(clips.map((clip) => [clip.id, clip]));
  let nextS = 0;
  return entries.map((entry, index) => {
    const [clip, first, startS] = [byId.get(entry.clip)!, entry.first_frame, nextS];
    const last = entry.last_frame ?? framesOf(clip) - 1;
    if (entry.gap === "total" || !Number.isFinite(last) || last < first)
      return { entry, clip, index, first, last: first, startS, lengthS: 0 };
    const lengthS = timeOf(clip, last + 1) - timeOf(clip, first);
    nextS += lengthS;
    return { entry, clip, index, first, last, startS, lengthS };
  });
}

export function createContents(id: number): Contents {
  const [contents, setContents] = createSignal<StringOutContents | null>();
  const reload = latestOnly<void>(async () => {
    try {
      setContents(await get<StringOutContents>(`string-outs/${id}`));
    } catch (error) {
      if (error instanceof Refusal && error.status === NOT_FOUND) setContents(null);
    }
  });
  createEffect(on(revision, () => void reload()));
  const cuts = createMemo(() => (contents() ? layOut(contents()!) : []));
  const lengthS = (last = cuts().at(-1)): number => (last ? last.startS + last.lengthS : 0);
  const name = (it = contents()) => it && it.name;
  return { name, cuts, lengthS, reload };
}

/** Why an entry has no picture to show, if its take is at fault. */
export const faultOf = ({ entry }: Cut): string | undefined =>
  entry.gap === "total" ? "Its frames are on a part of the take that is missing" : undefined;

/** The running time at which a frame of a cut starts. */
export const runningTimeS = (cut: Cut, frame: number): number =>
  cut.startS + Math.min(timeOf(cut.clip, frame) - timeOf(cut.clip, cut.first), cut.lengthS);

/** A length as a timecode from zero, in a clip's frames. */
export const asTimecode = (clip: ClipInfo, lengthS: number): string =>
  timecodeAt({ ...clip, timecode: null, timecode_rate: null }, 0, lengthS);
