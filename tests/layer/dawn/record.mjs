// Draws the scenes of examples/layer/scenes with real Dawn on Vulkan, and writes the pictures into
// this folder. `ci/scenes --record` runs it. Only the WGSL is shared with the Rust programs.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { instance } from '../../harness/dawn.mjs';

const { PNG } = createRequire(`${process.env.DAWN_DIR}/`)('pngjs');
const adapter = await instance('vulkan').requestAdapter();
if (!adapter) throw new Error('Dawn found no Vulkan adapter');
const device = await adapter.requestDevice(), { queue } = device;
const [B, T] = [GPUBufferUsage, GPUTextureUsage];
const CANVAS = 'bgra8unorm', SAMPLED = T.TEXTURE_BINDING | T.COPY_DST, DRAWN = SAMPLED | T.RENDER_ATTACHMENT;

const range = (count, make) => Array.from({ length: count }, (_, index) => make(index));
function buffer(usage, values, Type = Float32Array) {
  const data = Type.from(values.flat());
  const made = device.createBuffer({ size: data.byteLength, usage: usage | B.COPY_DST });
  queue.writeBuffer(made, 0, data);
  return made;
}
const twoVectors = (first, stepMode) => ({
  arrayStride: 32,
  stepMode,
  attributes: range(2, index => ({ format: 'float32x4', offset: index * 16, shaderLocation: first + index })),
});
const VERTICES = twoVectors(0, 'vertex');
const describe = (module, [vertex, buffers], [fragment, targets]) => ({
  layout: 'auto',
  vertex: { module, entryPoint: vertex, buffers },
  fragment: { module, entryPoint: fragment, targets },
});
/** `resources` maps each binding's number to what is bound. */
const group = (layout, resources) =>
  device.createBindGroup({ layout, entries: Object.entries(resources).map(([binding, resource]) => ({ binding: +binding, resource })) });
const cleared = (view, clearValue = [0, 0, 0, 0]) => ({ view, clearValue, loadOp: 'clear', storeOp: 'store' });
const clearedDepth = (view, depthClearValue) => ({ view, depthClearValue, depthLoadOp: 'clear', depthStoreOp: 'store' });

function inPass(encoder, colorAttachments, depthStencilAttachment, record) {
  const pass = encoder.beginRenderPass({ colorAttachments, depthStencilAttachment });
  record(pass);
  pass.end();
}
const cover = (encoder, target, pipeline, resources) => inPass(encoder, [target], undefined, pass => {
  pass.setPipeline(pipeline);
  pass.setBindGroup(0, group(pipeline.getBindGroupLayout(0), resources));
  pass.draw(3);
});

function triangle(module, encoder, canvas) {
  const corners = [[0, 0.6, 0, 1, 1, 0, 0, 1], [-0.5, -0.6, 0, 1, 0, 1, 0, 1], [0.5, -0.6, 0, 1, 0, 0, 1, 1]];
  inPass(encoder, [cleared(canvas, [0, 0.5, 1, 1])], undefined, pass => {
    pass.setPipeline(device.createRenderPipeline(describe(module, ['vertex_main', [VERTICES]], ['fragment_main', [{ format: CANVAS }]])));
    pass.setVertexBuffer(0, buffer(B.VERTEX, corners));
    pass.draw(3);
  });
}

function window(module, encoder, canvas, size) {
  const [WALL, FRAME, GLASS, format] = [0x11, 0xa4, 0x5e, 'depth24plus-stencil8'];
  const petals = [[240, 80], [297, 121], [275, 189], [205, 189], [183, 121], [240, 140]];
  const mask = range(size[0] * size[1], at => {
    const distance = Math.min(...petals.map(([x, y]) => ((at % size[0]) - x) ** 2 + (Math.floor(at / size[0]) - y) ** 2));
    return distance < 2700 ? GLASS : distance < 3300 ? FRAME : WALL;
  });
  const texture = device.createTexture({ format, size, usage: DRAWN });
  queue.writeTexture({ texture, aspect: 'stencil-only' }, Uint8Array.from(mask), { bytesPerRow: size[0] }, size);

  const mountains = [[0.35, -0.3, 0.2, 0.14, 0.24, 0.44], [-0.75, -0.1, 0.3, 0.22, 0.28, 0.5], [-0.15, 0.2, 0.5, 0.42, 0.32, 0.62], [0.7, 0.35, 0.7, 0.66, 0.4, 0.66]];
  const landscape = mountains.flatMap(([x, top, z, r, g, b]) =>
    [...[x - 0.8, x + 0.8].map(foot => [foot, -1, z, 1, r / 2, g / 2, b / 2, 1]), [x, top, z, 1, r, g, b, 1]]);
  landscape.push(...[-1, 3].map(x => [x, -1, 0.9, 1, 1, 0.75, 0.2, 1]), [-1, 3, 0.9, 1, 0.6, -0.3, 0.9, 1]);
  const pipeline = device.createRenderPipeline({
    ...describe(module, ['landscape', [VERTICES]], ['washed', [{ format: CANVAS }]]),
    depthStencil: { format, depthWriteEnabled: true, depthCompare: 'less', stencilFront: { compare: 'equal' }, stencilBack: { compare: 'equal' } },
  });
  inPass(encoder, [cleared(canvas)], { ...clearedDepth(texture.createView(), 1), stencilLoadOp: 'load', stencilStoreOp: 'store' }, pass => {
    pass.setPipeline(pipeline);
    pass.setVertexBuffer(0, buffer(B.VERTEX, landscape));
    for (const [value, wash] of [[GLASS, [0, 0, 0, 0]], [FRAME, [1, 1, 1, 1]], [WALL, [0, 0, 0, 0.8]]]) {
      pass.setBindGroup(0, group(pipeline.getBindGroupLayout(0), { 0: { buffer: buffer(B.UNIFORM, wash) } }));
      pass.setStencilReference(value);
      pass.draw(15);
    }
  });
  return texture;
}

