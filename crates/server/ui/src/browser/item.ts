import type { JSX } from "solid-js";
import type { ClipInfo } from "../api/types";
import { hasLapsed } from "../state/results";
import { click, openViewer } from "../state/selecting";
import { cursor, selected, selectOnly } from "../state/selection";
import { inTurn } from "../state/turns";
import { showClipMenu } from "./clipMenu";

type Attributes = JSX.HTMLAttributes<HTMLDivElement> & Record<`data-${string}`, unknown>;

/** What a tile and a row share: how a clip shows its state, and takes clicks. */
export function itemAttributes(clip: ClipInfo, index: number): Attributes {
  const id = clip.id!;
  return {
    "data-id": id,
    "data-status": clip.status,
    "data-lapsed": hasLapsed(index) || undefined,
    "data-repeats": true,
    "aria-selected": selected().has(id),
    "aria-current": cursor() === id,
    onClick: (event) => inTurn(() => click(id, event)),
    onDblClick: ({ ctrlKey, metaKey, shiftKey }) =>
      ctrlKey || metaKey || shiftKey || inTurn(() => openViewer(id)),
    onContextMenu: (event) => {
      event.preventDefault();
      inTurn(() => {
        if (!selected().has(id)) selectOnly(id);
        showClipMenu(event, clip);
      });
    },
  };
}
