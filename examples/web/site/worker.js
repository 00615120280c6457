// Runs the report away from the page's thread.

import { examine } from "./examine.js";

onmessage = ({ data: side }) => {
  examine(new OffscreenCanvas(1, 1), side, (progress) => postMessage({ progress })).then(
    (found) => postMessage({ found }),
    (error) => postMessage({ error: error.message }),
  );
};
