//! Times pipeline creation, draws and dispatches beside real Dawn, with the two taking turns.
//!
//! `DAWN_DIR` is a folder where `npm install webgpu` has run. Without it only our side is timed.
//! Arguments choose rows by the short names in `ROWS`, the next two tables by `dispatches` and
//! `emulated`, and the last by `scaling` or by the short names of its rows.

mod dispatches;
mod emulated;
mod passes;
mod scaling;

use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use harness::dawn::{Dawn, NO_SHADER_CACHE};
use harness::pipeline::canvas::{self, Canvas};
use serde_json::json;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;
use stencilblit::{CompareFunction, DepthStencilFormat, DepthStencilState, StencilOperation};

const ROUNDS: usize = 15;

#[derive(Clone, Copy)]
enum Workload {
    New,
    FirstDraw,
    NewState,
    Repeat,
    /// Every draw has another pipeline, bind group and mesh than the last.
    Draw,
    /// Every draw has a bind group of its own: its own uniforms, and one of this number of textures.
    Frame {
        textures: usize,
    },
}

/// The draws in a frame.
const FRAME: usize = 1000;
const TEXTURES: usize = 16;

/// The title, our workload, Dawn's, and the operations in a sample.
const ROWS: [(&str, Workload, &str, usize); 10] = [
    ("New module and pipeline", Workload::New, "new", 10),
    ("The same, and its first draw", Workload::FirstDraw, "first", 4),
    ("New state, known shaders", Workload::NewState, "state", 20),
    ("Repeated descriptor", Workload::Repeat, "repeat", 1000),
    ("Bind and draw", Workload::Draw, "draw", 2000),
    ("The same, Dawn from a bundle", Workload::Draw, "bundle", 2000),
    ("Draw of a frame, with other uniforms", Workload::Frame { textures: 1 }, "frame", FRAME),
    ("The same, Dawn from a bundle", Workload::Frame { textures: 1 }, "frameBundle", FRAME),
    ("And with another texture", Workload::Frame { textures: TEXTURES }, "textures", FRAME),
    (
        "The same, Dawn from a bundle",
        Workload::Frame { textures: TEXTURES },
        "texturesBundle",
        FRAME,
    ),
];

/// Our side: a minimal host with the scene of `dawn_pipelines.mjs`.
struct Host<'a> {
    gl: &'a glow::Context,
    device: Device,
    canvas: Canvas<'a>,
    serial: u32,
    meshes: [BufferRange; 2],
    layout: BindGroupLayout,
    /// A scene's uniforms every 256 bytes, one for each draw of a frame.
    scenes: HostBuffer,
    whites: Vec<TextureView>,
    sampler: HostSampler,
}

/// A white texture of one texel.
fn white(gl: &glow::Context, device: &Device) -> Result<TextureView> {
    let (format, usage) = (ColorFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING);
    let (texel, [layout, ty]) =
        (glow::PixelUnpackData::Slice(Some(&[255; 4])), format.gl_transfer());
    unsafe {
        let texture = device.create_texture(gl, &TextureDescriptor::new(format, [1; 3], usage))?;
        let stencilblit::Texture::Texture(raw) = texture.raw else { bail!("a renderbuffer") };
        gl.bind_texture(glow::TEXTURE_2D, Some(raw));
        gl.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, 1, 1, layout, ty, texel);
        Ok(texture.view(&TextureViewDescriptor::default())?)
    }
}

impl<'a> Host<'a> {
    fn new(context: &'a harness::Context) -> Result<Self> {
        let gl = context.gl();
        let device = unsafe { Device::new(gl, context.platform(), DeviceDescriptor::default()) }?;
        let floats = |values: &[f32]| canvas::buffer(gl, bytemuck::cast_slice(values));
        let mesh = [-1., 1., 0., 0., -0.6, 1., 0., 0., -1., 0.6, 0., 0.];
        // The identity, and a light along z.
        let scene: [f32; 64] = std::array::from_fn(|at| [0, 5, 10, 15, 18].contains(&at).into());
        let scenes = floats(&scene.repeat(FRAME));
        let visibility = ShaderStages::VERTEX | ShaderStages::FRAGMENT;
        let types = [BindingType::UNIFORM_BUFFER, BindingType::TEXTURE, BindingType::SAMPLER];
        let entry = |(binding, resource)| BindGroupLayoutEntry { binding, visibility, resource };
        let entries: Vec<_> = (0..).zip(types).map(entry).collect();
        Ok(Self {
            gl,
            canvas: Canvas::new(gl, 8, &[glow::RGBA8], 1),
            serial: 0,
            meshes: [(); 2].map(|()| floats(&mesh)),
            layout: BindGroupLayout::new(&entries, Features::empty(), &Limits::default())?,
            scenes: HostBuffer::new(scenes.buffer, scenes.size, BufferUsages::UNIFORM),
            whites: (0..TEXTURES).map(|_| white(gl, &device)).collect::<Result<_>>()?,
            sampler: unsafe { device.create_sampler(gl, &SamplerDescriptor::default()) }?,
            device,
        })
    }

