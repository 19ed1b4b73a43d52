/** Which clips a sync is of: the selection, a folder or a day. */

import { get } from "../api/client";
import type { ClipPage } from "../api/types";
import { queryIn } from "../state/search";
import { count } from "../text/format";
import { PICTURES, SOUND_FILES } from "./filters";
import type { SyncSubject } from "./syncing";

export type ScopeKind = "selection" | "folder" | "day";

export interface Scope {
  clips: number[];
  /** Says which copies are meant. */
  q: string;
  /** How many of the clips are sound files. */
  sounds: number;
}

/** A recorder's date is often not the camera's, so the library is left to supply a day's sound. */
export const dayQuery = (day: string): string => `${PICTURES} date:${day}`;

const idsOf = (q: string): Promise<number[]> => get("clip-ids", { q });

export async function scopeOf(subject: SyncSubject, kind: ScopeKind, day: string): Promise<Scope> {
  if (kind === "day") return { clips: day ? await idsOf(dayQuery(day)) : [], q: "", sounds: 0 };
  const q = kind === "folder" ? queryIn(subject.folder, "") : subject.q;
  const clips = kind === "folder" ? await idsOf(q) : subject.clips;
  const sounds = new Set(await idsOf(SOUND_FILES));
  return { clips, q, sounds: clips.filter((id) => sounds.has(id)).length };
}

/** That of the cursor's clip, or else of the newest picture in the folder. */
export async function likelyDay({ clip, folder }: SyncSubject): Promise<string> {
  const newest = { q: queryIn(folder, `${PICTURES} date:>=1970`), sort: "-date", limit: 1 };
  const created = clip?.created ?? (await get<ClipPage>("clips", newest)).clips[0]?.created;
  return created?.slice(0, 10) ?? "";
}

export function scopeText({ clips, sounds }: Scope): string {
  const [pictures, takes] = [count(clips.length - sounds, "picture"), count(sounds, "sound file")];
  if (clips.length === 0) return "There are no clips there.";
  if (sounds === 0) return `${pictures}, with the library’s sound from about that time.`;
  if (sounds === clips.length) return `${takes}, with the library’s pictures from about that time.`;
  return `${pictures} with ${takes}, and no others.`;
}
