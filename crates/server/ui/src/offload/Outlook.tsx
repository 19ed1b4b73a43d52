import { Index, type JSX, Show } from "solid-js";
import { queue } from "../state/library";
import { bytes, count, sentence } from "../text/format";
import { choices } from "./choices";
import { lacksRoom, type Plan } from "./plan";

const requiredDrives = (plan: Plan): number => choices().drives ?? plan.required_drives;
const hasTooFewDrives = (plan: Plan): boolean => plan.drives < requiredDrives(plan);

/** One that has not begun has made no folder, so the preview knows nothing of it. */
const isNameQueued = (plan: Plan): boolean =>
  queue.jobs.some(
    ({ kind, name, state }) =>
      kind === "offload" && name === plan.name && ["running", "waiting"].includes(state),
  );

export const isPossible = (plan: Plan): boolean =>
  plan.files > 0 && plan.copies.length > 0 && !plan.copies.some((it) => it.fault);

export const hasWarning = (plan: Plan): boolean =>
  hasTooFewDrives(plan) ||
  isNameQueued(plan) ||
  plan.warnings.length > 0 ||
  plan.copies.some((it) => it.exists || it.absence || lacksRoom(plan, it));

/** What it would come to. Nothing here is green or says "safe": only a verdict may. */
export function Outlook(props: { plan: Plan }): JSX.Element {
  const used = (): number => props.plan.copies.filter((it) => it.exists).length;
  const unfit = (): number =>
    props.plan.copies.filter((it) => it.fault ?? it.absence ?? lacksRoom(props.plan, it)).length;
  const drives = (): string =>
    `The copies would be on ${count(props.plan.drives, "separate drive")}, of ${requiredDrives(props.plan)} required.`;
  return (
    <>
      <b>{`${count(props.plan.files, "file")}, ${bytes(props.plan.size_bytes)}`}</b>
      <Show when={props.plan.files === 0}>
        <p class="problem">There is nothing to copy.</p>
      </Show>
      <Show when={props.plan.copies.length === 0}>
        <small>Add a destination for each copy.</small>
      </Show>
      <Show when={isPossible(props.plan)}>
        <Show when={hasTooFewDrives(props.plan)} fallback={<small>{drives()}</small>}>
          <p class="problem mild">{drives()} The verdict will be not to format it.</p>
        </Show>
        <Index each={props.plan.warnings}>
          {(warning) => <p class="problem mild">{sentence(warning())}.</p>}
        </Index>
      </Show>
      <Show when={unfit() > 0}>
        <p class="problem">
          {count(unfit(), "destination is", "destinations are")} away or short of room.
        </p>
      </Show>
      <Show when={used() > 0}>
        <p class="problem mild">
          The name {props.plan.name} is in use at {count(used(), "destination")}.
        </p>
      </Show>
      <Show when={isNameQueued(props.plan)}>
        <p class="problem mild">An offload named {props.plan.name} is in the queue already.</p>
      </Show>
    </>
  );
}
