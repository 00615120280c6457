// What `ci/page` checks, from inside the page. WebDriver runs this as the body of a function, with
// the name of a test as its argument. Each test throws if it fails.

const byId = (id) => document.getElementById(id);
const pause = () => new Promise((resume) => setTimeout(resume, 5));

function expect(holds, what) {
  if (!holds) throw new Error(`${what}. The page says: ${document.body.innerText}`);
}

// Presses the button, and returns how many values of the progress bar a timer got to see.
async function run(atShare = () => {}) {
  const seen = new Set();
  byId("run").click();
  while (byId("run").disabled) {
    seen.add(byId("progress").value);
    atShare(byId("progress").value);
    await pause();
  }
  expect(document.documentElement.scrollWidth <= innerWidth, "the page is wider than the screen");
  return seen.size;
}

// Wraps a WebGL2 method. Without OffscreenCanvas the page works on this thread, where that counts.
function intercept(name, replacement) {
  const { prototype } = WebGL2RenderingContext;
  const real = prototype[name];
  delete globalThis.OffscreenCanvas;
  prototype[name] = function (...args) {
    return replacement(() => real.apply(this, args), this);
  };
}

const tests = {
  // It returns in the middle of the run, for a screenshot.
  async starts() {
    byId("run").click();
    while (byId("run").disabled && byId("progress").value < 0.05) await pause();
    expect(byId("progress").offsetWidth > 0, "there is no progress bar");
  },

  async passes() {
    // The toolbar of WebKitGTK's browser keeps its window about 450 wide.
    expect(innerWidth <= 500, `the window is ${innerWidth} wide, which no phone is`);
    expect((await run()) >= 20, "the page did not get to show its progress");
    expect(byId("status").textContent === "Everything passed.", "the device failed");
    expect(byId("checks").querySelectorAll(".right").length === 5, "a pipeline check is missing");
    const charts = byId("charts").querySelectorAll("h3").length;
    expect(charts >= 10 && document.querySelectorAll(".bar.chosen").length === charts, "a chart lacks its route");
    expect(document.querySelector(".bar.baseline").offsetWidth > 2, "nine draws have no bar");
    expect(/\| Depth24Stencil8 \| [\d.]+ ms \| [\d.]+ ms \|/.test(byId("markdown").value), "the report lacks times");
    const requests = performance.getEntriesByType("resource").map(({ name }) => name);
    expect(requests.every((url) => /^(data:|http:\/\/127\.0\.0\.1:\d+\/\w+\.(js|css|wasm)$)/.test(url)), `${requests}`);
    const hasWorkerGl = navigator.userAgent.includes("Chrome");
    expect(!hasWorkerGl || !requests.some((url) => url.endsWith(".wasm")), "the work was not left to the worker");
  },

  // `ci/page` has pressed the button for real, since only that may write to the clipboard.
  async copied() {
    for (let round = 0; round < 1000 && byId("copy").textContent !== "Copied"; round++) await pause();
    expect(byId("copy").textContent === "Copied", "the report was not copied");
  },

  async reportsAFaultyDriverAsText() {
    const name = "<img src=x onerror=alert(1)> `|\n# " + "W".repeat(200);
    intercept("getParameter", (real) => ((value) => (value === "WebKit WebGL" ? name : value))(real()));
    for (const method of ["drawElements", "drawElementsInstanced"]) intercept(method, () => {});
    await run();
    expect(byId("status").className === "wrong", "the fault went unnoticed");
    expect(/^A flat value: /.test(byId("failures").textContent), "the wrong check failed");
    expect(byId("driver").textContent.includes(name) && !document.querySelector("img"), "the name is not text");
    expect(byId("markdown").value.includes("| A flat value | FAILED |"), "the report hides the fault");
    expect(!/^# W/m.test(byId("markdown").value), "the name became Markdown");
  },

  async survivesALostContext() {
    let context;
    intercept("getError", (real, gl) => ((context = gl), real()));
    await run((share) => share > 0.1 && context.getExtension("WEBGL_lose_context")?.loseContext());
    expect(/stopped at .+ lost/.test(byId("status").textContent) && byId("results").hidden, "the loss is not shown");
  },
};

return tests[arguments[0]]();
