import ChevronsUp from "lucide-solid/icons/chevrons-up";
import RotateCcw from "lucide-solid/icons/rotate-ccw";
import X from "lucide-solid/icons/x";
import { Index, type JSX, Match, Show, Switch } from "solid-js";
import { send } from "../api/client";
import type { JobInfo } from "../api/types";
import { IconButton } from "../parts/IconButton";
import { Name } from "../parts/Name";
import { attempt } from "../state/toasts";
import { capitalised } from "../text/format";
import { presetName } from "../text/presets";
import { Destinations } from "./Destinations";
import { messageText, stateText } from "./words";

const act = (path: string) => () => attempt(send("POST", path));

export function Job(props: { job: JobInfo }): JSX.Element {
  const job = props.job;
  return (
    <li class="job" data-kind={job.kind} data-state={job.state}>
      <b title={job.name}>
        <Name text={job.name} />
      </b>
      <small>{job.preset ? presetName(job.preset) : capitalised(job.kind)}</small>
      <progress value={job.state === "done" ? 1 : (job.share ?? 0)} />
      <span>{stateText(job)}</span>
      <Show when={job.state === "waiting" && job.clip !== null && !job.urgent}>
        <IconButton
          icon={ChevronsUp}
          label={`Do the batch of ${job.name} first`}
          onClick={act(`jobs/${job.id}/urgent`)}
        />
      </Show>
      <Switch>
        <Match when={job.state === "running" || job.state === "waiting"}>
          <IconButton
            icon={X}
            label={`Cancel ${job.name}`}
            onClick={act(`jobs/${job.id}/cancel`)}
          />
        </Match>
        <Match when={job.state !== "done"}>
          <IconButton
            icon={RotateCcw}
            label={`Retry ${job.name}`}
            onClick={act(`jobs/${job.id}/retry`)}
          />
        </Match>
      </Switch>
      <Show when={job.worker}>{(worker) => <p class="worker">On {worker()}</p>}</Show>
      <Destinations destinations={job.destinations} />
      <Index each={job.messages}>{(message) => <p>{messageText(job, message())}</p>}</Index>
    </li>
  );
}
