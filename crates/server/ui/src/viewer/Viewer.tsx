import ArrowLeft from "lucide-solid/icons/arrow-left";
import Captions from "lucide-solid/icons/captions";
import ChevronDown from "lucide-solid/icons/chevron-down";
import ChevronUp from "lucide-solid/icons/chevron-up";
import Images from "lucide-solid/icons/images";
import Maximize from "lucide-solid/icons/maximize";
import Palette from "lucide-solid/icons/palette";
import ZoomIn from "lucide-solid/icons/zoom-in";
import { createEffect, createMemo, createSignal, type JSX, on, onCleanup, Show } from "solid-js";
import type { ClipInfo } from "../api/types";
import { bindKeys, type Keymap } from "../input/keyboard";
import { IconButton } from "../parts/IconButton";
import { Name } from "../parts/Name";
import { PAIR_KEYS } from "../sound/actions";
import { recordPlace, restingFrame, setRestingFrame } from "../state/address";
import { createFilmstrip } from "../state/filmstrip";
import { layout, setLayout } from "../state/layout";
import { clipIdOf, frameOf, momentTotal } from "../state/moments";
import { searchLike, showView } from "../state/navigation";
import { total } from "../state/results";
import { focused, momentChoice } from "../state/selection";
import { waitFor } from "../state/turns";
import { codecName, frameSize, joined, nameOf, number, rate } from "../text/format";
import { isSound, slateText, soundFormat } from "../text/sound";
import { createReading } from "../transcript/reading";
import { createShowing } from "../transcript/showing";
import { TranscriptPane } from "../transcript/TranscriptPane";
import { close, neighbour, setWantedFrame, wantedFrame } from "./actions";
import { SoundNotice } from "./CameraSwitch";
import { createHearing } from "./hearing";
import { Meters } from "./Meters";
import {
  isFullScreen,
  isLutOn,
  isZoomed,
  setLutOn,
  setZoomed,
  showFullScreen,
  toggleCameraSound,
} from "./options";
import { PairBar } from "./PairBar";
import { createPlayer } from "./player";
import { createSelects } from "./selects";
import { Stage } from "./Stage";
import { Tracks } from "./Tracks";
import { Transport } from "./Transport";

