import { For, Index, type JSX } from "solid-js";
import type { ClipInfo } from "../api/types";
import { framesOf } from "../state/timelines";
import { type End, type Select, selectsOf } from "./selects";

/** More than this would lie on top of each other, and Shift+I and Shift+O still reach them. */
const MOST_SELECTS = 100;

export interface Grip {
  select: Select;
  end: End;
}

/** A handle at each end of each select. The scrubber does the dragging. */
export function SelectEnds(props: { clip: ClipInfo; onGrip: (grip: Grip) => void }): JSX.Element {
  const share = ({ select, end }: Grip): number =>
    (select[end] + Number(end === "last_frame")) / framesOf(props.clip);
  return (
    <Index each={selectsOf(props.clip).slice(0, MOST_SELECTS)}>
      {(select) => (
        <For each={["frame", "last_frame"] as const}>
          {(end) => (
            <i
              class={`handle ${end === "frame" ? "start" : "end"}`}
              title={`Drag to move the ${end === "frame" ? "start (Shift+I)" : "end (Shift+O)"}`}
              style={{ left: `${100 * share({ select: select(), end })}%` }}
              onPointerDown={() => props.onGrip({ select: select(), end })}
            />
          )}
        </For>
      )}
    </Index>
  );
}
