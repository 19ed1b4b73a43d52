import { createSignal } from "solid-js";
import { reasonOf } from "../api/client";
import { sentence } from "../text/format";

interface Toast {
  text: string;
  isBad: boolean;
}

const [toasts, setToasts] = createSignal<Toast[]>([]);
export { toasts };

export function say(text: string, isBad = false): void {
  const toast = { text, isBad };
  setToasts((shown) => [...shown.slice(-2), toast]);
  setTimeout(() => setToasts((shown) => shown.filter((it) => it !== toast)), isBad ? 8000 : 3000);
}

/** For an action that the user asked for, whose failure they must hear of. */
export function attempt(action: Promise<unknown>): void {
  action.catch((error: unknown) => say(`${sentence(reasonOf(error))}.`, true));
}
