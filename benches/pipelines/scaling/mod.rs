//! Emulations that could cost as much as the buffer or texture around them, at one size and at ten
//! times that. Each is beside the plain commands and, where it copies, one copy of what it touches.

mod draws;
mod views;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

use crate::ROUNDS;
use crate::passes::{clearing, last_pixel, simple_pipeline};

const RGBA: ColorFormat = ColorFormat::Rgba8Unorm;
/// A measurement has fewer rounds once it has taken this long.
const PATIENCE: Duration = Duration::from_secs(2);

struct Row {
    name: &'static str,
    title: &'static str,
    portable: bool,
    /// It is given 1 or 10.
    measure: fn(&mut Bench<'_>, u32) -> Result<Times>,
}

/// In milliseconds.
struct Times {
    plain: f64,
    copy: Option<f64>,
    emulated: f64,
}

/// A device, and the objects that one row has made on it.
struct Bench<'a> {
    gl: &'a glow::Context,
    device: Device,
    textures: Vec<HostTexture>,
    buffers: Vec<glow::Buffer>,
}

impl Bench<'_> {
    fn pipeline(&mut self, wgsl: &str, format: ColorFormat) -> Result<RenderPipeline> {
        simple_pipeline(self.gl, &mut self.device, wgsl, format)
    }

    fn texture(&mut self, size: [u32; 3], dimension: TextureViewDimension) -> Result<HostTexture> {
        let plain = TextureDescriptor::new(
            RGBA,
            size,
            TextureUsages::all() - TextureUsages::STORAGE_BINDING,
        );
        let descriptor = TextureDescriptor {
            dimension,
            view_format: Some(ColorFormat::Rgba8UnormSrgb),
            ..plain
        };
        let made = unsafe { self.device.create_texture(self.gl, &descriptor) }?;
        self.textures.push(made);
        Ok(made)
    }

    fn buffer(&mut self, BufferRange { buffer, size, .. }: BufferRange) -> HostBuffer {
        self.buffers.push(buffer);
        HostBuffer::new(buffer, size, BufferUsages::all())
    }

    /// The median time of `work`, until GL has finished. The first round warms up, unless it is slow.
    fn time(&mut self, mut work: impl FnMut(&mut Self) -> Result<()>) -> Result<f64> {
        let (mut samples, first) = (Vec::new(), Instant::now());
        while samples.len() <= ROUNDS && (samples.is_empty() || first.elapsed() < PATIENCE) {
            unsafe { self.gl.finish() };
            let start = Instant::now();
            work(self)?;
            unsafe { self.gl.finish() };
            samples.push(start.elapsed().as_secs_f64() * 1e3);
        }
        Ok(harness::median(samples.split_off(usize::from(samples.len() > 1))))
    }

    /// The time of `pass`, which must end white.
    fn time_pass(
        &mut self,
        pass: &RenderPass,
        commands: impl Fn(&mut RenderPassEncoder<'_>) -> Result<(), DrawError>,
    ) -> Result<f64> {
        let time = self.time(|bench| {
            let mut encoder = unsafe { bench.device.begin_render_pass(bench.gl, pass) }?;
            commands(&mut encoder)?;
            Ok(unsafe { encoder.end() }?)
        })?;
        ensure!(last_pixel(self.gl, pass) == [255; 4], "the wrong picture");
        Ok(time)
    }

    /// The same on a small target of its own.
    fn time_draws(
        &mut self,
        commands: impl Fn(&mut RenderPassEncoder<'_>) -> Result<(), DrawError>,
    ) -> Result<f64> {
        let target = self.texture([8, 8, 1], TextureViewDimension::D2)?;
        self.time_pass(&clearing(&target, 0, 0.0)?, commands)
    }

    fn destroy(self) {
        unsafe {
            self.device.destroy(self.gl);
            self.buffers.into_iter().for_each(|buffer| self.gl.delete_buffer(buffer));
        }
        self.textures.into_iter().for_each(|texture| harness::delete(self.gl, texture.raw));
    }
}

pub fn report(context: &harness::Context, is_chosen: impl Fn(&str) -> bool) -> Result<()> {
    let rows: Vec<_> =
        draws::ROWS.iter().chain(&views::ROWS).filter(|row| is_chosen(row.name)).collect();
    if !rows.is_empty() {
        println!(
            "\n| Median of up to {ROUNDS}, ms a pass | Plain | One copy | Emulated | Emulated / the larger of those |"
        );
        println!("|---|---:|---:|---:|---:|");
    }
    for (row, scale) in rows.into_iter().flat_map(|row| [(row, 1), (row, 10)]) {
        let (gl, descriptor) =
            (context.gl(), DeviceDescriptor { portable: row.portable, ..Default::default() });
        let device = unsafe { Device::new(gl, context.platform(), descriptor) }?;
        let mut bench = Bench { gl, device, textures: Vec::new(), buffers: Vec::new() };
        let title = if scale == 1 { row.title } else { "Ten times that" };
        match (row.measure)(&mut bench, scale) {
            Ok(Times { plain, copy, emulated }) => {
                let ratio = emulated / plain.max(copy.unwrap_or(0.0));
                let copy = copy.map_or(String::new(), |time| format!("{time:.3}"));
                println!("| {title} | {plain:.3} | {copy} | {emulated:.3} | {ratio:.1} |");
            }
            Err(error) if matches!(error.downcast_ref(), Some(DrawError::Unsupported(_))) => {
                println!("| {title} | | | {error} | |");
            }
            Err(error) => return Err(error),
        }
        bench.destroy();
    }
    Ok(())
}
