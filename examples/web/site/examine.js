// Runs the report's steps, in a worker or in the page.

import init, { Examination } from "./web.js";

// Calls `onProgress` before each step and returns the findings, or null if `canvas` has no WebGL2.
export async function examine(canvas, side, onProgress) {
  const context = canvas.getContext("webgl2", { powerPreference: "high-performance" });
  if (!context) return null;
  try {
    await init();
    const examination = new Examination(context, side);
    for (let next; (next = examination.progress()); ) {
      onProgress(JSON.parse(next));
      // This lets the page paint and take input.
      await new Promise((resume) => setTimeout(resume, 20));
      examination.step();
      if (context.isContextLost()) throw new Error("the GL context is lost");
    }
    return JSON.parse(examination.finish(navigator.userAgent));
  } finally {
    // A browser allows few contexts, and each run makes one.
    context.getExtension("WEBGL_lose_context")?.loseContext();
  }
}
