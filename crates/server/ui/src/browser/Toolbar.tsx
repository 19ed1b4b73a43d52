import ArrowDown from "lucide-solid/icons/arrow-down-wide-narrow";
import ArrowUp from "lucide-solid/icons/arrow-up-narrow-wide";
import AudioLines from "lucide-solid/icons/audio-lines";
import Sheet from "lucide-solid/icons/file-spreadsheet";
import Layers from "lucide-solid/icons/layers-2";
import LayoutGrid from "lucide-solid/icons/layout-grid";
import List from "lucide-solid/icons/list";
import ListChecks from "lucide-solid/icons/list-checks";
import Palette from "lucide-solid/icons/palette";
import PanelLeft from "lucide-solid/icons/panel-left";
import PanelRight from "lucide-solid/icons/panel-right";
import ScanEye from "lucide-solid/icons/scan-eye";
import Scissors from "lucide-solid/icons/scissors";
import Share from "lucide-solid/icons/share";
import { For, type JSX, Show } from "solid-js";
import { askToAnalyse } from "../analysis/actions";
import { importSheet } from "../dialogs/ImportDialog";
import mark from "../mark.svg";
import { IconButton } from "../parts/IconButton";
import { hasSoundFiles } from "../sound/filters";
import { askToSync } from "../sound/syncing";
import { hasCuts } from "../state/cutChoice";
import { layout, setLayout, setWidthsPx, toggle, widthsPx } from "../state/layout";
import { showView, sortBy } from "../state/navigation";
import { sort } from "../state/search";
import { selected } from "../state/selection";
import { COLUMNS } from "./columns";
import { SearchBox } from "./SearchBox";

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
      <SearchBox />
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
        <Show when={hasSoundFiles()}>
          <IconButton
            icon={ListChecks}
            label="Sync results"
            keys="S"
            pressed={layout.view === "sync"}
            onClick={() => showView("sync")}
          />
          <IconButton icon={AudioLines} label="Sync sound" keys="Y" onClick={askToSync} />
        </Show>
      </div>
      <IconButton
        icon={ScanEye}
        label="Analyse speech and pictures"
        keys="Shift+A"
        onClick={askToAnalyse}
      />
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
