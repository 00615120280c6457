//! The routes whose shaders turn texels into bytes, or bytes into texels. Each takes one piece.

use glow::HasContext;

use crate::blitter::error::Result;
use crate::blitter::run::direct;
use crate::gl::record::{Program, Recorder, Sink, Source, attach, buffers, capture, clear, draw};
use crate::gl::{IS_WEBGL, State, Texture, int};
use crate::shaders::*;
use crate::webgpu::copy::{LinearCopy, Region};
use crate::webgpu::formats::Encoding;
use crate::{ColorFormat, TextureViewDimension};

/// Makes the program current, and tells it the format as `format.wgsl` reads it.
fn program(
    recorder: &mut Recorder,
    shader: &Shader,
    format: ColorFormat,
    mip: u32,
) -> Result<Program> {
    let encoding = format.shape().encoding;
    let flags = [
        encoding == Encoding::Unorm,
        encoding == Encoding::Snorm,
        format.is_srgb(),
        format.is_bgra(),
    ];
    let flags = flags.iter().rev().fold(0, |all, &flag| all << 1 | u32::from(flag));
    let words = [u32::from_le_bytes(format.widths()), format.size().ilog2(), flags, mip];
    let program = recorder.program(shader)?;
    recorder.claim(State::PROGRAM);
    unsafe {
        recorder.gl.use_program(Some(program.raw));
        recorder.gl.uniform_4_u32_slice(program.format.as_ref(), &words);
    }
    Ok(program)
}

/// Binds a texture, which shows its own channels until the copy ends. WebGL2 has no swizzle.
fn bind_unswizzled(recorder: &mut Recorder, texture: Texture, target: u32) {
    let own = [
        (glow::TEXTURE_SWIZZLE_R, glow::RED),
        (glow::TEXTURE_SWIZZLE_G, glow::GREEN),
        (glow::TEXTURE_SWIZZLE_B, glow::BLUE),
        (glow::TEXTURE_SWIZZLE_A, glow::ALPHA),
    ];
    attach::override_parameters(recorder, (texture, target), if IS_WEBGL { &[] } else { &own });
}

pub fn draw(
    recorder: &mut Recorder,
    format: ColorFormat,
    piece: &LinearCopy,
    texture: Texture,
    source: Source,
) -> Result {
    let shaders = [DIRECT_COLOR_FS_FLOAT, DIRECT_COLOR_FS_SINT, DIRECT_COLOR_FS_UINT];
    let program = program(recorder, &shaders[format.kind() as usize], format, 0)?;
    recorder.claim(State::SRGB);
    direct::each_source(recorder, piece, source, |recorder, buffer, part| {
        let (region, [x, y]) = (&part.region, part.region.corner());
        attach::region(recorder, glow::DRAW_FRAMEBUFFER, texture, region);
        // A tiled GPU then loads nothing of an image that is overwritten whole.
        let is_whole_mip = region.texture.mip_size(region.mip)[2] == 1;
        let covered =
            region.subresources().whole.then_some((glow::COLOR_ATTACHMENT0, is_whole_mip));
        clear::invalidate(recorder, glow::DRAW_FRAMEBUFFER, covered);
        draw::begin_colour(recorder, &program, [x, y], region.area());
        direct::bind(recorder, &program, buffer, part);
        draw::triangle(recorder, &program, [x, y, 0, 0]);
        Ok(())
    })
}

/// `source` is a 2D texture, with the piece's corner in its mip 0.
pub fn compute(
    recorder: &mut Recorder,
    format: ColorFormat,
    piece: &LinearCopy,
    source: (Texture, [u32; 2]),
    sink: &mut Sink,
) -> Result {
    let shaders = [STORE_FLOAT_CS_STORE, STORE_SINT_CS_STORE, STORE_UINT_CS_STORE];
    let program = program(recorder, &shaders[format.kind() as usize], format, 0)?;
    bind_unswizzled(recorder, source.0, glow::TEXTURE_2D);
    crate::blitter::routes::compute::store(recorder, &program, piece, source, sink)
}

/// As [`compute`], with a draw and a pixel transfer.
pub fn pack(
    recorder: &mut Recorder,
    format: ColorFormat,
    piece: &LinearCopy,
    source: (Texture, [u32; 2]),
    sink: &mut Sink,
) -> Result {
    let shader =
        &[PACK_FLOAT_FS_PACK, PACK_SINT_FS_PACK, PACK_UINT_FS_PACK][format.kind() as usize];
    program(recorder, shader, format, 0)?;
    bind_unswizzled(recorder, source.0, glow::TEXTURE_2D);
    Ok(draw::read_packed(recorder, shader, source, piece.region.size[0], sink, piece.rows())?)
}

/// The rows of the piece are at the start of `buffer`, and their pitch is a multiple of 16 bytes.
pub fn capture(
    recorder: &mut Recorder,
    format: ColorFormat,
    piece: &LinearCopy,
    texture: Texture,
    buffer: glow::Buffer,
) -> Result {
    let region @ Region { mip, origin: [x, y, layer], size: [width, height, _], .. } = piece.region;
    let shader = match region.texture.dimension {
        TextureViewDimension::D2Array => CAPTURE_ARRAY_VS_CAPTURE,
        TextureViewDimension::D3 => CAPTURE_3D_VS_CAPTURE,
        TextureViewDimension::Cube => CAPTURE_CUBE_VS_CAPTURE,
        _ => CAPTURE_2D_VS_CAPTURE,
    };
    let (program, sampler) = (program(recorder, &shader, format, mip)?, recorder.sampler(mip > 0)?);
    recorder.claim(State::RASTERIZER | State::COLOUR_SWITCHES);
    attach::bind_idle_framebuffer(recorder);
    bind_unswizzled(recorder, texture, region.gl_target());
    unsafe { recorder.gl.bind_sampler(0, Some(sampler)) };
    buffers::unbind(recorder);
    let across = int(piece.rows().bytes.div_ceil(16)).cast_unsigned();
    let (uniforms, points) = ([[x, y, width, height], [layer, across, 0, 0]], across * height);
    Ok(capture::run(recorder, (&program, uniforms), None, (buffer, [0, 16 * points]), points)?)
}
