/** Files on the user's own disk, as far as a browser can reach them. */

import { copyOf, send } from "../api/client";
import type { ClipInfo } from "../api/types";
import { attempt, say } from "./toasts";

export function chooseFile(accept: string): Promise<File | undefined> {
  const input = Object.assign(document.createElement("input"), { type: "file", accept });
  return new Promise((answer) => {
    input.addEventListener("change", () => answer(input.files?.[0]));
    input.addEventListener("cancel", () => answer(undefined));
    input.click();
  });
}

export function download(content: Blob, name: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(content);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function copyPath(path: string): void {
  attempt(navigator.clipboard.writeText(path).then(() => say("The path is on the clipboard.")));
}

/** In the file manager, which only the desktop window can do. */
export function reveal(clip: ClipInfo): void {
  attempt(send("POST", `clips/${clip.id}/reveal`, undefined, copyOf(clip)));
}
