import Flag from "lucide-solid/icons/flag";
import Pencil from "lucide-solid/icons/pencil";
import Scissors from "lucide-solid/icons/scissors";
import X from "lucide-solid/icons/x";
import { createEffect, Index, type JSX, onCleanup } from "solid-js";
import type { ClipInfo, Mark } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { withMenu } from "../parts/Menu";
import { loadTimesOfMarks } from "../state/timelines";
import { addPiece } from "../stringout/adding";
import { timecodeAt } from "../text/timecode";
import { openAt } from "../viewer/actions";
import { askForMark, edit } from "./actions";

/** The markers and selects of the selected clip. */
export function Marks(props: { clip: ClipInfo }): JSX.Element {
  createEffect(() => {
    const leaving = new AbortController();
    onCleanup(() => leaving.abort());
    loadTimesOfMarks(props.clip, leaving.signal);
  });
  return (
    <Index each={props.clip.marks}>{(mark) => <MarkRow clip={props.clip} mark={mark()} />}</Index>
  );
}

function MarkRow(props: { clip: ClipInfo; mark: Mark }): JSX.Element {
  const frames = (): number[] => [props.mark.frame, props.mark.last_frame ?? []].flat();
  const reword = (mark: Mark): void => askForMark(mark.frame, mark.last_frame);
  const remove = (mark: Mark, clip: ClipInfo): void => edit({ remove_marks: [mark] }, [clip.id!]);
  const menuOf = (mark: Mark, clip: ClipInfo) => [
    [
      { label: "Go to it", act: () => openAt(mark.frame) },
      mark.last_frame !== null && { label: "Go to its end", act: () => openAt(mark.last_frame!) },
    ],
    [
      mark.last_frame !== null && {
        label: "Add to a string-out…",
        act: () => addPiece({ clip, select: mark }, true),
      },
      { label: "Reword…", act: () => reword(mark) },
      { label: "Remove", act: () => remove(mark, clip) },
    ],
  ];
  return (
    <div class="mark" onContextMenu={withMenu(() => menuOf(props.mark, props.clip))}>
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
      <IconButton icon={Pencil} label="Reword the mark" onClick={() => reword(props.mark)} />
      <IconButton icon={X} label="Remove the mark" onClick={() => remove(props.mark, props.clip)} />
    </div>
  );
}
