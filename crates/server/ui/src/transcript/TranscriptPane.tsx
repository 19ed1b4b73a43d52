import Download from "lucide-solid/icons/download";
import { createMemo, createSignal, type JSX, onCleanup, Show } from "solid-js";
import type { ClipInfo } from "../api/types";
import { bindKeys, type Keymap } from "../input/keyboard";
import { IconButton } from "../parts/IconButton";
import { Resizer } from "../parts/Resizer";
import { setWidthsPx, USUAL_WIDTHS_PX, widthsPx } from "../state/layout";
import type { Span } from "../state/scroll";
import { focusedMoment } from "../state/selection";
import { sentence } from "../text/format";
import type { Player } from "../viewer/player";
import { askToCorrect, showExportMenu } from "./actions";
import { Find } from "./Find";
import type { Loader } from "./loading";
import type { Reading } from "./reading";
import { Status } from "./Status";
import { Text } from "./Text";
import { finderOf } from "./words";

const [LEAST_WIDTH_PX, MOST_WIDTH_PX] = [220, 720];

interface Props {
  clip: ClipInfo;
  player: Player;
  reading: Reading;
  loader: Loader;
}

export function TranscriptPane(props: Props): JSX.Element {
  const { player, loader, reading } = props;
  const { words } = reading;
  onCleanup(reading.dropRange);
  let header!: HTMLDivElement;
  const correct = (place: number, word = words()[place]): void => {
    if (!word) return;
    player.run(0);
    askToCorrect(props.clip.id!, word, loader.reload);
  };

  const [phrase, setPhrase] = createSignal("");
  // Until something is typed, it marks what the moment that was opened has matched.
  const sought = createMemo(() => phrase() || (focusedMoment()?.hit.text ?? ""));
  const isSeeking = createMemo(() => sought() !== "");
  const finder = createMemo(() => (isSeeking() ? finderOf(words()) : undefined));
  const found = createMemo((): Span[] => finder()?.(sought()) ?? []);

  const keymap: Keymap = {
    ",": () => reading.step(-1, false),
    ".": () => reading.step(1, false),
    "<": () => reading.step(-1, true),
    ">": () => reading.step(1, true),
    x: () => correct(reading.place()),
  };
  const withRange: Keymap = { ...keymap, Enter: reading.makeSelect, Escape: reading.dropRange };
  bindKeys(() => (reading.range() ? withRange : keymap));

  return (
    <section
      class="transcript"
      aria-label="Transcript"
      style={{ "--width": `${widthsPx().transcript}px` }}
    >
      <Show when={words().length > 0}>
        <div ref={header} class="tools">
          <Find reading={reading} phrase={phrase()} found={found()} onInput={setPhrase} />
          <IconButton
            icon={Download}
            label="Export the transcript"
            onClick={({ right, bottom } = header.getBoundingClientRect()) =>
              showExportMenu({ x: right - 200, y: bottom }, props.clip)
            }
          />
        </div>
        <Text
          clip={props.clip}
          player={player}
          reading={reading}
          found={found()}
          onCorrect={correct}
        />
      </Show>
      <Show
        when={loader.transcript()}
        fallback={<p class="hint">{loader.error() && `${sentence(loader.error()!)}.`}</p>}
      >
        {(transcript) => <Status clip={props.clip} transcript={transcript()} />}
      </Show>
      <Resizer
        name="the transcript"
        edge="left"
        widthPx={widthsPx().transcript}
        limitsPx={[LEAST_WIDTH_PX, USUAL_WIDTHS_PX.transcript, MOST_WIDTH_PX]}
        onResize={(transcript) => setWidthsPx({ transcript })}
      />
    </section>
  );
}
