//! A host's objects and bind groups, in few words.

use harness::pipeline::canvas::{self, Pixel};
use harness::pipeline::*;
use stencilblit::glow::{self, HasContext, PixelUnpackData};
use stencilblit::pipeline::*;

/// A buffer of exactly these bytes, with every usage.
pub fn buffer<T: bytemuck::Pod>(rig: &Rig<'_>, values: &[T]) -> HostBuffer {
    let BufferRange { buffer, size, .. } = canvas::buffer(rig.gl, bytemuck::cast_slice(values));
    HostBuffer::new(buffer, size, BufferUsages::all())
}

pub fn part(buffer: HostBuffer, offset: u64, size: u64) -> BindingResource {
    BindingResource::Buffer { buffer, offset, size }
}

/// Each 256 bytes start with four bytes of their own number, from 1. It ends with the last of those.
pub fn numbered(rig: &Rig<'_>, count: u8) -> HostBuffer {
    let bytes: Vec<_> = (1..=count).flat_map(|number| [number; 256]).collect();
    buffer(rig, &bytes[..bytes.len() - 252])
}

pub fn texture(rig: &Rig<'_>, descriptor: TextureDescriptor) -> HostTexture {
    unsafe { rig.device.create_texture(rig.gl, &descriptor) }.unwrap()
}

/// A 2D texture of one row, in which each mip is filled with the next of `texels`.
pub fn mipmapped(
    rig: &Rig<'_>,
    format: ColorFormat,
    usage: TextureUsages,
    texels: &[&[u8]],
) -> HostTexture {
    let mips = u32::try_from(texels.len()).unwrap();
    let row = TextureDescriptor::new(format, [1 << (mips - 1), 1, 1], usage);
    let (made, [format, ty]) =
        (texture(rig, TextureDescriptor { mips, ..row }), format.gl_transfer());
    let stencilblit::Texture::Texture(raw) = made.raw else { unreachable!() };
    unsafe {
        rig.gl.bind_texture(glow::TEXTURE_2D, Some(raw));
        for (mip, texel) in (0..).zip(texels) {
            let width = (1_usize << (mips - 1)) >> mip;
            let bytes = texel.repeat(width);
            let (width, data) = (harness::int(width), PixelUnpackData::Slice(Some(&bytes)));
            rig.gl.tex_sub_image_2d(glow::TEXTURE_2D, mip, 0, 0, width, 1, format, ty, data);
        }
    }
    made
}

pub fn view(texture: HostTexture, view: impl Into<TextureViewDescriptor>) -> BindingResource {
    texture.view(&view.into()).unwrap().into()
}

/// The group `index` of `pipeline`, with a resource for each entry in order.
pub fn group(pipeline: &RenderPipeline, index: u32, resources: &[BindingResource]) -> BindGroup {
    let layout = pipeline.bind_group_layout(index).unwrap();
    let entries = layout.entries().iter().zip(resources);
    let entries = entries.map(|(entry, each)| BindGroupEntry::new(entry.binding, each.clone()));
    BindGroup::new(&layout, &entries.collect::<Vec<_>>()).unwrap()
}

/// One draw: its pipeline, its group 0 and that group's dynamic offsets.
pub type Draw<'a> = (&'a RenderPipeline, &'a BindGroup, &'a [u32]);

/// The colour that each draw leaves. They share one encoder.
pub fn colours(rig: &mut Rig<'_>, draws: &[Draw<'_>]) -> Result<Vec<Pixel>, DrawError> {
    let (gl, canvas) = (rig.gl, rig.canvas(harness::int(draws.len())));
    rig.encode(draws[0].0, |encoder| {
        for (x, &(pipeline, group, offsets)) in (0..).zip(draws) {
            encoder.set_pipeline(pipeline);
            encoder.set_bind_group(0, group, offsets)?;
            unsafe {
                gl.viewport(x, 0, 1, 1);
                encoder.draw(3, 1, 0, 0)?;
            }
        }
        Ok(())
    })?;
    Ok(canvas.colours(0)[..draws.len()].to_vec())
}

/// The colour that one draw leaves with `resources` as its group 0.
pub fn colour(
    rig: &mut Rig<'_>,
    pipeline: &RenderPipeline,
    resources: &[BindingResource],
) -> Result<Pixel, DrawError> {
    Ok(colours(rig, &[(pipeline, &group(pipeline, 0, resources), &[])])?[0])
}

/// Covers the viewport with `colour`, which may read `declarations`. Each of those is in group 0,
/// and they are numbered from 0.
pub fn painting(declarations: &[&str], colour: &str) -> String {
    let declare = |(index, each)| format!("@group(0) @binding({index}) var{each};");
    let declarations: String = declarations.iter().enumerate().map(declare).collect();
    covering(&format!(
        "{declarations} @fragment fn fs() -> @location(0) vec4f {{ return {colour}; }}"
    ))
}

#[track_caller]
pub fn assert_unsupported<T: std::fmt::Debug>(outcome: Result<T, DrawError>, words: &str) {
    match outcome {
        Err(DrawError::Unsupported(error)) if error.to_string().contains(words) => {}
        other => panic!("expected a refusal that names {words}, not {other:?}"),
    }
}
