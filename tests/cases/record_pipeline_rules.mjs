// Writes pipeline_rules.jsonl: seeded descriptors for the rules that pipelines.jsonl leaves out
// (layouts, every format, inter-stage limits, constants), each with real Dawn's verdict.
//   DAWN_DIR=DIR node record_pipeline_rules.mjs [COUNT] [SEED] > pipeline_rules.jsonl
import { instance } from '../harness/dawn.mjs';

const count = Number(process.argv[2] ?? 600);
let seed = Number(process.argv[3] ?? 1);

const random = () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
const pick = list => list[Math.floor(random() * list.length)];
const word = text => pick(text.split(' '));
const rarely = (usual, odd) => (random() < 0.12 ? odd : usual);
const range = length => Array.from({ length }, (_, index) => index);
const cross = (heads, tails) => heads.split(' ').flatMap(head => tails.split(' ').map(tail => head + tail));

const FEATURE_SETS = [
  [],
  ['dual-source-blending', 'float32-blendable', 'rg11b10ufloat-renderable', 'bgra8unorm-storage'],
  ['texture-formats-tier1', 'clip-distances', 'primitive-index', 'shader-f16'],
  ['texture-formats-tier2', 'dual-source-blending'],
];
const COLOURS = [
  ...cross('r8 rg8 rgba8', 'unorm snorm uint sint'),
  ...cross('r16 rg16 rgba16', 'unorm snorm uint sint float'),
  ...cross('r32 rg32 rgba32', 'uint sint float'),
  ...'rgba8unorm-srgb bgra8unorm bgra8unorm-srgb rgb9e5ufloat rgb10a2uint rgb10a2unorm rg11b10ufloat'.split(' '),
];
const ATTRIBUTES = [
  ...cross('uint8 sint8 unorm8 snorm8 uint16 sint16 unorm16 snorm16 float16', ' x2 x4'),
  ...cross('float32 uint32 sint32', ' x2 x3 x4'),
  'unorm10-10-10-2', 'unorm8x4-bgra',
];
const FACTORS = 'zero one one src src-alpha dst-alpha src-alpha-saturated constant src1 one-minus-src1-alpha';
const scalarOf = format => (/uint/.test(format) ? 'u32' : /sint/.test(format) ? 'i32' : 'f32');
const vector = (size, scalar) => (size === 1 ? scalar : `vec${size}<${scalar}>`);
const VERTEX = '@vertex fn vs() -> @builtin(position) vec4f { return vec4f(); }';
const FRAGMENT = '@fragment fn fs() -> @location(0) vec4f { return vec4f(); }';
const plain = () => ({ layout: 'auto', vertex: {}, fragment: { targets: [{ format: 'rgba8unorm' }] } });

function targets(features) {
  const descriptor = plain();
  const component = () => ({ operation: rarely('add', 'max'), srcFactor: word(FACTORS), dstFactor: rarely('one', word(FACTORS)) });
  const list = (descriptor.fragment.targets = range(pick([1, 1, 1, 2, 3, 5])).map(() => rarely({
    format: pick(COLOURS),
    blend: random() < 0.3 ? { color: component(), alpha: component() } : undefined,
    writeMask: pick([15, 15, 0]),
  }, null)));
  const type = target => vector(pick([4, 4, 4, 4, 3, 2, 1]), rarely(scalarOf(target?.format), word('f32 u32')));
  let members = list.map((target, at) => `@location(${rarely(at, at + 7)}) c${at}: ${type(target)}`);
  const dual = features.includes('dual-source-blending') && random() < 0.4;
  if (dual) members = (same => range(2).map(at => `@location(0) @blend_src(${at}) c${at}: ${same}`))(type(list[0]));
  members.push(...rarely([], ['@builtin(sample_mask) mask: u32']));
  if (random() < 0.3) descriptor.multisample = { count: 4, alphaToCoverageEnabled: random() < 0.5 };
  // Dawn takes a list of nulls for an attachment; the specification does not.
  if (random() < 0.3 || !list.some(Boolean)) descriptor.depthStencil = { format: 'stencil8' };
  const head = dual ? 'enable dual_source_blending; ' : '';
  return [`${head}${VERTEX} struct F { ${members} } @fragment fn fs() -> F { return F(); }`, descriptor];
}

