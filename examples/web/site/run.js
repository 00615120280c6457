// One run: the download, and then the steps. `signal` ends either at any time.

import { examine, failure } from "./examine.js";

const STALL_MS = 10000;

// Calls `onProgress` with the bytes so far, the bytes in all if that is known, and whether none has
// come for a while.
export async function download(onProgress, signal) {
  const chunks = [];
  let [bytes, total, timer] = [0, 0];
  function report() {
    onProgress(bytes, total, false);
    clearTimeout(timer);
    timer = setTimeout(() => onProgress(bytes, total, true), STALL_MS);
  }
  try {
    report();
    const response = await fetch("web_bg.wasm", { signal });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    // The length of a compressed response is not that of its body.
    total = response.headers.has("Content-Encoding") ? 0 : Number(response.headers.get("Content-Length"));
    for (let reader = response.body.getReader(), chunk; (chunk = (await reader.read()).value); report()) {
      chunks.push(chunk);
      bytes += chunk.length;
    }
    return await new Blob(chunks).arrayBuffer();
  } catch (error) {
    throw signal.aborted ? error : failure("Download", error.message);
  } finally {
    clearTimeout(timer);
  }
}

// Gives false where a worker does not start or has no WebGL2, as in Safari before 17 and in WebKitGTK.
async function examineInWorker(job, onFindings, signal) {
  if (!globalThis.OffscreenCanvas) return false;
  const worker = new Worker("worker.js", { type: "module" });
  return new Promise((resolve, reject) => {
    signal.onabort = () => reject(failure("AbortError", "the run was stopped by hand"));
    if (signal.aborted) signal.onabort();
    worker.onerror = () => resolve(false);
    worker.onmessage = ({ data: { findings, hasRun, error } }) => {
      worker.onerror = ({ message }) => reject(new Error(message));
      if (findings) onFindings(findings);
      else if (error) reject(error);
      else resolve(hasRun);
    };
    worker.postMessage(job);
  }).finally(() => {
    worker.onmessage = null;
    worker.terminate();
  });
}

export async function examineAnywhere(job, onFindings, signal) {
  const hasRun = (await examineInWorker(job, onFindings, signal)) ||
    (await examine(document.createElement("canvas"), job, onFindings, signal));
  if (!hasRun) throw failure("NoWebGL2", "there is no WebGL2");
}
