// Wraps WebGPU's methods, so that they also write the trace that docs/layer.md describes.

/** What the engines are offered. An OpenGL ES 3.2 driver can have all of it. */
const FEATURES = [
  'core-features-and-limits', 'clip-distances', 'depth-clip-control', 'depth32float-stencil8',
  'float32-blendable', 'float32-filterable', 'rg11b10ufloat-renderable',
];
const LANGUAGE_FEATURES = ['packed_4x8_integer_dot_product', 'pointer_composite_access'];

/** The calls in queue order. One that waits for a readback is a promise. */
const calls = [];
const errors = [];
const ids = new Map();
/** The calls that an encoder, a pass, a command buffer or a bundle holds back until a submit. */
const held = new WeakMap();
let device, canvasTexture, isRecording = true;

/** A copy of `value`, since engines reuse their descriptors, with each object replaced by its id. */
function snapshot(value) {
  if (typeof value !== 'object' || value === null) return value;
  if (ids.has(value)) return { $: ids.get(value) };
  if (Symbol.iterator in value) return Array.from(value, snapshot);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, snapshot(member)]));
}

function newId(object) {
  ids.set(object, ids.size + 1);
  return ids.size;
}

/** Part of a buffer or a typed array, counted in its own elements. */
function base64(data, offset = 0, count) {
  const unit = data.BYTES_PER_ELEMENT ?? 1;
  const length = count === undefined ? data.byteLength - offset * unit : count * unit;
  return new Uint8Array(data.buffer ?? data, (data.byteOffset ?? 0) + offset * unit, length).toBase64();
}

const extent = size => (Symbol.iterator in size ? [...size] : [size.width, size.height, size.depthOrArrayLayers]).concat(1, 1).slice(0, 3).map(side => side ?? 1);

/** Makes each of the methods `names` call `record(self, arguments, result, name)` after it returns. */
function after(type, names, record) {
  for (const name of names.split(' ')) {
    const original = type.prototype[name];
    type.prototype[name] = function (...args) {
      const result = original.apply(this, args);
      if (isRecording) record(this, args, result, name);
      return result;
    };
  }
}

function unrecorded(work) {
  isRecording = false;
  try { return work(); } finally { isRecording = true; }
}

/** The bytes in a texel of a format such as `rg8unorm`, whose channels are all alike. */
function texelSize({ format }) {
  const [, channels, bits] = format.match(/^([rgba]+)(8|16|32)\D+$/);
  return channels.length * bits / 8;
}

/** The tight rows of part of a texture, as they are now. */
async function readBack(from, [width, height]) {
  const row = width * texelSize(from.texture), bytesPerRow = Math.ceil(row / 256) * 256;
  const buffer = unrecorded(() => {
    const buffer = device.createBuffer({ size: bytesPerRow * height, usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ });
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer(from, { buffer, bytesPerRow }, [width, height]);
    device.queue.submit([encoder.finish()]);
    return buffer;
  });
  await unrecorded(() => buffer.mapAsync(GPUMapMode.READ));
  const [padded, tight] = [new Uint8Array(unrecorded(() => buffer.getMappedRange())), new Uint8Array(row * height)];
  for (let y = 0; y < height; y++) tight.set(padded.subarray(y * bytesPerRow, y * bytesPerRow + row), y * row);
  return tight.toBase64();
}

function wrapAdapter(featureLevel) {
  const { requestAdapter } = GPU.prototype, { requestDevice } = GPUAdapter.prototype;
  const features = featureLevel === 'core' ? FEATURES : [];
  Object.defineProperty(navigator.gpu, 'wgslLanguageFeatures', { value: new Set(LANGUAGE_FEATURES) });
  GPU.prototype.requestAdapter = async function () {
    // A device that asks for nothing has WebGPU's default limits, and uses its adapter up.
    const { limits } = await requestDevice.call(await requestAdapter.call(this, { featureLevel }));
    const adapter = await requestAdapter.call(this, { featureLevel });
    const offered = new Set(features.filter(name => adapter.features.has(name)));
    return Object.defineProperties(adapter, { features: { value: offered }, limits: { value: limits } });
  };
  GPUAdapter.prototype.requestDevice = async function ({ requiredFeatures = [] } = {}) {
    device = await requestDevice.call(this, { requiredFeatures });
    device.addEventListener('uncapturederror', ({ error }) => errors.push(error.message));
    calls.push({ op: 'device', features: [...device.features] });
    return device;
  };
}

