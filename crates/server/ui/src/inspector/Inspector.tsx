import { type JSX, Match, Switch } from "solid-js";
import { focused, selected } from "../state/selection";
import { OneClip } from "./OneClip";
import { SeveralClips } from "./SeveralClips";

/** Shows the selection, which is what keys and its own controls change. */
export function Inspector(): JSX.Element {
  return (
    <aside class="inspector" aria-label="Inspector">
      <Switch>
        <Match when={selected().size === 0}>
          <p class="hint">Select a clip to see its details.</p>
        </Match>
        <Match when={selected().size > 1}>
          <SeveralClips />
        </Match>
        <Match when={focused()}>{(focus) => <OneClip clip={focus().clip} />}</Match>
      </Switch>
    </aside>
  );
}
