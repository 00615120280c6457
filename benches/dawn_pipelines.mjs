// Dawn's half of benches/pipelines, on its OpenGL ES backend.
import { readFileSync } from 'node:fs';
import { openGles } from '../tests/harness/dawn.mjs';

const { device, queue, submit, serve } = await openGles();

const wgsl = readFileSync(new URL('pipelines.wgsl', import.meta.url), 'utf8');
let serial = 0;
const newModule = () => device.createShaderModule({ code: `${wgsl}const seed = ${++serial}e-6;` });
const entries = [{ buffer: {} }, { texture: {} }, { sampler: {} }].map((entry, binding) => ({ binding, visibility: 3, ...entry }));
const groupLayout = device.createBindGroupLayout({ entries });
const layout = device.createPipelineLayout({ bindGroupLayouts: [groupLayout] });
const attributes = [0, 1].map(index => ({ format: 'float32x2', offset: index * 8, shaderLocation: index }));
const descriptor = (module, stencilWriteMask) => ({
  layout,
  vertex: { module, buffers: [{ arrayStride: 16, attributes }] },
  fragment: { module, targets: [{ format: 'rgba8unorm' }] },
  depthStencil: {
    format: 'depth24plus-stencil8', depthWriteEnabled: true, depthCompare: 'less-equal', stencilWriteMask,
    stencilFront: { passOp: 'replace' }, stencilBack: { passOp: 'replace' },
  },
});
const modules = [newModule(), newModule()];
const pipelines = [0, 1, 2, 3].map(index => device.createRenderPipeline(descriptor(modules[index >> 1], index)));

const { COPY_DST, COPY_SRC, INDIRECT, MAP_READ, STORAGE, UNIFORM, VERTEX } = GPUBufferUsage;
function buffer(usage, numbers, Kind = Float32Array) {
  const made = device.createBuffer({ size: numbers.length * 4, usage: usage | COPY_DST });
  queue.writeBuffer(made, 0, new Kind(numbers));
  return made;
}
const texture = (format, side, usage) => device.createTexture({ format, size: [side, side], usage });
const colour = texture('rgba8unorm', 8, GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC);
const depth = texture('depth24plus-stencil8', 8, GPUTextureUsage.RENDER_ATTACHMENT);
const each = (count, make) => Array.from({ length: count }, make);
const whites = each(16, () => {
  const white = texture('rgba8unorm', 1, GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST);
  queue.writeTexture({ texture: white }, new Uint8Array(4).fill(255), {}, [1, 1]);
  return white.createView();
});
const meshes = [0, 1].map(() => buffer(VERTEX, [-1, 1, 0, 0, -0.6, 1, 0, 0, -1, 0.6, 0, 0]));
const scenes = buffer(UNIFORM, each(64 * 1000, (_, at) => Number([0, 5, 10, 15, 18].includes(at % 64))));
const sampler = device.createSampler();
const makeGroups = (count, textures) => each(count, (_, index) => {
  const resources = [{ buffer: scenes, offset: index * 256, size: 80 }, whites[index % textures], sampler];
  return device.createBindGroup({ layout: groupLayout, entries: resources.map((resource, binding) => ({ binding, resource })) });
});
const [pair, objects, materials] = [makeGroups(2, 1), makeGroups(1000, 1), makeGroups(1000, whites.length)];
const attachments = {
  colorAttachments: [{ view: colour.createView(), loadOp: 'clear', storeOp: 'store' }],
  depthStencilAttachment: { view: depth.createView(), depthClearValue: 1, depthLoadOp: 'clear', depthStoreOp: 'store', stencilLoadOp: 'clear', stencilStoreOp: 'store' },
};

