// Prints seeded WGSL programs for vertex stages, matrices and storage writes, as JSON lines:
//   node make_shader_families.mjs SEED COUNT
// shader_families.jsonl holds those of `1 25` with the words that Dawn drew on Vulkan, where
// SwiftShader and lavapipe agreed. tests/dawn_cases/scene.rs describes the draw and its resources.
// All arithmetic is on small whole numbers, so each program has one right result.
import { createHash } from 'node:crypto';

const [seed, count] = process.argv.slice(2);
let draws = 0;
const upTo = limit => createHash('md5').update(`${seed} ${draws++}`).digest().readUInt32LE() % limit;
const oneOf = (...choices) => choices[upTo(choices.length)];
const list = (length, item) => [...Array(length).keys()].map(item);

const NUMBERS = '@group(0) @binding(0) var<uniform> numbers: array<vec4f, 32>;';
const CORNER = 'vec4f(f32(corner & 1) * 4 - 1, f32(corner >> 1) * 4 - 1, 0.5, 1)';
const perPixel = (declarations, body) => `${declarations}
@vertex fn vs(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4f { return ${CORNER}; }
@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4u {
let pixel = u32(at.x) + 4 * u32(at.y);
${body}
}`;

// Work in the vertex stage that is the same at each corner, handed on in flat values.
function vertex() {
  const texture = (binding, type) => `@group(0) @binding(${binding}) var t: texture_${type};`;
  const sampler = '@group(0) @binding(12) var s: sampler;';
  const [declarations, value] = oneOf(
    [texture(10, '2d<u32>'), `textureLoad(t, vec2(n, ${upTo(2)}), n + ${upTo(2)})`],
    [texture(3, '2d_array<f32>'), `vec4u(textureDimensions(t, n + ${upTo(3)}), textureNumLevels(t), textureNumLayers(t))`],
    [`${texture(1, '2d<f32>')} ${sampler} fn fetch(a: sampler, b: texture_2d<f32>, level: u32) -> vec4f { return textureSampleLevel(b, a, vec2(0.3, 0.8), f32(level)); }`,
      `vec4u(round(fetch(s, t, n + ${upTo(3)}) * 255))`],
    [`${texture(5, 'depth_2d')} @group(0) @binding(6) var s: sampler_comparison;`, `vec4u(u32(textureSampleCompareLevel(t, s, vec2(0.1, 0.6), 0.${1 + upTo(9)})))`],
    [NUMBERS, `vec4u(numbers[n + ${4 + upTo(20)}])`],
    [`struct M { @size(64) skip: vec4f, @align(16) m: mat${2 + upTo(3)}x2f } @group(0) @binding(0) var<uniform> u: M;`, 'vec4u(vec2u(u.m[n]), vec2u(u.m[n + 1]))'],
    ['', `${oneOf('countOneBits', 'firstLeadingBit', 'firstTrailingBit', 'countLeadingZeros')}(vec4(n, n + 1, ~n, n + ${upTo(1e6)})) * 70001`],
    ['', `vec4(n + ${upTo(99)}) ${oneOf('/', '%', '<<')} vec4(n, n + 1, n + 7, n + 33)`],
    ['fn walk(n: u32) -> u32 { var sum = n; for (var i = n; i < 7; i++) { switch i % 3 { case 0u: { continue; } default: { switch i { case 4u: { continue; } default: { sum += i; } } } } sum *= 3; } return sum; }', `vec4(walk(n), walk(n + ${upTo(5)}), 0, 1)`]);
  const flat = oneOf('flat', 'flat, first', 'flat, either');
  const body = oneOf(
    `return Out(${CORNER}, ${value}, corner);`,
    `var out: Out; out.at = ${CORNER}; out.value = ${value}; out.corner = corner; return out;`,
    `var out = Out(${CORNER}, vec4u(), 0); for (var i = 0u; i < corner; i++) { out.corner++; } fill(&out, ${value}); return out;`);
  return `${declarations}
struct Out { @builtin(position) at: vec4f, @location(${upTo(7)}) @interpolate(${flat}) value: vec4u, @location(9) @interpolate(flat) corner: u32 }
fn fill(out: ptr<function, Out>, value: vec4u) { (*out).value = value; }
fn shade(all: Out) -> vec4u { return all.value; }
@vertex fn vs(@builtin(vertex_index) corner: u32, @builtin(instance_index) n: u32) -> Out { ${body} }
@fragment fn fs(all: Out) -> @location(0) vec4u { return shade(all); }`;
}

