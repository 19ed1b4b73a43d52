import { createEffect, createMemo, on } from "solid-js";
import { setLayout } from "../state/layout";
import { results, total } from "../state/results";
import { cursorMoves, setSpot, setVisible, spot, type Spot } from "../state/scroll";
import { cursor, focused } from "../state/selection";
import { createGeometry, type Rows, type Shape } from "./geometry";

/** Lays the list out in rows, and keeps its place as it, or they, change. */
export function createRows(shape: Shape): Rows {
  const rows = createGeometry(shape, total, noteSpot);
  const { columns, heightPx, roomPx } = rows;
  const cursorPlace = createMemo(() => focused()?.index);

  function cursorNow(): Spot["cursor"] {
    const downPx = rows.downPxOf(cursorPlace() ?? NaN);
    return downPx > -heightPx() && downPx < roomPx() ? { id: cursor()!, downPx } : undefined;
  }
  function noteSpot(): void {
    setSpot({ top: rows.top(), cursor: cursorNow() });
  }
  function returnToSpot(): void {
    const [{ top, cursor: pinned }, place] = [spot(), cursorPlace()];
    if (roomPx() === 0) return;
    if (place === undefined || !pinned || pinned.id !== cursor()) return rows.show(top, 0);
    rows.show(place, pinned.downPx);
    setSpot({ top: rows.top(), cursor: pinned });
  }

  /** The same clip has moved in the list, or else the user has chosen another, or none. */
  function followCursor(): void {
    if (cursor() !== undefined && spot().cursor?.id === cursor()) returnToSpot();
    else if (roomPx() > 0 && (cursor() === undefined || focused()))
      setSpot({ top: spot().top, cursor: cursorNow() });
  }
  function bringCursorOnScreen(): void {
    const place = cursorPlace();
    if (place !== undefined) rows.show(place, rows.downPxOf(place));
    noteSpot();
  }
  const search = createMemo(() => results()?.search);
  createEffect(on([columns, heightPx, roomPx, search], returnToSpot));
  // During a scan the total can be older than the cursor's page, and leave no room to scroll there.
  createEffect(on([cursor, cursorPlace, total], followCursor, { defer: true }));
  createEffect(on(cursorMoves, bringCursorOnScreen, { defer: true }));
  createEffect(() => {
    setVisible(rows.drawn());
    setLayout({ columns: columns(), rows: rows.wholeRows() });
  });
  return rows;
}
