// The switch between the texts that teach the most and the rows that need review.

import * as commands from "./commands.js";
import { byId, number, say } from "./dom.js";
import { watch } from "./server.js";

byId("mode-teach").addEventListener("click", () => commands.setReview("off"));
byId("mode-review").addEventListener("click", () => commands.setReview("all"));
byId("done-review-found").addEventListener("click", () => commands.setReview("found"));

watch(
  ({ review }) => review,
  (review) => {
    byId("mode-teach").ariaPressed = String(!review);
    byId("mode-review").ariaPressed = String(Boolean(review));
    say("flagged", review && `${number(review.flagged)}${review.unchecked ? "…" : ""}`);
  },
);