// Products, sums and transposes of matrices of every shape, from a buffer and from variables.
function matrices() {
  const side = () => 2 + upTo(3), members = [];
  const small = () => oneOf('f32(pixel % 3)', 'floor(at.x)', `${upTo(5) - 2}.0`);
  const matrix = (columns, rows, depth) => {
    const inner = (c, r) => matrix(c, r, depth - 1), middle = side(), type = `mat${columns}x${rows}f`;
    if (depth === 0) return oneOf(
      () => `u.m${members.push(`@align(16) m${members.length}: ${type}`) - 1}`,
      () => `${type}(${list(columns * rows, small)})`,
      () => `${type}(${list(columns, () => `vec${rows}f(${small()})`)})`)();
    return oneOf(
      () => `(${inner(columns, rows)} ${oneOf('+', '-')} ${inner(columns, rows)})`,
      () => `(${inner(middle, rows)} * ${matrix(columns, middle, 0)})`,
      () => `transpose(${inner(rows, columns)} * floor(at.y))`,
      () => `(${small()} * ${inner(columns, rows)})`)();
  };
  const [columns, rows] = [side(), side()], value = matrix(columns, rows, 1 + upTo(2));
  const change = oneOf(`m[pixel % ${columns}] += vec${rows}f(3);`, `m[pixel % ${columns}][pixel % ${rows}] = 5;`, 'm += m;', 'm *= 2.0;');
  const results = [`m[pixel % ${columns}][pixel / 4 % ${rows}]`, `(m * vec${columns}f(${list(columns, small)})).y`,
    `(vec${rows}f(${list(rows, small)}) * m).x`, `determinant(mat2x2f(at.xy - 0.5, vec2f(${small()}, 3)))`];
  const buffer = members.length ? `struct U { @size(64) skip: vec4f, ${members} } @group(0) @binding(0) var<uniform> u: U;` : '';
  return perPixel(buffer, `var m = ${value}; ${change} return vec4u(vec4i(round(vec4f(${results}))));`);
}

// Each pixel writes an element of its own, whole and in parts, and reads back only what it wrote.
function storage() {
  const attribute = size => oneOf('', '', `@align(${oneOf(16, 32, 64)})`, `@size(${size + oneOf(4, 16, 24)})`);
  const kinds = [['f32', 4, 'x', ''], ['vec2f', 8, 'vec2(x, 2)', '.x'], ['vec3f', 12, 'vec3(1, 2, x)', '.z'],
    ['mat2x3f', 32, 'mat2x3f(1, 2, 3, x, 5, 6)', '[1][pixel % 3]'], ['array<f32, 3>', 12, 'array(7, x, 9)', '[pixel % 3]']];
  const parts = list(2 + upTo(2), () => oneOf(...kinds));
  const leaf = () => { const at = upTo(parts.length); return `.inner[${oneOf(0, 1, 'pixel & 1')}].m${at}${parts[at][3]}`; };
  const atomic = oneOf('Add', 'Sub', 'Max', 'Min', 'And', 'Or', 'Xor', 'Exchange'), integer = oneOf('u32', 'i32');
  return perPixel(`struct Inner { ${parts.map(([type, size], at) => `${attribute(size)} m${at}: ${type}`)} }
struct Item { ${attribute(4)} id: u32, inner: array<Inner, 2> }
struct Counter { ${attribute(4)} value: atomic<${integer}> }
struct All { counters: array<Counter, 16>, items: array<Item${oneOf(', 16', '')}> }
@group(0) @binding(11) var<storage, read_write> all: All;
fn make(x: f32) -> Inner { return Inner(${parts.map(part => part[2])}); }`,
  `all.items[pixel] = Item(pixel, array(make(at.x - 0.5), make(at.y + 9.5)));
${oneOf(`all.items[pixel]${leaf()} += 20;`, 'all.items[pixel].inner[0] = all.items[pixel].inner[1];')}
let counter = &all.counters[pixel].value;
atomicStore(counter, ${integer}(pixel) * 3);
let before = atomic${atomic}(counter, ${upTo(40)});
let swap = atomicCompareExchangeWeak(counter, 1000, 5);
var copy = all.items[pixel];
return vec4(u32(copy${leaf()}) + copy.id * 100, u32(all.items[pixel]${leaf()}), u32(before) + u32(swap.exchanged), u32(swap.old_value + atomicLoad(counter)));`);
}

for (const family of [vertex, matrices, storage]) {
  for (const index of Array(Number(count)).keys()) {
    console.log(JSON.stringify({ name: `${family.name} ${seed}.${index}`, wgsl: family().trim(), tolerance: 0 }));
  }
}
