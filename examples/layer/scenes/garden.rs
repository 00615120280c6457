//! A spiral of pillars at sunset, in four steps: a shadow map, a multisampled pass into two
//! targets, the mips of the second target, and a pass that adds them to the first as bloom.

use anyhow::Result;
use stencilblit::pipeline::*;
use stencilblit::{CompareFunction, DepthStencilFormat, DepthStencilState, Place};

use super::{ON_CANVAS, VERTICES, describe, floats, two_vectors};
use crate::webgpu::Resource::{self, Sampler, View};
use crate::webgpu::{
    BindGroup, ColorAttachment, CommandEncoder, DepthStencilAttachment, Device, RenderPass,
    RenderPipeline, TextureView,
};

pub const SIZE: [u32; 2] = [768, 432];
const COLOUR: ColorFormat = ColorFormat::Rgba8Unorm;
const DEPTH: DepthStencilFormat = DepthStencilFormat::Depth32Float;
const TARGETS: [Option<ColorTargetState>; 2] = [Some(ColorTargetState::new(COLOUR)); 2];
const SAMPLED: TextureUsages = TextureUsages::TEXTURE_BINDING.union(TextureUsages::COPY_DST);
const DRAWN: TextureUsages = TextureUsages::RENDER_ATTACHMENT.union(SAMPLED);
/// Where the sun's `View` is in the buffer that starts with the camera's.
const SUN: u32 = 256;
const INSTANCES: Option<VertexBufferLayout<'_>> = Some(VertexBufferLayout {
    array_stride: 32,
    step_mode: VertexStepMode::Instance,
    attributes: &two_vectors(2),
});

/// The corners and normals of a cube, four to a face.
fn cube() -> Vec<[f32; 8]> {
    let vertex = |index: usize| {
        let (axis, sign) = (index / 8, |bit: usize| if index & bit == 0 { -1.0 } else { 1.0 });
        let mut vertex = [0.0; 8];
        (vertex[axis], vertex[4 + axis]) = (sign(4), sign(4));
        (vertex[(axis + 1) % 3], vertex[(axis + 2) % 3]) = (sign(1) * sign(4), sign(2));
        vertex
    };
    (0..24).map(vertex).collect()
}

/// The floor, and pillars that follow the golden angle. Every sixth carries a lamp.
fn blocks() -> Vec<[f32; 8]> {
    let mut blocks = vec![[0.0, -0.5, 0.0, 0.0, 60.0, 0.5, 60.0, 0.0]];
    for index in 0..40_u8 {
        let (angle, radius) = (f32::from(index) * 2.4, f32::from(index).sqrt() * 1.15);
        let (x, z, half) = (radius * angle.cos(), radius * angle.sin(), 2.0 / (1.0 + radius * 0.6));
        blocks.push([x, half, z, angle, 0.36, half, 0.36, f32::from(1 + index % 2)]);
        if index % 6 == 0 {
            blocks.push([x, half * 2.0 + 0.35, z, angle + 0.8, 0.18, 0.18, 0.18, 3.0]);
        }
    }
    blocks
}

/// A texel of the tiles, two kinds of brick, or the lamp, on a grid of 64 by 64.
fn material([x, y, layer]: [u32; 3]) -> [u32; 3] {
    let is_mortar = y % 8 == 0 || (x + y / 8 * 8) % 16 == 0;
    match layer {
        0 if (x / 32 + y / 32) % 2 == 0 => [190, 176, 156],
        0 => [150, 144, 140],
        1 | 2 if is_mortar => [170, 156, 140],
        1 => [196, 104, 76],
        2 => [84, 146, 156],
        _ => [255, 190, 90],
    }
}

/// A texel of the sky, on a grid of 64 by 64. The faces 2 and 3 are up and down.
fn sky([_, y, face]: [u32; 3]) -> [u32; 3] {
    let height = if face == 2 { 12 } else { 32_u32.saturating_sub(y).min(12) };
    [250 - height * 14, 190 - height * 7, 150 + height * 3]
}

/// A texture of 64 by 64 with all its mips, each texel the mean of those that it covers.
fn paint(
    device: &mut Device,
    (dimension, layers): (TextureViewDimension, u32),
    texel: fn([u32; 3]) -> [u32; 3],
) -> Result<TextureView> {
    let flat = TextureDescriptor::new(COLOUR, [64, 64, layers], SAMPLED);
    let texture = device.create_texture(TextureDescriptor { mips: 7, dimension, ..flat })?;
    for mip in 0..7 {
        let side = 64 >> mip;
        let mut sums = vec![[0, 0, 0, 255 << (2 * mip)]; (side * side * layers) as usize];
        for [x, y, layer] in (0..4096 * layers).map(|at| [at % 64, at / 64 % 64, at / 4096]) {
            let sum = &mut sums[((layer * side + (y >> mip)) * side + (x >> mip)) as usize];
            sum.iter_mut().zip(texel([x, y, layer])).for_each(|(sum, value)| *sum += value);
        }
        let means = sums.as_flattened().iter().map(|sum| u8::try_from(sum >> (2 * mip)));
        let bytes = means.collect::<Result<Vec<_>, _>>()?;
        let (place, rows) =
            (Place { mip, ..Place::default() }, stencilblit::Layout::new(side * 4, side));
        device.queue().write_texture((&texture, place), (&bytes, rows), [side, side, layers])?;
    }
    Ok(texture.view())
}

