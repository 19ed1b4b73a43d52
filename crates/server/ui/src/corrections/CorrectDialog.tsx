import { createMemo, createSignal, For, type JSX } from "solid-js";
import { createStore } from "solid-js/store";
import { reasonOf } from "../api/client";
import type { ReelSource } from "../api/types";
import { Dialog } from "../parts/Dialog";
import { Problem } from "../parts/Problem";
import { setLayout } from "../state/layout";
import { selected } from "../state/selection";
import { capitalised, count, number } from "../text/format";
import { correct, type Correction } from "./actions";
import { differs, type Label, LABELS } from "./labels";
import { createPreview } from "./preview";
import { PreviewTable } from "./PreviewTable";

/** Of a larger selection, so many are shown. */
const MOST_PREVIEWED = 300;

/** A button that stands in for typing. */
type Choice = ReelSource | "reset";
type Entry = { text: string; choice: Choice | null };

const CHOICES: Record<Choice, [name: string, meaning: string]> = {
  name: ["From name", "The roll in each clip’s name"],
  folder: ["From folder", "The folder of each clip’s card"],
  reset: ["Reset", "What each file says"],
};
const ROWS: Record<Label, [examples: string, choices: Choice[]]> = {
  reel: ["A001", ["name", "folder", "reset"]],
  timecode: ["01:00:00:00, or a shift: +12, -1h, +00:00:02:12", ["reset"]],
  date: ["2024-03-09, 2024-03-09 14:02 +01:00, or a shift: +1h, -2d, +1y", ["reset"]],
};

const close = (): void => setLayout("dialog", null);

function correctionOf(entries: Record<Label, Entry>): Correction {
  const correction: Correction = {};
  for (const label of LABELS) {
    const { text, choice } = entries[label];
    if (choice === "reset") correction[label] = "";
    else if (choice) correction.reel_from = choice;
    else if (text.trim()) correction[label] = text;
  }
  return correction;
}

export function CorrectDialog(): JSX.Element {
  const clips = [...selected()];
  const blank = (): Entry => ({ text: "", choice: null });
  const [entries, setEntries] = createStore({ reel: blank(), timecode: blank(), date: blank() });
  const correction = createMemo(() => correctionOf(entries));
  const { rows, error, isStale } = createPreview(clips.slice(0, MOST_PREVIEWED), correction);
  const [isSaving, setSaving] = createSignal(false);
  const [problem, setProblem] = createSignal<string>();

  const changing = (): number =>
    rows().filter((row) => LABELS.some((it) => differs(row.before, row.after, it))).length;
  const refused = (): number => rows().filter((row) => row.error).length;
  const isShown = (): boolean => !isStale() && !error();
  /** Whether the preview speaks for the whole selection. Enter does not wait for it. */
  const isKnown = (): boolean => isShown() && clips.length <= MOST_PREVIEWED;
  const isBlank = (): boolean => Object.keys(correction()).length === 0;
  const isFutile = (): boolean => (isKnown() ? changing() === 0 : !isStale() && !!error());
  const canSave = (): boolean => !isBlank() && !isSaving() && !isFutile();
  const remark = (): string =>
    [
      clips.length > MOST_PREVIEWED && `The first ${number(MOST_PREVIEWED)} are shown.`,
      isShown() && refused() > 0 && `${count(refused(), "clip")} will be left out.`,
      "The files are not changed.",
    ]
      .filter(Boolean)
      .join(" ");

  const submit = (event: Event): void => {
    event.preventDefault();
    if (!canSave()) return;
    setSaving(true);
    correct(clips, correction())
      .then(close, (cause: unknown) => setProblem(reasonOf(cause)))
      .finally(() => setSaving(false));
  };
  const enter = (label: Label, entry: Entry): void => {
    setEntries(label, entry);
    setProblem(undefined);
  };
  return (
    <Dialog title={`Correct ${count(clips.length, "clip")}`} class="correct" onClose={close}>
      <form onSubmit={submit}>
        <div class="changes">
          <For each={LABELS}>
            {(label) => <Row label={label} entry={entries[label]} onChange={enter} />}
          </For>
        </div>
        <PreviewTable rows={rows()} isStale={!isShown()} />
        <Problem reason={error() ?? problem()} />
        <footer>
          <small>{remark()}</small>
          <button type="submit" class="primary" disabled={!canSave()}>
            Correct{isKnown() && changing() > 0 && ` ${count(changing(), "clip")}`}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}

function Row(props: {
  label: Label;
  entry: Entry;
  onChange: (label: Label, entry: Entry) => void;
}): JSX.Element {
  const label = props.label;
  const [examples, choices] = ROWS[label];
  const toggle = (choice: Choice): void =>
    props.onChange(label, { text: "", choice: props.entry.choice === choice ? null : choice });
  return (
    <div class="destination" role="group" aria-label={capitalised(label)}>
      <label>
        <small>{capitalised(label)}</small>
        <input
          type="text"
          value={props.entry.text}
          placeholder={props.entry.choice ? CHOICES[props.entry.choice][1] : examples}
          classList={{ chosen: props.entry.choice !== null }}
          autofocus={label === "reel"}
          autocomplete="off"
          spellcheck={false}
          onInput={(event) =>
            props.onChange(label, { text: event.currentTarget.value, choice: null })
          }
        />
      </label>
      <For each={choices}>
        {(choice) => (
          <button
            type="button"
            title={CHOICES[choice][1]}
            aria-pressed={props.entry.choice === choice}
            onClick={() => toggle(choice)}
          >
            {CHOICES[choice][0]}
          </button>
        )}
      </For>
    </div>
  );
}
