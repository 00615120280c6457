// What `ci/page` checks, from inside the page. WebDriver runs this as the body of a function, with
// the name of a test as its argument. Each test throws if it fails.

const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];
const text = (id) => byId(id).innerText;
const report = () => byId("markdown").value;
const isShown = (element) => element.offsetWidth > 0 && getComputedStyle(element).visibility === "visible";
const isRunning = () => !byId("stop").hidden;

function expect(holds, what) {
  if (!holds) throw new Error(`${what}. The page says: ${document.body.innerText}\n${report()}`);
}

function isOnScreen(id) {
  const { top, bottom } = byId(id).getBoundingClientRect();
  return isShown(byId(id)) && top >= 0 && bottom <= innerHeight;
}

async function until(holds, what) {
  for (const start = Date.now(); !holds(); await new Promise((resume) => setTimeout(resume, 5))) {
    expect(Date.now() - start < 300000, what);
  }
}

// Presses the button, and returns how many values of the progress bar a timer got to see.
async function run(atShare = () => {}) {
  const seen = new Set();
  byId("run").click();
  await until(() => {
    const share = text("status").startsWith("Downloading") ? 0 : byId("progress").value;
    seen.add(share);
    return !isRunning() || (atShare(share), false);
  }, "the run does not end");
  expect(document.documentElement.scrollWidth <= innerWidth, "the page is wider than the screen");
  return seen.size;
}

// Wraps a method. Without OffscreenCanvas the page works on this thread, where that counts.
function intercept(name, replacement, { prototype } = WebGL2RenderingContext) {
  const real = prototype[name];
  delete globalThis.OffscreenCanvas;
  prototype[name] = function (...args) {
    return replacement(() => real.apply(this, args), this, args);
  };
}

const renameDriver = (name) => intercept("getParameter", (real) => ((value) => (value === "WebKit WebGL" ? name : value))(real()));

// As Firefox does it: within each tick, the reading goes up at an arbitrary moment.
function coarsenClock(tick) {
  intercept("now", (real) => {
    const ticks = real() / tick;
    return Math.floor(ticks + Math.abs(Math.sin(Math.floor(ticks) * 12.9898) * 43758.5453) % 1) * tick;
  }, Performance);
}

const charts = () => all(".chart").map((chart) => ({
  title: chart.querySelector("h3").textContent,
  rows: [...chart.querySelectorAll(".row")].map((row) => row.textContent),
}));

function expectTimes() {
  const isTimed = ({ rows }) => rows.every((row) => parseFloat(row.match(/✓ ([\d.]+) ms/)?.[1]) > 0 || row.includes("✗"));
  expect(charts().every(isTimed) && !/ 0\.000 ms|not timed|too coarse/.test(report()), "a route has no time");
  for (const mark of ["chosen", "fastest"]) {
    expect(charts().every(({ rows }) => rows.some((row) => row.includes(mark))), `a chart has no ${mark} route`);
  }
}

// The page says what happened, and the button is back.
function expectWayOn(status, advice) {
  expect(status.test(text("status")) && isOnScreen("status"), `the status is not ${status}`);
  expect(advice.test(text("advice")) && isOnScreen("advice"), `the advice is not ${advice}`);
  expect(isOnScreen("run") && !isShown(byId("stop")), "the test cannot be started again");
}

function expectPartialReport(advice, why) {
  expectWayOn(/^The run stopped at step \d+ of \d+: \w+/, advice);
  expect(isOnScreen("copy") && report().includes(text("status")), "there is no report that names the step");
  expect(text("driver").length > 5 && report().includes(text("driver")), "the driver is not kept");
  expect(/^\| ReadStencil \| .* ms \|/m.test(report()) && charts().length > 0, "the finished steps are not kept");
  expect(report().endsWith(`### Why it stopped\n\n    ${why}\n`), "the report does not say why it stopped");
  expect(!/passed|FAILED/.test(report()) && !all(".wrong:not(#status)").some(isShown), "steps that never ran are judged");
}

async function expectObstacle(status, advice) {
  await run();
  expectWayOn(status, advice);
  expect(byId("results").hidden, "the device is blamed");
}

