import Video from "lucide-solid/icons/video";
import { type JSX, Show } from "solid-js";
import type { ClipInfo } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { fileName } from "../text/format";
import { isCameraHeard, toggleCameraSound } from "./options";

export function CameraSwitch(): JSX.Element {
  return (
    <IconButton
      icon={Video}
      label="Hear the camera’s sound"
      keys="H"
      pressed={isCameraHeard()}
      onClick={toggleCameraSound}
    />
  );
}

/** Why a picture's synced sound is not what plays. */
function noticeOf({ synced_sound: pair, audio_channels }: ClipInfo): string | undefined {
  if (!pair || (pair.status === "online" && !isCameraHeard())) return undefined;
  const heard = audio_channels === 0 ? "The camera has no sound" : "You hear the camera’s sound";
  return pair.status === "online" ? heard : `${fileName(pair.path)} is ${pair.status}. ${heard}`;
}

export function SoundNotice(props: { clip: ClipInfo | undefined }): JSX.Element {
  return (
    <Show when={props.clip && noticeOf(props.clip)}>
      {(notice) => (
        <span class="stand-in sound" role="status">
          {notice()}
        </span>
      )}
    </Show>
  );
}
