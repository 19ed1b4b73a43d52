import type { JSX } from "solid-js";

const KEY_STEP_PX = 16;

interface Props {
  /** What it resizes. */
  name: string;
  /** The side of that on which it lies. */
  edge: "left" | "right";
  widthPx: number;
  limitsPx: [least: number, usual: number, most: number];
  onResize: (widthPx: number) => void;
}

/** An edge that can be dragged. A double click gives back the usual width. */
export function Resizer(props: Props): JSX.Element {
  const resize = (fromPx: number, rightPx: number): void => {
    const [least, , most] = props.limitsPx;
    const wanted = fromPx + (props.edge === "right" ? rightPx : -rightPx);
    props.onResize(Math.round(Math.max(least, Math.min(wanted, most))));
  };
  let start = { widthPx: 0, x: 0 };
  return (
    <div
      class={`resizer ${props.edge}`}
      role="separator"
      aria-orientation="vertical"
      aria-label={`Width of ${props.name}`}
      aria-valuenow={props.widthPx}
      tabindex="0"
      data-repeats
      onPointerDown={(event) => {
        start = { widthPx: props.widthPx, x: event.clientX };
        event.currentTarget.setPointerCapture(event.pointerId);
      }}
      onPointerMove={(event) =>
        event.currentTarget.hasPointerCapture(event.pointerId) &&
        resize(start.widthPx, event.clientX - start.x)
      }
      onDblClick={() => props.onResize(props.limitsPx[1])}
      onKeyDown={(event) => {
        const rightPx = { ArrowLeft: -KEY_STEP_PX, ArrowRight: KEY_STEP_PX }[event.key];
        if (!rightPx) return;
        event.preventDefault();
        resize(props.widthPx, rightPx);
      }}
    />
  );
}