function attributes() {
  const [descriptor, format] = [plain(), pick(ATTRIBUTES)];
  const attribute = { format, offset: pick([0, 0, 1, 2, 4, 6, 12, 2040, 2047]), shaderLocation: 3 };
  descriptor.vertex.buffers = [...range(pick([0, 1, 7, 8])).map(() => null), { arrayStride: pick([0, 4, 16, 2048]), attributes: [attribute] }];
  const input = vector(pick([1, 2, 3, 4]), rarely(scalarOf(format), 'i32'));
  return [`${VERTEX.replace('vs()', `vs(@location(3) a: ${input})`)} ${FRAGMENT}`, descriptor];
}

function interStage(features) {
  const descriptor = { ...plain(), primitive: { topology: word('point-list triangle-list') } };
  const modes = ['', ...cross('perspective linear', ' ,center ,centroid ,sample'), ...cross('flat', ' ,first ,either')];
  const member = (at, mode = '', type = 'f32') => `@location(${at}) ${mode && `@interpolate(${mode})`} v${at}: ${type}`;
  const [mode, first, total] = [pick(modes), pick([0, 0, 0, 1, 15]), pick([1, 1, 1, 13, 14, 15, 16, 17])];
  const outputs = range(total).map(at => member(first + at, at ? '' : mode));
  const inputs = [member(first, pick([mode, pick(modes)]), rarely('f32', 'vec2f')), ...pick([[], outputs.slice(1)])];
  const builtIns = ['position:vec4f', 'front_facing:bool', 'sample_index:u32', 'sample_mask:u32'];
  let head = '';
  if (features.includes('clip-distances')) {
    head = 'enable clip_distances; enable primitive_index; ';
    builtIns.push('primitive_index:u32');
    outputs.push(...pick([[], [`@builtin(clip_distances) clip: array<f32, ${pick([1, 4, 5])}>`]]));
  }
  inputs.push(...builtIns.filter(() => random() < 0.3).map(each => `@builtin(${each.split(':')[0]}) b_${each}`));
  const vertex = `struct V { @builtin(position) p: vec4f, ${outputs} } @vertex fn vs() -> V { return V(); }`;
  return [`${head}${vertex} ${FRAGMENT.replace('fs()', `fs(${inputs})`)}`, descriptor];
}

function constants() {
  const [descriptor, type] = [plain(), word('f32 i32 u32 bool')];
  // No zero: Dawn's null backend does not evaluate the division below.
  const value = () => pick([1, 1, 2.5, -1, 2 ** 31 - 1, 2 ** 31, 2 ** 32, -(2 ** 31), 3e38, 1e39]);
  const some = () => Object.fromEntries([['a', 0.7], ['5', 0.4], ['b', 0.03], ['05', 0.03], ['c', 0.2]].filter(([, odds]) => random() < odds).map(([key]) => [key, value()]));
  [descriptor.vertex.constants, descriptor.fragment.constants] = [some(), some()];
  const overrides = `override a: ${type}${word(` =${type}(1)`)}; @id(5) override b: i32 = 2; override c: i32 = 8 / b;`;
  const use = stage => stage.replace('vec4f()', `vec4f(${word('0 f32(a) f32(b) f32(c)')})`);
  return [`${overrides} ${use(VERTEX)} ${use(FRAGMENT)}`, descriptor];
}

