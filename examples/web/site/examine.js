// Runs the report's steps, in a worker or in the page.

import init, { Examination } from "./web.js";

// An error whose name says what the page should advise.
export const failure = (name, message) => Object.assign(new Error(message), { name });

// As the function of this name in the report's Rust.
export const verbatim = (text) => `    ${text.replace(/\p{Cc}/gu, " ")}`;

// What is known before the first step, in the form of `Examination.findings`.
function firstFindings(context) {
  const unmasked = context.getExtension("WEBGL_debug_renderer_info")?.UNMASKED_RENDERER_WEBGL;
  const driver = context.getParameter(unmasked ?? context.RENDERER) ?? "The driver did not give its name.";
  const verdict = "The run stopped before its first step.";
  const markdown = `## Device report\n\n${verdict}\n\n${verbatim(navigator.userAgent)}\n${verbatim(driver)}\n`;
  return { next: { share: 0, name: "Starting" }, verdict, driver, markdown };
}

// Calls `onFindings` before each step and after the last. Returns false if `canvas` has no WebGL2.
export async function examine(canvas, { wasm, side }, onFindings, signal) {
  const context = canvas.getContext("webgl2", { powerPreference: "high-performance" });
  if (!context) return false;
  // This lets the page paint and take input.
  async function pause() {
    await new Promise((resume) => setTimeout(resume, 20));
    if (signal?.aborted) throw failure("AbortError", "the run was stopped by hand");
  }
  function checkContext() {
    if (context.isContextLost()) throw failure("Lost", "the GL context was lost");
  }
  try {
    onFindings(firstFindings(context));
    await init({ module_or_path: wasm }).catch(({ message }) => {
      throw failure("Unloadable", message);
    });
    await pause();
    checkContext();
    const examination = new Examination(context, side, navigator.userAgent);
    for (;;) {
      // Everything fails on a lost context, so what such a step has found does not count.
      checkContext();
      const findings = JSON.parse(examination.findings());
      onFindings(findings);
      if (!findings.next) break;
      await pause();
      examination.step();
    }
    examination.destroy();
    return true;
  } catch (error) {
    checkContext();
    throw error;
  } finally {
    // A browser allows few contexts, and each run makes one.
    context.getExtension("WEBGL_lose_context")?.loseContext();
  }
}
