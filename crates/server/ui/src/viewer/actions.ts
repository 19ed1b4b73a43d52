import { createSignal } from "solid-js";
import { mediaAddress, request } from "../api/client";
import type { ClipInfo } from "../api/types";
import { moveByMoments } from "../state/choosing";
import { download } from "../state/files";
import { setLayout } from "../state/layout";
import { moveBy, openViewer } from "../state/selecting";
import { momentChoice } from "../state/selection";
import { say } from "../state/toasts";
import { nameOf } from "../text/format";
import { timecodeAt } from "../text/timecode";
import { lookOf } from "./options";

/** A frame that the viewer is to go to, as soon as it is open. */
export const [wantedFrame, setWantedFrame] = createSignal<number>();

export function openAt(frame: number): void {
  setWantedFrame(frame);
  openViewer();
}

export const close = (): void => setLayout("viewer", false);
export const neighbour = (step: number): void =>
  momentChoice() ? moveByMoments(step) : moveBy(step);

export async function saveStill(clip: ClipInfo, index: number): Promise<void> {
  const which = { index, format: "png", ...lookOf(clip) };
  const response = await request(mediaAddress(clip, "frame", which));
  const isFromProxy = response.headers.get("Rushes-Source") === "proxy";
  const timecode = timecodeAt(clip, index).replace(/[:;]/g, ".");
  const name = `${nameOf(clip).replace(/\.\w+$/, "")} ${timecode}${isFromProxy ? " proxy" : ""}.png`;
  download(await response.blob(), name);
  say(
    `Saving ${name} to your downloads.${isFromProxy ? " It is from the proxy, at that size." : ""}`,
  );
}
