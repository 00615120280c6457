// A host written in JavaScript: glow has never seen its objects.

function link(gl) {
  const program = gl.createProgram();
  for (const [stage, body] of [
    [gl.VERTEX_SHADER, "out float kept; void main() { kept = 1.0; gl_Position = vec4(0); }"],
    [gl.FRAGMENT_SHADER, "void main() {}"],
  ]) {
    const shader = gl.createShader(stage);
    gl.shaderSource(shader, `#version 300 es\n${body}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.transformFeedbackVaryings(program, ["kept"], gl.INTERLEAVED_ATTRIBS);
  gl.linkProgram(program);
  return program;
}

function throwOnError(gl, when) {
  const error = gl.getError();
  if (error) throw new Error(`GL error ${error} ${when}`);
}

export class Host {
  constructor(gl) {
    this.gl = gl;
    // Each is null in a browser that lacks it, and then has no state to set.
    this.indexed = gl.getExtension("OES_draw_buffers_indexed");
    this.clip = gl.getExtension("WEBGL_clip_cull_distance");
    this.polygon = gl.getExtension("WEBGL_polygon_mode");
    this.program = link(gl);
    this.sampler = gl.createSampler();
    gl.samplerParameteri(this.sampler, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
    this.vertexArray = gl.createVertexArray();
    this.textures = ["2D", "2D_ARRAY", "CUBE_MAP"].map((name) => [gl[`TEXTURE_${name}`], gl.createTexture()]);
    this.buffers = ["PIXEL_PACK", "PIXEL_UNPACK"].map((name) => [gl[`${name}_BUFFER`], gl.createBuffer()]);
    this.framebuffers = ["READ", "DRAW"].map((name) => [gl[`${name}_FRAMEBUFFER`], gl.createFramebuffer()]);
    this.renderbuffer = gl.createRenderbuffer();
    this.feedback = gl.createBuffer();
    gl.bindBufferBase(gl.TRANSFORM_FEEDBACK_BUFFER, 0, this.feedback);
    gl.bufferData(gl.TRANSFORM_FEEDBACK_BUFFER, 64, gl.STREAM_COPY);

    // Every constant that the context answers for, so the test shares no list with the crate.
    const constants = [gl, this.clip, this.polygon].filter(Boolean).flatMap((owner) =>
      Object.keys(Object.getPrototypeOf(owner)).map((name) => [name, owner[name]]));
    // Limits and the framebuffer's format are not state. The stencil references are read apart from
    // the rest, because Firefox refuses that query while the framebuffer is incomplete.
    const leftOut = /^(MAX|IMPLEMENTATION)_|_BITS$|^SAMPLE(S|_BUFFERS)$|^STENCIL_(BACK_)?REF$/;
    this.queries = constants.filter(([name, query]) =>
      /^[A-Z]/.test(name) && !leftOut.test(name) && (gl.getParameter(query), !gl.getError()));
    if (this.queries.length < 100) throw new Error(`only ${this.queries.length} queries`);
  }

  // Sets state that would spoil a copy, or puts the defaults back.
  disturb(on) {
    const gl = this.gl;
    const pick = (odd, usual) => (on ? odd : usual);
    if (!on) gl.endTransformFeedback();
    for (const [target, object] of this.framebuffers) gl.bindFramebuffer(target, pick(object, null));
    for (const [target, object] of this.buffers) gl.bindBuffer(target, pick(object, null));
    gl.activeTexture(gl.TEXTURE0);
    for (const [target, object] of this.textures) gl.bindTexture(target, pick(object, null));
    gl.activeTexture(gl.TEXTURE0 + pick(3, 0));
    gl.bindSampler(0, pick(this.sampler, null));
    gl.bindRenderbuffer(gl.RENDERBUFFER, pick(this.renderbuffer, null));
    gl.bindVertexArray(pick(this.vertexArray, null));
    gl.useProgram(pick(this.program, null));
    if (on) gl.beginTransformFeedback(gl.POINTS);

    const tests = ["BLEND", "CULL_FACE", "DEPTH_TEST", "POLYGON_OFFSET_FILL", "RASTERIZER_DISCARD",
      "SAMPLE_ALPHA_TO_COVERAGE", "SAMPLE_COVERAGE", "SCISSOR_TEST", "STENCIL_TEST"];
    for (const name of tests) gl[pick("enable", "disable")](gl[name]);
    if (this.clip) gl[pick("enable", "disable")](this.clip.CLIP_DISTANCE2_WEBGL);
    for (const name of ["PACK_ROW_LENGTH", "PACK_SKIP_PIXELS", "PACK_SKIP_ROWS", "UNPACK_ROW_LENGTH",
      "UNPACK_IMAGE_HEIGHT", "UNPACK_SKIP_PIXELS", "UNPACK_SKIP_ROWS", "UNPACK_SKIP_IMAGES"]) {
      gl.pixelStorei(gl[name], pick(3, 0));
    }
    gl.pixelStorei(gl.PACK_ALIGNMENT, pick(8, 4));
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, pick(8, 4));
    gl.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, on);
    gl.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, on);
    gl.viewport(1, 2, 3, 4);
    gl.scissor(4, 3, 2, 1);
    gl.cullFace(pick(gl.FRONT_AND_BACK, gl.BACK));
    gl.depthFunc(pick(gl.NEVER, gl.LESS));
    gl.depthMask(!on);
    for (const [face, seed] of [[gl.FRONT, 0x55], [gl.BACK, 0xa3]]) {
      gl.stencilFuncSeparate(face, pick(gl.NEVER, gl.ALWAYS), pick(seed, 0), pick(seed >> 1, 0xff));
      gl.stencilOpSeparate(face, ...pick([gl.INCR, gl.DECR, gl.INVERT], [gl.KEEP, gl.KEEP, gl.KEEP]));
      gl.stencilMaskSeparate(face, pick(seed >> 4, 0xff));
    }
    gl.blendEquation(pick(gl.FUNC_SUBTRACT, gl.FUNC_ADD));
    gl.blendFunc(pick(gl.DST_COLOR, gl.ONE), gl.ZERO);
    gl.colorMask(!on, true, !on, !on);
    this.indexed?.colorMaskiOES(1, true, !on, true, true);
    this.indexed?.blendFunciOES(1, pick(gl.SRC_ALPHA, gl.ONE), gl.ZERO);
    this.polygon?.polygonModeWEBGL(gl.FRONT_AND_BACK, pick(this.polygon.LINE_WEBGL, this.polygon.FILL_WEBGL));
    throwOnError(gl, "while setting state");
  }

  reset() {
    this.disturb(true);
    this.disturb(false);
  }

  #snapshot() {
    const gl = this.gl;
    const state = new Map();
    const add = (name, value) => state.set(name, value?.join ? value.join() : value);
    for (const [name, query] of this.queries) add(name, gl.getParameter(query));
    if (this.indexed) {
      for (const name of ["COLOR_WRITEMASK", "BLEND_SRC_RGB"]) add(`${name} 1`, gl.getIndexedParameter(gl[name], 1));
    }
    const active = gl.getParameter(gl.ACTIVE_TEXTURE);
    gl.activeTexture(gl.TEXTURE0);
    for (const [name, query] of this.queries) {
      if (/^(TEXTURE|SAMPLER)_BINDING/.test(name)) add(`${name} 0`, gl.getParameter(query));
    }
    gl.activeTexture(active);

    // The stencil references read back clamped to the framebuffer's bits.
    const [bound, bits] = [gl.getParameter(gl.DRAW_FRAMEBUFFER_BINDING), gl.createFramebuffer()];
    const renderbuffer = gl.getParameter(gl.RENDERBUFFER_BINDING);
    gl.bindRenderbuffer(gl.RENDERBUFFER, this.renderbuffer);
    gl.renderbufferStorage(gl.RENDERBUFFER, gl.DEPTH24_STENCIL8, 1, 1);
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, bits);
    gl.framebufferRenderbuffer(gl.DRAW_FRAMEBUFFER, gl.DEPTH_STENCIL_ATTACHMENT, gl.RENDERBUFFER, this.renderbuffer);
    for (const name of ["STENCIL_REF", "STENCIL_BACK_REF"]) add(name, gl.getParameter(gl[name]));
    gl.bindFramebuffer(gl.DRAW_FRAMEBUFFER, bound);
    gl.bindRenderbuffer(gl.RENDERBUFFER, renderbuffer);
    gl.deleteFramebuffer(bits);
    throwOnError(gl, "while reading state");
    return state;
  }

  remember() {
    this.before = this.#snapshot();
  }

  // The names of what differs from the remembered state.
  changes() {
    throwOnError(this.gl, "after the copy");
    return [...this.#snapshot()].filter(([name, value]) => value !== this.before.get(name)).map(([name]) => name);
  }

  useDeletedProgram() {
    this.gl.useProgram(this.program);
    this.gl.deleteProgram(this.program);
  }
}

// Returns a list, which from now on gains the name of each extension that the context is asked for.
export function watchExtensions(gl) {
  const [names, getExtension] = [[], gl.getExtension.bind(gl)];
  gl.getExtension = (name) => (names.push(name), getExtension(name));
  return names;
}

export const isChromium = () => navigator.userAgent.includes("Chrome");

// Loses the context and brings it back, as a browser does after a GPU reset.
export async function loseAndRestore(gl) {
  const control = gl.getExtension("WEBGL_lose_context");
  const next = (name) => new Promise((resolve) => gl.canvas.addEventListener(name, (event) => {
    event.preventDefault();
    // The browser allows the restore only once the event has been dispatched.
    setTimeout(resolve);
  }, { once: true }));
  control.loseContext();
  await next("webglcontextlost");
  control.restoreContext();
  await next("webglcontextrestored");
}