/// With reversed Z the nearer depth is the greater, and a bias away from the light is negative.
fn reversed_z(depth_bias_slope_scale: f32) -> Option<DepthStencilState> {
    Some(DepthStencilState {
        depth_write_enabled: Some(true),
        depth_compare: Some(CompareFunction::GreaterEqual),
        depth_bias_slope_scale,
        ..DepthStencilState::new(DEPTH)
    })
}

fn farthest(view: TextureView) -> Option<DepthStencilAttachment> {
    Some(DepthStencilAttachment { view, depth: Some(Operations::clear(0.0)), stencil: None })
}

fn layout(device: &Device, types: &[BindingType]) -> Result<BindGroupLayout> {
    let visibility = ShaderStages::VERTEX | ShaderStages::FRAGMENT;
    let entry = |(binding, &resource)| BindGroupLayoutEntry { binding, visibility, resource };
    device.create_bind_group_layout(&(0..).zip(types).map(entry).collect::<Vec<_>>())
}

/// Records the shadow map and the multisampled pass, which resolves into `resolved`.
fn draw_blocks(
    device: &mut Device,
    module: &ShaderModule,
    encoder: &mut CommandEncoder,
    resolved: [TextureView; 2],
) -> Result<()> {
    let views = floats(device, BufferUsages::UNIFORM | BufferUsages::COPY_DST, &[0.0; 72])?;
    let [camera, sun] = [[8.5, 4.6, 10.5, 0.0, 1.35, 2.4_f32], [-19.0, 12.0, 14.0, 0.0, 2.2, 3.0]];
    device.queue().write_buffer(&views, 0, bytemuck::cast_slice(&camera))?;
    device.queue().write_buffer(&views, SUN.into(), bytemuck::cast_slice(&sun))?;
    let ty = BufferBindingType::Uniform;
    let dynamic = BindingType::Buffer { ty, has_dynamic_offset: true, min_binding_size: 32 };
    let view_layout = layout(device, &[dynamic])?;
    let view =
        device.create_bind_group(&view_layout, &[(0, Resource::BufferRange(&views, 0, 32))])?;

    let shadow_map =
        device.create_texture(TextureDescriptor::new(DEPTH, [1024, 1024, 1], DRAWN))?.view();
    let smooth = SamplerDescriptor::with_filter(FilterMode::Linear);
    let test = SamplerDescriptor { compare: Some(CompareFunction::GreaterEqual), ..smooth };
    let tiling = SamplerDescriptor { address_modes: [AddressMode::Repeat; 3], ..smooth };
    let texture = |sample_type, view_dimension| BindingType::Texture {
        sample_type,
        view_dimension,
        multisampled: false,
    };
    let (array, cube_map) = (TextureViewDimension::D2Array, TextureViewDimension::Cube);
    let world_layout = layout(
        device,
        &[
            BindingType::UNIFORM_BUFFER,
            texture(TextureSampleType::Depth, TextureViewDimension::D2),
            BindingType::Sampler(SamplerBindingType::Comparison),
            texture(TextureSampleType::Float, array),
            texture(TextureSampleType::Float, cube_map),
            BindingType::SAMPLER,
        ],
    )?;
    let (test, tiling) = (device.create_sampler(test)?, device.create_sampler(tiling)?);
    let materials = paint(device, (array, 4), material)?;
    let sky_box = paint(device, (cube_map, 6), sky)?;
    let entries = [
        (0, Resource::BufferRange(&views, SUN.into(), 32)),
        (1, View(&shadow_map)),
        (2, Sampler(&test)),
        (3, View(&materials)),
        (4, View(&sky_box)),
        (5, Sampler(&tiling)),
    ];
    let world = device.create_bind_group(&world_layout, &entries)?;

    let groups = [view_layout.entries(), world_layout.entries()];
    let lit = RenderPipelineDescriptor {
        layout: Layout::Explicit(&groups),
        primitive: PrimitiveState { cull_mode: CullMode::Back, ..Default::default() },
        depth_stencil: reversed_z(0.0),
        multisample: MultisampleState { count: 4, ..Default::default() },
        ..describe(module, ("block", &[VERTICES, INSTANCES]), ("lit", &TARGETS))
    };
    let RenderPipelineDescriptor { vertex, fragment, .. } =
        describe(module, ("cover", &[]), ("sky", &TARGETS));
    let backdrop =
        RenderPipelineDescriptor { vertex, fragment, primitive: Default::default(), ..lit };
    let shadow = RenderPipelineDescriptor {
        layout: Layout::Explicit(&groups[..1]),
        fragment: None,
        depth_stencil: reversed_z(-2.0),
        multisample: MultisampleState::default(),
        ..lit
    };

    let faces = (0..6).flat_map(|face| [0_u16, 1, 2, 2, 1, 3].map(|corner| face * 4 + corner));
    let faces: Vec<_> = faces.collect();
    let indices = device.create_buffer(BufferUsages::INDEX, bytemuck::cast_slice(&faces))?;
    let vertices = floats(device, BufferUsages::VERTEX, cube().as_flattened())?;
    let instances = floats(device, BufferUsages::VERTEX, blocks().as_flattened())?;
    let count = blocks().len().try_into()?;
    let draw = |pass: &mut RenderPass<'_>, pipeline: RenderPipeline, view_offset, first_block| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &view, &[view_offset]);
        pass.set_vertex_buffer(0, &vertices, 0, None);
        pass.set_vertex_buffer(1, &instances, 0, None);
        pass.set_index_buffer(&indices, IndexFormat::Uint16, 0, None);
        // SAFETY: the indices end at 23, and the cube has 24 vertices.
        unsafe { pass.draw_indexed(0..36, 0, first_block..count) };
    };

    // The floor casts no shadow.
    let mut pass = encoder.begin_render_pass(&[], farthest(shadow_map));
    draw(&mut pass, device.create_render_pipeline(&shadow)?, SUN, 1);
    pass.end()?;

    let mut multisampled = |format: TextureFormat| {
        let one =
            TextureDescriptor::new(format, [SIZE[0], SIZE[1], 1], TextureUsages::RENDER_ATTACHMENT);
        device.create_texture(TextureDescriptor { samples: 4, ..one }).map(|each| each.view())
    };
    let mut targets = Vec::new();
    for resolve_target in resolved.map(Some) {
        let cleared = ColorAttachment::cleared(multisampled(COLOUR.into())?, [0.0; 4]);
        // Only the resolved image is needed, so a tiling GPU never writes the samples to memory.
        let operations = Operations { store: StoreOp::Discard, ..cleared.operations };
        targets.push(Some(ColorAttachment { resolve_target, operations, ..cleared }));
    }
    let mut pass = encoder.begin_render_pass(&targets, farthest(multisampled(DEPTH.into())?));
    pass.set_bind_group(1, &world, &[]);
    draw(&mut pass, device.create_render_pipeline(&lit)?, 0, 0);
    pass.set_pipeline(&device.create_render_pipeline(&backdrop)?);
    pass.draw(0..3, 0..1);
    pass.end()
}

