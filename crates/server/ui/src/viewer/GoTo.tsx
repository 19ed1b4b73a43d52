import { createSignal, type JSX, onMount, Show } from "solid-js";
import { reasonOf } from "../api/client";
import type { ClipInfo } from "../api/types";
import { frameNamed, timecodeAt } from "../text/timecode";
import type { Player } from "./player";

/** A field that takes the clock's place while a timecode is typed. */
export function GoTo(props: { clip: ClipInfo; player: Player; onDone: () => void }): JSX.Element {
  const { clip, player } = props;
  let field!: HTMLInputElement;
  const [problem, setProblem] = createSignal<string>();
  onMount(() => field.select());

  const go = (): void => {
    try {
      if (field.value !== field.defaultValue)
        player.seek(frameNamed(clip, field.value, player.index()));
      props.onDone();
    } catch (cause) {
      setProblem(reasonOf(cause));
    }
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const action = { Enter: go, Escape: props.onDone }[event.key];
    if (!action) return;
    // The viewer must not act on it too.
    event.preventDefault();
    action();
  };

  return (
    <>
      <input
        ref={(input) => ((field = input).defaultValue = timecodeAt(clip, player.index()))}
        aria-label="Go to"
        aria-invalid={problem() !== undefined}
        spellcheck={false}
        onKeyDown={onKeyDown}
        onInput={() => setProblem(undefined)}
        onBlur={() => props.onDone()}
      />
      <Show when={problem()} fallback={<small>A timecode or its last digits, +10, or #250</small>}>
        <small role="alert">{problem()}</small>
      </Show>
    </>
  );
}
