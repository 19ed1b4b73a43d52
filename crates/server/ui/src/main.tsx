import { render } from "solid-js/web";
import { App } from "./App";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/sidebar.css";
import "./styles/browser.css";
import "./styles/viewer.css";
import "./styles/inspector.css";
import "./styles/jobs.css";
import "./styles/dialogs.css";
import "./styles/log.css";

render(App, document.body);
