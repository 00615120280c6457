// Runs the report away from the page's thread.

import { examine } from "./examine.js";

onmessage = ({ data: job }) => {
  examine(new OffscreenCanvas(1, 1), job, (findings) => postMessage({ findings })).then(
    (hasRun) => postMessage({ hasRun }),
    ({ name, message }) => postMessage({ error: { name, message } }),
  );
};
