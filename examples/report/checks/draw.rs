//! The draws that the checks are made of. Each is one triangle over the whole of its target.

use anyhow::{Context, Result};
use stencilblit::pipeline::{
    BindGroup, BindGroupEntry, ColorFormat, ColorTargetState, DrawError, Features, FragmentState,
    HostTexture, ProgrammableStage, RenderPassEncoder, RenderPipeline, RenderPipelineDescriptor,
    ShaderModule, VertexState,
};
use stencilblit::{CompareFunction, DepthStencilFormat, DepthStencilState};

use super::super::gpu::Gpu;

pub fn module() -> Result<ShaderModule> {
    Ok(ShaderModule::new(include_str!("checks.wgsl"), Features::empty())?)
}

pub fn stage<'a>(module: &'a ShaderModule, name: &'a str) -> ProgrammableStage<'a> {
    ProgrammableStage { entry_point: Some(name), ..module.into() }
}

/// A pipeline of two entry points that draws into `rgba8unorm`.
pub fn colour<'a>(
    module: &'a ShaderModule,
    [vertex, fragment]: [&'a str; 2],
) -> RenderPipelineDescriptor<'a> {
    const TARGETS: &[Option<ColorTargetState>] =
        &[Some(ColorTargetState::new(ColorFormat::Rgba8Unorm))];
    RenderPipelineDescriptor {
        fragment: Some(FragmentState::new(stage(module, fragment), TARGETS)),
        ..RenderPipelineDescriptor::new(VertexState::new(stage(module, vertex), &[]))
    }
}

/// Writes each depth that is greater than the one before.
pub fn greater(format: DepthStencilFormat) -> DepthStencilState {
    DepthStencilState {
        depth_write_enabled: Some(true),
        depth_compare: Some(CompareFunction::Greater),
        ..DepthStencilState::new(format)
    }
}

pub fn triangle(encoder: &mut RenderPassEncoder) -> Result<(), DrawError> {
    // SAFETY: no attribute is read, and the objects of a step outlive its passes.
    unsafe { encoder.draw(3, 1, 0, 0) }
}

/// The red that `draw` leaves in a black target of one pixel.
pub fn drawn_red(
    gpu: &mut Gpu,
    pipeline: &RenderPipeline,
    draw: impl FnOnce(&mut RenderPassEncoder) -> Result<(), DrawError>,
) -> Result<u8> {
    let target = gpu.texture(ColorFormat::Rgba8Unorm, [1; 3], 1)?;
    gpu.colour_pass(&target, [0, 0], 0, |encoder| {
        encoder.set_pipeline(pipeline)?;
        draw(encoder)
    })?;
    gpu.red(&target)
}

/// The red that two entry points make of the resources in `entries`.
pub fn shaded_red(gpu: &mut Gpu, stages: [&str; 2], entries: &[BindGroupEntry]) -> Result<u8> {
    let pipeline = gpu.pipeline(&colour(&module()?, stages))?;
    let group = pipeline.bind_group_layout(0).map(|layout| BindGroup::new(&layout, entries));
    let group = group.transpose()?;
    drawn_red(gpu, &pipeline, |encoder| {
        encoder.set_bind_group(0, group.as_ref(), &[])?;
        triangle(encoder)
    })
}

/// Gives each texel of one layer its own depth, which is [`ramp`] of its place.
pub fn fill_depth(gpu: &mut Gpu, texture: &HostTexture, layer: u32, start: u16) -> Result<()> {
    let (module, description) = (module()?, texture.description().context("it has no depth")?);
    let constants = [("start", start.into())];
    let fragment = ProgrammableStage { constants: &constants, ..stage(&module, "ramp") };
    let pipeline = gpu.pipeline(&RenderPipelineDescriptor {
        fragment: Some(FragmentState::new(fragment, &[])),
        depth_stencil: Some(greater(description.format)),
        ..RenderPipelineDescriptor::new(VertexState::new(stage(&module, "cover"), &[]))
    })?;
    gpu.depth_pass(texture, [0, layer], 0.0, |encoder| {
        encoder.set_pipeline(&pipeline)?;
        triangle(encoder)
    })
}

/// The same as the shader of this name. Every step is exact.
pub fn ramp([x, y]: [u32; 2], start: u16) -> f32 {
    (f32::from(start) + (1 + x + 128 * y) as f32) / 65536.0
}
