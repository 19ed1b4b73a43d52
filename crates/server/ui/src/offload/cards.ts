/** Which of the mounted cards are on offer. */

import { createEffect, createSignal } from "solid-js";
import type { Card } from "../api/types";
import { cards } from "../state/library";

const STORAGE_KEY = "dismissed-cards";

/** By path, when the card that was dismissed had been noticed. This outlasts a reload. */
const [dismissed, setDismissed] = createSignal(
  JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}") as Record<string, number | undefined>,
);

export const offeredCards = (): Card[] =>
  cards()?.filter((card) => dismissed()[card.path] !== card.noticed_ms) ?? [];

export function dismissCard(path: string): void {
  setDismissed({ ...dismissed(), [path]: cards()?.find((it) => it.path === path)?.noticed_ms });
}

export function followCards(): void {
  createEffect(() => sessionStorage.setItem(STORAGE_KEY, JSON.stringify(dismissed())));
}
