import { For, type JSX } from "solid-js";
import type { ChecksumKind } from "../api/types";
import { CHECKSUMS } from "./words";

export function ChecksumSelect(props: {
  value: ChecksumKind;
  onChange: (kind: ChecksumKind) => void;
}): JSX.Element {
  return (
    <label class="destination">
      <small>Checksum</small>
      <select onChange={(event) => props.onChange(event.currentTarget.value as ChecksumKind)}>
        <For each={Object.entries(CHECKSUMS)}>
          {([kind, name]) => (
            <option value={kind} selected={kind === props.value}>
              {name}
            </option>
          )}
        </For>
      </select>
    </label>
  );
}
