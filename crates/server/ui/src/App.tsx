import { For, type JSX, Match, Show, Switch } from "solid-js";
import { Browser } from "./browser/Browser";
import { Toolbar } from "./browser/Toolbar";
import { Welcome } from "./browser/Welcome";
import { ExportDialog } from "./dialogs/ExportDialog";
import { FolderDialog } from "./dialogs/FolderDialog";
import { dryRun, ImportDialog } from "./dialogs/ImportDialog";
import { KeysDialog } from "./dialogs/KeysDialog";
import { LutDialog } from "./dialogs/LutDialog";
import { ProxyDialog } from "./dialogs/ProxyDialog";
import { RemovalDialog } from "./dialogs/RemovalDialog";
import { SourceDialog } from "./dialogs/SourceDialog";
import { Inspector } from "./Inspector";
import { ActivityView } from "./jobs/ActivityView";
import { QueueView } from "./jobs/QueueView";
import { StatusBar } from "./jobs/StatusBar";
import { listenForKeys } from "./keys";
import { question } from "./log/actions";
import { QuestionDialog } from "./log/QuestionDialog";
import { Sidebar } from "./sidebar/Sidebar";
import { folderQuestion } from "./state/folders";
import { layout } from "./state/layout";
import { isConnected, listenForPulse, queue, sources } from "./state/library";
import { keepResultsFresh } from "./state/results";
import { focused, followResults } from "./state/selection";
import { toasts } from "./state/toasts";
import { Viewer } from "./viewer/Viewer";

export function App(): JSX.Element {
  listenForPulse();
  keepResultsFresh();
  followResults();
  listenForKeys();
  // The viewer starts afresh for another clip, or another look.
  const viewed = (clip = focused()?.clip) => layout.viewer && clip && `${clip.id} ${clip.look}`;

  return (
    <div class="app">
      <Switch>
        <Match when={sources()?.length === 0}>
          <Welcome />
        </Match>
        <Match when={sources()}>
          <Toolbar />
          <div class="panes">
            <Show when={layout.sidebar}>
              <Sidebar />
            </Show>
            <main>
              <Browser />
              <Show when={viewed()} keyed>
                {(_key) => <Viewer clip={focused()!.clip} />}
              </Show>
            </main>
            <Show when={layout.inspector}>
              <Inspector />
            </Show>
          </div>
        </Match>
      </Switch>
      <Show when={layout.drawer}>
        <div class="drawer">
          <QueueView />
          <ActivityView />
        </div>
      </Show>
      <StatusBar />

      <Show when={layout.dialog === "proxies"}>
        <ProxyDialog />
      </Show>
      <Show when={layout.dialog === "lut"}>
        <LutDialog />
      </Show>
      <Show when={layout.dialog === "source"}>
        <SourceDialog />
      </Show>
      <Show when={(layout.dialog === "remove" || layout.dialog === "purge") && layout.dialog} keyed>
        {(what) => <RemovalDialog what={what} />}
      </Show>
      <Show when={layout.dialog === "export"}>
        <ExportDialog />
      </Show>
      <Show when={dryRun()} keyed>
        {(run) => <ImportDialog run={run} />}
      </Show>
      <Show when={question()} keyed>
        {(asked) => <QuestionDialog question={asked} />}
      </Show>
      <Show when={layout.dialog === "keys"}>
        <KeysDialog />
      </Show>
      <Show when={folderQuestion()} keyed>
        {(question) => <FolderDialog question={question} />}
      </Show>
      <div class="toasts" role="status">
        <Show when={!isConnected()}>
          <p class="toast bad">
            Rushes has stopped. Start it again, and use the window that it opens.
          </p>
        </Show>
        <Show when={queue.pause_reason}>
          {(reason) => <p class="toast bad">The queue is paused: {reason()}.</p>}
        </Show>
        <For each={toasts()}>
          {(toast) => <p classList={{ toast: true, bad: toast.isBad }}>{toast.text}</p>}
        </For>
      </div>
    </div>
  );
}
