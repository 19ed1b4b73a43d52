import { createStore } from "solid-js/store";
import { createPreference } from "./preferences";

type Pane = "sidebar" | "inspector";

export const VIEWS = ["grid", "table", "sync"] as const;
export type View = (typeof VIEWS)[number];

interface Layout {
  view: View;
  /** Of the view as it is laid out, for moving by key. */
  columns: number;
  rows: number;
  momentColumns: number;
  momentRows: number;
  /** Whether the moments are to cover the clips, and not lie below them. */
  allMoments: boolean;
  viewer: boolean;
  /** The number of the one that is open, over the list. */
  stringOut: number | null;
  drawer: boolean;
  isWide: boolean;
  /** In a narrow window, the side pane that lies over the clips. */
  overlay: Pane | null;
  dialog:
    | "proxies"
    | "lut"
    | "correct"
    | "media"
    | "media-selected"
    | "source"
    | "remove"
    | "purge"
    | "export"
    | "export-selected"
    | "safety"
    | "keys"
    | null;
}

/** As in `layout.css`. */
const wide = matchMedia("(min-width: 1000px)");

export const [layout, setLayout] = createStore<Layout>({
  view: "grid",
  columns: 1,
  rows: 1,
  momentColumns: 1,
  momentRows: 1,
  allMoments: false,
  viewer: false,
  stringOut: null,
  drawer: false,
  isWide: wide.matches,
  overlay: null,
  dialog: null,
});

wide.addEventListener("change", ({ matches }) => setLayout({ isWide: matches, overlay: null }));

export const USUAL_WIDTHS_PX = { tile: 152, sidebar: 224, inspector: 284, transcript: 300 };
export const [widthsPx, setWidthsPx] = createPreference("widths", USUAL_WIDTHS_PX);
const [panes, setPanes] = createPreference("panes", { sidebar: true, inspector: true });

/** The inspector is of selected clips, and a string-out has none. */
export const shows = (pane: Pane): boolean =>
  !(pane === "inspector" && layout.stringOut !== null) &&
  (layout.isWide ? panes()[pane] : layout.overlay === pane);

export function toggle(pane: Pane | "drawer"): void {
  if (pane === "drawer") setLayout("drawer", !layout.drawer);
  else if (layout.isWide) setPanes({ [pane]: !shows(pane) });
  else setLayout("overlay", shows(pane) ? null : pane);
}
