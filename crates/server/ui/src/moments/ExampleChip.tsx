import X from "lucide-solid/icons/x";
import { createResource, type JSX, Show } from "solid-js";
import { get, mediaAddress } from "../api/client";
import type { ClipInfo } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { searchLike } from "../state/navigation";
import { type Example, typed } from "../state/search";
import { nameOf, number } from "../text/format";

const PICTURE_WIDTH_PX = 80;

/** In the search box, the frame that moments are to look like. */
export function ExampleChip(props: { example: Example }): JSX.Element {
  const { id, frame } = props.example;
  // If the clip has gone, the search says so.
  const [clip] = createResource(() => get<ClipInfo>(`clips/${id}`).catch(() => undefined));
  return (
    <span class="example" title={clip() && `${nameOf(clip()!)}, frame ${number(frame)}`}>
      <Show when={clip()}>
        {(it) => (
          <img
            src={mediaAddress(it(), "moment", { index: frame, width: PICTURE_WIDTH_PX })}
            alt=""
          />
        )}
      </Show>
      Like this
      <IconButton
        icon={X}
        label="Stop searching by this picture"
        onClick={() => searchLike(undefined, typed())}
      />
    </span>
  );
}
