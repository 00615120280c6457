// The page's buttons, and what it says when a run ends.

import { verbatim } from "./examine.js";
import { byId, element, showResults } from "./results.js";
import { download, examineAnywhere } from "./run.js";

const link = (text, href) => Object.assign(element("a", "", text), { href });
const smaller = () => link("try a smaller image", "?size=256");

// By the error's name, the ways to stop that say nothing about the device: what happened, and what to do.
const OBSTACLES = {
  BadSize: (why) => [`In this page's address, ${why}.`, link("Use the usual size.", location.pathname)],
  Download: (why) => ["The test could not be downloaded.", `Check the connection, and press the button again (${why}).`],
  Unloadable: (why) => ["This browser could not load the test.", link("Reload the page", ""), `, or try a newer browser (${why}).`],
  NoWebGL2: () => ["This browser has no WebGL2, or has turned it off.", "Turn on hardware acceleration, restart the browser, or try another one."],
};

// The same for a run that has begun, and so has a report.
const INTERRUPTIONS = {
  AbortError: () => ["You stopped it. Press the button to start again. If it was too slow, ", smaller(), "."],
  Lost: () => ["The browser took the GPU away from this page. A driver's crash or a lack of memory can cause that. " +
    "Send the report, then press the button again or ", smaller(), "."],
  Closed: () => ["The page was reloaded, or it crashed. If it crashed, send the report, then press the button again or ", smaller(), "."],
  other: () => ["It met an error, which the report names. Send the report, then ", link("reload the page", ""), " or ", smaller(), "."],
};

function say(text, className = "", ...advice) {
  Object.assign(byId("status"), { textContent: text, className });
  byId("advice").replaceChildren(...advice);
  byId("advice").hidden = !advice.length;
}

function showStop({ name, message }, findings) {
  if (OBSTACLES[name]) {
    const [what, ...advice] = OBSTACLES[name](message);
    say(what, "wrong", ...advice);
  } else if (findings) {
    say(findings.verdict, "wrong", ...(INTERRUPTIONS[name] ?? INTERRUPTIONS.other)());
    showResults({ ...findings, markdown: `${findings.markdown}\n### Why it stopped\n\n${verbatim(message)}\n` });
  } else if (name === "AbortError") {
    say("The test was stopped before it began.", "", "Press the button to try again.");
  } else {
    showStop({ name: "Unloadable", message });
  }
}

function showDownload(bytes, total, isStalled) {
  byId("progress").value = total && bytes / total;
  const advice = isStalled ? ["Nothing is arriving. Wait, or press Stop, check the connection and try again."] : [];
  say(`Downloading the test: ${(bytes / 1e6).toFixed(1)} MB…`, "", ...advice);
}

// Keeps the findings of a run under way, since a driver can take the whole tab down. Gives the last.
function keep(findings) {
  try {
    const last = sessionStorage.getItem("findings");
    sessionStorage.setItem("findings", JSON.stringify(findings));
    return JSON.parse(last);
  } catch {
    // The browser allows no storage.
    return null;
  }
}

// One button takes the place of the other, and its focus.
function setRunning(isRunning) {
  const [shown, gone] = (isRunning ? ["stop", "run"] : ["run", "stop"]).map(byId);
  const hadFocus = document.activeElement === gone;
  [shown.hidden, gone.hidden, byId("progress").hidden] = [false, true, !isRunning];
  if (hadFocus) shown.focus({ preventScroll: true });
}

byId("run").onclick = async () => {
  const side = new URLSearchParams(location.search).get("size") ?? "1024";
  const controller = new AbortController();
  let findings;
  function onFindings(found) {
    findings = found;
    keep(found.next && found);
    if (!found.next) return;
    byId("progress").value = found.next.share;
    say(`${found.next.name}…`);
  }
  byId("stop").onclick = () => controller.abort();
  byId("results").hidden = true;
  setRunning(true);
  try {
    const wasm = await download(showDownload, controller.signal);
    await examineAnywhere({ wasm, side }, onFindings, controller.signal);
    say(findings.verdict, findings.failures.length ? "wrong" : "right");
    showResults(findings);
  } catch (error) {
    showStop(error, findings);
  }
  keep(null);
  setRunning(false);
};

byId("copy").onclick = async () => {
  const text = byId("markdown");
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(text.value);
  } catch {
    // A page that came over plain HTTP has no `clipboard`.
    text.focus({ preventScroll: true });
    text.setSelectionRange(0, text.value.length);
    isCopied = document.execCommand("copy");
  }
  byId("copied").className = isCopied ? "right" : "wrong";
  byId("copied").textContent = isCopied ? "Copied." : "The browser refused. The report is selected below: copy it from there.";
};

const address = document.querySelector("meta[name=report-link]").content;
if (address) {
  // A new tab leaves the report where it is.
  byId("address").replaceChildren(Object.assign(link(address.replace(/^mailto:/, ""), address), { target: "_blank", rel: "noreferrer" }));
}
byId("unloaded").hidden = true;
setRunning(false);
const unfinished = keep(null);
if (unfinished) showStop({ name: "Closed", message: "the page was reloaded, or it crashed" }, unfinished);
