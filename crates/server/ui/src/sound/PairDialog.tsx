import { createSignal, For, type JSX } from "solid-js";
import { reasonOf } from "../api/client";
import type { ClipInfo } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { latestOnly } from "../state/latest";
import { date, joined, length, nameOf } from "../text/format";
import { offsetText, slateText } from "../text/sound";
import { announce, changePairs, setPairing } from "./actions";
import { matchWaveforms } from "./syncing";
import { TakeList } from "./TakeList";
import { findTakes, type Take, type Takes } from "./takes";

const WAYS = { timecode: "By timecode", waveform: "By waveform", offset: "By an offset" };
type Way = keyof typeof WAYS;

const close = (): void => setPairing(undefined);

/** Seconds, or minutes and seconds, as in `-1.5` and `2:03.2`. */
function secondsIn(text: string): number {
  const [, sign, minutes = 0, seconds] =
    /^([-−+]?)(?:(\d+):)?(\d+\.?\d*|\.\d+)s?$/.exec(text.replace(/\s/g, "").replace(",", ".")) ??
    [];
  if (!seconds) throw new Error("type the offset in seconds, such as 2.5, -0.04 or 1:30");
  return (sign && sign !== "+" ? -1 : 1) * (60 * Number(minutes) + Number(seconds));
}

export function PairDialog(props: { picture: ClipInfo }): JSX.Element {
  const picture = props.picture;
  const [takes, setTakes] = createSignal<Takes>();
  const [chosenId, setChosenId] = createSignal<number | null>();
  const [wantedWay, setWantedWay] = createSignal<Way>();
  const [typedOffset, setTypedOffset] = createSignal<string>();
  const [isBusy, setBusy] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();

  const search = latestOnly<string>(async (text) => {
    try {
      setTakes(await findTakes(picture, text));
      setProblem(undefined);
    } catch (error) {
      setTakes({ offered: [], total: 0 });
      setProblem(reasonOf(error));
    }
  });
  let searched = search("");

  const chosen = (offered = takes()?.offered): Take | undefined =>
    offered?.find((it) => it.clip.id === chosenId()) ?? offered?.[0];
  const canListen = (clip?: ClipInfo) => clip?.status === "online" && clip.audio_channels !== 0;
  const isPossible = (way: Way): boolean =>
    way === "offset" ||
    (way === "timecode"
      ? chosen()?.offsetS !== undefined
      : canListen(picture) && canListen(chosen()?.clip));
  // Its timecode may be why it was paired in another way.
  const keepsOffset = (pair = picture.synced_sound): boolean =>
    !!pair && pair.id === chosen()?.clip.id && pair.by !== "timecode";
  const way = (): Way =>
    [wantedWay() ?? (keepsOffset() ? ("offset" as const) : []), Object.keys(WAYS) as Way[]]
      .flat()
      .find(isPossible) ?? "offset";
  const offset = (take = chosen(), pair = picture.synced_sound): string =>
    typedOffset() ?? (pair && pair.id === take?.clip.id ? pair.offset_s : 0).toFixed(3);
  const explanation = (): string =>
    ({
      timecode: `The picture starts about ${offsetText(chosen()?.offsetS ?? 0)} from the take’s start.`,
      waveform: "The camera’s sound is looked for in this take alone.",
      offset:
        "How far into the take the picture starts. It is negative if the camera rolled first.",
    })[way()];

  const pair = async (): Promise<void> => {
    // Enter can come before the answer to the last letter.
    await searched;
    const take = chosen()?.clip;
    if (!take) return;
    if (way() === "waveform") await matchWaveforms(picture, take);
    else {
      const offset_s = way() === "offset" ? secondsIn(offset()) : null;
      announce(await changePairs([picture.id!], { action: "pair", sound: take.id!, offset_s }));
    }
    close();
  };
  const submit = (event: Event): void => {
    event.preventDefault();
    setBusy(true);
    pair()
      .catch((error: unknown) => setProblem(reasonOf(error)))
      .finally(() => setBusy(false));
  };
  return (
    <Dialog title={`Pair ${nameOf(picture)} with a take`} class="pair" onClose={close}>
      <form onSubmit={submit}>
        <small>
          {joined(
            slateText(picture),
            picture.timecode ?? "No timecode",
            length(picture.duration_s),
            date(picture.created),
          )}
        </small>
        <TakeList
          takes={takes()}
          chosen={chosen()}
          onChoose={(take) => setChosenId(take.clip.id)}
          onSearch={(text) => (searched = search(text))}
        />
        <div class="destination" role="radiogroup" aria-label="Line them up">
          <small>Line them up</small>
          <For each={Object.keys(WAYS) as Way[]}>
            {(it) => (
              <label>
                <input
                  type="radio"
                  name="way"
                  checked={way() === it}
                  disabled={!isPossible(it)}
                  onChange={() => setWantedWay(it)}
                />
                {WAYS[it]}
              </label>
            )}
          </For>
          <input
            type="text"
            aria-label="Offset in seconds"
            value={offset()}
            onInput={(event) => {
              setTypedOffset(event.currentTarget.value);
              setWantedWay("offset");
            }}
          />
          <small>seconds</small>
        </div>
        <Problem reason={problem()} />
        <footer>
          <small>{explanation()}</small>
          <button type="submit" class="primary" disabled={isBusy()}>
            Pair
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
