import { For, type JSX, Show } from "solid-js";
import type { BurnIn, BurnInItem } from "../api/types";
import { Tick } from "../parts/Tick";
import { capitalised } from "../text/format";

const ITEMS: BurnInItem[] = ["name", "timecode", "reel", "scene", "take", "date"];
const MOST_WATERMARK_CHARS = 100;
export const USUAL_BURN_IN: BurnIn = { items: ["name", "timecode"], watermark: "" };

interface Props {
  template: BurnIn | null;
  onChange: (template: BurnIn | null) => void;
}

/** What is drawn at the edges of a proxy or a render. */
export function BurnInOptions(props: Props): JSX.Element {
  const change = (part: Partial<BurnIn>): void => props.onChange({ ...props.template!, ...part });
  const has = (item: BurnInItem): boolean => props.template!.items.includes(item);
  const choose = (item: BurnInItem) => (isWanted: boolean) =>
    change({ items: ITEMS.filter((it) => (it === item ? isWanted : has(it))) });
  return (
    <>
      <Tick
        checked={props.template !== null}
        onChange={(isOn) => props.onChange(isOn ? USUAL_BURN_IN : null)}
      >
        Burn in the timecode, the name or a watermark
      </Tick>
      <Show when={props.template}>
        <div class="burn-in" role="group" aria-label="What is burnt in">
          <For each={ITEMS}>
            {(item) => (
              <Tick checked={has(item)} onChange={choose(item)}>
                {capitalised(item)}
              </Tick>
            )}
          </For>
          <input
            type="text"
            aria-label="Watermark"
            placeholder="A watermark, such as Not for broadcast"
            maxLength={MOST_WATERMARK_CHARS}
            value={props.template!.watermark}
            onInput={(event) => change({ watermark: event.currentTarget.value })}
          />
        </div>
      </Show>
    </>
  );
}
