import { createSignal, type JSX, Show } from "solid-js";
import { get, reasonOf, send } from "../api/client";
import type { ClipInfo, FolderInfo } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { setLayout } from "../state/layout";
import { sources } from "../state/library";
import { chooseLut } from "../state/luts";
import { queryInForce } from "../state/results";
import { folder } from "../state/search";
import { focused, selected } from "../state/selection";
import { count, joined } from "../text/format";

type Target = { clips: number[] } | { source_id: number };

/** Of a larger selection, so many are looked at to say what is set. */
const MOST_LOOKED_AT = 50;

const [problem, setProblem] = createSignal<string>();
const fail = (error: unknown): void => void setProblem(reasonOf(error));
const close = (): void => setLayout("dialog", null);
const sourceOf = (id?: number): FolderInfo | undefined =>
  sources()?.find((it) => it.source?.id === id);
/** Where no search names a copy, it is the one whose path the clip shows. */
const sourceOfClip = ({ copy, path }: ClipInfo): FolderInfo | undefined =>
  copy
    ? sourceOf(copy.source)
    : sources()?.findLast(
        (it) => it.online && path.replaceAll("\\", "/").startsWith(`${it.path}/`),
      );
const remove = (target: Target, exempt = false): void =>
  void send("PUT", "lut", { ...target, lut: null, exempt }).then(close, fail);

/** That of the open folder, or of the copy in hand, or the only one. */
function sourceInHand(): FolderInfo | undefined {
  const clip = focused()?.clip;
  const only = sources()?.length === 1 ? sources()![0] : undefined;
  return sourceOf(folder()?.sourceId) ?? (clip && sourceOfClip(clip)) ?? only;
}

function lutOf({ lut, lut_is_its_own }: ClipInfo): string {
  if (lut === null) return lut_is_its_own ? "None, whatever the source has" : "None";
  return lut_is_its_own ? lut : `${lut}, from the source`;
}

export function LutDialog(): JSX.Element {
  setProblem(undefined);
  return (
    <Dialog title="Set a LUT" class="luts" onClose={close}>
      <Show when={selected().size > 0 && selected()} keyed>
        {(ids) => <ClipsRow clips={[...ids]} />}
      </Show>
      <Show when={sourceInHand()}>{(info) => <SourceRow info={info()} />}</Show>
      <Problem reason={problem()} />
      <footer>
        <small>
          {selected().size > 0 || sourceInHand()
            ? "A .cube file, for thumbnails, the viewer and proxies. A clip’s own beats its source’s."
            : "Select some clips or a source first."}
        </small>
      </footer>
    </Dialog>
  );
}

function ClipsRow(props: { clips: number[] }): JSX.Element {
  const [clips, q] = [props.clips, queryInForce()];
  // Fetched, as those that are selected need not be on screen.
  const [seen, setSeen] = createSignal<ClipInfo[]>([]);
  const look = (id: number) => get<ClipInfo>(`clips/${id}`, { q });
  Promise.all(clips.slice(0, MOST_LOOKED_AT).map(look)).then(setSeen, fail);
  const isPartial = clips.length > MOST_LOOKED_AT;
  const may = (test: (clip: ClipInfo) => unknown): boolean => isPartial || seen().some(test);
  const sourceHasOne = (clip: ClipInfo) =>
    (clip.lut && !clip.lut_is_its_own) || sourceOfClip(clip)?.source?.lut;
  const setNow = (): string =>
    (isPartial ? `The first ${MOST_LOOKED_AT}: ` : "") + joined(...new Set(seen().map(lutOf)));
  return (
    <Row name={count(clips.length, "selected clip")} setNow={setNow()} target={{ clips }}>
      <Show when={may((clip) => clip.lut && sourceHasOne(clip))}>
        <button type="button" class="quiet" onClick={() => remove({ clips }, true)}>
          Use none
        </button>
      </Show>
      <Show when={may((clip) => clip.lut_is_its_own)}>
        <button type="button" class="quiet" onClick={() => remove({ clips })}>
          {may((clip) => !clip.lut || sourceHasOne(clip)) ? "Use the source’s" : "Remove"}
        </button>
      </Show>
    </Row>
  );
}

function SourceRow(props: { info: FolderInfo }): JSX.Element {
  const target = (): Target => ({ source_id: props.info.source!.id });
  const lut = () => props.info.source!.lut;
  return (
    <Row name={`All of ${props.info.name}`} setNow={lut() ?? "None"} target={target()}>
      <Show when={lut()}>
        <button type="button" class="quiet" onClick={() => remove(target())}>
          Remove
        </button>
      </Show>
    </Row>
  );
}

function Row(props: {
  name: string;
  setNow: string;
  target: Target;
  children: JSX.Element;
}): JSX.Element {
  const choose = async (): Promise<void> => {
    const [target, lut] = [props.target, await chooseLut()];
    if (lut === null) return;
    await send("PUT", "lut", { ...target, lut });
    close();
  };
  return (
    <div class="destination" role="group" aria-label={props.name}>
      <span>
        {props.name}
        <small>{props.setNow}</small>
      </span>
      {props.children}
      <button type="button" onClick={() => void choose().catch(fail)}>
        Choose…
      </button>
    </div>
  );
}