const tests = {
  // It returns in the middle of the run.
  async starts() {
    expect(!isShown(byId("unloaded")), "the page says that it has not loaded");
    byId("run").click();
    await until(() => !isRunning() || (byId("progress").value > 0.06 && !text("status").startsWith("Downloading")), "no step is taken");
    expect(isOnScreen("progress") && isOnScreen("stop"), "there is no progress bar, or no way to stop");
  },

  async keepsWhatWasFoundBeforeStop() {
    byId("stop").click();
    await until(() => !isRunning(), "the run goes on");
    expectPartialReport(/You stopped it/, "the run was stopped by hand");
  },

  async keepsWhatWasFoundBeforeAReload() {
    expectPartialReport(/reloaded, or it crashed/, "the page was reloaded, or it crashed");
  },

  async passes() {
    // The toolbar of WebKitGTK's browser keeps its window about 450 wide.
    expect(innerWidth <= 500, `the window is ${innerWidth} wide, which no phone is`);
    expect(byId("results").hidden, "an old run is shown again");
    let contexts = 0;
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (...args) {
      return contexts++, getContext.apply(this, args);
    };
    expect((await run()) >= 20, "the page did not get to show its progress");
    expect(!navigator.userAgent.includes("Chrome") || contexts === 0, "the work was not left to the worker");

    const isFlawless = !all("#results .wrong").length;
    expect((isFlawless ? /^Everything passed\.$/ : /^The device passed\./).test(text("status")), "the device failed");
    expect(isOnScreen("request") && isOnScreen("copy"), "a pass does not ask for the report");
    expect(/send it to whoever gave you/.test(text("request")) && !all("#request a").length, "there is a link");
    const checks = all("#checks .right").length;
    expect(checks >= 20 && checks === report().match(/\| passed \|/g).length, "a check is missing");

    expect(charts().length >= 12, "a chart is missing");
    expectTimes();
    for (const title of ["depth24plus-stencil8, noise", "depth24plus-stencil8, a mask"]) {
      expect(charts().find((chart) => chart.title === title).rows[0].startsWith("Nine draws"), `${title} lacks nine draws`);
    }
    expect(document.querySelector(".bar.baseline").offsetWidth > 2, "nine draws have no bar");
    for (const route of ["Nine draws", "BitPlanes"]) {
      expect(new RegExp(`\\| Depth24Stencil8 \\| ${route}( \\| [\\d.]+ ms(, fastest)?){2} \\|`).test(report()), `${route} lacks times`);
    }
    for (const whole of [report(), byId("copies").textContent]) {
      expect(whole.match(/StencilCompute/g).length === 1 && /lacks.*StencilCompute/.test(whole), "absent routes get rows");
    }
    const requests = performance.getEntriesByType("resource").map(({ name }) => name);
    expect(requests.every((url) => url.startsWith("data:") || url.startsWith(`${location.origin}/`)), `${requests}`);
  },

  // Before each of the three tests of copying, `ci/page` presses the button.
  async copies() {
    await until(() => text("copied"), "the button gives no answer");
    expect(text("copied") === "Copied." && isOnScreen("copied"), "the report was not copied");
  },

  // Browsers trust 127.0.0.1, and give no other address a clipboard over plain HTTP.
  async losesTheClipboard() {
    Object.defineProperty(navigator, "clipboard", { value: undefined });
    byId("copied").textContent = "";
    globalThis.before = { scrollY };
    document.oncopy = ({ target }) => void (before.copied = target.value.slice(target.selectionStart, target.selectionEnd));
  },

  async copiesOverPlainHttp() {
    await tests.copies();
    expect(before.copied === report(), "something else was copied");
    expect(scrollY === before.scrollY, "the page has scrolled");
  },

  async refusesToCopy() {
    byId("copied").textContent = "";
    document.execCommand = () => false;
  },

  async saysHowToCopyByHand() {
    await until(() => text("copied"), "the button gives no answer");
    expect(/selected below/.test(text("copied")) && isOnScreen("copied"), "the refusal is not explained");
  },

  // A clock that times nothing keeps this and other runs short.
  async reportsAFaultyDriverAsText() {
    const name = "<img src=x onerror=alert(1)> `|\n# " + "W".repeat(200);
    coarsenClock(100);
    renameDriver(name);
    for (const method of ["drawElements", "drawElementsInstanced"]) intercept(method, () => {});
    // Without this upload, nothing can show a write of depth16unorm to be right.
    intercept("texSubImage2D", (real, gl, args) => args[7] === gl.UNSIGNED_SHORT || real());
    await run();
    expect(byId("status").className === "wrong" && /failed/.test(text("status")), "the fault went unnoticed");
    expect(/^A flat value: /m.test(text("failures")), "the wrong check failed");
    expect(report().includes("| A flat value | FAILED |"), "the report hides the fault");
    expect(byId("driver").textContent.includes(name) && !document.querySelector("img"), "the name is not text");
    expect(!/^# W/m.test(report()), "the name became Markdown");

    const summary = all("summary").find(({ textContent }) => textContent.startsWith("Write depth"));
    expect(/no right route is chosen for depth16unorm/.test(summary.textContent), "an operation's failure is not named");
    expect(summary.parentElement.open && summary.parentElement.querySelector(".row .wrong"), "that failure is folded away");

    const [link, address] = [document.querySelector("#request a"), 'https://example.org/new?a=1&copy="><img/src=x>'];
    expect(link.textContent === address && link.getAttribute("href") === address, "the link has changed");
  },

  // Under a name that it does not know, the blitter times routes too.
  async timesOnAClockOfOneMillisecond() {
    coarsenClock(1);
    renameDriver("A GPU");
    await run();
    expect(/passed/.test(text("status")), "the device failed");
    expectTimes();
    expect(/\| 0\.\d+ ms \|/.test(report()), "no time is finer than the clock");
  },

  async ranksNothingOnACoarserClock() {
    coarsenClock(100);
    renameDriver("A GPU");
    await run();
    expect(/passed/.test(text("status")) && /clock is too coarse/.test(text("charts")), "the clock is not explained");
    expect(!all(".fastest, .bar").length && !/fastest|faster|\d ms/.test(report()), "routes are ranked");
    expect(/\| WriteStencil \| Depth24Stencil8 \| BitPlanes \|.*\| chosen \|/.test(report()), "the blitter took a rival");
  },

  // Only StencilSample needs this parameter, and StencilTest can take its place.
  async ownsUpToWrongRoutes() {
    const DEPTH_STENCIL_TEXTURE_MODE = 0x90ea;
    coarsenClock(100);
    intercept("texParameteri", (real, gl, args) => args[1] === DEPTH_STENCIL_TEXTURE_MODE || real());
    await run();
    expect(/^The device passed\. \d+ routes are wrong here/.test(text("status")), "wrong routes are passed over");
    expect(report().includes(text("status")) && !report().includes("Everything passed"), "the report differs");
    expect(all("#charts .row .wrong").every(isShown), "a wrong route is folded away");
  },

  async keepsWhatWasFoundBeforeALoss() {
    let context;
    intercept("getError", (real, gl) => ((context = gl), real()));
    await run((share) => share > 0.06 && context.getExtension("WEBGL_lose_context")?.loseContext());
    expectPartialReport(/took the GPU away/, "the GL context was lost");
  },

  async keepsWhatWasFoundBeforeAnError() {
    let isBroken = false;
    intercept("getError", (real) => {
      if (isBroken) throw new Error("<b>\n# broken");
      return real();
    });
    await run((share) => (isBroken = share > 0.06));
    expectPartialReport(/met an error/, "<b> # broken");
  },

  // The context is made only after the download, so this is the earliest that it can be lost.
  async explainsALossAtTheStart() {
    intercept("getContext", (real) => {
      const context = real();
      setTimeout(() => context.getExtension("WEBGL_lose_context").loseContext());
      return context;
    }, HTMLCanvasElement);
    await run();
    expectWayOn(/stopped before its first step/, /took the GPU away/);
    expect(text("driver").length > 5 && report().includes(text("driver")), "the driver is not kept");
    expect(!report().includes("unreachable") && report().includes("context was lost"), "the loss is not named");
  },

  // glow panics without this list.
  async namesAPanic() {
    intercept("getSupportedExtensions", () => null);
    await run();
    expectWayOn(/stopped before its first step/, /met an error.*reload the page/);
    expect(/Why it stopped\s+panicked at .*glow/.test(report()), "the report does not name the panic");
  },

  async explainsALackOfWebGL2() {
    intercept("getContext", () => null, HTMLCanvasElement);
    await expectObstacle(/no WebGL2/, /hardware acceleration/);
  },

  async explainsABadSize() {
    await expectObstacle(/address, the size must be a whole number from 1 to 4096\.$/, /usual size/);
    expect(document.querySelector("#advice a").href === location.href.split("?")[0], "the link keeps the size");
  },

  async explainsAMissingScript() {
    await until(() => isShown(byId("unloaded")), "nothing is said");
    expect(!all("button").some(isShown) && isShown(document.querySelector("#unloaded a")), "there is a dead button, or no way on");
  },

  explainsAFailedDownload: () => expectObstacle(/could not be downloaded/, /again.*404/),

  explainsABrokenDownload: () => expectObstacle(/could not load the test/, /Reload the page/),

  async noticesAStalledDownload() {
    const real = setTimeout;
    globalThis.setTimeout = (work, delay) => real(work, Math.min(delay, 200));
    byId("run").click();
    await until(() => isShown(byId("advice")), "the stall goes unnoticed");
    expect(/Nothing is arriving/.test(text("advice")) && isOnScreen("stop"), "there is no way out");
  },

  async leavesAStalledDownload() {
    byId("stop").click();
    await until(() => !isRunning(), "the download cannot be left");
    expectWayOn(/stopped before it began/, /try again/);
  },
};

// WebKit's driver can return from a navigation before the page's modules have run.
const name = arguments[0];
return until(() => byId("unloaded").hidden || name === "explainsAMissingScript", "the page does not load").then(tests[name]);
