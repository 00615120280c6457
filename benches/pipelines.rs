//! Times pipeline creation and draws beside real Dawn, with the two taking turns.
//!
//! `DAWN_DIR` is a folder where `npm install webgpu` has run. Without it only our side is timed.
//! Arguments choose rows by the short names in `ROWS`.

use std::time::Instant;

use anyhow::{Context, Result, ensure};
use harness::dawn::{Dawn, NO_SHADER_CACHE};
use harness::pipeline::canvas::{self, Canvas};
use serde_json::json;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;
use stencilblit::{CompareFunction, DepthStencilFormat, DepthStencilState, StencilOperation};

const ROUNDS: usize = 15;

#[derive(Clone, Copy, PartialEq)]
enum Workload {
    New,
    FirstDraw,
    NewState,
    Repeat,
    Draw,
}

/// The title, our workload, Dawn's, and the operations in a sample.
const ROWS: [(&str, Workload, &str, usize); 6] = [
    ("New module and pipeline", Workload::New, "new", 10),
    ("The same, and its first draw", Workload::FirstDraw, "first", 4),
    ("New state, known shaders", Workload::NewState, "state", 20),
    ("Repeated descriptor", Workload::Repeat, "repeat", 1000),
    ("Bind and draw", Workload::Draw, "draw", 2000),
    ("The same, Dawn from a bundle", Workload::Draw, "bundle", 2000),
];

/// Our side: a minimal host with the scene of `dawn_pipelines.mjs`.
struct Host<'a> {
    gl: &'a glow::Context,
    device: Device,
    canvas: Canvas<'a>,
    serial: u32,
    meshes: [BufferRange; 2],
    scenes: [glow::Buffer; 2],
    white: glow::Texture,
    sampler: glow::Sampler,
}

impl<'a> Host<'a> {
    fn new(context: &'a harness::Context) -> Result<Self> {
        let gl = context.gl();
        let floats = |values: &[f32]| canvas::buffer(gl, bytemuck::cast_slice(values));
        let mesh = [-1., 1., 0., 0., -0.6, 1., 0., 0., -1., 0.6, 0., 0.];
        let scene =
            [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 1., 0.];
        unsafe {
            let white = gl.create_texture().map_err(anyhow::Error::msg)?;
            let texel = glow::PixelUnpackData::Slice(Some(&[255; 4]));
            gl.bind_texture(glow::TEXTURE_2D, Some(white));
            gl.tex_storage_2d(glow::TEXTURE_2D, 1, glow::RGBA8, 1, 1);
            gl.tex_sub_image_2d(
                glow::TEXTURE_2D,
                0,
                0,
                0,
                1,
                1,
                glow::RGBA,
                glow::UNSIGNED_BYTE,
                texel,
            );
            Ok(Self {
                gl,
                device: Device::new(gl, context.platform(), DeviceDescriptor::default())?,
                canvas: Canvas::new(gl, 8, &[glow::RGBA8], 1),
                serial: 0,
                meshes: [(); 2].map(|()| floats(&mesh)),
                scenes: [(); 2].map(|()| floats(&scene).buffer),
                white,
                sampler: canvas::sampler(gl, glow::NEAREST, None),
            })
        }
    }

    fn next_serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    fn new_module(&mut self) -> Result<ShaderModule> {
        let wgsl =
            format!("{}const seed = {}e-6;", include_str!("pipelines.wgsl"), self.next_serial());
        Ok(ShaderModule::new(&wgsl, Features::empty())?)
    }

    fn create(&mut self, module: &ShaderModule, write_mask: u32) -> Result<RenderPipeline> {
        let visibility = ShaderStages::VERTEX | ShaderStages::FRAGMENT;
        let entries = [
            (0, BindingType::UNIFORM_BUFFER),
            (1, BindingType::TEXTURE),
            (2, BindingType::SAMPLER),
        ]
        .map(|(binding, resource)| BindGroupLayoutEntry { binding, visibility, resource });
        let attributes = &[(0, 0), (8, 1)].map(|(offset, shader_location)| VertexAttribute {
            format: VertexFormat::Float32x2,
            offset,
            shader_location,
        });
        let buffers =
            [Some(VertexBufferLayout { array_stride: 16, attributes, ..Default::default() })];
        let targets = [Some(ColorTargetState::new(ColorFormat::Rgba8Unorm))];
        let mut state = DepthStencilState::new(DepthStencilFormat::Depth24PlusStencil8);
        (state.depth_write_enabled, state.depth_compare) =
            (Some(true), Some(CompareFunction::LessEqual));
        state.stencil.front.pass_op = StencilOperation::Replace;
        (state.stencil.back, state.stencil.write_mask) = (state.stencil.front, write_mask);
        let descriptor = RenderPipelineDescriptor {
            layout: Layout::Explicit(&[&entries]),
            fragment: Some(FragmentState::new(module, &targets)),
            depth_stencil: Some(state),
            ..RenderPipelineDescriptor::new(VertexState::new(module, &buffers))
        };
        Ok(unsafe { self.device.create_render_pipeline(self.gl, &descriptor) }?)
    }

