//! Times the portable method, which is how a WebGPU layer writes stencil without the blitter.

mod raw;

use std::time::Duration;

use anyhow::{Result, ensure};
use stencilblit::blit::ViewDimension;
use stencilblit::{Aspect, ColorFormat, Layout, Source, Storage, Survey, glow};

use super::gpu::Gpu;

/// The time of a write of `texels`, measured as the survey measures a route: until the GPU has
/// finished, from host bytes and from a buffer averaged. No pipeline may have drawn yet, since this
/// relies on GL's default state.
pub fn time(
    gpu: &mut Gpu,
    storage: Storage,
    [width, height]: [u32; 2],
    texels: &[u8],
) -> Result<Duration> {
    ensure!(texels.len() == width as usize * height as usize, "the texels do not fill the image");
    let pipelines =
        raw::pipelines(ViewDimension::D2, |vertex, fragment| gpu.program(vertex, fragment))?;
    let buffer = gpu.buffer(glow::PIXEL_UNPACK_BUFFER, texels)?;
    let texel = gpu.texture(ColorFormat::Rgba8Unorm, [1; 3], 1)?;
    let target = gpu.texture(storage.format(), [width, height, 1], 1)?;
    let mut total = Duration::ZERO;
    for source in [Source::Bytes(texels), Source::Buffer(buffer)] {
        let write = || {
            let (whole, rows) =
                (([0, 0], [width, height, 1]), (source, Layout::new(width, height)));
            // SAFETY: the context is current while `gpu` exists, and the rows fill the image.
            unsafe {
                raw::write(gpu.gl, &pipelines, whole, rows, |_, draw| gpu.attached(&target, draw))
            }?;
            gpu.wait(&texel)
        };
        // On too coarse a clock the timing runs nothing, and the bytes are still to be checked.
        write()?;
        total += Survey::time(gpu.platform, write)?;
    }
    ensure!(gpu.read(&target, Aspect::Stencil)? == texels, "the stencil has wrong bytes");
    Ok(total / 2)
}
