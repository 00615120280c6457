//! Times a pass that needs a stand-in or rotated indices, against the same pass that needs neither.

use std::time::Instant;

use anyhow::{Result, ensure};
use harness::pipeline::canvas;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::TextureViewDimension::{D2, D2Array};
use stencilblit::pipeline::*;

use crate::ROUNDS;
use crate::passes::{clearing, last_pixel, simple_pipeline};

const SIDE: u32 = 512;
/// Along each side of the target.
const SPRITES: u32 = 64;

/// A grid of sprites, each of which shows its part of a texture.
fn wgsl(sampling: &str) -> String {
    format!(
        "@group(0) @binding(0) var atlas: texture_2d_array<f32>;
        struct Out {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat, {sampling}) layer: u32 }}
        @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {{
            let corner = vec2(index / 4 % {SPRITES} + index % 2, index / 4 / {SPRITES} + index / 2 % 2);
            return Out(vec4(vec2f(corner) / {SPRITES} * 2 - 1, 0, 1), index >> 30);
        }}
        @fragment fn fs(out: Out) -> @location(0) vec4f {{
            return textureLoad(atlas, vec2u(out.at.xy), out.layer, 0);
        }}"
    )
}

struct Scene {
    pipeline: RenderPipeline,
    group: BindGroup,
}

struct Bench<'a> {
    gl: &'a glow::Context,
    device: Device,
    indices: HostBuffer,
    pass: RenderPass,
}

impl<'a> Bench<'a> {
    fn new(context: &'a harness::Context, portable: bool) -> Result<Self> {
        let (gl, descriptor) = (context.gl(), DeviceDescriptor { portable, ..Default::default() });
        let device = unsafe { Device::new(gl, context.platform(), descriptor) }?;
        let corners =
            (0..SPRITES * SPRITES).flat_map(|sprite| [0, 1, 2, 2, 1, 3].map(|at| 4 * sprite + at));
        let range = canvas::index_buffer(gl, bytemuck::cast_slice(&Vec::from_iter(corners)));
        let indices = HostBuffer::new(range.buffer, range.size, BufferUsages::INDEX);
        let pass = clearing(&texture(gl, &device, D2)?, 0, 0.0)?;
        Ok(Self { gl, device, indices, pass })
    }

    /// The atlas is white, and is viewed as an array whatever `dimension` it has.
    fn scene(&mut self, sampling: &str, dimension: TextureViewDimension) -> Result<Scene> {
        let pipeline =
            simple_pipeline(self.gl, &mut self.device, &wgsl(sampling), ColorFormat::Rgba8Unorm)?;
        let atlas = texture(self.gl, &self.device, dimension)?;
        unsafe { self.device.begin_render_pass(self.gl, &clearing(&atlas, 0, 1.0)?)?.end() }?;
        let view = atlas
            .view(&TextureViewDescriptor { dimension: Some(D2Array), ..Default::default() })?;
        let layout = pipeline.bind_group_layout(0).expect("the shader has a group");
        Ok(Scene { pipeline, group: BindGroup::new(&layout, &[BindGroupEntry::new(0, view)])? })
    }

    /// The microseconds for one pass that draws the sprites in `batches`, until GL has finished.
    fn time(&mut self, scene: &Scene, batches: u32) -> Result<f64> {
        let (gl, count, start) = (self.gl, 6 * SPRITES * SPRITES / batches, Instant::now());
        unsafe {
            let mut encoder = self.device.begin_render_pass(gl, &self.pass)?;
            encoder.set_pipeline(&scene.pipeline)?;
            encoder.set_bind_group(0, &scene.group, &[])?;
            encoder.set_index_buffer(&self.indices, IndexFormat::Uint32, 0, None)?;
            (0..batches)
                .try_for_each(|batch| encoder.draw_indexed(count, 1, batch * count, 0, 0))?;
            encoder.end()?;
            gl.finish();
        }
        let elapsed = start.elapsed();
        ensure!(last_pixel(gl, &self.pass) == [255; 4], "the wrong picture");
        Ok(elapsed.as_secs_f64() * 1e6)
    }
}

fn texture(
    gl: &glow::Context,
    device: &Device,
    dimension: TextureViewDimension,
) -> Result<HostTexture> {
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT;
    let plain = TextureDescriptor::new(ColorFormat::Rgba8Unorm, [SIDE, SIDE, 1], usage);
    Ok(unsafe { device.create_texture(gl, &TextureDescriptor { dimension, ..plain }) }?)
}

pub fn report(context: &harness::Context) -> Result<()> {
    println!(
        "\n| {SIDE}x{SIDE}, {} sprites, median of {ROUNDS}, µs a pass | Plain | Emulated | Ratio |",
        SPRITES * SPRITES
    );
    println!("|---|---:|---:|---:|");
    for (title, portable, sampling, dimension, batches) in [
        ("A view of another dimension, with all that the driver has", false, "either", D2, 1),
        ("The same as a copy, with `portable`", true, "either", D2, 1),
        ("Rotated indices, with `portable`", true, "first", D2Array, 1),
        ("The same in 64 batches", true, "first", D2Array, 64),
    ] {
        let mut bench = Bench::new(context, portable)?;
        let scenes = [bench.scene("either", D2Array)?, bench.scene(sampling, dimension)?];
        let mut samples = [Vec::new(), Vec::new()];
        for _ in 0..=ROUNDS {
            for (scene, samples) in scenes.iter().zip(&mut samples) {
                samples.push(bench.time(scene, batches)?);
            }
        }
        // The first round warms both up.
        let [plain, emulated] = samples.map(|all| harness::median(all[1..].to_vec()));
        println!("| {title} | {plain:.0} | {emulated:.0} | {:.2} |", emulated / plain);
        unsafe { bench.device.destroy(context.gl()) };
    }
    Ok(())
}