/** Gives the canvas a plain texture, which outlives the frame. */
function wrapCanvas() {
  const configurations = new WeakMap();
  after(GPUCanvasContext, 'configure', (context, [configuration]) => configurations.set(context, configuration));
  GPUCanvasContext.prototype.getCurrentTexture = function () {
    const { format, viewFormats, usage = GPUTextureUsage.RENDER_ATTACHMENT } = configurations.get(this);
    const { width, height } = this.canvas;
    if (canvasTexture?.width !== width || canvasTexture.height !== height) {
      canvasTexture = device.createTexture({ size: [width, height], format, viewFormats, usage });
    }
    return canvasTexture;
  };
}

function wrapObjects() {
  const create = (op, made, d) => calls.push({ op, id: newId(made), d: snapshot(d) });
  after(GPUDevice, 'createBuffer createShaderModule createBindGroupLayout createPipelineLayout createBindGroup createRenderPipeline createComputePipeline',
    (_, [d], made, op) => create(op, made, d));
  GPUDevice.prototype.createRenderPipelineAsync = async function (d) { return this.createRenderPipeline(d); };
  GPUDevice.prototype.createComputePipelineAsync = async function (d) { return this.createComputePipeline(d); };
  // PixiJS describes a sampler with an object of its own, which has getters and cycles.
  const members = 'addressModeU addressModeV addressModeW magFilter minFilter mipmapFilter lodMinClamp lodMaxClamp compare maxAnisotropy';
  after(GPUDevice, 'createSampler', (_, [d = {}], made, op) => create(op, made, Object.fromEntries(members.split(' ').map(key => [key, d[key]]))));

  const { createTexture } = GPUDevice.prototype;
  GPUDevice.prototype.createTexture = function (d) {
    // The canvas and uploaded images are read back.
    const made = createTexture.call(this, { ...d, usage: d.usage | GPUTextureUsage.COPY_SRC });
    create('createTexture', made, { ...d, size: extent(d.size) });
    return made;
  };
  after(GPUTexture, 'createView', (texture, [d = {}], made, op) => calls.push({ op, id: newId(made), texture: ids.get(texture), d: snapshot(d) }));
  for (const type of [GPURenderPipeline, GPUComputePipeline]) {
    after(type, 'getBindGroupLayout', (pipeline, [index], made, op) => calls.push({ op, id: newId(made), pipeline: ids.get(pipeline), index }));
  }
}

function wrapQueue() {
  const write = (buffer, offset, data) => calls.push({ op: 'writeBuffer', buffer: ids.get(buffer), offset, data });
  after(GPUQueue, 'writeBuffer', (_, [buffer, offset, ...data]) => write(buffer, offset, base64(...data)));
  // `unmap` detaches the ranges, so they are read before it.
  const mapped = new WeakMap(), { unmap } = GPUBuffer.prototype;
  after(GPUBuffer, 'getMappedRange', (buffer, [offset = 0], range) => mapped.set(buffer, [...(mapped.get(buffer) ?? []), [offset, range]]));
  after(GPUBuffer, 'mapAsync', (buffer, [mode]) => (buffer.isMappedToRead = mode === GPUMapMode.READ));
  GPUBuffer.prototype.unmap = function () {
    if (!this.isMappedToRead) mapped.get(this)?.forEach(([offset, range]) => write(this, offset, base64(range)));
    mapped.delete(this);
    unmap.call(this);
  };

  after(GPUQueue, 'writeTexture', (_, [to, data, layout, size], __, op) =>
    calls.push({ op, to: snapshot(to), layout: snapshot(layout), size: extent(size), data: base64(data) }));
  after(GPUQueue, 'copyExternalImageToTexture', (_, [, to, size]) => {
    const call = { op: 'writeTexture', to: snapshot(to), layout: { bytesPerRow: extent(size)[0] * texelSize(to.texture) }, size: extent(size) };
    calls.push(readBack(to, call.size).then(data => ({ ...call, data })));
  });
  after(GPUQueue, 'submit', (_, [buffers]) => calls.push(...[...buffers].flatMap(buffer => held.get(buffer))));
}

