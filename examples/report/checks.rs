//! Small draws whose results WebGPU fixes, and on which GL drivers are known to differ.

use anyhow::{Context, Result, ensure};
use stencilblit::pipeline::{
    BindGroup, BindGroupEntry, BufferUsages, ColorFormat, ColorTargetState, DrawError, Features,
    FragmentState, HostBuffer, IndexFormat, ProgrammableStage, RenderPassEncoder, RenderPipeline,
    RenderPipelineDescriptor, ShaderModule, TextureView, TextureViewDescriptor, VertexState,
};
use stencilblit::{Aspect, CompareFunction, DepthStencilFormat, DepthStencilState, glow};

use super::findings::Note;
use super::gpu::Gpu;

pub struct Check {
    pub name: &'static str,
    pub run: fn(&mut Gpu) -> Result<Note>,
}

pub static ALL: [Check; 5] = [
    Check { name: "Depth bias", run: depth_bias },
    Check { name: "Reversed Z", run: reversed_z },
    Check { name: "A flat value", run: flat_value },
    Check { name: "A loop that samples", run: sampling_loop },
    Check { name: "A view of one layer", run: layer_view },
];

/// A unit of bias is 2^-16 on 16 bits, and 2^-25 on a float of 0.25.
fn depth_bias(gpu: &mut Gpu) -> Result<Note> {
    use DepthStencilFormat::{Depth16Unorm, Depth32Float};
    for (format, bias) in [(Depth16Unorm, 1 << 14), (Depth32Float, 1 << 23)] {
        let depth = greatest_depth(gpu, format, bias, &[0.25])?;
        let name = format.name();
        ensure!((depth - 0.5).abs() < 0.01, "a bias of {bias} moved {name} to {depth}, not to 0.5");
    }
    Ok(None)
}

/// With reversed Z, distant things lie at depths near 0, which a float keeps apart.
fn reversed_z(gpu: &mut Gpu) -> Result<Note> {
    let format = DepthStencilFormat::Depth32Float;
    let near = greatest_depth(gpu, format, 0, &[0.125, 0.375, 0.25])?;
    ensure!((near - 0.375).abs() < 1e-6, "the greatest depth is {near}, not 0.375");
    let far = greatest_depth(gpu, format, 0, &[1e-9, 3e-9, 2e-9])?;
    ensure!(far < 1e-6, "the greatest depth is {far}, not 3e-9");
    let is_rounded = (far - 3e-9).abs() > 1e-12;
    Ok(is_rounded.then_some("Depths near 0 are rounded, as GL does without clip control."))
}

/// WebGPU takes a flat value from a triangle's first vertex, and GL from its last.
fn flat_value(gpu: &mut Gpu) -> Result<Note> {
    let pipeline = colour_pipeline(gpu, "number_corners", "show_number")?;
    let indices = [1_u16, 2, 0].map(u16::to_le_bytes);
    let buffer = gpu.buffer(glow::ELEMENT_ARRAY_BUFFER, indices.as_flattened())?;
    let buffer = HostBuffer::new(buffer, 6, BufferUsages::INDEX);
    let number = drawn_red(gpu, &pipeline, |encoder| {
        encoder.set_index_buffer(&buffer, IndexFormat::Uint16, 0, None)?;
        // SAFETY: the buffer outlives the pass, and no attribute is read.
        unsafe { encoder.draw_indexed(3, 1, 0, 0, 0) }
    })?;
    ensure!(number == 20, "the triangle shows {number}, not its first vertex's 20");
    Ok(None)
}

/// One pixel covers the whole texture, so each of four samples takes the smallest mip. In a loop,
/// some compilers take mip 0 instead.
fn sampling_loop(gpu: &mut Gpu) -> Result<Note> {
    let texture = gpu.texture(ColorFormat::Rgba8Unorm, [4, 4, 1], 3)?;
    for (mip, red) in [(0, 10), (1, 20), (2, 30)] {
        gpu.colour_pass(&texture, [mip, 0], red, |_| Ok(()))?;
    }
    let sum = sampled_red(gpu, "sample_in_loop", texture.view(&TextureViewDescriptor::default())?)?;
    ensure!(sum.abs_diff(120) <= 1, "four samples of 30 add up to {sum}");
    Ok(None)
}

