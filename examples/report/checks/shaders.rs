//! Shaders that a driver, or a browser's translation for one, has got wrong.

use anyhow::{Result, ensure};
use stencilblit::pipeline::{
    Adapter, BindGroupEntry, BufferUsages, ColorFormat, Features, FrontFace, HostBuffer,
    IndexFormat, PrimitiveState, PrimitiveTopology, RenderPipelineDescriptor, SamplerDescriptor,
    ShaderModule,
};
use stencilblit::{CompareFunction, DepthStencilFormat, glow};

use super::super::gpu::Gpu;
use super::Note;
use super::draw::{colour, drawn_red, module, shaded_red, triangle};

/// WebGPU takes a flat value from a triangle's first vertex, and GL from its last.
pub fn flat_value(gpu: &mut Gpu) -> Result<Note> {
    let pipeline = gpu.pipeline(&colour(&module()?, ["number_corners", "show_number"]))?;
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

pub fn sampling_loop(gpu: &mut Gpu) -> Result<Note> {
    four_samples(gpu, "sample_in_loop")
}

pub fn returning_loop(gpu: &mut Gpu) -> Result<Note> {
    four_samples(gpu, "sample_until_return")
}

/// One pixel covers the whole texture, so each of four samples takes the smallest mip. In a loop,
/// some compilers take mip 0 instead.
fn four_samples(gpu: &mut Gpu, fragment: &str) -> Result<Note> {
    let texture = gpu.texture(ColorFormat::Rgba8Unorm, [4, 4, 1], 3)?;
    for (mip, red) in [(0, 10), (1, 20), (2, 30)] {
        gpu.colour_pass(&texture, [mip, 0], red, |_| Ok(()))?;
    }
    let (view, sampler) = (texture.view(&Default::default())?, gpu.sampler(&Default::default())?);
    let entries = [BindGroupEntry::new(0, view), BindGroupEntry::new(1, sampler)];
    let sum = shaded_red(gpu, ["cover", fragment], &entries)?;
    ensure!(sum.abs_diff(120) <= 1, "four samples of 30 add up to {sum}");
    Ok(None)
}

/// Only mip 0 passes the comparison, and it is not the mip that derivatives would take.
pub fn depth_comparison(gpu: &mut Gpu) -> Result<Note> {
    let texture = gpu.texture(DepthStencilFormat::Depth32Float, [4, 4, 1], 3)?;
    for (mip, depth) in [(0, 0.75), (1, 0.25), (2, 0.25)] {
        gpu.depth_pass(&texture, [mip, 0], depth, |_| Ok(()))?;
    }
    let less = SamplerDescriptor { compare: Some(CompareFunction::Less), ..Default::default() };
    let (view, sampler) = (texture.view(&Default::default())?, gpu.sampler(&less)?);
    let entries = [BindGroupEntry::new(2, view), BindGroupEntry::new(3, sampler)];
    for (what, stages) in [
        ("textureSampleCompareLevel", ["cover", "compare_level"]),
        ("textureSampleCompareLevel in a vertex shader", ["compare_at_corners", "show_uv"]),
        ("textureGatherCompare", ["cover", "gather_compare"]),
    ] {
        let red = shaded_red(gpu, stages, &entries)?;
        ensure!(red == 255, "{what} gives {red}, not 255");
    }
    Ok(None)
}

pub fn array_in_struct(gpu: &mut Gpu) -> Result<Note> {
    let stored = shaded_red(gpu, ["cover", "store_in_member"], &[])?;
    ensure!(stored == 77, "a store of 77 at a varying index leaves {stored}");
    Ok(None)
}

/// Compilers lose the sign or the precision of a literal here.
pub fn bit_fields(gpu: &mut Gpu) -> Result<Note> {
    for (what, fragment) in [("extractBits", "extract_bits"), ("insertBits", "insert_bits")] {
        let right = shaded_red(gpu, ["cover", fragment], &[])?;
        ensure!(right == 4, "{what} gets {right} of 4 bytes right");
    }
    Ok(None)
}

/// A point faces the front, whatever `frontFace` says.
pub fn point_facing(gpu: &mut Gpu) -> Result<Note> {
    let (module, topology) = (module()?, PrimitiveTopology::PointList);
    for front_face in [FrontFace::Ccw, FrontFace::Cw] {
        let pipeline = gpu.pipeline(&RenderPipelineDescriptor {
            primitive: PrimitiveState { topology, front_face, ..Default::default() },
            ..colour(&module, ["centre", "show_facing"])
        })?;
        let red = drawn_red(gpu, &pipeline, triangle)?;
        ensure!(red != 0, "the point was not drawn");
        ensure!(red == 255, "with {front_face:?} in front, a point faces the back");
    }
    Ok(None)
}

/// In a browser the fragment's position takes up a variable too.
pub fn inter_stage_variables(gpu: &mut Gpu) -> Result<Note> {
    // SAFETY: the context is current while `gpu` exists.
    let offered = unsafe { Adapter::new(gpu.gl, gpu.platform, false) }?.limits;
    let count = offered.max_inter_stage_shader_variables;

    let each = |text: fn(u32) -> String| (0..count).map(text).collect::<String>();
    let members = each(|index| format!("@location({index}) v{index}: vec4f,"));
    let values = each(|index| format!("vec4f(0, 1, 2, {index} % 5) / 255,"));
    let sum = each(|index| format!(" + all.v{index}"));
    let wgsl = format!(
        "struct All {{ @builtin(position) position: vec4f, {members} }}
        @vertex fn give(@builtin(vertex_index) index: u32) -> All {{
            return All(vec4f(vec2f(vec2(index & 1, index >> 1)) * 4 - 1, 0, 1), {values});
        }}
        @fragment fn take(all: All) -> @location(0) vec4f {{
            return (all.position.xxxx - 0.5 {sum}).wzyx;
        }}"
    );
    let module = ShaderModule::new(&wgsl, Features::empty())?;
    let pipeline = gpu.pipeline(&colour(&module, ["give", "take"]))?;
    let (sum, expected) =
        (drawn_red(gpu, &pipeline, triangle)?, (0..count).map(|index| index % 5).sum::<u32>());
    ensure!(u32::from(sum) == expected, "{count} variables add up to {sum}, not {expected}");
    Ok(None)
}

/// Deleting a program while it links must raise no GL error, which would fail this check.
pub fn abandoned_pipeline(gpu: &mut Gpu) -> Result<Note> {
    let module = module()?;
    let translated = gpu.device.translator().translate(&colour(&module, ["centre", "show_uv"]))?;
    // SAFETY: the context is current while `gpu` exists.
    unsafe {
        drop(gpu.device.start_render_pipeline(gpu.gl, translated)?);
        gpu.device.trim(gpu.gl);
    }
    let red = shaded_red(gpu, ["cover", "show_uv"], &[])?;
    ensure!(red.abs_diff(128) <= 1, "the next pipeline draws {red}, not 128");
    Ok(None)
}
