import { address, request, send } from "../api/client";
import type { ClipInfo, TranscriptWord } from "../api/types";
import { ask } from "../log/questions";
import { listToHold } from "../log/saving";
import { showMenu } from "../parts/Menu";
import { download } from "../state/files";
import { attempt, say } from "../state/toasts";
import { nameOf } from "../text/format";

const FORMATS = [
  ["srt", "srt", "SubRip subtitles (SRT)"],
  ["vtt", "vtt", "Web subtitles (VTT)"],
  ["text", "txt", "Plain text"],
] as const;

export function askToCorrect(
  id: number,
  { word: was, start_s }: TranscriptWord,
  reload: () => Promise<void>,
): void {
  const list = listToHold();
  ask({
    title: `Correct “${was}”`,
    hint: "Several words share its time. Leave it empty to delete it.",
    value: was,
    async save(word) {
      if (word === was) return;
      await send("PATCH", `clips/${id}/transcript`, { start_s, was, word }, list).finally(reload);
      if (!word) say(`Deleted “${was}”. Ctrl+Z does not undo that.`);
    },
  });
}

export function showExportMenu(at: { x: number; y: number }, clip: ClipInfo): void {
  const save = async (format: string, extension: string): Promise<void> => {
    const response = await request(address(`clips/${clip.id}/transcript`, { format }));
    const name = `${nameOf(clip).replace(/\.\w+$/, "")}.${extension}`;
    download(await response.blob(), name);
    say(`Saving ${name} to your downloads.`);
  };
  showMenu(at, [
    FORMATS.map(([format, extension, label]) => ({
      label,
      act: () => attempt(save(format, extension)),
    })),
  ]);
}

export function copyWords(text: string): void {
  attempt(navigator.clipboard.writeText(text).then(() => say("The words are on the clipboard.")));
}
