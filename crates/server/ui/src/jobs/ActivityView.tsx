import { type JSX, Show } from "solid-js";
import { send } from "../api/client";
import type { Activity } from "../api/types";
import { history, HISTORY_LENGTH } from "../state/library";
import { attempt } from "../state/toasts";
import { bytes, number } from "../text/format";

export function ActivityView(): JSX.Element {
  return (
    <section class="activity" aria-label="Activity">
      <header>
        <h3>Activity</h3>
        <small>the last minute</small>
      </header>
      <Show when={history().at(-1)}>
        {(now) => (
          <>
            <Plot
              title="Decoding"
              text={`${now().busy_threads} of ${now().pool_threads} threads`}
              top={now().pool_threads}
              of={(it) => it.busy_threads}
            />
            <Plot
              title="Waiting to decode"
              text={number(now().queued_units)}
              top={16}
              of={(it) => it.queued_units}
            />
            <Plot
              title="Memory claimed"
              text={`${bytes(now().memory_claimed_bytes)} of ${bytes(now().memory_limit_bytes)}`}
              top={now().memory_limit_bytes}
              of={(it) => it.memory_claimed_bytes}
            />
            <Plot
              title="FFmpeg and models"
              text={number(now().children)}
              top={now().threads + 1}
              of={(it) => it.children}
            />
            <label>
              <span>Rushes may use</span>
              <input
                type="range"
                min="1"
                max={Math.max(now().pool_threads, now().threads)}
                value={now().threads}
                onInput={(event) =>
                  attempt(send("PATCH", "queue", { threads: event.currentTarget.valueAsNumber }))
                }
                onPointerUp={(event) => event.currentTarget.blur()}
              />
              <b>{`${now().threads} of ${now().pool_threads} cores`}</b>
            </label>
          </>
        )}
      </Show>
    </section>
  );
}

function Plot(props: {
  title: string;
  text: string;
  top: number;
  of: (sample: Activity) => number;
}): JSX.Element {
  const outline = (): string => {
    const values = history().map(props.of);
    const [top, left] = [Math.max(props.top, ...values), HISTORY_LENGTH - values.length];
    return `M${left},1 ${values.map((value, at) => `V${1 - value / top} H${left + at + 1}`).join(" ")} V1`;
  };
  return (
    <figure>
      <figcaption>
        {props.title} <b>{props.text}</b>
      </figcaption>
      <svg viewBox={`0 -0.05 ${HISTORY_LENGTH} 1.07`} preserveAspectRatio="none" aria-hidden="true">
        <path d={outline()} />
      </svg>
    </figure>
  );
}
