/** Pairing, slipping and unpairing, in turn with every other change to a log. */

import { batch, createSignal } from "solid-js";
import { get } from "../api/client";
import type { Change, ClipInfo, PairRequest } from "../api/types";
import type { Keymap } from "../input/keyboard";
import { inOrder, listToHold, post } from "../log/saving";
import { goTo } from "../state/navigation";
import { indexOf } from "../state/results";
import { openViewer } from "../state/selecting";
import { focused, selected } from "../state/selection";
import { attempt, say } from "../state/toasts";
import { waitFor } from "../state/turns";
import { capitalised, count, nameOf } from "../text/format";
import { quote } from "../text/query";

/** The picture for which a take is being chosen. */
export const [pairing, setPairing] = createSignal<ClipInfo>();

export function askToPair(): void {
  const clip = selected().size === 1 ? focused()?.clip : undefined;
  if (clip?.codec) setPairing(clip);
  else say("Select one picture first.");
}

export async function changePairs(clips: number[], request: PairRequest): Promise<Change> {
  const list = listToHold();
  // It changes nothing that another key starts from, so none need wait for it.
  return (await inOrder(() => post("pairs", { clips, pairing: request }, list), {}))!;
}

export function announce(made: Change): void {
  if (made.clips === 0) say("Nothing changed.");
  else say(`${capitalised(made.description)}: ${count(made.clips, "clip")}. Ctrl+Z undoes it.`);
}

function changeSelected(request: PairRequest, isAnnounced: boolean): void {
  if (selected().size === 0) return say("Select some pictures first.");
  attempt(changePairs([...selected()], request).then((made) => isAnnounced && announce(made)));
}

export const unpair = (): void => changeSelected({ action: "unpair" }, true);

/** The sound is heard later by so many frames. One clip's offset shows by itself. */
export const slip = (frames: number): void =>
  changeSelected({ action: "slip", frames }, selected().size > 1);

export const PAIR_KEYS: Keymap = {
  "Mod+ArrowLeft": (event) => slip(event.shiftKey ? -10 : -1),
  "Mod+ArrowRight": (event) => slip(event.shiftKey ? 10 : 1),
  "Mod+Backspace": (event) => event.repeat || unpair(),
};

/** The other clip of a pair is often not in the list, which then becomes a search for its name. */
export function openPartner(id: number): void {
  const findAndOpen = (clip: ClipInfo): void =>
    batch(() => {
      goTo(undefined, `name:${quote(nameOf(clip))}`);
      openViewer(id);
    });
  if (indexOf(id) !== undefined) openViewer(id);
  else waitFor(get<ClipInfo>(`clips/${id}`).then(findAndOpen));
}
