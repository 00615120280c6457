// Every question waits for Chromium's GPU process, but for those below. Blink keeps their answers
// (webgl_rendering_context_base.cc and its WebGL2 twin), or the command buffer's client does
// (`GetHelper` and `IsEnabled` in gles2_implementation.cc).
const QUESTION = /^(get|is|check|clientWait|readPixels)/;
const KEPT = new RegExp(`^(${[
  "getParameter (VIEWPORT|ACTIVE_TEXTURE|CURRENT_PROGRAM|UNPACK_ALIGNMENT|VENDOR|DEPTH_TEST|STENCIL_TEST)",
  "getParameter (DRAW_BUFFER\\d+|\\w+_SKIP_\\w+|\\w+_BINDING\\w*|UNPACK_\\w+_WEBGL)",
  // A capability of an extension has a number here, and no name.
  "isEnabled [A-Z_]+",
  "getRenderbufferParameter RENDERBUFFER_INTERNAL_FORMAT",
  "getProgramParameter DELETE_STATUS",
  "(getQuery|getExtension|isContextLost)( .*)?",
].join("|")})$`);

export class Calls {
  #calls = [];
  #constants = new Map();

  constructor(gl) {
    for (const name in gl) if (/^[A-Z]/.test(name)) this.#constants.set(gl[name], name);
    // Only these extensions have methods that set state. Enabling them changes nothing else.
    const extensions = ["EXT_clip_control", "EXT_polygon_offset_clamp", "OES_draw_buffers_indexed", "WEBGL_provoking_vertex"];
    const watch = (owner) => {
      for (const name in owner) {
        const call = owner[name];
        if (typeof call !== "function" || Object.hasOwn(owner, name)) continue;
        owner[name] = (...args) => {
          this.#calls.push([name, args]);
          const result = call.apply(owner, args);
          if (name === "getExtension") watch(result);
          return result;
        };
      }
    };
    extensions.forEach((name) => watch(gl.getExtension(name)));
    watch(gl);
  }

  take() {
    return this.#calls.splice(0).map(([name]) => name);
  }

  takeWaits() {
    // A read into a buffer has an offset where a read into memory has its array.
    const isQuestion = ([name, args]) => QUESTION.test(name) && !(name === "readPixels" && typeof args[6] === "number");
    const spell = (last) => (typeof last === "number" && last ? this.#constants.get(last) ?? `0x${last.toString(16)}` : []);
    const questions = this.#calls.splice(0).filter(isQuestion);
    return questions.map(([name, args]) => [name, spell(args.at(-1))].flat().join(" ")).filter((call) => !KEPT.test(call));
  }
}
