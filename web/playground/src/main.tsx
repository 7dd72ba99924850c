import { render } from "preact";
import { App } from "./app";
import { synchronizeHistory } from "./state/history";
import { savePolicyOnEveryChange } from "./state/input";
import { runOnEveryChange } from "./state/run";
import { retainFocus } from "./widgets/retain-focus";
import "./styles/base.css";
import "./styles/layout.css";
import "./styles/views.css";
import "./styles/code.css";

synchronizeHistory();
savePolicyOnEveryChange();
runOnEveryChange();
const root = document.getElementById("app") as HTMLElement;
render(<App />, root);
retainFocus(root);
