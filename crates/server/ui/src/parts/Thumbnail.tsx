import AudioLines from "lucide-solid/icons/audio-lines";
import CircleX from "lucide-solid/icons/circle-x";
import Film from "lucide-solid/icons/film";
import { type JSX, Show } from "solid-js";
import { Dynamic } from "solid-js/web";
import { mediaAddress } from "../api/client";
import type { ClipInfo } from "../api/types";

export function Thumbnail(props: { clip: ClipInfo }): JSX.Element {
  const standIn = () => (props.clip.error ? CircleX : props.clip.codec ? Film : AudioLines);
  // A new element for each picture, or a reused tile would show the old one while it loads.
  return (
    <Show
      when={
        props.clip.thumbnail &&
        mediaAddress(props.clip, "thumbnail", { old: props.clip.thumbnail_is_old })
      }
      keyed
      fallback={<Dynamic component={standIn()} />}
    >
      {(source) => <img src={source} alt="" decoding="async" draggable={false} />}
    </Show>
  );
}
