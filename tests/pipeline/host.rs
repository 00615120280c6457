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

/// An 8-bit RGBA texture or array as `glTexImage*` makes it, with GL's default maximum level.
pub fn mutable(rig: &Rig<'_>, descriptor: TextureDescriptor) -> HostTexture {
    let (gl, target, internal) = (rig.gl, descriptor.gl_target(), harness::int(glow::RGBA8));
    let (format, ty) = (glow::RGBA, glow::UNSIGNED_BYTE);
    unsafe {
        let raw = gl.create_texture().unwrap();
        gl.bind_texture(target, Some(raw));
        for mip in 0..descriptor.mips {
            let ([w, h, layers], none) =
                (descriptor.mip_size(mip).map(harness::int), PixelUnpackData::Slice(None));
            let mip = harness::int(mip);
            match target {
                glow::TEXTURE_2D => {
                    gl.tex_image_2d(target, mip, internal, w, h, 0, format, ty, none)
                }
                _ => gl.tex_image_3d(target, mip, internal, w, h, layers, 0, format, ty, none),
            }
        }
        HostTexture { raw: stencilblit::Texture::Texture(raw), descriptor }
    }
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
    let made = texture(rig, TextureDescriptor { mips, ..row });
    fill(rig, made, |[.., mip]| texels[mip as usize].to_vec());
    made
}

/// Gives each texel the bytes that `texel` has for its x, y, layer and mip.
pub fn fill(rig: &Rig<'_>, texture: HostTexture, texel: impl Fn([u32; 4]) -> Vec<u8>) {
    let (gl, descriptor, target) = (rig.gl, texture.descriptor, texture.descriptor.gl_target());
    let (stencilblit::Texture::Texture(raw), TextureFormat::Color(format)) =
        (texture.raw, descriptor.format)
    else {
        unreachable!()
    };
    let [format, ty] = format.gl_transfer();
    unsafe {
        gl.bind_texture(target, Some(raw));
        gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
        for (mip, layer) in images(&descriptor) {
            let [width, height, _] = descriptor.mip_size(mip);
            let texels = (0..width * height).map(|at| texel([at % width, at / width, layer, mip]));
            let bytes: Vec<_> = texels.flatten().collect();
            let data = PixelUnpackData::Slice(Some(&bytes));
            let [mip, z, w, h] = [mip, layer, width, height].map(harness::int);
            match target {
                glow::TEXTURE_2D => gl.tex_sub_image_2d(target, mip, 0, 0, w, h, format, ty, data),
                glow::TEXTURE_CUBE_MAP => {
                    let face = glow::TEXTURE_CUBE_MAP_POSITIVE_X + layer;
                    gl.tex_sub_image_2d(face, mip, 0, 0, w, h, format, ty, data)
                }
                _ => gl.tex_sub_image_3d(target, mip, 0, 0, z, w, h, 1, format, ty, data),
            }
        }
    }
}

/// Each mip, with each of its layers or slices.
pub fn images(texture: &TextureDescriptor) -> Vec<(u32, u32)> {
    let layers = |mip| (0..texture.mip_size(mip)[2]).map(move |layer| (mip, layer));
    (0..texture.mips).flat_map(layers).collect()
}

/// Tells every texel of a small texture from the others.
pub fn label([x, y, layer, mip]: [u32; 4]) -> Pixel {
    [x + 16 * y, 10 + layer, 20 + mip, 255].map(|each| each.try_into().unwrap())
}

/// A texture of four bytes a texel, each of which holds its [`label`].
pub fn labelled(rig: &Rig<'_>, descriptor: TextureDescriptor) -> HostTexture {
    let made = texture(rig, descriptor);
    fill(rig, made, |at| label(at).to_vec());
    made
}

/// The bytes of one image of an 8-bit RGBA texture, read with raw GL.
pub fn read(rig: &Rig<'_>, texture: HostTexture, mip: u32, layer: u32) -> Vec<Pixel> {
    let (gl, side, point) = (rig.gl, glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0);
    let [width, height, _] = texture.descriptor.mip_size(mip);
    let mut pixels = vec![[0; 4]; (width * height) as usize];
    let [level, z, width, height] = [mip, layer, width, height].map(harness::int);
    unsafe {
        let framebuffer = gl.create_framebuffer().unwrap();
        gl.bind_framebuffer(side, Some(framebuffer));
        match (texture.raw, texture.descriptor.dimension) {
            (stencilblit::Texture::Texture(raw), TextureViewDimension::D3) => {
                gl.framebuffer_texture_layer(side, point, Some(raw), level, z)
            }
            _ => {
                texture.view(&TextureViewDescriptor::image(mip, layer)).unwrap().attach(gl, side, 0)
            }
        }
        let data = glow::PixelPackData::Slice(Some(pixels.as_flattened_mut()));
        gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, data);
        gl.delete_framebuffer(framebuffer);
        assert_eq!(gl.get_error(), glow::NO_ERROR);
    }
    pixels
}

