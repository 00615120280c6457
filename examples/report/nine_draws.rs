//! Times the portable method, which is how a WebGPU layer writes stencil without the blitter.
//!
//! It uses raw GL and the GLSL in `glsl_out`. A pipeline's shaders would also check bounds, which
//! could slow the draws and flatter the routes.

use std::time::Duration;

use anyhow::{Error, Result, ensure};
use stencilblit::blit::{self, Params, Pipelines};
use stencilblit::glow::{self, HasContext, PixelUnpackData};
use stencilblit::pipeline::{ColorFormat, HostTexture};
use stencilblit::{Aspect, Source, Storage, Survey};

use super::gpu::{Gpu, name, noise};

const VERTEX: &str = include_str!("../../glsl_out/vs_main.glsl");

macro_rules! fragments {
    ($($entry_point:literal),+) => {
        [$(($entry_point, include_str!(concat!("../../glsl_out/portable_2d.", $entry_point, ".glsl")))),+]
    };
}

#[rustfmt::skip]
const FRAGMENTS: [(&str, &str); 9] = fragments!(
    "fs_clear", "fs_bit_0", "fs_bit_1", "fs_bit_2", "fs_bit_3", "fs_bit_4", "fs_bit_5", "fs_bit_6", "fs_bit_7"
);

/// The time of a write of noise: see [`time_with`].
pub fn time(gpu: &mut Gpu, storage: Storage, size: [u32; 2]) -> Result<Duration> {
    time_with(gpu, storage, size, &noise(1, size))
}

/// The time of a write of `texels`, measured as the survey measures a route: until the GPU has
/// finished, from host bytes and from a buffer averaged. No pipeline may have drawn yet, since this
/// relies on GL's default state.
pub fn time_with(
    gpu: &mut Gpu,
    storage: Storage,
    [width, height]: [u32; 2],
    texels: &[u8],
) -> Result<Duration> {
    ensure!(texels.len() == width as usize * height as usize, "the texels do not fill the image");
    let pipelines = Pipelines::build(|stage| {
        let fragment = FRAGMENTS.iter().find(|(name, _)| *name == stage.entry_point);
        let (_, fragment) = fragment.ok_or(Error::msg(stage.entry_point))?;
        gpu.program(VERTEX, fragment).map(|program| (program, stage.stencil.write_mask))
    })?;
    let buffer = gpu.buffer(glow::PIXEL_UNPACK_BUFFER, texels)?;
    let texel = gpu.texture(ColorFormat::Rgba8Unorm, [1; 3], 1)?;
    let method = Method {
        pipelines,
        params: gpu.buffer(glow::UNIFORM_BUFFER, &Params::default().to_bytes())?,
        sampler: gpu.sampler(&Default::default())?.raw,
        staging: gpu.texture(ColorFormat::R8Uint, [width, height, 1], 1)?,
        target: gpu.texture(storage.format(), [width, height, 1], 1)?,
    };
    let mut total = Duration::ZERO;
    for source in [Source::Bytes(texels), Source::Buffer(buffer)] {
        let write = || method.write(gpu, source).and_then(|()| gpu.wait(&texel));
        // On too coarse a clock the timing runs nothing, and the bytes are still to be checked.
        write()?;
        total += Survey::time(gpu.platform, write)?;
    }
    ensure!(gpu.read(&method.target, Aspect::Stencil)? == texels, "the stencil has wrong bytes");
    Ok(total / 2)
}

/// A program and its stencil write mask.
type Pipeline = (glow::Program, u32);

/// The objects of one write.
struct Method {
    pipelines: Pipelines<Pipeline>,
    params: glow::Buffer,
    sampler: glow::Sampler,
    staging: HostTexture,
    target: HostTexture,
}

impl Method {
    /// `source` has the bytes of the whole target, in tight rows.
    fn write(&self, gpu: &Gpu, source: Source) -> Result<()> {
        let (gl, [width, height, _]) = (gpu.gl, self.target.descriptor.size);
        let (area, width, height) = ([width, height], width.try_into()?, height.try_into()?);
        let (buffer, data) = match source {
            Source::Bytes(bytes) => (None, PixelUnpackData::Slice(Some(bytes))),
            Source::Buffer(buffer) => (Some(buffer), PixelUnpackData::BufferOffset(0)),
        };
        let (format, kind) = (glow::RED_INTEGER, glow::UNSIGNED_BYTE);
        // SAFETY: the context is current while `gpu` exists, and the rows fill the staging texture.
        unsafe {
            gl.bind_texture(glow::TEXTURE_2D, Some(name(&self.staging)?));
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, buffer);
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
            gl.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, width, height, format, kind, data);
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);

            gl.bind_sampler(0, Some(self.sampler));
            gl.bind_buffer_base(glow::UNIFORM_BUFFER, 0, Some(self.params));
            gl.viewport(0, 0, width, height);
            gl.enable(glow::STENCIL_TEST);
            gl.stencil_op(glow::KEEP, glow::KEEP, glow::REPLACE);
        }
        gpu.attached(&self.target, || {
            blit::record_layer(&mut Pass(gl), &self.pipelines, [0, 0], area)
        })
    }
}

/// It exists only inside [`Method::write`], where the context is current.
struct Pass<'a>(&'a glow::Context);

impl blit::Pass for Pass<'_> {
    type Pipeline = Pipeline;

    fn set_pipeline(&mut self, &(program, write_mask): &Pipeline) {
        unsafe {
            self.0.use_program(Some(program));
            self.0.stencil_mask(write_mask);
        }
    }

    fn set_stencil_reference(&mut self, reference: u32) {
        unsafe { self.0.stencil_func(glow::ALWAYS, reference.cast_signed(), 0xFF) }
    }

    /// The write covers the whole attachment, so there is nothing to cut off.
    fn set_scissor_rect(&mut self, _: u32, _: u32, _: u32, _: u32) {}

    fn draw(&mut self, vertices: u32, _: u32, first: u32, _: u32) {
        unsafe { self.0.draw_arrays(glow::TRIANGLES, first.cast_signed(), vertices.cast_signed()) }
    }
}
