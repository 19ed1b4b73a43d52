import { createSignal } from "solid-js";
import { offeredCards } from "./cards";

/** What the dialog is open for. */
export const [offloading, setOffloading] = createSignal<{ source: string | undefined }>();

/** It starts from the card that is on offer, if there is just one. */
export function askToOffload(): void {
  const [only, other] = offeredCards();
  setOffloading({ source: other ? undefined : only?.path });
}