    /// `count` bind groups, which take turns with this many textures.
    fn groups(&self, count: usize, textures: usize) -> Result<Vec<BindGroup>> {
        let group = |index: usize| {
            let (buffer, offset) = (self.scenes, index as u64 * 256);
            let entries = [
                BindGroupEntry::new(0, BindingResource::Buffer { buffer, offset, size: 80 }),
                BindGroupEntry::new(1, self.whites[index % textures].clone()),
                BindGroupEntry::new(2, self.sampler),
            ];
            Ok(BindGroup::new(&self.layout, &entries)?)
        };
        (0..count).map(group).collect()
    }

    fn next_serial(&mut self) -> u32 {
        self.serial += 1;
        self.serial
    }

    fn new_module(&mut self) -> Result<ShaderModule> {
        let wgsl =
            format!("{}const seed = {}e-6;", include_str!("../pipelines.wgsl"), self.next_serial());
        Ok(ShaderModule::new(&wgsl, Features::empty())?)
    }

    fn create(&mut self, module: &ShaderModule, write_mask: u32) -> Result<RenderPipeline> {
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
        let layouts = [self.layout.entries()];
        let descriptor = RenderPipelineDescriptor {
            layout: Layout::Explicit(&layouts),
            fragment: Some(FragmentState::new(module, &targets)),
            depth_stencil: Some(state),
            ..RenderPipelineDescriptor::new(VertexState::new(module, &buffers))
        };
        Ok(unsafe { self.device.create_render_pipeline(self.gl, &descriptor) }?)
    }

    /// One pass, whose draws take turns with the pipelines and the groups. Each pipeline comes with
    /// the next mesh.
    fn draw(
        &mut self,
        count: usize,
        pipelines: &[RenderPipeline],
        groups: &[BindGroup],
    ) -> Result<()> {
        self.canvas.clear([0.0; 4], 1.0);
        let mut encoder = unsafe { self.device.begin(self.gl) }?;
        for index in 0..count {
            if index == 0 || pipelines.len() > 1 {
                encoder.set_pipeline(&pipelines[index % pipelines.len()]);
                encoder.set_vertex_buffer(0, self.meshes[index % 2])?;
            }
            encoder.set_bind_group(0, &groups[index % groups.len()], &[])?;
            unsafe { encoder.draw(3, 1, 0, 0) }?;
        }
        unsafe { encoder.finish() };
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
        let groups = match workload {
            Workload::Frame { textures } => self.groups(count, textures),
            _ => self.groups(2, 1),
        }?;
        let start = Instant::now();
        let mut created = Vec::new();
        for _ in 0..count {
            let (module, write_mask) = match workload {
                Workload::NewState => (known.clone(), 4 + self.next_serial()),
                Workload::Repeat => (known.clone(), 0),
                Workload::New | Workload::FirstDraw => (self.new_module()?, 1),
                Workload::Draw | Workload::Frame { .. } => break,
            };
            created.push(self.create(&module, write_mask)?);
        }
        let drawn = match workload {
            Workload::FirstDraw => Some(&created[..]),
            Workload::Draw => Some(pipelines),
            Workload::Frame { .. } => Some(&pipelines[..1]),
            _ => None,
        };
        drawn.map(|pipelines| self.draw(count, pipelines, &groups)).transpose()?;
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
    if chosen.is_empty() || chosen.iter().any(|name| name == "dispatches") {
        dispatches::report(&context, dawn.as_mut())?;
    }
    if chosen.is_empty() || chosen.iter().any(|name| name == "emulated") {
        emulated::report(&context)?;
    }
    scaling::report(&context, |row| {
        chosen.is_empty() || chosen.iter().any(|name| name == "scaling" || name == row)
    })
}