fn cover(
    encoder: &mut CommandEncoder,
    target: TextureView,
    pipeline: &RenderPipeline,
    group: BindGroup,
) -> Result<()> {
    let mut pass =
        encoder.begin_render_pass(&[Some(ColorAttachment::cleared(target, [0.0; 4]))], None);
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, &group, &[]);
    pass.draw(0..3, 0..1);
    pass.end()
}

pub fn draw(device: &mut Device, module: &ShaderModule, canvas: TextureView) -> Result<()> {
    let descriptor = TextureDescriptor::new(COLOUR, [SIZE[0], SIZE[1], 1], DRAWN);
    let colour = device.create_texture(descriptor)?.view();
    let glow = device.create_texture(TextureDescriptor { mips: 5, ..descriptor })?;
    let glow_mip = |mip| glow.create_view(TextureViewDescriptor::image(mip, 0));
    let mut encoder = device.create_command_encoder();
    draw_blocks(device, module, &mut encoder, [colour.clone(), glow_mip(0)?])?;

    let clamping = device.create_sampler(SamplerDescriptor::with_filter(FilterMode::Linear))?;
    let shrink = describe(module, ("cover", &[]), ("shrink", &TARGETS[..1]));
    let shrink = device.create_render_pipeline(&shrink)?;
    for mip in 1..5 {
        let larger = glow_mip(mip - 1)?;
        let entries = [(1, View(&larger)), (2, Sampler(&clamping))];
        let group = device.create_bind_group(&shrink.bind_group_layout(0)?, &entries)?;
        cover(&mut encoder, glow_mip(mip)?, &shrink, group)?;
    }

    let compose = describe(module, ("cover", &[]), ("compose", ON_CANVAS));
    let compose = device.create_render_pipeline(&compose)?;
    let small_mips =
        glow.create_view(TextureViewDescriptor { base_mip: 2, ..Default::default() })?;
    let bloom = floats(device, BufferUsages::UNIFORM, &[0.45])?;
    let entries = [
        (1, View(&colour)),
        (2, Sampler(&clamping)),
        (3, View(&small_mips)),
        (4, Resource::Buffer(&bloom)),
    ];
    let group = device.create_bind_group(&compose.bind_group_layout(0)?, &entries)?;
    cover(&mut encoder, canvas, &compose, group)?;
    device.queue().submit([encoder.finish()])
}
