import Bookmark from "lucide-solid/icons/bookmark-plus";
import Search from "lucide-solid/icons/search";
import { type JSX, Show } from "solid-js";
import { askToSaveSearch } from "../log/collections";
import { ExampleChip } from "../moments/ExampleChip";
import { IconButton } from "../parts/IconButton";
import { moveToMoment } from "../state/choosing";
import { setLayout } from "../state/layout";
import { refreshMoments } from "../state/momentRefresh";
import { areClipsCovered, momentTotal } from "../state/moments";
import { searchAgain, searchFor, searchLike } from "../state/navigation";
import { refresh } from "../state/refresh";
import { queryError, total } from "../state/results";
import { example, typed } from "../state/search";
import { moveTo } from "../state/selecting";
import { clearSelection, momentChoice } from "../state/selection";
import { waitFor } from "../state/turns";

const HELP = `Words find clips by their names and logs, and moments by what is said or seen.
says:"thank you" looks only in speech, and shows:"a red car" only in pictures.
Both go with any filter, such as codec:prores fps:>50 date:2024-03 rating:>=4.
For sound: is:sound-only, is:circled, is:synced, has:video -is:synced, and synced:timecode,
waveform, hand, confirmed, unchecked or doubtful.
For safety: drives:1 (on how many separate drives), only:3 (on that drive alone), is:damaged,
has:lost, has:duplicates, and verified:no, verified:2 (drives) or verified:<2024-03 (when).`;

/** The answer to the last letter may not have come yet. Only without a clip does it wait for moments. */
async function goToFirstFound(box: HTMLInputElement): Promise<void> {
  await refresh();
  if (queryError()) return box.focus();
  if (total() > 0 && !areClipsCovered()) return moveTo(0);
  if (momentChoice()) clearSelection();
  await refreshMoments();
  if (momentTotal() > 0) moveToMoment(0);
}

function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLInputElement }): void {
  const box = event.currentTarget;
  if (event.key === "Backspace" && !event.repeat && !typed() && example()) searchLike(undefined);
  if (event.isComposing || !["Enter", "ArrowDown", "Escape"].includes(event.key)) return;
  event.preventDefault();
  box.blur();
  if (event.key === "Escape") return void ((typed() || example()) && searchLike(undefined));
  setLayout("stringOut", null);
  if (event.key === "Enter") searchAgain();
  waitFor(goToFirstFound(box));
}

export function SearchBox(): JSX.Element {
  return (
    <label class="search" for="search">
      <Search />
      <Show when={example()} keyed>
        {(frame) => <ExampleChip example={frame} />}
      </Show>
      <input
        id="search"
        type="search"
        aria-label="Search"
        aria-invalid={queryError() !== undefined}
        title={HELP}
        placeholder={
          example()
            ? "Narrow it to some clips: rating:>=4 date:2024-03"
            : "Search, or filter: says:hello shows:beach codec:prores fps:>50"
        }
        autocomplete="off"
        spellcheck={false}
        value={typed()}
        onInput={(event) => searchFor(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <Show when={typed() && !queryError() && !example()} fallback={<kbd>/</kbd>}>
        <IconButton icon={Bookmark} label="Save this search" onClick={askToSaveSearch} />
      </Show>
    </label>
  );
}
