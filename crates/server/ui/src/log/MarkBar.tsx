import { For, type JSX } from "solid-js";
import type { ClipInfo, Mark } from "../api/types";
import { framesOf } from "../state/timelines";

/** Where a clip's markers and selects lie. An `open` one is still being made or moved. */
export function MarkBar(props: { clip: ClipInfo; open?: Mark | undefined }): JSX.Element {
  const share = (frame: number): string => `${(100 * frame) / framesOf(props.clip)}%`;
  return (
    <div class="marks">
      <For each={[props.clip.marks, props.open ?? []].flat()}>
        {(mark) => (
          <i
            classList={{ marker: mark.last_frame === null, open: mark === props.open }}
            style={{ "--from": share(mark.frame), "--to": share((mark.last_frame ?? 0) + 1) }}
          />
        )}
      </For>
    </div>
  );
}
