import HardDrive from "lucide-solid/icons/hard-drive";
import X from "lucide-solid/icons/x";
import { For, type JSX, Show } from "solid-js";
import { IconButton } from "../parts/IconButton";
import { bytes, sentence } from "../text/format";
import { choices, remember } from "./choices";
import { lacksRoom, type Plan } from "./plan";

export function Destinations(props: { plan: Plan | undefined }): JSX.Element {
  return (
    <ul aria-label="Destinations">
      <For each={choices().destinations}>
        {(path) => <Destination path={path} plan={props.plan} />}
      </For>
    </ul>
  );
}

function Destination(props: { path: string; plan: Plan | undefined }): JSX.Element {
  const copy = () => props.plan?.copies.find((it) => it.destination === props.path);
  const free = (): string => (copy()?.fault ? "" : bytes(copy()?.free_bytes ?? null));
  const remove = (): void =>
    remember({ destinations: choices().destinations.filter((it) => it !== props.path) });
  return (
    <li>
      <HardDrive />
      <span>{copy()?.folder ?? props.path}</span>
      <small>{free() && `${free()} free`}</small>
      <IconButton icon={X} label={`Do not copy to ${props.path}`} onClick={remove} />
      <Show when={copy()?.fault}>
        {(fault) => (
          <p class="problem">
            <b>Connect this destination’s drive, or take it off the list.</b> {sentence(fault())}.
          </p>
        )}
      </Show>
      <Show when={copy()?.absence}>
        {(absence) => <p class="problem mild">{sentence(absence())}. This copy waits for it.</p>}
      </Show>
      <Show when={free() && lacksRoom(props.plan!, copy()!)}>
        <p class="problem">
          There is not room for all {bytes(props.plan!.size_bytes)}.
          {copy()!.exists && " Files that are there already need none."}
        </p>
      </Show>
      <Show when={copy()?.exists}>
        <p class="problem mild">
          <b>This folder already has something in it.</b> It will be added to, and nothing in it
          replaced. If this is another card, choose another folder name.
        </p>
      </Show>
    </li>
  );
}
