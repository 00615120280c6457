// Real Dawn, for the benchmarks and for the scripts that record test cases. DAWN_DIR names a folder
// where `npm install webgpu` has run. Importing this file defines WebGPU's global constants.
import { createInterface } from 'node:readline';

const { create, globals } = await import(`${process.env.DAWN_DIR}/node_modules/webgpu/index.js`);
Object.assign(globalThis, globals);

// Dawn shuts an instance down when it is garbage collected, so each one is kept here.
const instances = (globalThis.dawnInstances = []);

/** The `GPU` object of one of Dawn's backends, such as `opengles` or `null`. */
export function instance(backend) {
  instances.push(create([`backend=${backend}`]));
  return instances.at(-1);
}

/** A device on the OpenGL ES backend, with those of `features` that it has. */
export async function openGles(features = []) {
  const adapter = await instance('opengles').requestAdapter({ featureLevel: 'compatibility' });
  if (!adapter) throw new Error('Dawn found no OpenGL ES 3.1 adapter');
  const device = await adapter.requestDevice({
    requiredFeatures: features.filter(name => adapter.features.has(name)),
    requiredLimits: { maxTextureDimension2D: adapter.limits.maxTextureDimension2D },
  });

  /** Submits whatever `record` puts in a new command encoder. */
  function submit(record) {
    const encoder = device.createCommandEncoder();
    record(encoder);
    device.queue.submit([encoder.finish()]);
  }

  /** Answers `Dawn::call` in src/dawn.rs with the functions in `commands`, until the input ends. */
  async function serve(commands) {
    const all = { adapter: () => `${adapter.info.device} | ${adapter.info.description}`, ...commands };
    for await (const line of createInterface({ input: process.stdin })) {
      const [command, argument] = JSON.parse(line);
      console.log(JSON.stringify((await all[command](argument)) ?? null));
    }
    process.exit(0);
  }

  return { device, queue: device.queue, submit, serve };
}
