import { createMemo, type JSX, Show } from "solid-js";

/** Enough for an extension and the number or two before it. */
const END_LETTERS = 12;
const SHORTEST_CUT = 17;
const letters = new Intl.Segmenter();

/** Never inside a letter, which may be several characters. A short text has none, and gives 0. */
const startOfEnd = (text: string): number =>
  text.length < SHORTEST_CUT
    ? 0
    : letters.segment(text).containing(text.length - END_LETTERS)!.index;

/** A name or path that is cut in its middle if it does not fit, as names differ at their ends. */
export function Name(props: { text: string }): JSX.Element {
  const cutAt = createMemo(() => startOfEnd(props.text));
  return (
    <Show when={cutAt()} fallback={props.text}>
      <bdi class="name" aria-label={props.text}>
        <bdi>{props.text.slice(0, cutAt())}</bdi>
        <bdi>{props.text.slice(cutAt())}</bdi>
      </bdi>
    </Show>
  );
}
