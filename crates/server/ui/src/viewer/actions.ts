import { mediaAddress, request } from "../api/client";
import type { ClipInfo } from "../api/types";
import { setLayout } from "../state/layout";
import { focused, moveFocus } from "../state/selection";
import { say } from "../state/toasts";
import { fileName } from "../text/format";
import { timecodeAt } from "../text/timecode";

export const close = (): void => setLayout("viewer", false);
export const neighbour = (step: number): void => moveFocus((focused()?.index ?? 0) + step);

export async function saveStill(clip: ClipInfo, index: number): Promise<void> {
  const picture = await (
    await request(mediaAddress(clip, "frame", { index, format: "png" }))
  ).blob();
  const link = document.createElement("a");
  link.href = URL.createObjectURL(picture);
  link.download = `${fileName(clip.path).replace(/\.\w+$/, "")} ${timecodeAt(clip, index).replace(/[:;]/g, ".")}.png`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  say(`Saving ${link.download} to your downloads.`);
}