function wrapEncoders() {
  after(GPUDevice, 'createCommandEncoder createRenderBundleEncoder', (_, __, encoder) => held.set(encoder, []));
  after(GPUCommandEncoder, 'copyBufferToTexture copyTextureToBuffer copyTextureToTexture', (encoder, [from, to, size], _, op) =>
    held.get(encoder).push({ op, from: snapshot(from), to: snapshot(to), size: extent(size) }));
  after(GPUCommandEncoder, 'copyBufferToBuffer clearBuffer', (encoder, args, _, op) => held.get(encoder).push({ op, a: snapshot(args) }));
  for (const [name, op] of [['beginRenderPass', 'renderPass'], ['beginComputePass', 'computePass']]) {
    after(GPUCommandEncoder, name, (encoder, [d], pass) => {
      held.set(pass, []);
      held.get(encoder).push({ op, d: snapshot(d), steps: held.get(pass) });
    });
  }
  const step = (pass, args, _, name) => held.get(pass).push([name, ...snapshot(args)]);
  for (const type of [GPURenderPassEncoder, GPURenderBundleEncoder]) {
    after(type, 'setPipeline setVertexBuffer setIndexBuffer draw drawIndexed drawIndirect drawIndexedIndirect', step);
  }
  after(GPUComputePassEncoder, 'setPipeline dispatchWorkgroups dispatchWorkgroupsIndirect', step);
  for (const type of [GPURenderPassEncoder, GPURenderBundleEncoder, GPUComputePassEncoder]) {
    after(type, 'setBindGroup', (pass, [index, group, offsets = [], start = 0, count = Infinity], _, name) =>
      step(pass, [index, group, [...offsets].slice(start, start + count)], _, name));
  }
  after(GPURenderPassEncoder, 'setViewport setScissorRect setStencilReference setBlendConstant', step);
  after(GPURenderPassEncoder, 'executeBundles', (pass, [bundles], _, name) =>
    held.get(pass).push([name], ...[...bundles].flatMap(bundle => held.get(bundle))));
  for (const type of [GPUCommandEncoder, GPURenderBundleEncoder]) after(type, 'finish', (encoder, _, made) => held.set(made, held.get(encoder)));
}

/** Records a scene, which is a function that loads it and returns one that draws a frame. */
export async function record(featureLevel, load) {
  wrapAdapter(featureLevel);
  [wrapCanvas, wrapObjects, wrapQueue, wrapEncoders].forEach(wrap => wrap());
  const draw = await load();
  let lastFrame;
  // Engines finish loading during their first frames.
  for (let frame = 0; frame < 4; frame++) {
    lastFrame = calls.length + 1;
    await draw();
    await device.queue.onSubmittedWorkDone();
    await new Promise(requestAnimationFrame);
  }
  const trace = await Promise.all(calls);
  const data = await readBack({ texture: canvasTexture }, [canvasTexture.width, canvasTexture.height]);
  if (errors.length > 0) throw new Error(errors[0]);
  trace.push({ op: 'expect', texture: ids.get(canvasTexture), lastFrame, data });
  return trace.map(call => `${JSON.stringify(call)}\n`).join('');
}
