//! Ordinary WebGPU programs. `tests/layer/dawn/record.mjs` has the same ones for Dawn.

mod garden;
mod triangle;
mod window;

use anyhow::Result;
use stencilblit::pipeline::{
    BufferUsages, ColorFormat, ColorTargetState, FragmentState, ProgrammableStage,
    RenderPipelineDescriptor, ShaderModule, TextureDescriptor, TextureUsages, VertexAttribute,
    VertexBufferLayout, VertexFormat, VertexState, VertexStepMode,
};
pub use window::{FRAME, GLASS, WALL, mask};

use crate::webgpu::{Buffer, Device, TextureView};

/// What `getPreferredCanvasFormat` returns on most desktops.
const CANVAS_FORMAT: ColorFormat = ColorFormat::Bgra8Unorm;
const ON_CANVAS: &[Option<ColorTargetState>] = &[Some(ColorTargetState::new(CANVAS_FORMAT))];

/// A program that draws one picture.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// Its name on the command line.
    pub name: &'static str,
    /// The width and height of its canvas.
    pub size: [u32; 2],
    /// Its shaders.
    pub wgsl: &'a str,
    draw: fn(&mut Device, &ShaderModule, TextureView) -> Result<()>,
}

/// The triangle of MDN's basic `createRenderPipeline` example.
pub const TRIANGLE: Scene<'_> = Scene {
    name: "triangle",
    size: [400, 300],
    wgsl: include_str!("triangle.wgsl"),
    draw: triangle::draw,
};

/// Textured, instanced pillars with a shadow map, reversed Z and multisampling.
pub const GARDEN: Scene<'_> = Scene {
    name: "garden",
    size: garden::SIZE,
    wgsl: include_str!("garden.wgsl"),
    draw: garden::draw,
};

/// Mountains, seen through a window that exists only as uploaded stencil.
pub const WINDOW: Scene<'_> = Scene {
    name: "window",
    size: window::SIZE,
    wgsl: include_str!("window.wgsl"),
    draw: |device, module, canvas| window::draw(device, module, canvas).map(drop),
};

/// The same, and then a pass that samples the stencil to light the wall. It needs ES 3.1.
pub const HALO: Scene<'_> = Scene { name: "halo", draw: window::draw_with_halo, ..WINDOW };

/// Every scene.
pub const ALL: [Scene<'_>; 4] = [TRIANGLE, GARDEN, WINDOW, HALO];

impl Scene<'_> {
    /// The picture as RGBA, top row first.
    pub fn render(&self, device: &mut Device) -> Result<Vec<u8>> {
        let ([width, height], usage) = (self.size, TextureUsages::RENDER_ATTACHMENT);
        let canvas = TextureDescriptor::new(CANVAS_FORMAT, [width, height, 1], usage);
        let canvas = device.create_texture(canvas)?.view();
        let module = device.create_shader_module(self.wgsl)?;
        (self.draw)(device, &module, canvas.clone())?;
        device.queue().present(&canvas)
    }
}

fn floats(device: &mut Device, usage: BufferUsages, values: &[f32]) -> Result<Buffer> {
    device.create_buffer(usage, bytemuck::cast_slice(values))
}

/// Two `vec4f` attributes, at the location `first` and the next.
const fn two_vectors(first: u32) -> [VertexAttribute; 2] {
    let format = VertexFormat::Float32x4;
    [
        VertexAttribute { format, offset: 0, shader_location: first },
        VertexAttribute { format, offset: 16, shader_location: first + 1 },
    ]
}

/// The vertex buffer of every scene.
const VERTICES: Option<VertexBufferLayout<'_>> = Some(VertexBufferLayout {
    array_stride: 32,
    step_mode: VertexStepMode::Vertex,
    attributes: &two_vectors(0),
});

/// A pipeline of two entry points, with WebGPU's defaults for the rest.
fn describe<'a>(
    module: &'a ShaderModule,
    (vertex, buffers): (&'a str, &'a [Option<VertexBufferLayout<'a>>]),
    (fragment, targets): (&'a str, &'a [Option<ColorTargetState>]),
) -> RenderPipelineDescriptor<'a> {
    let stage = |name| ProgrammableStage { entry_point: Some(name), ..module.into() };
    RenderPipelineDescriptor {
        fragment: Some(FragmentState::new(stage(fragment), targets)),
        ..RenderPipelineDescriptor::new(VertexState::new(stage(vertex), buffers))
    }
}