    /// One pass, in which every draw has another pipeline, bind group and mesh than the last.
    fn draw(&mut self, count: usize, pipelines: &[RenderPipeline]) -> Result<()> {
        let gl = self.gl;
        self.canvas.clear([0.0; 4], 1.0);
        unsafe {
            let mut encoder = self.device.begin(gl)?;
            for (index, pipeline) in pipelines.iter().cycle().take(count).enumerate() {
                encoder.set_pipeline(pipeline);
                for slot in pipeline.slots() {
                    if slot.kind == SlotKind::UniformBuffer {
                        gl.bind_buffer_range(
                            glow::UNIFORM_BUFFER,
                            slot.index,
                            Some(self.scenes[index % 2]),
                            0,
                            80,
                        );
                    } else {
                        gl.active_texture(glow::TEXTURE0 + slot.index);
                        gl.bind_texture(glow::TEXTURE_2D, Some(self.white));
                        gl.bind_sampler(slot.index, Some(self.sampler));
                    }
                }
                encoder.set_vertex_buffer(0, self.meshes[index % 2])?;
                encoder.draw(3, 1, 0, 0)?;
            }
            encoder.finish();
        }
        Ok(())
    }

    /// The microseconds for one operation, until GL has finished.
    fn time(
        &mut self,
        workload: Workload,
        count: usize,
        known: &ShaderModule,
        pipelines: &[RenderPipeline],
    ) -> Result<f64> {
        let start = Instant::now();
        let mut created = Vec::new();
        for _ in 0..if workload == Workload::Draw { 0 } else { count } {
            let (module, write_mask) = match workload {
                Workload::NewState => (known.clone(), 4 + self.next_serial()),
                Workload::Repeat => (known.clone(), 0),
                _ => (self.new_module()?, 1),
            };
            created.push(self.create(&module, write_mask)?);
        }
        let drawn = match workload {
            Workload::FirstDraw => Some(&created[..]),
            Workload::Draw => Some(pipelines),
            _ => None,
        };
        drawn.map(|pipelines| self.draw(count, pipelines)).transpose()?;
        unsafe { self.gl.finish() };
        let elapsed = start.elapsed();
        ensure!(drawn.is_none() || self.canvas.colours(0)[0] == [255; 4], "the wrong picture");
        Ok(elapsed.as_secs_f64() * 1e6 / count as f64)
    }
}

fn median(samples: Vec<f64>) -> Option<f64> {
    (!samples.is_empty()).then(|| harness::median(samples))
}

fn main() -> Result<()> {
    // A driver's disk cache would turn the second run's new shaders into known ones.
    // SAFETY: no other thread has started.
    NO_SHADER_CACHE.into_iter().for_each(|(name, value)| unsafe { std::env::set_var(name, value) });
    let context = harness::Context::open();
    println!("stencilblit: {}", unsafe { context.gl().get_parameter_string(glow::RENDERER) });
    let dawn = std::env::var_os("DAWN_DIR").map(|_| Dawn::start("benches/dawn_pipelines.mjs", &[]));
    let mut dawn = dawn.transpose()?;
    dawn.iter().for_each(|dawn| println!("Dawn: {}", dawn.adapter));
    let mut host = Host::new(&context)?;
    let modules = [host.new_module()?, host.new_module()?];
    let pipelines = (0..4).map(|index| host.create(&modules[index as usize / 2], index));
    let pipelines = pipelines.collect::<Result<Vec<_>>>()?;

    println!("\n| Median of {ROUNDS}, µs each | stencilblit | Dawn | Dawn / stencilblit |");
    println!("|---|---:|---:|---:|");
    let chosen: Vec<_> = std::env::args().skip(1).filter(|each| each != "--bench").collect();
    for (title, workload, dawn_workload, count) in ROWS {
        if !(chosen.is_empty() || chosen.iter().any(|name| name == dawn_workload)) {
            continue;
        }
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..=ROUNDS {
            ours.push(host.time(workload, count, &modules[0], &pipelines)?);
            if let Some(dawn) = &mut dawn {
                theirs.push(dawn.call("time", json!({ "name": dawn_workload, "count": count }))?);
            }
        }
        // The first round warms both up.
        let [ours, theirs] = [ours, theirs].map(|all| median(all.into_iter().skip(1).collect()));
        let ours = ours.context("no samples")?;
        match theirs {
            Some(theirs) => {
                println!("| {title} | {ours:.2} | {theirs:.2} | {:.1} |", theirs / ours)
            }
            None => println!("| {title} | {ours:.2} | no DAWN_DIR | |"),
        }
    }
    Ok(())
}
