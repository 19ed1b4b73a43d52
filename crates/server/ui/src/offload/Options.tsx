import { For, type JSX, Show } from "solid-js";
import { hasModels, models, setModelsDialogOpen } from "../analysis/models";
import type { ProxyRequest } from "../api/types";
import { ChecksumSelect } from "../checks/ChecksumSelect";
import { ProxyOptions } from "../dialogs/ProxyOptions";
import { Tick } from "../parts/Tick";
import { count } from "../text/format";
import { choices, remember } from "./choices";

const DRIVE_COUNTS = [1, 2, 3, 4];

interface Props {
  /** How many drives the settings require, once that is known. */
  usualDrives: number | undefined;
  proxies: ProxyRequest;
  onProxies: (request: ProxyRequest) => void;
}

/** How the copies are checked, and what follows them. */
export function Options(props: Props): JSX.Element {
  const drives = (): number | undefined => choices().drives ?? props.usualDrives;
  const counts = (): number[] =>
    [...new Set([...DRIVE_COUNTS, props.usualDrives ?? 1, drives() ?? 1])].sort((a, b) => a - b);
  const require = (wanted: number): void =>
    remember({ drives: wanted === props.usualDrives ? null : wanted });
  return (
    <>
      <label class="destination">
        <small>Drives required</small>
        <select
          disabled={props.usualDrives === undefined}
          onChange={(event) => require(Number(event.currentTarget.value))}
        >
          <For
            each={drives() === undefined ? [] : counts()}
            fallback={<option>The usual number</option>}
          >
            {(it) => (
              <option value={it} selected={it === drives()}>
                {count(it, "separate drive") + (it === props.usualDrives ? " (usual)" : "")}
              </option>
            )}
          </For>
        </select>
      </label>
      <ChecksumSelect value={choices().checksum} onChange={(checksum) => remember({ checksum })} />
      <Tick
        checked={choices().rereadsSource}
        onChange={(rereadsSource) => remember({ rereadsSource })}
      >
        Read the source twice, to catch a faulty reader or cable
      </Tick>
      <Tick checked={choices().analyses} onChange={(analyses) => remember({ analyses })}>
        Then analyse speech and pictures
      </Tick>
      <Show when={choices().analyses && models() && !hasModels()}>
        <p class="problem mild">
          That needs models that are not on this machine yet.
          <button type="button" class="link" onClick={() => setModelsDialogOpen(true)}>
            Get the models…
          </button>
        </p>
      </Show>
      <Tick
        checked={choices().makesProxies}
        onChange={(makesProxies) => remember({ makesProxies })}
      >
        Then make proxies
      </Tick>
      <Show when={choices().makesProxies}>
        {/* The copy of a card is laid out as one. */}
        <ProxyOptions
          request={props.proxies}
          meetsCard={props.proxies.beside}
          onChange={props.onProxies}
        />
      </Show>
    </>
  );
}
