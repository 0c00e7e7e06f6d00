// Each module wires its own part of the page when it is imported.

import "./examples.js";
import "./exports.js";
import "./keys.js";
import "./labels.js";
import "./progress.js";
import "./record.js";
import "./review.js";
import "./trying.js";
import { showNext } from "./commands.js";
import { canAccept, focusText } from "./desk.js";
import { byId } from "./dom.js";
import { showTrouble } from "./notices.js";
import { connect } from "./server.js";

await connect(showTrouble);
await showNext();
byId("columns").hidden = false;
if (canAccept()) focusText();
else byId("welcome-names").focus();
