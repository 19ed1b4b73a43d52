import { createSignal } from "solid-js";
import { mediaAddress, request } from "../api/client";
import type { ClipInfo } from "../api/types";
import { download } from "../state/files";
import { setLayout } from "../state/layout";
import { focused, moveFocus } from "../state/selection";
import { say } from "../state/toasts";
import { nameOf } from "../text/format";
import { timecodeAt } from "../text/timecode";

/** A frame that the viewer is to go to, as soon as it is open. */
export const [wantedFrame, setWantedFrame] = createSignal<number>();

export function openAt(frame: number): void {
  setWantedFrame(frame);
  setLayout("viewer", true);
}

export const close = (): void => setLayout("viewer", false);
export const neighbour = (step: number): void => moveFocus((focused()?.index ?? 0) + step);

export async function saveStill(clip: ClipInfo, index: number): Promise<void> {
  const picture = await (
    await request(mediaAddress(clip, "frame", { index, format: "png" }))
  ).blob();
  const name = `${nameOf(clip).replace(/\.\w+$/, "")} ${timecodeAt(clip, index).replace(/[:;]/g, ".")}.png`;
  download(picture, name);
  say(`Saving ${name} to your downloads.`);
}
