/** Keeps the place in the address, so that reloading, Back and Forward return to it. */

import { batch, createEffect, createSignal, on } from "solid-js";
import { fileName } from "../text/format";
import { latestOnly, sleep } from "./latest";
import { layout, setLayout, VIEWS } from "./layout";
import { sources } from "./library";
import { clipIdOf } from "./moments";
import { setSpot, setTopMoment, type Spot, spot, topMoment } from "./scroll";
import * as search from "./search";
import {
  anchor,
  cursor,
  type ChosenMoments,
  momentChoice,
  select,
  selected,
  selectMoments,
} from "./selection";
import { restingEntry, setRestingEntry } from "./stringOuts";

/** Of a larger selection, only the cursor's clip comes back. */
const MOST_SELECTED_KEPT = 10_000;
/** Safari allows 100 changes of address in 30 s. After a burst, they are spaced out. */
const [BURST, GAP_MS] = [20, 400];
const SCROLL_REST_MS = 150;

/** What would only clutter the address goes with its entry in the history. */
interface Extras {
  hold: string;
  selected: number[];
  anchor: number | undefined;
  spot: Spot;
  moments: ChosenMoments | undefined;
}

/** The viewer's frame when it last stood still. */
export const [restingFrame, setRestingFrame] = createSignal<{ id: number; index: number }>();

function currentPlace(): URLSearchParams {
  const [open, frame] = [search.folder(), restingFrame()];
  const source = sources()?.find((it) => it.source?.id === open?.sourceId);
  const [like, choice] = [search.example(), momentChoice()];
  const parts = {
    source: open?.sourceId,
    // From the source down, as its drive may be mounted elsewhere next time.
    folder: source && open?.path.slice(source.path.length).replace(/^\//, ""),
    q: search.typed(),
    sort: search.sort() !== search.USUAL_SORT && search.sort(),
    view: layout.view !== "grid" && layout.view,
    top: spot().top,
    like: like && `${like.id}-${like.frame}`,
    in: search.momentKind(),
    moments: layout.allMoments && "all",
    from: topMoment(),
    moment: choice?.cursor,
    place: choice?.places.get(choice.cursor),
    [layout.viewer ? "open" : "clip"]: cursor(),
    frame: layout.viewer && frame?.id === cursor() && frame?.index,
    stringout: layout.stringOut,
    entry: layout.stringOut && restingEntry()?.id,
    at: layout.stringOut && restingEntry()?.frame,
  };
  const given = Object.entries(parts).filter(([, value]) => value);
  return new URLSearchParams(given.map(([name, value]) => [name, `${value}`]));
}

function folderOf(place: URLSearchParams): search.Folder | undefined {
  const [sourceId, below] = [Number(place.get("source")), place.get("folder")];
  const source = sources()?.find((it) => it.source?.id === sourceId);
  if (!source || !below) return source && { ...source, sourceId };
  const path = `${source.path.replace(/\/$/, "")}/${below}`;
  return { ...source, sourceId, path, name: fileName(path), source: null, online: null };
}

function goToPlace(place: URLSearchParams, extras: Extras | null): void {
  const whole = (name: string) => Number(/^\d{1,15}$/.exec(place.get(name) ?? "")?.[0] ?? 0);
  const id = whole("open") || whole("clip");
  const like = /^(\d{1,15})-(\d{1,15})$/.exec(place.get("like") ?? "");
  const key = place.get("moment") ?? "";
  const alone = { places: new Map([[key, whole("place")]]), cursor: key, anchor: key };
  batch(() => {
    search.setExample(like ? { id: Number(like[1]), frame: Number(like[2]) } : undefined);
    search.setMomentKind((["speech", "pictures"] as const).find((it) => it === place.get("in")));
    search.setFolder(folderOf(place));
    search.setTyped(place.get("q") ?? "");
    search.setSort(place.get("sort") ?? search.USUAL_SORT);
    search.setHold(extras?.hold ?? search.newHold());
    setSpot(extras?.spot ?? { top: whole("top"), cursor: { id, downPx: 0 } });
    select(new Set(id ? [id, ...(extras?.selected ?? [])] : []), id, extras?.anchor);
    if (clipIdOf(key) === id) selectMoments(extras?.moments ?? alone);
    setTopMoment(whole("from"));
    setRestingFrame(whole("frame") ? { id, index: whole("frame") } : undefined);
    setRestingEntry({ id: whole("entry"), frame: whole("at") });
    setLayout({
      stringOut: whole("stringout") || null,
      view: VIEWS.find((it) => it === place.get("view")) ?? "grid",
      allMoments: place.has("moments"),
      viewer: whole("open") > 0,
    });
  });
}

const placeInAddress = (): URLSearchParams => new URLSearchParams(location.hash.slice(1));

const differ = (a: URLSearchParams, b: URLSearchParams, ...names: string[]): boolean =>
  names.some((name) => a.get(name) !== b.get(name));

/** Whether this entry of the history is a search that is still being typed. */
let isTyping = false;
let quietFromMs = 0;

/** Call it before a step, if the frame that is being left may not have been recorded yet. */
export const recordPlace = latestOnly<void>(async () => {
  const [before, now] = [placeInAddress(), currentPlace()];
  const isTypingNow = document.activeElement?.matches("[type=search]") ?? false;
  const isNewSearch = differ(before, now, "q");
  const isStep =
    differ(before, now, "source", "folder", "stringout", "like") ||
    before.has("open") !== now.has("open") ||
    (isNewSearch && !(isTyping && isTypingNow));
  isTyping = isTypingNow && (isTyping || isNewSearch);
  const kept = selected().size > MOST_SELECTED_KEPT ? [] : [...selected()];
  const extras: Extras = {
    hold: search.hold(),
    selected: kept,
    anchor: anchor(),
    spot: spot(),
    moments: momentChoice(),
  };
  const url = location.search + (now.size > 0 ? `#${now}` : "");
  // An entry that we did not write is only being put right.
  history[isStep && history.state ? "pushState" : "replaceState"](extras, "", url);

  quietFromMs = Math.max(quietFromMs, performance.now()) + GAP_MS;
  const earlyMs = quietFromMs - BURST * GAP_MS - performance.now();
  if (earlyMs > 0) await sleep(earlyMs);
});

function goBackOrForward(): void {
  const [place, left] = [placeInAddress(), currentPlace()];
  const isSameList = !differ(place, left, "source", "folder", "q", "stringout", "like");
  isTyping = false;
  // Those are about the list that is being left. A question has its own clips, and its text.
  setLayout("dialog", null);
  // Back from the viewer stays with the clip that it had reached, as Esc does.
  if (isSameList && left.has("open") && !place.has("open")) setLayout("viewer", false);
  else goToPlace(place, history.state as Extras | null);
  // What has been removed since cannot be returned to, and must not count as a new step.
  history.replaceState(null, "");
  void recordPlace();
}

/** Call it once the sources are known. */
export function followAddress(): void {
  goToPlace(placeInAddress(), history.state as Extras | null);
  history.replaceState(null, "");
  addEventListener("popstate", goBackOrForward);

  const panes = () => [layout.view, layout.viewer, layout.stringOut, layout.allMoments];
  createEffect(
    on([search.wantedSearch, search.wantedMoments, selected, panes], () => void recordPlace()),
  );
  let resting: number | undefined;
  createEffect(
    on([spot, topMoment, restingFrame, restingEntry], () => {
      clearTimeout(resting);
      resting = setTimeout(() => void recordPlace(), SCROLL_REST_MS);
    }),
  );
}