const inPass = record => submit(encoder => {
  const pass = encoder.beginRenderPass(attachments);
  record(pass);
  pass.end();
});
const draws = (count, among, groups) => pass => {
  for (let index = 0; index < count; index++) {
    if (index === 0 || among.length > 1) {
      pass.setPipeline(among[index % among.length]);
      pass.setVertexBuffer(0, meshes[index & 1]);
    }
    pass.setBindGroup(0, groups[index % groups.length]);
    pass.draw(3);
  }
};
const encoded = (among, groups) => count => () => inPass(draws(count, among, groups));
const bundled = (among, groups) => count => {
  const encoder = device.createRenderBundleEncoder({ colorFormats: ['rgba8unorm'], depthStencilFormat: 'depth24plus-stencil8' });
  draws(count, among, groups)(encoder);
  const bundle = encoder.finish();
  return () => inPass(pass => pass.executeBundles([bundle]));
};
const newPipeline = () => device.createRenderPipeline(descriptor(newModule(), 1));

// Each prepares what is not timed, and returns what is.
const workloads = {
  new: count => () => each(count, newPipeline),
  first: count => () => inPass(draws(count, each(count, newPipeline), pair)),
  state: count => () => each(count, () => device.createRenderPipeline(descriptor(modules[0], 4 + ++serial))),
  repeat: count => (same => () => each(count, () => device.createRenderPipeline(same)))(descriptor(modules[0], 0)),
  draw: encoded(pipelines, pair),
  bundle: bundled(pipelines, pair),
  frame: encoded([pipelines[0]], objects),
  frameBundle: bundled([pipelines[0]], objects),
  textures: encoded([pipelines[0]], materials),
  texturesBundle: bundled([pipelines[0]], materials),
};

/** The word that `copy` puts in a buffer. */
async function readWord(copy) {
  const word = device.createBuffer({ size: 4, usage: COPY_DST | MAP_READ });
  submit(encoder => copy(encoder, word));
  await word.mapAsync(GPUMapMode.READ);
  return new Uint32Array(word.getMappedRange())[0];
}

/** The microseconds that `work` takes, until GL has finished. */
async function measure(work) {
  device.pushErrorScope('validation');
  const start = performance.now();
  globalThis.kept = work();
  // Dawn may hold GL calls back until a submit.
  queue.submit([]);
  await queue.onSubmittedWorkDone();
  const elapsed = performance.now() - start;
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  return elapsed * 1000;
}

/** The microseconds for one operation of a workload. */
async function time({ name, count }) {
  const elapsed = await measure(workloads[name](count));
  const firstPixel = () => readWord((encoder, buffer) => encoder.copyTextureToBuffer({ texture: colour }, { buffer }, [1, 1]));
  if (!['new', 'state', 'repeat'].includes(name) && (await firstPixel()) !== 0xffffffff) throw new Error(`${name} drew the wrong picture`);
  return elapsed / count;
}

const kernels = device.createShaderModule({ code: readFileSync(new URL('dispatches.wgsl', import.meta.url), 'utf8') });
const computePipelines = ['first', 'second'].map(entryPoint => device.createComputePipeline({ layout: 'auto', compute: { module: kernels, entryPoint } }));

/** The microseconds for one dispatch of a `Workload` in pipelines/dispatches.rs. */
async function timeDispatches({ count, workgroups, turns, per_pass, is_indirect }) {
  const [words, counts] = [buffer(STORAGE | COPY_SRC, each(64 * workgroups, () => 0), Uint32Array), buffer(INDIRECT, [workgroups, 1, 1], Uint32Array)];
  const groups = computePipelines.map(pipeline => device.createBindGroup({
    layout: pipeline.getBindGroupLayout(0),
    entries: [words, buffer(UNIFORM, [1, 1, 1, 1], Uint32Array)].map((buffer, binding) => ({ binding, resource: { buffer } })),
  }));
  const elapsed = await measure(() => submit(encoder => {
    for (let first = 0; first < count; first += per_pass) {
      const pass = encoder.beginComputePass();
      for (let index = first; index < first + per_pass; index++) {
        if (index === first || turns > 1) {
          pass.setPipeline(computePipelines[index % turns]);
          pass.setBindGroup(0, groups[index % turns]);
        }
        if (is_indirect) pass.dispatchWorkgroupsIndirect(counts, 0);
        else pass.dispatchWorkgroups(workgroups);
      }
      pass.end();
    }
  }));
  if ((await readWord((encoder, word) => encoder.copyBufferToBuffer(words, 0, word, 0, 4))) !== count) throw new Error('the wrong sum');
  return elapsed / count;
}

await serve({ time, timeDispatches });
