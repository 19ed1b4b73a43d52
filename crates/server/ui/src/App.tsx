import { type JSX, Match, Show, Switch } from "solid-js";
import { followModels } from "./analysis/models";
import { Browser } from "./browser/Browser";
import { Toolbar } from "./browser/Toolbar";
import { Welcome } from "./browser/Welcome";
import { Verdicts } from "./checks/Verdicts";
import { followReports } from "./checks/arrivals";
import { Dialogs } from "./dialogs/Dialogs";
import { bindKeys, listenForKeys } from "./input/keyboard";
import { listenForPointer } from "./input/pointer";
import { Inspector } from "./inspector/Inspector";
import { ActivityView } from "./jobs/ActivityView";
import { QueueView } from "./jobs/QueueView";
import { StatusBar } from "./jobs/StatusBar";
import { CardOffers } from "./offload/CardOffers";
import { followCards } from "./offload/cards";
import { Resizer } from "./parts/Resizer";
import { Toasts } from "./parts/Toasts";
import { shortcuts } from "./shortcuts";
import { Sidebar } from "./sidebar/Sidebar";
import { followSoundCounts } from "./sound/filters";
import { followAddress } from "./state/address";
import { layout, setWidthsPx, shows, USUAL_WIDTHS_PX, widthsPx } from "./state/layout";
import { listenForPulse, sources } from "./state/library";
import { topModal } from "./state/modals";
import { keepMomentsFresh } from "./state/momentRefresh";
import { keepFresh } from "./state/refresh";
import { focused } from "./state/selection";
import { followStringOuts } from "./state/stringOuts";
import { hurryThumbnails } from "./state/thumbnails";
import { StringOutView } from "./stringout/StringOutView";
import { Viewer } from "./viewer/Viewer";

const [LEAST_PANE_PX, MOST_PANE_PX] = [180, 640];

export function App(): JSX.Element {
  followAddress();
  listenForPulse();
  keepFresh();
  keepMomentsFresh();
  followStringOuts();
  followModels();
  followCards();
  followReports();
  followSoundCounts();
  hurryThumbnails();
  listenForKeys();
  listenForPointer();
  bindKeys(shortcuts);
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
            <Pane name="sidebar" edge="right">
              <Sidebar />
            </Pane>
            <main>
              <Browser />
              <Show when={viewed()} keyed>
                {(_key) => <Viewer />}
              </Show>
              <Show when={layout.stringOut} keyed>
                {(id) => <StringOutView id={id} />}
              </Show>
            </main>
            <Pane name="inspector" edge="left">
              <Inspector />
            </Pane>
          </div>
        </Match>
      </Switch>
      <CardOffers />
      <Verdicts />
      <Show when={layout.drawer}>
        <div class="drawer">
          <QueueView />
          <ActivityView />
        </div>
      </Show>
      <StatusBar />
      <Dialogs />
      <Show when={!topModal()}>
        <Toasts />
      </Show>
    </div>
  );
}

function Pane(props: {
  name: "sidebar" | "inspector";
  edge: "left" | "right";
  children: JSX.Element;
}): JSX.Element {
  const name = props.name;
  return (
    <Show when={shows(name)}>
      <div class={`pane ${name}-pane`} style={{ width: `${widthsPx()[name]}px` }}>
        {props.children}
        <Resizer
          name={`the ${name}`}
          edge={props.edge}
          widthPx={widthsPx()[name]}
          limitsPx={[LEAST_PANE_PX, USUAL_WIDTHS_PX[name], Math.min(MOST_PANE_PX, innerWidth / 3)]}
          onResize={(px) => setWidthsPx({ [name]: px })}
        />
      </div>
    </Show>
  );
}
