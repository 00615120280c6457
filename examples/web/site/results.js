// Shows findings. Whatever comes from the driver is added as a text node, and never parsed as HTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

const row = (name, value, className = "") =>
  element("div", "row", element("span", "", ...name), element("span", className, value));
const aside = (text) => (text ? [element("p", "aside", text)] : []);

function chart({ format, data, bars }) {
  const longest = Math.max(...bars.map(({ ms }) => ms));
  const rows = bars.flatMap(({ name, role, isFastest, ms, error }) => {
    const marks = [role === "chosen" && "chosen", isFastest && "fastest"].filter(Boolean);
    const label = [name, ...marks.flatMap((mark) => [" ", element("span", `mark ${mark}`, mark)])];
    if (error) return [row(label, "✗ wrong", "wrong"), ...aside(error)];
    if (!ms) return [row(label, "✓ not timed")];
    const bar = element("div", `bar ${role}`);
    bar.style.width = `${(100 * ms) / longest}%`;
    return [row(label, `✓ ${ms.toFixed(ms < 1 ? 3 : 1)} ms`), bar];
  });
  return element("div", "chart", element("h3", "", `${format}, ${data}`), ...rows);
}

function section({ name, failed, charts }, index) {
  const title = name.replace(/\B[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  const bars = charts.flatMap(({ bars }) => bars);
  const wrong = bars.filter(({ error }) => error).length;
  const state = failed.length ? `no right route is chosen for ${failed.join(", ")}`
    : `${bars.length - wrong} of ${bars.length} right`;
  const summary = element("summary", failed.length ? "wrong" : "", `${title}: ${state}`);
  const details = element("details", "", summary, ...charts.map(chart));
  details.open = index === 0 || wrong > 0 || failed.length > 0;
  return details;
}

export function showResults({ driver, markdown, size = [], failures = [], checks = [], operations = [], lacking = [] }) {
  const tried = operations.filter(({ failed, charts }) => failed.length + charts.length);
  const isUntimed = tried.some(({ charts }) => charts.some(({ bars }) => bars.some(({ ms, error }) => !ms && !error)));
  byId("driver").textContent = driver;
  byId("markdown").value = markdown;
  byId("copied").textContent = "";
  byId("failures").replaceChildren(...failures.map((text) => element("li", "", text)));
  byId("size").textContent = size.join(" × ");
  byId("charts").replaceChildren(
    ...aside(isUntimed && "This browser's clock is too coarse to time a copy. A setting against fingerprinting can do that."),
    ...tried.map(section));
  byId("lacking").textContent = lacking.length ? `This browser lacks what these routes need: ${lacking.join(", ")}.` : "";
  byId("checks").replaceChildren(...checks.map(({ name, isRight, note }) =>
    element("li", "", isRight ? row([name], "✓ right", "right") : row([name], "✗ wrong", "wrong"), ...aside(note))));
  byId("copies").hidden = !tried.length;
  byId("faults").hidden = !checks.length;
  byId("results").hidden = false;
}
