import Copy from "lucide-solid/icons/copy";
import { type JSX, Show } from "solid-js";
import { IconButton } from "../parts/IconButton";
import { copyPath } from "../state/files";
import { joined } from "../text/format";

interface Props {
  path: string;
  status: string;
  kind?: string;
  children?: JSX.Element;
}

export function Place(props: Props): JSX.Element {
  return (
    <div class="place">
      <p>
        <Show when={props.status !== "online"}>
          <em class={props.status}>{props.status} </em>
        </Show>
        {joined(props.kind, props.path)}
        {props.children}
      </p>
      <IconButton icon={Copy} label="Copy the path" onClick={() => copyPath(props.path)} />
    </div>
  );
}
