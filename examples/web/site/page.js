// The page. Whatever comes from the driver is added as a text node, and never parsed as HTML.

import { examine } from "./examine.js";

const byId = (id) => document.getElementById(id);

const OPERATIONS = {
  WriteStencil: "Write stencil",
  ReadStencil: "Read stencil",
  WriteDepth: "Write depth",
  ReadDepth: "Read depth",
  CopyTexture: "Texture to texture",
};

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const row = (name, value, className = "") =>
  element("div", "row", element("span", "", name), element("span", className, value));
const aside = (text) => (text ? [element("p", "aside", text)] : []);

function chart({ format, bars, absent }) {
  const longest = Math.max(...bars.map(({ ms }) => ms ?? 0));
  const rows = bars.flatMap(({ name, role, ms, error }) => {
    const label = role === "chosen" ? `${name} (chosen)` : name;
    if (error !== undefined) return [row(label, "✗ wrong", "wrong"), ...aside(error)];
    const bar = element("div", `bar ${role}`);
    bar.style.width = `${longest && (100 * ms) / longest}%`;
    return [row(label, `✓ ${ms.toFixed(1)} ms`), bar];
  });
  return [element("h3", "", format), ...rows, ...aside(absent.length && `Not available: ${absent.join(", ")}`)];
}

function section([operation, title], index, charts) {
  const own = charts.filter((each) => each.operation === operation);
  const bars = own.flatMap(({ bars }) => bars);
  const right = bars.filter(({ error }) => error === undefined).length;
  const summary = element("summary", "", `${title}: ${right} of ${bars.length} right`);
  const details = element("details", "", summary, ...own.flatMap(chart));
  details.open = index === 0 || right < bars.length;
  return details;
}

function show({ driver, size, failures, checks, charts, markdown }) {
  byId("driver").textContent = driver;
  byId("size").textContent = size.join(" × ");
  byId("failures").replaceChildren(...failures.map((text) => element("li", "", text)));
  byId("checks").replaceChildren(...checks.map(({ name, isRight, note }) =>
    element("li", "", isRight ? row(name, "✓ right", "right") : row(name, "✗ wrong", "wrong"), ...aside(note))));
  byId("charts").replaceChildren(...Object.entries(OPERATIONS).map((entry, index) => section(entry, index, charts)));
  byId("markdown").value = markdown;
  byId("copy").textContent = "Copy the report";
  byId("results").hidden = false;
  if (failures.length) say("Something failed on this device. Please send us the report.", "wrong");
  else say("Everything passed.", "right");
}

function say(text, className = "") {
  Object.assign(byId("status"), { textContent: text, className });
}

function showProgress({ share, name }) {
  byId("progress").value = share;
  say(`${name}…`);
}

// Gives null where a worker has no WebGL2, as in Safari before 17 and in WebKitGTK.
async function examineInWorker(side) {
  if (!globalThis.OffscreenCanvas) return null;
  const worker = new Worker("worker.js", { type: "module" });
  return new Promise((resolve, reject) => {
    worker.onerror = () => resolve(null);
    worker.onmessage = ({ data: { progress, found, error } }) => {
      if (progress) showProgress(progress);
      else if (error !== undefined) reject(new Error(error));
      else resolve(found);
    };
    worker.postMessage(side);
  }).finally(() => worker.terminate());
}

byId("run").onclick = async () => {
  const side = new URLSearchParams(location.search).get("size") ?? "1024";
  byId("run").disabled = byId("results").hidden = true;
  byId("progress").hidden = false;
  showProgress({ share: 0, name: "Starting" });
  try {
    if (!/^\d{1,9}$/.test(side)) throw new Error("the size must be a whole number");
    const found = (await examineInWorker(+side)) ?? (await examine(document.createElement("canvas"), +side, showProgress));
    if (!found) throw new Error("this browser has no WebGL2");
    show(found);
  } catch (error) {
    const step = byId("status").textContent.slice(0, -1);
    say(`The test stopped at “${step}”: ${error.message}`, "wrong");
  }
  byId("progress").hidden = true;
  byId("run").disabled = false;
};

byId("copy").onclick = async () => {
  const text = byId("markdown");
  try {
    await navigator.clipboard.writeText(text.value);
  } catch {
    // A page that came over plain HTTP has no `clipboard`.
    text.focus();
    text.setSelectionRange(0, text.value.length);
    if (!document.execCommand("copy")) return;
  }
  byId("copy").textContent = "Copied";
};
