/** Correcting clips, in turn with every other change to their logs. */

import { send } from "../api/client";
import type { CorrectedClip, CorrectionReport, CorrectionRequest } from "../api/types";
import { inOrder, listToHold } from "../log/saving";
import { setLayout } from "../state/layout";
import { announceNow } from "../state/library";
import { selected } from "../state/selection";
import { say } from "../state/toasts";
import { capitalised, count, fileName } from "../text/format";

export type Correction = Partial<CorrectionRequest>;

export function openCorrections(): void {
  if (selected().size === 0) say("Select some clips first.");
  else setLayout("dialog", "correct");
}

const reasonFor = ({ path, error }: CorrectedClip): string => `${fileName(path)}: ${error}`;

/** Says what was done, and throws if clips were refused and nothing was. */
export async function correct(clips: number[], correction: Correction): Promise<void> {
  const list = listToHold();
  const report = await inOrder(async () => {
    const response = await send("POST", "corrections", { clips, correction }, list);
    const report = (await response.json()) as CorrectionReport;
    announceNow(report.change!.revision);
    return report;
  });
  const [made, refused] = [report.change!, report.clips.filter((clip) => clip.error)];
  if (made.clips > 0)
    say(`${capitalised(made.description)}: ${count(made.clips, "clip")}. Ctrl+Z undoes it.`);
  else if (refused[0]) throw new Error(reasonFor(refused[0]));
  else say(`Nothing changed in the ${count(clips.length, "clip")}.`);
  if (refused[0])
    say(`${count(refused.length, "clip")} not corrected. ${reasonFor(refused[0])}.`, true);
}
