import { type JSX, Match, Switch } from "solid-js";
import type { ClipInfo } from "../api/types";
import { attempt } from "../state/toasts";
import { correct, type Correction } from "./actions";
import { differs, type Label, textOf } from "./labels";

/** Goes below a value: what the file says where that was corrected, or the reel that is on offer. */
export function Original(props: { clip: ClipInfo; label: Label }): JSX.Element {
  const original = () =>
    props.clip.original && differs(props.clip, props.clip.original, props.label)
      ? props.clip.original
      : undefined;
  const save = (correction: Correction): void => attempt(correct([props.clip.id!], correction));
  return (
    <Switch>
      <Match when={original()}>
        {(own) => (
          <small class="original">
            <span>File: {textOf(own(), props.label) ?? "none"}</span>
            <button
              type="button"
              class="link"
              aria-label={`Reset the ${props.label}`}
              onClick={() => save({ [props.label]: "" })}
            >
              Reset
            </button>
          </small>
        )}
      </Match>
      <Match when={props.label === "reel" && props.clip.suggested_reel}>
        {(reel) => (
          <small class="offer">
            <button type="button" class="link" onClick={() => save({ reel: reel() })}>
              Use {reel()}, from its name
            </button>
          </small>
        )}
      </Match>
    </Switch>
  );
}
