import Flag from "lucide-solid/icons/flag";
import FolderPlus from "lucide-solid/icons/library";
import Pencil from "lucide-solid/icons/pencil";
import Scissors from "lucide-solid/icons/scissors";
import Star from "lucide-solid/icons/star";
import Note from "lucide-solid/icons/sticky-note";
import Tag from "lucide-solid/icons/tag";
import X from "lucide-solid/icons/x";
import { createEffect, For, Index, type JSX, onCleanup, Show } from "solid-js";
import type { ClipInfo, Edit, Mark } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { loadTimesOfMarks } from "../state/timelines";
import { timecodeAt } from "../text/timecode";
import { openAt } from "../viewer/actions";
import { askForCollection, askForKeywords, askForMark, askForNote, edit } from "./actions";

/** The controls act on the selection, as their keys do. */
export function LogControls(props: { rating: number }): JSX.Element {
  return (
    <div class="log-controls">
      <For each={[1, 2, 3, 4, 5]}>
        {(stars) => (
          <IconButton
            icon={Star}
            label={`Rate ${stars}`}
            keys={`${stars}`}
            pressed={stars <= props.rating}
            onClick={() => edit({ rating: stars === props.rating ? 0 : stars })}
          />
        )}
      </For>
      <IconButton icon={Tag} label="Keywords" keys="W" onClick={askForKeywords} />
      <IconButton icon={Note} label="Note" keys="N" onClick={askForNote} />
      <IconButton
        icon={FolderPlus}
        label="Add to a collection"
        keys="C"
        onClick={askForCollection}
      />
    </div>
  );
}

export function LogView(props: { clip: ClipInfo }): JSX.Element {
  createEffect(() => {
    const leaving = new AbortController();
    onCleanup(() => leaving.abort());
    loadTimesOfMarks(props.clip, leaving.signal);
  });
  const chips = (names: string[], kind: string, remove: (name: string) => Partial<Edit>) => (
    <For each={names}>
      {(name) => (
        <span class={`chip ${kind}`}>
          {name}
          <IconButton
            icon={X}
            label={`Remove ${name}`}
            onClick={() => edit(remove(name), [props.clip.id!])}
          />
        </span>
      )}
    </For>
  );
  return (
    <section class="log" aria-label="Log">
      <LogControls rating={props.clip.rating ?? 0} />
      <div class="chips">
        {chips(props.clip.keywords, "keyword", (name) => ({ remove_keywords: [name] }))}
        {chips(props.clip.collections, "collection", (name) => ({ remove_from: [name] }))}
      </div>
      <Show when={props.clip.note}>
        <p class="note">{props.clip.note}</p>
      </Show>
      <Index each={props.clip.marks}>{(mark) => <MarkRow clip={props.clip} mark={mark()} />}</Index>
    </section>
  );
}

function MarkRow(props: { clip: ClipInfo; mark: Mark }): JSX.Element {
  const frames = (): number[] => [props.mark.frame, props.mark.last_frame ?? []].flat();
  return (
    <div class="mark">
      <button type="button" class="entry" onClick={() => openAt(props.mark.frame)}>
        {props.mark.last_frame === null ? <Flag /> : <Scissors />}
        <span>
          <small>
            {frames()
              .map((frame) => timecodeAt(props.clip, frame))
              .join(" – ")}
          </small>
          {props.mark.text}
        </span>
      </button>
      <IconButton
        icon={Pencil}
        label="Reword the mark"
        onClick={() => askForMark(props.clip, props.mark.frame, props.mark.last_frame)}
      />
      <IconButton
        icon={X}
        label="Remove the mark"
        onClick={() => edit({ remove_marks: [props.mark] }, [props.clip.id!])}
      />
    </div>
  );
}
