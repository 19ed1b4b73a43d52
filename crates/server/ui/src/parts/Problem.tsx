import { type JSX, Show } from "solid-js";
import { sentence } from "../text/format";

/** A refusal in a dialog, which stays for as long as it holds. */
export function Problem(props: { reason: string | undefined }): JSX.Element {
  return (
    <Show when={props.reason}>
      {(reason) => (
        <p class="problem" role="alert">
          {sentence(reason())}.
        </p>
      )}
    </Show>
  );
}
