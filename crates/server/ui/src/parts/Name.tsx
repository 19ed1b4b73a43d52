import { createMemo, type JSX, Show } from "solid-js";

const SHORTEST_CUT = 17;
/** Enough for a camera's roll and clip number, as in `A_0001C002`. The end gets the rest. */
const START_LETTERS = 10;
/** Hebrew, Arabic and their neighbours, whose parts would come out in the wrong order. */
const RIGHT_TO_LEFT = /[\u0590-\u08FF]/;
const letters = new Intl.Segmenter();

/** Never inside a letter, which may be several characters. 0 is nowhere. */
function placeToCut(text: string): number {
  if (text.length < SHORTEST_CUT || RIGHT_TO_LEFT.test(text)) return 0;
  return letters.segment(text).containing(START_LETTERS)!.index;
}

/** A name or path that is cut in its middle if it does not fit, as names differ at their ends. */
export function Name(props: { text: string }): JSX.Element {
  const cutAt = createMemo(() => placeToCut(props.text));
  return (
    <Show when={cutAt()} fallback={props.text}>
      <bdi class="name" aria-label={props.text}>
        <bdi>{props.text.slice(0, cutAt())}</bdi>
        <bdi dir="rtl">
          <bdi dir="ltr">{props.text.slice(cutAt())}</bdi>
        </bdi>
      </bdi>
    </Show>
  );
}