function halo(module, encoder, canvas, size) {
  const mask = window(module, encoder, canvas, size).createView({ aspect: 'stencil-only' });
  const blend = { color: { dstFactor: 'one' }, alpha: { dstFactor: 'one' } };
  const pipeline = device.createRenderPipeline(describe(module, ['cover', []], ['halo', [{ format: CANVAS, blend }]]));
  cover(encoder, { view: canvas, loadOp: 'load', storeOp: 'store' }, pipeline, { 1: mask });
}

function material(x, y, layer) {
  if (layer === 0) return ((x >> 5) + (y >> 5)) % 2 ? [150, 144, 140] : [190, 176, 156];
  if (layer === 3) return [255, 190, 90];
  if (y % 8 === 0 || (x + (y & ~7)) % 16 === 0) return [170, 156, 140];
  return layer === 1 ? [196, 104, 76] : [84, 146, 156];
}
function sky(x, y, face) {
  const height = face === 2 ? 12 : Math.min(Math.max(32 - y, 0), 12);
  return [250 - height * 14, 190 - height * 7, 150 + height * 3];
}
function paint(dimension, layers, texel) {
  const texture = device.createTexture({ format: 'rgba8unorm', size: [64, 64, layers], mipLevelCount: 7, usage: SAMPLED });
  for (let mip = 0; mip < 7; mip++) {
    const side = 64 >> mip, sums = new Uint32Array(side * side * layers * 4);
    for (let at = 0; at < 4096 * layers; at++) {
      const [x, y, layer] = [at & 63, (at >> 6) & 63, at >> 12];
      [...texel(x, y, layer), 255].forEach((value, channel) => (sums[((layer * side + (y >> mip)) * side + (x >> mip)) * 4 + channel] += value));
    }
    queue.writeTexture({ texture, mipLevel: mip }, Uint8Array.from(sums, sum => sum >> (2 * mip)), { bytesPerRow: side * 4, rowsPerImage: side }, [side, side, layers]);
  }
  return texture.createView({ dimension });
}

