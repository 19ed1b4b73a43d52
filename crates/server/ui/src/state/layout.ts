import { createStore } from "solid-js/store";

interface Layout {
  view: "grid" | "table";
  tileWidthPx: number;
  /** Of the view as it is laid out, for moving by key. */
  columns: number;
  rows: number;
  viewer: boolean;
  sidebar: boolean;
  inspector: boolean;
  drawer: boolean;
  dialog: "proxies" | "lut" | "source" | "remove" | "purge" | "export" | "keys" | null;
}

/** Below this width the side panes lie over the clips, as in `layout.css`. */
const wide = matchMedia("(min-width: 1000px)");

export const [layout, setLayout] = createStore<Layout>({
  view: "grid",
  tileWidthPx: 168,
  columns: 1,
  rows: 1,
  viewer: false,
  sidebar: wide.matches,
  inspector: wide.matches,
  drawer: false,
  dialog: null,
});

wide.addEventListener("change", ({ matches }) =>
  setLayout({ sidebar: matches, inspector: matches }),
);

export function toggle(pane: "sidebar" | "inspector" | "drawer"): void {
  setLayout(pane, (isShown) => !isShown);
}
