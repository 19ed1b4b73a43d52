import type { JSX } from "solid-js";
import type { ClipInfo } from "../api/types";
import { hasLapsed, indexOf } from "../state/results";
import { click, openViewer } from "../state/selecting";
import { cursor, momentChoice, selected, selectOnly } from "../state/selection";
import { inTurn } from "../state/turns";
import { showClipMenu } from "./clipMenu";

type Attributes = JSX.HTMLAttributes<HTMLDivElement> & Record<`data-${string}`, unknown>;

/** What a tile and a row share: how a clip shows its state, and takes clicks. */
export function itemAttributes(clip: ClipInfo, index: number): Attributes {
  const id = clip.id!;
  const isSelected = (): boolean => !momentChoice() && selected().has(id);
  // The list may be another by then, without this clip.
  const ifListed = (action: () => void): void =>
    inTurn(() => indexOf(id) !== undefined && action());
  return {
    "data-id": id,
    "data-status": clip.status,
    "data-lapsed": hasLapsed(index) || undefined,
    "data-repeats": true,
    "aria-selected": isSelected(),
    "aria-current": isSelected() && cursor() === id,
    onClick: (event) => ifListed(() => click(id, event)),
    onDblClick: ({ ctrlKey, metaKey, shiftKey }) =>
      ctrlKey || metaKey || shiftKey || ifListed(() => openViewer(id)),
    onContextMenu: (event) => {
      event.preventDefault();
      ifListed(() => {
        if (!isSelected()) selectOnly(id);
        showClipMenu(event, clip);
      });
    },
  };
}