function drawBlocks(module, encoder, size, resolved) {
  const cube = range(24, index => {
    const [axis, sign, vertex] = [index >> 3, bit => (index & bit ? 1 : -1), Array(8).fill(0)];
    vertex[axis] = vertex[4 + axis] = sign(4);
    [vertex[(axis + 1) % 3], vertex[(axis + 2) % 3]] = [sign(1) * sign(4), sign(2)];
    return vertex;
  });
  const blocks = [[0, -0.5, 0, 0, 60, 0.5, 60, 0]];
  for (let index = 0; index < 40; index++) {
    const [angle, radius] = [index * 2.4, Math.sqrt(index) * 1.15];
    const [x, z, half] = [radius * Math.cos(angle), radius * Math.sin(angle), 2 / (1 + radius * 0.6)];
    blocks.push([x, half, z, angle, 0.36, half, 0.36, 1 + (index % 2)]);
    if (index % 6 === 0) blocks.push([x, half * 2 + 0.35, z, angle + 0.8, 0.18, 0.18, 0.18, 3]);
  }

  const layout = types => device.createBindGroupLayout({ entries: types.map((type, binding) => ({ binding, visibility: 3, ...type })) });
  const layouts = [
    layout([{ buffer: { hasDynamicOffset: true, minBindingSize: 32 } }]),
    layout([{ buffer: {} }, { texture: { sampleType: 'depth' } }, { sampler: { type: 'comparison' } },
      { texture: { viewDimension: '2d-array' } }, { texture: { viewDimension: 'cube' } }, { sampler: {} }]),
  ];
  const views = buffer(B.UNIFORM, [[8.5, 4.6, 10.5, 0, 1.35, 2.4], Array(58).fill(0), [-19, 12, 14, 0, 2.2, 3, 0, 0]]);
  const shadowMap = device.createTexture({ format: 'depth32float', size: [1024, 1024], usage: DRAWN }).createView();
  const world = group(layouts[1], [
    { buffer: views, offset: 256, size: 32 }, shadowMap, device.createSampler({ ...SMOOTH, compare: 'greater-equal' }),
    paint('2d-array', 4, material), paint('cube', 6, sky),
    device.createSampler({ ...SMOOTH, addressModeU: 'repeat', addressModeV: 'repeat', addressModeW: 'repeat' }),
  ]);

  const targets = range(2, () => ({ format: 'rgba8unorm' }));
  const state = {
    layout: device.createPipelineLayout({ bindGroupLayouts: layouts }),
    primitive: { cullMode: 'back' },
    depthStencil: { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'greater-equal' },
    multisample: { count: 4 },
  };
  const lit = { ...describe(module, ['block', [VERTICES, twoVectors(2, 'instance')]], ['lit', targets]), ...state };
  const shadow = {
    layout: device.createPipelineLayout({ bindGroupLayouts: [layouts[0]] }),
    vertex: lit.vertex,
    primitive: state.primitive,
    depthStencil: { ...state.depthStencil, depthBiasSlopeScale: -2 },
  };
  function draw(pass, descriptor, viewOffset, firstBlock) {
    pass.setPipeline(device.createRenderPipeline(descriptor));
    pass.setBindGroup(0, group(layouts[0], [{ buffer: views, size: 32 }]), [viewOffset]);
    [cube, blocks].forEach((values, slot) => pass.setVertexBuffer(slot, buffer(B.VERTEX, values)));
    pass.setIndexBuffer(buffer(B.INDEX, range(6, face => [0, 1, 2, 2, 1, 3].map(corner => face * 4 + corner)), Uint16Array), 'uint16');
    pass.drawIndexed(36, blocks.length - firstBlock, 0, 0, firstBlock);
  }

  inPass(encoder, [], clearedDepth(shadowMap, 0), pass => draw(pass, shadow, 256, 1));
  const multisampled = format => device.createTexture({ format, size, sampleCount: 4, usage: T.RENDER_ATTACHMENT }).createView();
  const colours = resolved.map(resolveTarget => ({ ...cleared(multisampled('rgba8unorm')), resolveTarget }));
  inPass(encoder, colours, clearedDepth(multisampled('depth32float'), 0), pass => {
    pass.setBindGroup(1, world);
    draw(pass, lit, 0, 0);
    pass.setPipeline(device.createRenderPipeline({ ...describe(module, ['cover', []], ['sky', targets]), ...state, primitive: {} }));
    pass.draw(3);
  });
}

const SMOOTH = { magFilter: 'linear', minFilter: 'linear', mipmapFilter: 'linear' };
function garden(module, encoder, canvas, size) {
  const [colour, glow] = [1, 5].map(mipLevelCount => device.createTexture({ format: 'rgba8unorm', size, mipLevelCount, usage: DRAWN }));
  const glowMip = baseMipLevel => glow.createView({ baseMipLevel, mipLevelCount: 1 });
  drawBlocks(module, encoder, size, [colour.createView(), glowMip(0)]);
  const clamping = device.createSampler(SMOOTH);
  const pipeline = (entry, format) => device.createRenderPipeline(describe(module, ['cover', []], [entry, [{ format }]]));
  for (let mip = 1; mip < 5; mip++) cover(encoder, cleared(glowMip(mip)), pipeline('shrink', 'rgba8unorm'), { 1: glowMip(mip - 1), 2: clamping });
  const resources = { 1: colour.createView(), 2: clamping, 3: glow.createView({ baseMipLevel: 2 }), 4: { buffer: buffer(B.UNIFORM, [0.45]) } };
  cover(encoder, cleared(canvas), pipeline('compose', CANVAS), resources);
}

for (const [draw, wgsl, size] of [[triangle, 'triangle', [400, 300]], [garden, 'garden', [768, 432]], [window, 'window', [480, 270]], [halo, 'window', [480, 270]]]) {
  device.pushErrorScope('validation');
  const code = readFileSync(new URL(`../../../examples/layer/scenes/${wgsl}.wgsl`, import.meta.url), 'utf8');
  const [width, height] = size, bytesPerRow = Math.ceil(width / 64) * 256;
  const texture = device.createTexture({ format: CANVAS, size, usage: T.RENDER_ATTACHMENT | T.COPY_SRC });
  const pixels = device.createBuffer({ size: bytesPerRow * height, usage: B.COPY_DST | B.MAP_READ });
  const encoder = device.createCommandEncoder();
  draw(device.createShaderModule({ code }), encoder, texture.createView(), size);
  encoder.copyTextureToBuffer({ texture }, { buffer: pixels, bytesPerRow }, size);
  queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw new Error(`${draw.name}: ${error.message}`);

  await pixels.mapAsync(GPUMapMode.READ);
  const bgra = new Uint8Array(pixels.getMappedRange());
  const byte = at => bgra[Math.floor(at / (width * 4)) * bytesPerRow + ((at % (width * 4)) & ~3) + [2, 1, 0, 3][at & 3]];
  const data = Buffer.from(range(width * height * 4, byte));
  writeFileSync(new URL(`${draw.name}.png`, import.meta.url), PNG.sync.write({ width, height, data }));
}
console.log(`recorded on ${adapter.info.description}`);
process.exit(0);
