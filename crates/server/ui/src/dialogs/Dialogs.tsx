import { type JSX, Show } from "solid-js";
import { analysing } from "../analysis/actions";
import { AnalyseDialog } from "../analysis/AnalyseDialog";
import { isModelsDialogOpen, models } from "../analysis/models";
import { ModelsDialog } from "../analysis/ModelsDialog";
import { openReport, verifying } from "../checks/actions";
import { ReportsDialog } from "../checks/ReportsDialog";
import { VerifyDialog } from "../checks/VerifyDialog";
import { CorrectDialog } from "../corrections/CorrectDialog";
import { QuestionDialog } from "../log/QuestionDialog";
import { question } from "../log/questions";
import { offloading } from "../offload/actions";
import { OffloadDialog } from "../offload/OffloadDialog";
import { Menu, menu } from "../parts/Menu";
import { SafetyDialog } from "../safety/SafetyDialog";
import { pairing } from "../sound/actions";
import { PairDialog } from "../sound/PairDialog";
import { SyncDialog } from "../sound/SyncDialog";
import { syncing } from "../sound/syncing";
import { folderQuestion } from "../state/folders";
import { layout } from "../state/layout";
import { AddDialog } from "../stringout/AddDialog";
import { adding } from "../stringout/adding";
import { ExportDialog } from "./ExportDialog";
import { FolderDialog } from "./FolderDialog";
import { dryRun, ImportDialog } from "./ImportDialog";
import { KeysDialog } from "./KeysDialog";
import { LutDialog } from "./LutDialog";
import { MediaDialog } from "./MediaDialog";
import { ProxyDialog } from "./ProxyDialog";
import { RemovalDialog } from "./RemovalDialog";
import { SourceDialog } from "./SourceDialog";

const DIALOGS: Record<NonNullable<typeof layout.dialog>, () => JSX.Element> = {
  proxies: () => <ProxyDialog />,
  lut: () => <LutDialog />,
  correct: () => <CorrectDialog />,
  source: () => <SourceDialog />,
  remove: () => <RemovalDialog what="remove" />,
  purge: () => <RemovalDialog what="purge" />,
  export: () => <ExportDialog />,
  "export-selected": () => <ExportDialog ofSelection />,
  media: () => <MediaDialog />,
  "media-selected": () => <MediaDialog ofSelection />,
  safety: () => <SafetyDialog />,
  keys: () => <KeysDialog />,
};

/** Whichever are open. */
export function Dialogs(): JSX.Element {
  return (
    <>
      <Show when={layout.dialog} keyed>
        {(name) => DIALOGS[name]()}
      </Show>
      <Show when={dryRun()} keyed>
        {(run) => <ImportDialog run={run} />}
      </Show>
      <Show when={adding()} keyed>
        {(what) => <AddDialog adding={what} />}
      </Show>
      <Show when={analysing()} keyed>
        {(subject) => <AnalyseDialog subject={subject} />}
      </Show>
      <Show when={syncing()} keyed>
        {(subject) => <SyncDialog subject={subject} />}
      </Show>
      <Show when={pairing()} keyed>
        {(picture) => <PairDialog picture={picture} />}
      </Show>
      <Show when={offloading()} keyed>
        {({ source }) => <OffloadDialog source={source} />}
      </Show>
      <Show when={verifying()} keyed>
        {(subject) => <VerifyDialog subject={subject} />}
      </Show>
      <Show when={openReport()}>
        <ReportsDialog />
      </Show>
      <Show when={isModelsDialogOpen() && models()}>{(it) => <ModelsDialog status={it()} />}</Show>
      <Show when={question()} keyed>
        {(asked) => <QuestionDialog question={asked} />}
      </Show>
      <Show when={folderQuestion()} keyed>
        {(asked) => <FolderDialog question={asked} />}
      </Show>
      <Show when={menu()} keyed>
        {(open) => <Menu menu={open} />}
      </Show>
    </>
  );
}
