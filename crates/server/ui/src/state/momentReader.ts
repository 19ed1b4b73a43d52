/** Reads the pages of one search for moments. */

import { address, request } from "../api/client";
import type { FoundMoments } from "../api/types";
import { placesOn } from "./momentPlaces";
import { type Hit, keyOf } from "./moments";
import { PAGE_SIZE, pageOf } from "./results";
import type { MomentSearch } from "./search";

/** A moment is looked for this far from where it was. Each page is a search. */
const MOST_PAGES_MOVED = 10;

async function fetchPage(search: MomentSearch, page: number, signal: AbortSignal) {
  const url = address("moments", { ...search, offset: page * PAGE_SIZE, limit: PAGE_SIZE });
  const { moments, clips, ...rest } = (await (
    await request(url, { signal })
  ).json()) as FoundMoments;
  const byId = new Map(clips.map((clip) => [clip.id, clip]));
  return {
    ...rest,
    hits: moments.map((it) => ({ ...it, key: keyOf(it), clip: byId.get(it.id)! })),
  };
}

/** Fetches each page once, and one at a time, to leave the browser's other connections to the clips. */
export class Reader {
  readonly pages = new Map<number, Hit[]>();
  head: Pick<FoundMoments, "total" | "notice"> | undefined;

  constructor(
    private readonly search: MomentSearch,
    private readonly signal: AbortSignal,
  ) {}

  async read(pages: Iterable<number>): Promise<void> {
    for (const page of pages) {
      const isBeyond = page < 0 || page * PAGE_SIZE >= (this.head?.total ?? Infinity);
      if (isBeyond || this.pages.has(page)) continue;
      const { hits, total, notice } = await fetchPage(this.search, page, this.signal);
      this.pages.set(page, hits);
      this.head = { total, notice };
    }
    this.signal.throwIfAborted();
  }

  /** Reads outwards from where some moments were, as far as they may have moved. */
  async find(places: ReadonlyMap<string, number>, movedBy: number): Promise<void> {
    const reach = Math.min(pageOf(Math.abs(movedBy)) + 1, MOST_PAGES_MOVED);
    for (let away = 0; away <= reach; away++) {
      const found = placesOn(this.pages);
      const lost = [...places].filter(([key]) => !found.has(key)).map(([, at]) => pageOf(at));
      await this.read(lost.flatMap((page) => [page - away, page + away]));
    }
  }
}
