import type { Component, JSX } from "solid-js";
import { Dynamic } from "solid-js/web";

interface Props {
  icon: Component;
  label: string;
  keys?: string;
  pressed?: boolean;
  disabled?: boolean;
  /** Whether a double click presses it twice. */
  repeats?: boolean;
  onClick: () => unknown;
}

export function IconButton(props: Props): JSX.Element {
  return (
    <button
      type="button"
      class="icon"
      title={props.keys ? `${props.label} (${props.keys})` : props.label}
      aria-label={props.label}
      aria-pressed={props.pressed}
      disabled={props.disabled}
      data-repeats={props.repeats}
      onClick={() => props.onClick()}
    >
      <Dynamic component={props.icon} />
    </button>
  );
}