/// GL binds only whole textures, unless it has texture views.
fn layer_view(gpu: &mut Gpu) -> Result<Note> {
    let texture = gpu.texture(ColorFormat::Rgba8Unorm, [4, 4, 3], 1)?;
    for (layer, red) in [(0, 10), (1, 20), (2, 30)] {
        gpu.colour_pass(&texture, [0, layer], red, |_| Ok(()))?;
    }
    let red = sampled_red(gpu, "sample_once", texture.view(&TextureViewDescriptor::image(0, 1))?)?;
    ensure!(red == 20, "the view shows {red}, not its layer's 20");
    Ok(None)
}

fn module() -> Result<ShaderModule> {
    Ok(ShaderModule::new(include_str!("checks.wgsl"), Features::empty())?)
}

fn stage<'a>(module: &'a ShaderModule, name: &'a str) -> ProgrammableStage<'a> {
    ProgrammableStage { entry_point: Some(name), ..module.into() }
}

/// What a cleared texel holds after a draw at each of `depths`, with the test `greater`.
fn greatest_depth(
    gpu: &mut Gpu,
    format: DepthStencilFormat,
    depth_bias: i32,
    depths: &[f64],
) -> Result<f32> {
    let (module, texture) = (module()?, gpu.texture(format, [1; 3], 1)?);
    let state = DepthStencilState {
        depth_write_enabled: Some(true),
        depth_compare: Some(CompareFunction::Greater),
        depth_bias,
        ..DepthStencilState::new(format)
    };
    let pipelines = depths.iter().map(|&z| {
        let vertex = ProgrammableStage { constants: &[("z", z)], ..stage(&module, "cover") };
        gpu.pipeline(&RenderPipelineDescriptor {
            depth_stencil: Some(state),
            ..RenderPipelineDescriptor::new(VertexState::new(vertex, &[]))
        })
    });
    let pipelines = pipelines.collect::<Result<Vec<_>>>()?;
    gpu.depth_pass(&texture, |encoder| {
        pipelines.iter().try_for_each(|pipeline| {
            encoder.set_pipeline(pipeline)?;
            // SAFETY: the draw reads no object.
            unsafe { encoder.draw(3, 1, 0, 0) }
        })
    })?;
    Ok(match gpu.read(&texture, Aspect::Depth)?[..] {
        [low, high] => f32::from(u16::from_le_bytes([low, high])) / 65535.0,
        ref float => f32::from_le_bytes(float.try_into()?),
    })
}

fn colour_pipeline(gpu: &mut Gpu, vertex: &str, fragment: &str) -> Result<RenderPipeline> {
    let (module, targets) = (module()?, [Some(ColorTargetState::new(ColorFormat::Rgba8Unorm))]);
    gpu.pipeline(&RenderPipelineDescriptor {
        fragment: Some(FragmentState::new(stage(&module, fragment), &targets)),
        ..RenderPipelineDescriptor::new(VertexState::new(stage(&module, vertex), &[]))
    })
}

/// The red that `draw` leaves in a black target of one pixel.
fn drawn_red(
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

/// The red that a fragment shader makes of `view`.
fn sampled_red(gpu: &mut Gpu, fragment: &str, view: TextureView) -> Result<u8> {
    let pipeline = colour_pipeline(gpu, "cover", fragment)?;
    let entries = [BindGroupEntry::new(0, view), BindGroupEntry::new(1, gpu.sampler()?)];
    let layout = pipeline.bind_group_layout(0).context("the shader has no bind group")?;
    let group = BindGroup::new(&layout, &entries)?;
    drawn_red(gpu, &pipeline, |encoder| {
        encoder.set_bind_group(0, &group, &[])?;
        // SAFETY: the objects of the bind group outlive the pass.
        unsafe { encoder.draw(3, 1, 0, 0) }
    })
}
