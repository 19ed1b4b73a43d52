import { For, type JSX } from "solid-js";
import { Dialog } from "../parts/Dialog";
import { setLayout } from "../state/layout";

const KEYS: Record<string, [keys: string, action: string][]> = {
  Library: [
    ["/", "Search"],
    ["← ↑ ↓ →", "Move; with Shift, select"],
    ["Ctrl+A", "Select all"],
    ["Enter", "Open in the viewer"],
    ["P", "Make proxies"],
    ["E", "Export"],
    ["Shift+E", "Render or trim"],
    ["U", "Set a LUT"],
    ["A", "Add a folder"],
    ["G T", "Grid, table"],
    ["B I Q", "Sidebar, inspector, queue"],
  ],
  Viewer: [
    ["Space", "Play or pause"],
    ["J K L", "Reverse, stop, forward"],
    ["K+J K+L", "One frame"],
    ["← →", "One frame; with Shift, ten"],
    ["↑ ↓", "Previous or next clip"],
    ["=", "Go to a timecode"],
    ["Z", "Zoom to 100%"],
    ["F", "Full screen"],
    ["Shift+U", "LUT on or off"],
    ["S", "Save a full-size still"],
    ["Shift+M", "Mute"],
    ["Esc", "Back"],
  ],
  "String-outs": [
    ["V", "Add; with Shift, choose how"],
    ["Space", "Play straight through"],
    ["↑ ↓", "Previous or next entry"],
    ["Ctrl+↑ Ctrl+↓", "Move entries"],
    ["Delete", "Remove them"],
    ["I O", "Start or end the entry here"],
    ["[ ]", "Take its start, its end"],
    [", .", "Move that a frame"],
    ["< >", "Move it ten"],
  ],
  Logging: [
    ["1–5 0", "Rate; no rating"],
    ["W N C", "Keywords, note, collection"],
    ["D", "Type the scene and take"],
    ["R", "Correct reel, timecode, date"],
    ["Ctrl+Z", "Undo; with Shift, redo"],
  ],
  "Logging in the viewer": [
    ["I O", "Start and end a select"],
    ["Shift+I Shift+O", "Move its start, its end"],
    ["M", "Add a marker"],
    ["[ ]", "Previous or next mark"],
  ],
};

export function KeysDialog(): JSX.Element {
  return (
    <Dialog title="Keys" class="keys" onClose={() => setLayout("dialog", null)}>
      <For each={Object.entries(KEYS)}>
        {([title, rows]) => (
          <section>
            <h3>{title}</h3>
            <For each={rows}>
              {([keys, action]) => (
                <p>
                  <span>{action}</span>
                  <For each={keys.split(" ")}>{(key) => <kbd>{key}</kbd>}</For>
                </p>
              )}
            </For>
          </section>
        )}
      </For>
    </Dialog>
  );
}
