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
    ["O", "Offload a card or folder"],
    ["Shift+A", "Analyse speech and pictures"],
    ["G T", "Grid, table"],
    ["B I Q", "Sidebar, inspector, queue"],
  ],
  Moments: [
    ["says: shows:", "In speech, in pictures"],
    ["↓", "Go on from the clips to them"],
    ["M", "Show only moments, or clips too"],
    ["Enter", "Open at its frame"],
    ["V", "Add to a string-out"],
    ["Shift+F", "More like this, also in the viewer"],
  ],
  Viewer: [
    ["Space", "Play or pause"],
    ["J K L", "Reverse, stop, forward"],
    ["K+J K+L", "One frame"],
    ["← →", "One frame; with Shift, ten"],
    ["↑ ↓", "Previous or next clip or moment"],
    ["=", "Go to a timecode"],
    ["Z", "Zoom to 100%"],
    ["F", "Full screen"],
    ["Shift+U", "LUT on or off"],
    ["S", "Save a full-size still"],
    ["Shift+M", "Mute"],
    ["Esc", "Back"],
  ],
  Sound: [
    ["Y Shift+Y", "Sync; pair by hand"],
    ["S", "The results, in the library"],
    ["Ctrl+← Ctrl+→", "Slip a frame"],
    ["Ctrl+Backspace", "Unpair"],
    ["H", "Hear the camera, or the take"],
  ],
  Transcript: [
    ["Shift+T", "Show or hide it"],
    [", .", "Previous or next word"],
    ["< >", "Take in more words, or fewer"],
    ["Enter", "Make a select of them"],
    ["X", "Correct the word"],
    ["Ctrl+F", "Find in it"],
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
};

export function KeysDialog(): JSX.Element {
  return (
    <Dialog title="Keys" class="keys" onClose={() => setLayout("dialog", null)}>
      <div class="groups">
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
      </div>
    </Dialog>
  );
}
