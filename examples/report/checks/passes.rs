//! Attachments, the depth test, and views of part of a texture.

use anyhow::{Result, ensure};
use stencilblit::pipeline::{
    BindGroupEntry, ColorAttachment, ColorFormat, HostTexture, LoadOp, Operations,
    ProgrammableStage, RenderPassDescriptor, RenderPipelineDescriptor, SamplerDescriptor, StoreOp,
    TextureDescriptor, TextureUsages, TextureViewDescriptor, TextureViewDimension, VertexState,
};
use stencilblit::{Aspect, DepthStencilFormat, DepthStencilState};

use super::super::gpu::Gpu;
use super::Note;
use super::draw::{greater, module, shaded_red, stage, triangle};

/// Browsers zero a whole mip once any of its layers has been invalidated.
pub fn colour_layers(gpu: &mut Gpu) -> Result<Note> {
    use TextureViewDimension::{D2Array, D3};
    for dimension in [D2Array, D3] {
        let usage = TextureUsages::RENDER_ATTACHMENT;
        let plain = TextureDescriptor::new(ColorFormat::Rgba8Unorm, [4, 4, 2], usage);
        let texture = gpu.create_texture(&TextureDescriptor { dimension, ..plain })?;
        for (layer, red, store) in
            [(0, 1.0, StoreOp::Store), (1, 0.5, StoreOp::Store), (1, 0.5, StoreOp::Discard)]
        {
            let depth_slice = (dimension == D3).then_some(layer);
            let view =
                depth_slice.map_or(TextureViewDescriptor::image(0, layer), |_| Default::default());
            let operations = Operations { load: LoadOp::Clear([red; 4]), store };
            let attachment = ColorAttachment::new(texture.view(&view)?, operations);
            let color_attachments = vec![Some(ColorAttachment { depth_slice, ..attachment })];
            gpu.pass(RenderPassDescriptor { color_attachments, ..Default::default() }, |_| Ok(()))?;
            let red = gpu.red(&texture)?;
            ensure!(
                red == 255,
                "after a pass on layer {layer} of a {dimension:?} texture, layer 0 has {red}, not 255"
            );
        }
    }
    Ok(None)
}

/// The same, as it happens to the cascades of a shadow map.
pub fn depth_layers(gpu: &mut Gpu) -> Result<Note> {
    let texture = gpu.texture(DepthStencilFormat::Depth32Float, [4, 4, 2], 1)?;
    for (layer, depth) in [(0, 0.25), (1, 0.5)] {
        gpu.depth_pass(&texture, [0, layer], depth, |_| Ok(()))?;
    }
    let depth = first_depth(gpu, &texture)?;
    ensure!(depth == 0.25, "after a pass on layer 1, layer 0 has {depth}, not 0.25");
    Ok(None)
}

/// A unit of bias is 2^-16 on 16 bits, and 2^-25 on a float of 0.25.
pub fn depth_bias(gpu: &mut Gpu) -> Result<Note> {
    use DepthStencilFormat::{Depth16Unorm, Depth32Float};
    for (format, bias) in [(Depth16Unorm, 1 << 14), (Depth32Float, 1 << 23)] {
        let depth = greatest_depth(gpu, format, bias, &[0.25])?;
        let name = format.name();
        ensure!((depth - 0.5).abs() < 0.01, "a bias of {bias} moved {name} to {depth}, not to 0.5");
    }
    Ok(None)
}

/// With reversed Z, distant things lie at depths near 0, which a float keeps apart.
pub fn reversed_z(gpu: &mut Gpu) -> Result<Note> {
    let format = DepthStencilFormat::Depth32Float;
    let near = greatest_depth(gpu, format, 0, &[0.125, 0.375, 0.25])?;
    ensure!((near - 0.375).abs() < 1e-6, "the greatest depth is {near}, not 0.375");
    let far = greatest_depth(gpu, format, 0, &[1e-9, 3e-9, 2e-9])?;
    ensure!(far < 1e-6, "the greatest depth is {far}, not 3e-9");
    let is_rounded = (far - 3e-9).abs() > 1e-12;
    Ok(is_rounded.then_some("Depths near 0 are rounded, as GL does without clip control."))
}

/// GL binds only whole textures, unless it has texture views.
pub fn layer_view(gpu: &mut Gpu) -> Result<Note> {
    let texture = gpu.texture(ColorFormat::Rgba8Unorm, [4, 4, 3], 1)?;
    for (layer, red) in [(0, 10), (1, 20), (2, 30)] {
        gpu.colour_pass(&texture, [0, layer], red, |_| Ok(()))?;
    }
    let red = first_red(gpu, &texture, TextureViewDescriptor::image(0, 1))?;
    ensure!(red == 20, "the view shows {red}, not its layer's 20");
    Ok(None)
}

/// Direct3D can lose the uploaded texels once a view starts at a mip whose size was rounded down.
pub fn odd_mips(gpu: &mut Gpu) -> Result<Note> {
    let texture = gpu.texture(ColorFormat::Rgba8Unorm, [5, 5, 1], 3)?;
    let mips = [(1, 20), (0, 10), (2, 30)];
    mips.into_iter().try_for_each(|(mip, red)| gpu.upload(&texture, mip, red))?;
    for (base_mip, expected) in mips {
        let red =
            first_red(gpu, &texture, TextureViewDescriptor { base_mip, ..Default::default() })?;
        ensure!(red == expected, "a view from mip {base_mip} shows {red}, not {expected}");
    }
    Ok(None)
}

/// The red that a shader samples from the first mip of a view.
fn first_red(gpu: &mut Gpu, texture: &HostTexture, view: TextureViewDescriptor) -> Result<u8> {
    let sampler = gpu.sampler(&SamplerDescriptor::default())?;
    let entries = [BindGroupEntry::new(0, texture.view(&view)?), BindGroupEntry::new(1, sampler)];
    shaded_red(gpu, ["cover", "sample_once"], &entries)
}

fn first_depth(gpu: &mut Gpu, texture: &HostTexture) -> Result<f32> {
    Ok(match gpu.read_part(texture, Aspect::Depth.into(), [1, 1])?[..] {
        [low, high] => f32::from(u16::from_le_bytes([low, high])) / 65535.0,
        ref float => f32::from_le_bytes(float.try_into()?),
    })
}

/// What a cleared texel holds after a draw at each of `depths`, with the test `greater`.
fn greatest_depth(
    gpu: &mut Gpu,
    format: DepthStencilFormat,
    depth_bias: i32,
    depths: &[f64],
) -> Result<f32> {
    let (module, texture) = (module()?, gpu.texture(format, [1; 3], 1)?);
    let state = DepthStencilState { depth_bias, ..greater(format) };
    let pipelines = depths.iter().map(|&z| {
        let vertex = ProgrammableStage { constants: &[("z", z)], ..stage(&module, "cover") };
        gpu.pipeline(&RenderPipelineDescriptor {
            depth_stencil: Some(state),
            ..RenderPipelineDescriptor::new(VertexState::new(vertex, &[]))
        })
    });
    let pipelines = pipelines.collect::<Result<Vec<_>>>()?;
    gpu.depth_pass(&texture, [0, 0], 0.0, |encoder| {
        pipelines.iter().try_for_each(|pipeline| {
            encoder.set_pipeline(pipeline)?;
            triangle(encoder)
        })
    })?;
    first_depth(gpu, &texture)
}