// A declaration, a use of it, and the layout entry that matches.
function resource() {
  const [format, access] = [word('rgba8unorm rgba8unorm r32float r32float rg32float r8unorm rgba16float'), word('write read read_write')];
  const accesses = { write: 'write-only', read: 'read-only', read_write: 'read-write' };
  const buffer = type => ({ buffer: { type, minBindingSize: pick([0, 0, 16, 28, 32, 64]), hasDynamicOffset: random() < 0.2 } });
  const texture = (sampleType, more) => ({ texture: { sampleType, ...more } });
  const float = () => word('float unfilterable-float');
  const sample = 'textureSampleLevel(r, s, vec2f(), 0)';
  return pick([
    ['<uniform> r: array<vec4f, 2>', 'r[0]', buffer('uniform')],
    ['<storage> r: array<vec3f>', 'r[0]', buffer('read-only-storage')],
    ['<storage, read_write> r: vec4f', 'r', buffer('storage')],
    [' r: texture_2d<f32>', pick([sample, 'textureLoad(r, vec2i(), 0)', 'r']), texture(float())],
    [' r: texture_2d<u32>', pick(['textureGather(0, r, s, vec2f())', 'textureDimensions(r)']), texture('uint')],
    [' r: texture_cube<f32>', 'textureDimensions(r)', texture(float(), { viewDimension: 'cube' })],
    [' r: texture_depth_2d', pick([sample, 'textureLoad(r, vec2i(), 0)']), texture('depth')],
    [' r: texture_multisampled_2d<f32>', 'textureLoad(r, vec2i(), 0)', texture(float(), { multisampled: true })],
    [' r: texture_external', 'textureLoad(r, vec2i())', { externalTexture: {} }],
    [` r: texture_storage_2d<${format}, ${access}>`, 'textureDimensions(r)', { storageTexture: { format, access: pick([accesses[access], 'read-write']) } }],
  ]);
}

function layouts() {
  const [descriptor, first] = [plain(), resource()];
  const [group, binding] = [rarely(pick([0, 3]), 4), rarely(1, pick([999, 1000]))];
  const stages = [[VERTEX, pick([first, null, null, resource()])], [FRAGMENT, first]].map(([stage, used], at) => used
    ? `@group(${group}) @binding(${binding}) var${used[0]}; ${stage.replace('{', `{ _ = ${used[1]};`)}`.replace(/\br\b/g, `r${at}`)
    : stage);
  if (random() < 0.6) {
    const entries = [
      { binding: rarely(binding, 0), visibility: rarely(pick([2, 3, 7]), pick([0, 1, 10])), ...rarely(first, resource())[2] },
      { binding: 0, visibility: 3, sampler: { type: rarely(word('filtering non-filtering'), 'comparison') } },
    ];
    descriptor.layout = [...range(group).map(() => []), entries];
  }
  return [`@group(${group}) @binding(0) var s: sampler; ${stages.join(' ')}`, descriptor];
}

function unusedEntries() {
  const access = word('write-only read-only read-write');
  const viewDimension = rarely('2d', word('1d 3d 2d-array cube'));
  const member = pick([resource()[2], { sampler: {} }, { texture: { viewDimension, multisampled: true, sampleType: word('depth sint') } },
    ...range(3).map(() => ({ storageTexture: { format: pick(COLOURS), access, viewDimension } }))]);
  const visibility = pick([0, 1, 2, 2, 4]);
  const entries = range(pick([1, 1, 1, 4, 5, 9, 13, 17])).map(binding => ({ binding, visibility, ...member }));
  return [`${VERTEX} ${FRAGMENT}`, { ...plain(), layout: [entries] }];
}

const gpu = instance('null');
const devices = [];
for (const requiredFeatures of FEATURE_SETS) devices.push(await (await gpu.requestAdapter()).requestDevice({ requiredFeatures }));
for (let line = 0; line < count; line++) {
  const set = pick(range(devices.length)), [device, features] = [devices[set], FEATURE_SETS[set]];
  const [wgsl, descriptor] = pick([targets, targets, attributes, interStage, constants, layouts, layouts, unusedEntries])(features);
  device.pushErrorScope('validation');
  let reason;
  try {
    const module = device.createShaderModule({ code: wgsl });
    const layout = descriptor.layout === 'auto' ? 'auto'
      : device.createPipelineLayout({ bindGroupLayouts: descriptor.layout.map(entries => device.createBindGroupLayout({ entries })) });
    device.createRenderPipeline({ ...descriptor, layout, vertex: { ...descriptor.vertex, module }, fragment: { ...descriptor.fragment, module } });
  } catch (error) {
    // A format whose feature is off is a TypeError.
    reason = error.message;
  }
  reason = (await device.popErrorScope())?.message ?? reason;
  process.stdout.write(`${JSON.stringify({ valid: !reason, features, wgsl, descriptor, reason: reason?.split('\n')[0].slice(0, 120) })}\n`);
}
process.stdout.end(() => process.exit(0));
