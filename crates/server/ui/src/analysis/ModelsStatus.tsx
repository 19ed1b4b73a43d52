import { type JSX, Show } from "solid-js";
import { models, setModelsDialogOpen, waitingWork } from "./models";
import { shareOf } from "./ModelsDialog";

/** In the status bar, the way back to the dialog while they are being installed or awaited. */
export function ModelsStatus(): JSX.Element {
  return (
    <Show when={models() && (models()!.installing || waitingWork().length > 0)}>
      <button type="button" class="quiet scanning" onClick={() => setModelsDialogOpen(true)}>
        <Show
          when={models()!.installing}
          fallback={<em class="outdated">The analysis waits for its models</em>}
        >
          <span>Installing the models</span>
          <progress value={shareOf(models()!)} />
        </Show>
      </button>
    </Show>
  );
}