pub fn image(texture: HostTexture, mip: u32, layer: u32) -> TextureView {
    texture.view(&TextureViewDescriptor::image(mip, layer)).unwrap()
}

/// One layer of one mip, or one slice of a volume, in `format`.
pub fn attachment(
    texture: HostTexture,
    [mip, layer]: [u32; 2],
    format: ColorFormat,
    operations: Operations<[f64; 4]>,
) -> ColorAttachment {
    let is_3d = texture.descriptor.dimension == TextureViewDimension::D3;
    let flat = TextureViewDescriptor {
        format: Some(format.into()),
        ..TextureViewDescriptor::image(mip, layer)
    };
    let seen =
        if is_3d { TextureViewDescriptor { dimension: None, base_layer: 0, ..flat } } else { flat };
    let plain = ColorAttachment::new(texture.view(&seen).unwrap(), operations);
    ColorAttachment { depth_slice: is_3d.then_some(layer), ..plain }
}

/// Runs a pass with no draws.
pub fn run_empty(rig: &mut Rig<'_>, descriptor: RenderPassDescriptor) {
    run(rig, descriptor, |_| Ok(())).unwrap();
}

pub fn pass(
    colors: impl IntoIterator<Item = ColorAttachment>,
    depth_stencil_attachment: Option<DepthStencilAttachment>,
) -> RenderPassDescriptor {
    let color_attachments = colors.into_iter().map(Some).collect();
    RenderPassDescriptor { color_attachments, depth_stencil_attachment }
}

/// Runs a valid pass, and ends it whatever `commands` return.
pub fn run(
    rig: &mut Rig<'_>,
    descriptor: RenderPassDescriptor,
    commands: impl FnOnce(&mut RenderPassEncoder<'_>) -> Result<(), DrawError>,
) -> Result<(), DrawError> {
    let pass = RenderPass::new(descriptor, &Limits::default()).unwrap();
    let mut encoder = unsafe { rig.device.begin_render_pass(rig.gl, &pass) }?;
    let outcome = commands(&mut encoder);
    unsafe { encoder.end() }.and(outcome)
}

/// One triangle, with `resources` as group 0 unless there are none.
pub fn triangle(
    encoder: &mut RenderPassEncoder<'_>,
    pipeline: &RenderPipeline,
    resources: &[BindingResource],
) -> Result<(), DrawError> {
    encoder.set_pipeline(pipeline)?;
    if !resources.is_empty() {
        encoder.set_bind_group(0, &group(pipeline, 0, resources), &[])?;
    }
    unsafe { encoder.draw(3, 1, 0, 0) }
}

/// The usages of an engine's ordinary texture.
pub const ORDINARY: TextureUsages = TextureUsages::all().difference(TextureUsages::STORAGE_BINDING);

pub fn view(texture: HostTexture, view: impl Into<TextureViewDescriptor>) -> BindingResource {
    texture.view(&view.into()).unwrap().into()
}

/// The group `index` of `pipeline`, with a resource for each entry in order.
pub fn group(pipeline: &RenderPipeline, index: u32, resources: &[BindingResource]) -> BindGroup {
    filled(&pipeline.bind_group_layout(index).unwrap(), resources)
}

/// The same from a layout.
pub fn filled(layout: &BindGroupLayout, resources: &[BindingResource]) -> BindGroup {
    let entries = layout.entries().iter().zip(resources);
    let entries = entries.map(|(entry, each)| BindGroupEntry::new(entry.binding, each.clone()));
    BindGroup::new(layout, &entries.collect::<Vec<_>>()).unwrap()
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

/// Puts each of `declarations` in group 0, numbered from 0.
pub fn declared(declarations: &[&str]) -> String {
    let declare = |(index, each)| format!("@group(0) @binding({index}) var{each};");
    declarations.iter().enumerate().map(declare).collect()
}

/// Covers the viewport with `colour`, which may read what is [`declared`].
pub fn painting(declarations: &[&str], colour: &str) -> String {
    let declarations = declared(declarations);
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

/// Whether the context has it, whatever the device may use.
pub fn context_has(rig: &Rig<'_>, extension: &str) -> bool {
    !rig.gl.version().is_embedded || rig.gl.supported_extensions().contains(extension)
}

/// Covers the viewport with the white of a triangle's first vertex, if its index is a multiple of
/// three. The others are black, so the draw is rotated wherever GL takes the last.
#[cfg(not(target_family = "wasm"))]
pub fn flat_white() -> String {
    format!(
        "{COVER} struct Out {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat) corner: u32 }}
        @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {{ return Out(cover(index % 3), index % 3); }}
        @fragment fn fs(out: Out) -> @location(0) vec4f {{ return vec4(f32(out.corner == 0)); }}"
    )
}

#[cfg(not(target_family = "wasm"))]
pub fn index_buffer(rig: &Rig<'_>, indices: &[u16]) -> HostBuffer {
    let BufferRange { buffer, size, .. } =
        canvas::index_buffer(rig.gl, bytemuck::cast_slice(indices));
    HostBuffer::new(buffer, size, BufferUsages::INDEX)
}
