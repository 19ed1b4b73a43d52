import LocateFixed from "lucide-solid/icons/locate-fixed";
import { createMemo, createSelector, Index, type JSX, onCleanup, Show } from "solid-js";
import type { ClipInfo, TranscriptWord } from "../api/types";
import { showMenu } from "../parts/Menu";
import type { Span } from "../state/scroll";
import { fpsOf } from "../state/timelines";
import { textOf } from "../text/words";
import type { Player } from "../viewer/player";
import { selectsOf } from "../viewer/selects";
import { copyWords } from "./actions";
import { createDragging, wordOf } from "./dragging";
import { createFollowing } from "./following";
import { Paragraph, type Watch } from "./Paragraph";
import type { Reading } from "./reading";
import { lastWhere } from "./words";

/** A word stays lit through a gap this short, or the light would flicker between words. */
const LINGER_S = 1;

interface Props {
  clip: ClipInfo;
  player: Player;
  reading: Reading;
  /** What a search has found, in order. */
  found: Span[];
  onCorrect: (place: number) => void;
}

function createWatch(scroller: () => Element): Watch {
  const listeners = new Map<Element, (isNear: boolean) => void>();
  let observer: IntersectionObserver | undefined;
  const tell = (all: IntersectionObserverEntry[]): void =>
    all.forEach((it) => listeners.get(it.target)?.(it.isIntersecting));
  onCleanup(() => observer?.disconnect());
  return (element, onChange) => {
    observer ??= new IntersectionObserver(tell, { root: scroller(), rootMargin: "200px" });
    listeners.set(element, onChange);
    observer.observe(element);
    return () => {
      listeners.delete(element);
      observer!.unobserve(element);
    };
  };
}

/** The words themselves. */
export function Text(props: Props): JSX.Element {
  const { player, reading } = props;
  const { words, paragraphs, paragraphOf, place, range } = reading;
  let scroller!: HTMLDivElement;
  const watch = createWatch(() => scroller);
  const dragging = createDragging(() => scroller, reading, player);
  const following = createFollowing(() => scroller, reading, player, dragging.isDown);

  const hasPlayhead = createSelector(() => paragraphOf(Math.max(0, place())));
  const isSpoken = createSelector(() => {
    const lastFrame = (words()[place()]?.last_frame ?? NaN) + LINGER_S * fpsOf(props.clip);
    return player.index() <= lastFrame ? place() : -1;
  });
  const selects = createMemo(() => selectsOf(props.clip));
  const holds = (span: Span | undefined, at: number) => !!span && span[0] <= at && at <= span[1];
  const classesOf = (at: number, word: TranscriptWord) => {
    // By its middle, as neighbours can share the frame between them.
    const middle = (word.frame + word.last_frame) / 2;
    return {
      spoken: isSpoken(at),
      taken: holds(range(), at),
      found: holds(props.found[lastWhere(props.found, ([first]) => first <= at)], at),
      selected: selects().some((it) => it.frame <= middle && middle <= it.last_frame),
      corrected: word.is_corrected,
    };
  };

  function showWordMenu(event: MouseEvent): void {
    const at = wordOf(event.target);
    if (at === undefined) return;
    event.preventDefault();
    const [first, last] = paragraphs()[paragraphOf(at)]!;
    const paragraph = textOf(words().slice(first, last + 1));
    const selectParagraph = (): void => {
      reading.goTo(first, last);
      reading.makeSelect();
    };
    showMenu(event, [
      [
        { label: "Go to it", act: () => reading.goTo(at) },
        { label: "Correct…", keys: "X", act: () => props.onCorrect(at) },
      ],
      [
        { label: "Make a select of the paragraph", act: selectParagraph },
        { label: "Copy the paragraph", act: () => copyWords(paragraph) },
      ],
    ]);
  }

  return (
    <div class="text">
      <div
        ref={scroller}
        tabindex="-1"
        onPointerDown={dragging.press}
        onDblClick={(event, at = wordOf(event.target)) => at !== undefined && props.onCorrect(at)}
        onContextMenu={showWordMenu}
      >
        <Index each={paragraphs()}>
          {(span, at) => (
            <Paragraph
              clip={props.clip}
              words={words()}
              span={span()}
              hasPlayhead={hasPlayhead(at)}
              watch={watch}
              classesOf={classesOf}
            />
          )}
        </Index>
      </div>
      <Show when={!following.isFollowing()}>
        <button type="button" onClick={following.resume}>
          <LocateFixed /> Follow the playhead
        </button>
      </Show>
    </div>
  );
}
