// Dawn's side of the copy benchmark: the commands that dawn.rs calls.
import { readFileSync } from 'node:fs';
import { openGles } from '../../tests/harness/dawn.mjs';

const { device, queue, submit, serve } = await openGles(['depth32float-stencil8']);
const [Buffers, Textures] = [GPUBufferUsage, GPUTextureUsage];

const CLEAR_DEPTH = 0.375;
let job;

// Depth that cannot be uploaded is cleared instead.
function clear(texture, layers) {
  for (let baseArrayLayer = 0; baseArrayLayer < layers; baseArrayLayer++) {
    const view = texture.createView({ dimension: '2d', baseArrayLayer, arrayLayerCount: 1 });
    const depthStencilAttachment = { view, depthClearValue: CLEAR_DEPTH, depthLoadOp: 'clear', depthStoreOp: 'store' };
    submit(encoder => encoder.beginRenderPass({ colorAttachments: [], depthStencilAttachment }).end());
  }
}

await serve({
  async prepare({ copy: { op, format, size }, layout, colorBytes, file }) {
    if (format === 'depth32float-stencil8' && !device.features.has(format)) return false;
    device.pushErrorScope('validation');
    const usage = Textures.COPY_SRC | Textures.COPY_DST | (colorBytes ? 0 : Textures.RENDER_ATTACHMENT);
    const [texture, other] = [0, 1].map(() => device.createTexture({ format, size, usage }));
    const aspect = colorBytes ? 'all' : format.includes('stencil') ? 'stencil-only' : 'depth-only';
    const texelBytes = colorBytes ?? (aspect === 'stencil-only' ? 1 : format === 'depth16unorm' ? 2 : 4);
    const bytes = new Uint8Array(readFileSync(file));
    const buffer = device.createBuffer({ size: Math.ceil(bytes.length / 4) * 4, usage: Buffers.COPY_SRC | Buffers.COPY_DST });
    const copies = {
      write_texture: () => queue.writeTexture({ texture, aspect }, bytes, layout, size),
      buffer_to_texture: () => submit(encoder => encoder.copyBufferToTexture({ buffer, ...layout }, { texture, aspect }, size)),
      texture_to_buffer: () => submit(encoder => encoder.copyTextureToBuffer({ texture, aspect }, { buffer, ...layout }, size)),
      texture_to_texture: () => submit(encoder => encoder.copyTextureToTexture({ texture }, { texture: other }, size)),
    };
    if (op === 'buffer_to_texture') {
      const padded = new Uint8Array(buffer.size);
      padded.set(bytes);
      queue.writeBuffer(buffer, 0, padded);
    } else if (!colorBytes && texelBytes === 4) {
      clear(texture, size[2]);
      new Float32Array(bytes.buffer).fill(CLEAR_DEPTH);
    } else if (op !== 'write_texture') {
      copies.write_texture();
    }
    await queue.onSubmittedWorkDone();
    const result = { texture: op === 'texture_to_texture' ? other : texture, aspect };
    job = { run: copies[op], format, size, layout, bytes, texelBytes, result, objects: [texture, other, buffer] };
    return true;
  },

  async time({ count }) {
    const times = [];
    while (times.length < count) {
      const start = performance.now();
      job.run();
      await queue.onSubmittedWorkDone();
      times.push(performance.now() - start);
    }
    return times;
  },

  async finish() {
    const { format, size, layout, bytes, texelBytes, result, objects } = job;
    let right = true;
    // WebGPU cannot read depth24plus.
    if (format !== 'depth24plus') {
      const rowBytes = size[0] * texelBytes, rows = size[1] * size[2], bytesPerRow = Math.ceil(rowBytes / 256) * 256;
      const buffer = device.createBuffer({ size: bytesPerRow * rows, usage: Buffers.COPY_DST | Buffers.MAP_READ });
      submit(encoder => encoder.copyTextureToBuffer(result, { buffer, bytesPerRow, rowsPerImage: size[1] }, size));
      await buffer.mapAsync(GPUMapMode.READ);
      const seen = new Uint8Array(buffer.getMappedRange());
      const row = (data, start) => data.subarray(start, start + rowBytes);
      for (let y = 0; y < rows; y++) {
        right &&= Buffer.compare(row(seen, y * bytesPerRow), row(bytes, layout.offset + y * layout.bytesPerRow)) === 0;
      }
      objects.push(buffer);
    }
    objects.forEach(object => object.destroy());
    const error = await device.popErrorScope();
    if (error) throw new Error(error.message);
    return right;
  },
});
