//! The steps and the numbers of MDN's basic render example.

use anyhow::Result;
use stencilblit::pipeline::{BufferUsages, ShaderModule};

use super::{ON_CANVAS, VERTICES, describe, floats};
use crate::webgpu::{ColorAttachment, Device, TextureView};

pub fn draw(device: &mut Device, module: &ShaderModule, canvas: TextureView) -> Result<()> {
    let corners: [[f32; 8]; 3] = [
        [0.0, 0.6, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0],
        [-0.5, -0.6, 0.0, 1.0, 0.0, 1.0, 0.0, 1.0],
        [0.5, -0.6, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0],
    ];
    let vertices = floats(device, BufferUsages::VERTEX | BufferUsages::COPY_DST, &[0.0; 24])?;
    device.queue().write_buffer(&vertices, 0, bytemuck::cast_slice(&corners))?;
    let descriptor = describe(module, ("vertex_main", &[VERTICES]), ("fragment_main", ON_CANVAS));
    let pipeline = device.create_render_pipeline(&descriptor)?;

    let mut encoder = device.create_command_encoder();
    let target = ColorAttachment::cleared(canvas, [0.0, 0.5, 1.0, 1.0]);
    let mut pass = encoder.begin_render_pass(&[Some(target)], None);
    pass.set_pipeline(&pipeline);
    pass.set_vertex_buffer(0, &vertices, 0, None);
    pass.draw(0..3, 0..1);
    pass.end()?;
    device.queue().submit([encoder.finish()])
}
