import ArrowDown from "lucide-solid/icons/arrow-down-wide-narrow";
import ArrowUp from "lucide-solid/icons/arrow-up-narrow-wide";
import Bookmark from "lucide-solid/icons/bookmark-plus";
import Sheet from "lucide-solid/icons/file-spreadsheet";
import Layers from "lucide-solid/icons/layers-2";
import LayoutGrid from "lucide-solid/icons/layout-grid";
import List from "lucide-solid/icons/list";
import Palette from "lucide-solid/icons/palette";
import PanelLeft from "lucide-solid/icons/panel-left";
import PanelRight from "lucide-solid/icons/panel-right";
import Scissors from "lucide-solid/icons/scissors";
import Search from "lucide-solid/icons/search";
import Share from "lucide-solid/icons/share";
import { For, type JSX, Show } from "solid-js";
import { importSheet } from "../dialogs/ImportDialog";
import { askToSaveSearch } from "../log/collections";
import mark from "../mark.svg";
import { IconButton } from "../parts/IconButton";
import { hasCuts } from "../state/cutChoice";
import { layout, setLayout, setWidthsPx, toggle, widthsPx } from "../state/layout";
import { searchAgain, searchFor, showView, sortBy } from "../state/navigation";
import { refresh } from "../state/refresh";
import { queryError } from "../state/results";
import { sort, typed } from "../state/search";
import { moveTo } from "../state/selecting";
import { selected } from "../state/selection";
import { waitFor } from "../state/turns";
import { COLUMNS } from "./columns";

function leaveSearch(event: KeyboardEvent & { currentTarget: HTMLInputElement }): void {
  const box = event.currentTarget;
  if (event.isComposing || !["Enter", "ArrowDown", "Escape"].includes(event.key)) return;
  event.preventDefault();
  box.blur();
  if (event.key === "Escape") return void (typed() && searchFor(""));
  setLayout("stringOut", null);
  if (event.key === "Enter") searchAgain();
  // The answer to the last letter may not have come yet.
  waitFor(refresh().then(() => (queryError() ? box.focus() : moveTo(0))));
}

export function Toolbar(): JSX.Element {
  const key = (): string => sort().replace("-", "");
  const isReversed = (): boolean => sort() !== key();
  return (
    <header class="toolbar">
      <div class="brand">
        <img src={mark} alt="" />
        <b>Rushes</b>
        <IconButton icon={PanelLeft} label="Sidebar" keys="B" onClick={() => toggle("sidebar")} />
      </div>
      <label class="search">
        <Search />
        <input
          type="search"
          aria-label="Search"
          aria-invalid={queryError() !== undefined}
          placeholder="Search, or filter: codec:prores fps:>50 date:2024-03"
          spellcheck={false}
          value={typed()}
          onInput={(event) => searchFor(event.currentTarget.value)}
          onKeyDown={leaveSearch}
        />
        <Show when={typed() && !queryError()} fallback={<kbd>/</kbd>}>
          <IconButton icon={Bookmark} label="Save this search" onClick={askToSaveSearch} />
        </Show>
      </label>
      <div class="group roomy">
        <select
          aria-label="Sort by"
          value={key()}
          onChange={(event) => {
            sortBy(event.currentTarget.value);
            event.currentTarget.blur();
          }}
        >
          <For each={COLUMNS.filter((it) => !it.isUnsorted)}>
            {(column) => <option value={column.key}>{column.title}</option>}
          </For>
        </select>
        <IconButton
          icon={isReversed() ? ArrowDown : ArrowUp}
          label="Reverse the order"
          repeats
          onClick={() => sortBy(isReversed() ? key() : `-${key()}`)}
        />
        <input
          type="range"
          aria-label="Thumbnail size"
          title="Thumbnail size"
          min="130"
          max="400"
          disabled={layout.view !== "grid"}
          value={widthsPx().tile}
          onInput={(event) => setWidthsPx({ tile: event.currentTarget.valueAsNumber })}
          onPointerUp={(event) => event.currentTarget.blur()}
        />
      </div>
      <div class="group">
        <IconButton
          icon={LayoutGrid}
          label="Grid"
          keys="G"
          pressed={layout.view === "grid"}
          onClick={() => showView("grid")}
        />
        <IconButton
          icon={List}
          label="Table"
          keys="T"
          pressed={layout.view === "table"}
          onClick={() => showView("table")}
        />
      </div>
      <IconButton icon={Sheet} label="Import a CSV or ALE" onClick={importSheet} />
      <IconButton
        icon={Palette}
        label="Set a LUT"
        keys="U"
        onClick={() => setLayout("dialog", "lut")}
      />
      <IconButton
        icon={Scissors}
        label="Render or trim"
        keys="Shift+E"
        disabled={!hasCuts()}
        onClick={() => setLayout("dialog", "media")}
      />
      <button
        type="button"
        title="Make proxies (P)"
        aria-label="Make proxies"
        disabled={selected().size === 0}
        onClick={() => setLayout("dialog", "proxies")}
      >
        <Layers /> <span class="words">Make proxies</span>
      </button>
      <button
        type="button"
        title="Export (E)"
        aria-label="Export"
        disabled={!hasCuts()}
        onClick={() => setLayout("dialog", "export")}
      >
        <Share /> <span class="words">Export</span>
      </button>
      <IconButton
        icon={PanelRight}
        label="Inspector"
        keys="I"
        disabled={layout.stringOut !== null}
        onClick={() => toggle("inspector")}
      />
    </header>
  );
}