/** Shows the cursor's clip, and lasts for as long as that is the same one. */
export function Viewer(): JSX.Element {
  const clip = focused()!.clip;
  const current = (): ClipInfo => (focused()?.clip.id === clip.id ? focused()!.clip : clip);
  const video = (<video playsinline />) as HTMLVideoElement;
  const [widthPx, setWidthPx] = createSignal(0);
  const [filmstrip, hearing] = [createFilmstrip(clip), createHearing(current)];
  const player = createPlayer(current, video, widthPx, filmstrip, () => hearing.heard().solo());
  const [selects, transcript] = [createSelects(current), createShowing(clip)];
  const words = createMemo(() => transcript.loader.transcript()?.words ?? []);
  const reading = createReading(words, player, selects);
  const moment = createMemo(() => momentChoice()?.cursor);
  const goToMoment = (key = moment()): void => {
    if (!key || clipIdOf(key) !== clip.id) return;
    // Or V would add the select that was made at the last one.
    selects.letGo();
    player.seek(frameOf(key));
  };
  goToMoment();
  createEffect(on(moment, goToMoment, { defer: true }));
  if (restingFrame()?.id === clip.id) player.seek(restingFrame()!.index);
  createEffect(() => player.speed() || setRestingFrame({ id: clip.id!, index: player.index() }));
  createEffect(
    on(wantedFrame, (frame) => {
      if (frame !== undefined) player.seek(frame);
      setWantedFrame(undefined);
    }),
  );

  const toggleLut = (): unknown => clip.lut_id !== null && setLutOn(!isLutOn());
  const toggleZoom = (): unknown => clip.codec && setZoomed(!isZoomed());
  const toggleFullScreen = (): void => showFullScreen(!isFullScreen());
  const findLike = (): void => {
    if (!clip.codec) return;
    player.run(0);
    const frame = { id: clip.id!, frame: player.index() };
    waitFor(recordPlace().then(() => searchLike(frame)));
  };
  const noun = (): string => (momentChoice() ? "moment" : "clip");
  const position = (choice = momentChoice()): string => {
    const place = choice ? choice.places.get(choice.cursor) : focused()?.index;
    return `${number((place ?? 0) + 1)} of ${number(choice ? momentTotal() : total())}`;
  };
  const keymap: Keymap = {
    ...PAIR_KEYS,
    h: () => current().synced_sound && toggleCameraSound(),
    u: (event) => (event.shiftKey ? toggleLut() : setLayout("dialog", "lut")),
    z: toggleZoom,
    f: (event) => (event.shiftKey ? findLike() : toggleFullScreen()),
    t: (event) => (event.shiftKey ? transcript.toggle() : showView("table")),
    ArrowUp: () => neighbour(-1),
    ArrowDown: () => neighbour(1),
    Escape: () => (isFullScreen() ? showFullScreen(false) : close()),
  };
  bindKeys(() => keymap);
  onCleanup(() => {
    if (layout.viewer) return;
    showFullScreen(false);
    setRestingFrame(undefined);
  });

  return (
    <section
      classList={{ viewer: true, "full-screen": isFullScreen() }}
      aria-label="Viewer"
      data-source={player.source()}
      data-frame={player.still()?.index}
    >
      <header>
        <IconButton icon={ArrowLeft} label="Back" keys="Esc" onClick={close} />
        <b title={nameOf(current())}>
          <Name text={nameOf(current())} />
        </b>
        <small>
          {joined(
            slateText(current()),
            current().circled && "circled",
            isSound(clip) ? soundFormat(clip) : codecName(clip.codec),
            frameSize(clip),
            clip.frame_rate && `${rate(clip)} fps`,
            clip.lut && (isLutOn() ? clip.lut : `${clip.lut} is off`),
            clip.has_alpha && "alpha over black",
            clip.approximate_colour && "approximate colour",
            current().status === "offline" && "offline",
          )}
        </small>
        <Show when={clip.lut_id !== null}>
          <IconButton
            icon={Palette}
            label="Show the LUT"
            keys="Shift+U"
            pressed={isLutOn()}
            onClick={toggleLut}
          />
        </Show>
        <IconButton
          icon={Images}
          label="More like this"
          keys="Shift+F"
          disabled={!clip.codec}
          onClick={findLike}
        />
        <IconButton
          icon={Captions}
          label="Show the transcript"
          keys="Shift+T"
          pressed={transcript.isShown()}
          onClick={transcript.toggle}
        />
        <IconButton
          icon={ZoomIn}
          label="Zoom to 100%"
          keys="Z"
          pressed={isZoomed()}
          disabled={!clip.codec}
          onClick={toggleZoom}
        />
        <IconButton
          icon={Maximize}
          label="Full screen"
          keys="F"
          pressed={isFullScreen()}
          onClick={toggleFullScreen}
        />
        <small class="count">{position()}</small>
        <IconButton
          icon={ChevronUp}
          label={`Previous ${noun()}`}
          repeats
          keys="↑"
          onClick={() => neighbour(-1)}
        />
        <IconButton
          icon={ChevronDown}
          label={`Next ${noun()}`}
          repeats
          keys="↓"
          onClick={() => neighbour(1)}
        />
      </header>
      <div class="desk">
        <div class="monitor">
          <Stage clip={clip} player={player} video={video} onWidth={setWidthPx}>
            <Show when={isSound(clip)}>
              <Tracks clip={clip} player={player} sound={hearing.own} />
            </Show>
            <SoundNotice clip={current()} />
          </Stage>
          <Show when={hearing.heard()} keyed>
            {(sound) => <Meters clip={clip} player={player} sound={sound} />}
          </Show>
        </div>
        <Show when={transcript.isShown() && !isFullScreen()}>
          <TranscriptPane
            clip={current()}
            player={player}
            reading={reading}
            loader={transcript.loader}
          />
        </Show>
      </div>
      <Show when={current().synced_sound}>
        {(pair) => <PairBar clip={current()} pair={pair()} player={player} hearing={hearing} />}
      </Show>
      <Transport
        clip={current()}
        player={player}
        selects={selects}
        reading={reading}
        filmstrip={filmstrip() ?? []}
        hearing={hearing}
      />
    </section>
  );
}
