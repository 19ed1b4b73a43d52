/** Which of the mounted cards are on offer. */

import { createEffect, createSignal, on } from "solid-js";
import type { Place } from "../api/types";
import { cards } from "../state/library";

const STORAGE_KEY = "dismissed-cards";

/** By path. A reload is not a new mounting, so this outlasts one. */
const [dismissed, setDismissed] = createSignal<string[]>(
  JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "[]") as string[],
);

export const offeredCards = (): Place[] =>
  cards()?.filter((card) => !dismissed().includes(card.path)) ?? [];

const isMounted = (path: string): boolean => cards()?.some((it) => it.path === path) ?? false;

export function dismissCard(path: string): void {
  if (isMounted(path)) setDismissed([...dismissed(), path]);
}

export function followCards(): void {
  // The next card is often mounted where the last one was.
  createEffect(on(cards, (now) => now && setDismissed(dismissed().filter(isMounted))));
  createEffect(() => sessionStorage.setItem(STORAGE_KEY, JSON.stringify(dismissed())));
}
