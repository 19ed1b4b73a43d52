import { render } from "solid-js/web";
import { App } from "./App";
import { reloadSources } from "./state/library";
import { loadPreferences } from "./state/preferences";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/sidebar.css";
import "./styles/facets.css";
import "./styles/browser.css";
import "./styles/viewer.css";
import "./styles/inspector.css";
import "./styles/jobs.css";
import "./styles/dialogs.css";
import "./styles/folders.css";
import "./styles/corrections.css";
import "./styles/log.css";
import "./styles/menu.css";
import "./styles/import.css";
import "./styles/stringout.css";
import "./styles/moments.css";
import "./styles/transcript.css";
import "./styles/analysis.css";
import "./styles/offload.css";
import "./styles/checks.css";

// The first screen depends on both. If they fail, the page says that Rushes has stopped.
await Promise.allSettled([loadPreferences(), reloadSources()]);
render(App, document.body);
