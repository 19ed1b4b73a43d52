import { For, type JSX, Show } from "solid-js";
import { isConnected, queue } from "../state/library";
import { toasts } from "../state/toasts";

/** The top dialog shows them if there is one, as all else lies under its backdrop. */
export function Toasts(): JSX.Element {
  return (
    <div class="toasts" aria-live="polite">
      <Show when={!isConnected()}>
        <p class="toast bad">
          Rushes has stopped. Start it again, and use the window that it opens.
        </p>
      </Show>
      <Show when={queue.pause_reason}>
        {(reason) => <p class="toast bad">The queue is paused: {reason()}.</p>}
      </Show>
      <For each={toasts()}>
        {(toast) => <p classList={{ toast: true, bad: toast.isBad }}>{toast.text}</p>}
      </For>
    </div>
  );
}
