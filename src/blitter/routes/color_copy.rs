//! Copies a box of colour between two textures whose formats differ at most in sRGB.

use super::{blit, copy_image};
use crate::blitter::error::{Result, Unsupported};
use crate::blitter::run::{CopyFn, pieces};
use crate::gl::extensions::COPY_IMAGE;
use crate::gl::record::transfer::{self, Destination, Pixel};
use crate::gl::record::{Recorder, Sink, Slot, Source, attach, buffers, capture, reuse};
use crate::gl::{Driver, Features, State, Texture};
use crate::shaders::{self, Shader};
use crate::webgpu::copy::{Region, Rows};
use crate::webgpu::formats::{Encoding, Shape};
use crate::{ColorFormat, TextureCopy, TextureViewDimension};

pub fn route(driver: &Driver, copy: &TextureCopy) -> Result<CopyFn, Unsupported> {
    let (from, format) = (copy.source.texture, color_of(&copy.source)?);
    let can_attach = format.is_renderable(crate::webgpu::Features::all())
        && driver.check_attachment(format, 1).is_ok();
    // That call wants a complete texture, which the route sees to.
    let can_copy = driver.has(COPY_IMAGE);
    // A blit decodes sRGB and encodes it again, which is needless work. Otherwise phones do it on the
    // GPU more often than the other.
    let is_srgb = format != format.without_srgb();
    let blits = can_attach && from.samples == 1 && from.format == copy.destination.texture.format;
    match () {
        () if blits && !(is_srgb && can_copy) => Ok(blit::copy),
        () if can_copy => Ok(copy_image::copy),
        () if from.samples == 1 && can_attach => Ok(read_and_upload),
        () if from.samples == 1 => words_shader(from.dimension).map(|_| capture_and_upload as _),
        () => Err(Unsupported::Missing(Features::COPY_IMAGE)),
    }
}

fn color_of(region: &Region) -> Result<ColorFormat, Unsupported> {
    region.texture.format.color().ok_or(Unsupported::Format(region.texture.format))
}

/// Neither `glReadPixels` nor an upload converts to or from sRGB.
fn read_and_upload(
    recorder: &mut Recorder,
    copy: &TextureCopy,
    from: Texture,
    to: Texture,
) -> Result {
    let pixel = Pixel::color(color_of(&copy.source)?);
    through_buffer(recorder, copy, to, pixel, |recorder, source, buffer, rows| {
        attach::region(recorder, glow::READ_FRAMEBUFFER, from, source);
        Ok(transfer::download(recorder, source.corner(), pixel, &mut Sink::Buffer(buffer), rows)?)
    })
}

/// A shader turns a format that cannot be attached into the words that an upload takes.
fn capture_and_upload(
    recorder: &mut Recorder,
    copy: &TextureCopy,
    from: Texture,
    to: Texture,
) -> Result {
    let format = color_of(&copy.source)?;
    let Shape { components, bits, encoding } = format.shape();
    let (components, own) = (u32::from(components), Pixel::color(format));
    // An upload takes 32-bit floats for every float format, but ANGLE misconverts them to this one.
    let is_shared = format == ColorFormat::Rgb9e5Ufloat;
    let (components, bits, pixel) = match encoding {
        _ if is_shared => (1, 32, own),
        Encoding::Float => {
            (components, 32, Pixel::new(own.format, glow::FLOAT, 4 * components as usize, 4))
        }
        _ => (components, bits.into(), own),
    };
    let program = recorder.program(words_shader(copy.source.texture.dimension)?)?;
    let sampler = recorder.sampler(true)?;
    through_buffer(recorder, copy, to, pixel, |recorder, source, buffer, _| {
        let ([x, y, layer], [width, height]) = (source.origin, source.area());
        let uniforms = [[x, y, layer, source.mip], [width, components, bits, is_shared.into()]];
        let points = (width * height * components).div_ceil(128 / bits);
        recorder.claim(State::PROGRAM | State::RASTERIZER | State::COLOUR_SWITCHES);
        attach::bind_idle_framebuffer(recorder);
        attach::bind_texture(recorder, source.gl_target(), from);
        unsafe { glow::HasContext::bind_sampler(recorder.gl, 0, Some(sampler)) };
        buffers::unbind(recorder);
        Ok(capture::run(recorder, (&program, uniforms), None, (buffer, [0, 16 * points]), points)?)
    })
}

fn words_shader(dimension: TextureViewDimension) -> Result<&'static Shader<'static>, Unsupported> {
    match dimension {
        TextureViewDimension::D1 | TextureViewDimension::D2 => Ok(&shaders::WORDS_VS_CAPTURE_2D),
        TextureViewDimension::D2Array => Ok(&shaders::WORDS_VS_CAPTURE_ARRAY),
        TextureViewDimension::D3 => Ok(&shaders::WORDS_VS_CAPTURE_3D),
        TextureViewDimension::Cube => Ok(&shaders::WORDS_VS_CAPTURE_CUBE),
        TextureViewDimension::CubeArray => Err(Unsupported::Missing(Features::COPY_IMAGE)),
    }
}

/// Has `fill` put each piece of the source in tight rows of a buffer, and uploads those.
fn through_buffer(
    recorder: &mut Recorder,
    copy: &TextureCopy,
    to: Texture,
    pixel: Pixel,
    mut fill: impl FnMut(&mut Recorder, &Region, glow::Buffer, Rows) -> Result,
) -> Result {
    let slot = Slot::Buffer(pixel.bytes.try_into().unwrap_or(u32::MAX));
    let tile = pieces::piece_size(recorder, &[Some(slot)], copy.source.area());
    for ((_, source), (_, destination)) in copy.source.split(tile).zip(copy.destination.split(tile))
    {
        let rows = Rows::tight(source.size[0] as usize * pixel.bytes, source.size[1]);
        let buffer = reuse::buffer(recorder, slot, rows.span().end)?;
        fill(recorder, &source, buffer, rows)?;
        let destination = Destination::of(to, &destination);
        transfer::upload(recorder, Source::Buffer(buffer), rows, pixel, destination)?;
        recorder.touched = true;
    }
    Ok(())
}
