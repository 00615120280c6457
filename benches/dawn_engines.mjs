// Dawn's half of benches/engines.rs: it replays a trace on its OpenGL ES backend.
import { readFileSync } from 'node:fs';
import { instance, openGles } from '../tests/harness/dawn.mjs';

const { serve } = await openGles();
const gpu = instance('opengles');
let device, objects, lastFrame, encoder;

/** `value`, with the objects in place of their ids. */
function resolve(value) {
  if (typeof value !== 'object' || value === null) return value ?? undefined;
  if (Array.isArray(value)) return value.map(resolve);
  return '$' in value ? objects[value.$] : Object.fromEntries(Object.entries(value).map(([key, member]) => [key, resolve(member)]));
}

/** Commands share an encoder for as long as the order of the queue allows. */
const commands = () => (encoder ??= device.createCommandEncoder());
function queue() {
  if (encoder) device.queue.submit([encoder.finish()]);
  encoder = undefined;
  return device.queue;
}

function run({ op, id, d, a, data, ...call }) {
  const { MAP_WRITE, COPY_DST } = GPUBufferUsage;
  // A trace fills mapped buffers with `writeBuffer`.
  if (op === 'createBuffer') objects[id] = device.createBuffer({ size: d.size, usage: (d.usage & ~MAP_WRITE) | COPY_DST });
  else if (op === 'createView') objects[id] = objects[call.texture].createView(d);
  else if (op === 'getBindGroupLayout') objects[id] = objects[call.pipeline].getBindGroupLayout(call.index);
  else if (op.startsWith('create')) objects[id] = device[op](resolve(d));
  else if (op === 'writeBuffer') queue().writeBuffer(objects[call.buffer], call.offset, data);
  else if (op === 'writeTexture') queue().writeTexture(resolve(call.to), data, call.layout, call.size);
  else if (op === 'renderPass' || op === 'computePass') {
    const pass = op === 'renderPass' ? commands().beginRenderPass(resolve(d)) : commands().beginComputePass();
    for (const [name, ...args] of call.steps) if (name !== 'executeBundles') pass[name](...resolve(args));
    pass.end();
  } else if (op !== 'device') commands()[op](...resolve(a ?? [call.from, call.to, call.size]));
}

/** The milliseconds that `calls` take, until GL has finished. */
async function time(calls) {
  ['validation', 'internal'].forEach(filter => device.pushErrorScope(filter));
  const start = performance.now();
  calls.forEach(run);
  await queue().onSubmittedWorkDone();
  const elapsed = performance.now() - start;
  const errors = [await device.popErrorScope(), await device.popErrorScope()].filter(Boolean);
  if (errors.length > 0) throw new Error(errors.at(-1).message.split('\n')[0]);
  return elapsed;
}

/** Runs all but the last frame on a new device, which has every feature and limit that the adapter does. */
async function load(path) {
  const bytes = (key, value) => (key === 'data' ? new Uint8Array(Buffer.from(value, 'base64')) : value);
  const calls = readFileSync(path, 'utf8').trim().split('\n').map(line => JSON.parse(line, bytes));
  lastFrame = calls.splice(calls.pop().lastFrame - 1);
  device?.destroy();
  const adapter = await gpu.requestAdapter({ featureLevel: 'compatibility' });
  const requiredLimits = {};
  for (const name in adapter.limits) requiredLimits[name] = adapter.limits[name];
  device = await adapter.requestDevice({ requiredFeatures: [...adapter.features], requiredLimits });
  [objects, encoder] = [[], undefined];
  return time(calls).then(Ok => ({ Ok }), error => ({ Err: error.message }));
}

await serve({ load, frame: () => time(lastFrame) });
