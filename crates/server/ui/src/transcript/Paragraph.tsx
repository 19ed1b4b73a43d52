import { createMemo, createSignal, Index, type JSX, onCleanup, onMount, Show } from "solid-js";
import type { ClipInfo, TranscriptWord } from "../api/types";
import type { Span } from "../state/scroll";
import { timecodeAt } from "../text/timecode";
import { spaceBetween, textOf } from "../text/words";

/** Says when an element is on screen or near it, until the function that it gives is called. */
export type Watch = (element: Element, onChange: (isNear: boolean) => void) => () => void;

interface Props {
  clip: ClipInfo;
  words: TranscriptWord[];
  span: Span;
  hasPlayhead: boolean;
  watch: Watch;
  classesOf: (place: number, word: TranscriptWord) => Record<string, boolean>;
}

/**
 * Only near the screen does each word get an element. Elsewhere it is one text of the same size, so
 * that the scroll bar is true however long the transcript is.
 */
export function Paragraph(props: Props): JSX.Element {
  let element!: HTMLDivElement;
  const [isNear, setNear] = createSignal(false);
  onMount(() => onCleanup(props.watch(element, setNear)));
  const words = createMemo(() => props.words.slice(props.span[0], props.span[1] + 1));
  const isDrawn = createMemo(() => isNear() || props.hasPlayhead);
  return (
    <div ref={element} class="paragraph">
      <small>{isDrawn() && words()[0] && timecodeAt(props.clip, words()[0]!.frame)}</small>
      <p dir="auto">
        <Show when={isDrawn()} fallback={textOf(words())}>
          <Index each={words()}>
            {(word, at) => (
              <span
                data-word={props.span[0] + at}
                data-repeats
                title={word().is_corrected ? "Corrected" : undefined}
                classList={props.classesOf(props.span[0] + at, word())}
              >
                <span>{word().word}</span>
                {spaceBetween(word().word, words()[at + 1]?.word ?? "")}
              </span>
            )}
          </Index>
        </Show>
      </p>
    </div>
  );
}
