import { type Accessor, createSignal, onCleanup } from "solid-js";
import { mediaAddress, request } from "../api/client";
import type { ClipInfo, FilmstripTile } from "../api/types";

/** A picture of one frame, which is the page's until its address is revoked. */
export interface Still {
  url: string;
  index: number;
  /** When it starts, if the clip's index has said. */
  timeS: number | undefined;
  /** What it comes from, if not from the clip itself. */
  standIn: "proxy" | "filmstrip" | "analysis" | undefined;
}

export async function stillOf(response: Response): Promise<Still> {
  const header = (name: string) => response.headers.get(`Rushes-${name}`) ?? undefined;
  return {
    url: URL.createObjectURL(await response.blob()),
    index: Number(header("Frame")),
    timeS: header("Time") === undefined ? undefined : Number(header("Time")),
    standIn: header("Source") === "proxy" ? "proxy" : undefined,
  };
}

export function nearestStill(stills: Still[], index: number): Still | undefined {
  const distance = (still: Still): number => Math.abs(still.index - index);
  return stills.toSorted((a, b) => distance(a) - distance(b))[0];
}

function stillOfTile(tile: FilmstripTile): Still {
  const bytes = Uint8Array.from(atob(tile.jpeg), (char) => char.charCodeAt(0));
  const url = URL.createObjectURL(new Blob([bytes], { type: "image/jpeg" }));
  return { url, index: tile.frame, timeS: tile.time_s, standIn: "filmstrip" };
}

/** A clip's stored filmstrip: `undefined` until the library answers, and empty if it has none yet. */
export function createFilmstrip(clip: ClipInfo): Accessor<Still[] | undefined> {
  const [stills, setStills] = createSignal<Still[]>();
  const leaving = new AbortController();
  const load = async (): Promise<void> => {
    const response = await request(mediaAddress(clip, "filmstrip"), leaving);
    setStills((((await response.json()) as FilmstripTile[] | null) ?? []).map(stillOfTile));
  };
  load().catch(() => setStills([]));
  onCleanup(() => {
    leaving.abort();
    stills()?.forEach((still) => URL.revokeObjectURL(still.url));
  });
  return stills;
}
