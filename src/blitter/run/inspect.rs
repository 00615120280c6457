//! Asks GL whether the host's objects are what the copy says, before anything is changed.

use glow::HasContext;

use crate::blitter::error::{ErrorKind, Result, Unsupported};

use crate::gl::record::{Recorder, Source, allocate, attach, mutable};
use crate::gl::{State, Texture, constants};
use crate::webgpu::copy::Region;
use crate::webgpu::formats::Encoding;
use crate::{HostTexture, Storage, TextureDescriptor, TextureFormat, TextureUsages};

/// What a framebuffer says of its attachment: the bits of its depth or of each colour, and their type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Bits {
    sizes: [i32; 4],
    kind: u32,
}

impl Bits {
    fn nominal(format: TextureFormat) -> Self {
        let depth = |bits, kind| Self { sizes: [bits, 0, 0, 0], kind };
        match format {
            TextureFormat::Color(format) => {
                let kind = match format.shape().encoding {
                    Encoding::Unorm => glow::UNSIGNED_NORMALIZED,
                    Encoding::Snorm => glow::SIGNED_NORMALIZED,
                    Encoding::Uint => glow::UNSIGNED_INT,
                    Encoding::Sint => glow::INT,
                    Encoding::Float => glow::FLOAT,
                };
                Self { sizes: format.widths().map(i32::from), kind }
            }
            TextureFormat::DepthStencil(_, Storage::Stencil8) => depth(0, glow::NONE),
            TextureFormat::DepthStencil(_, Storage::Depth16) => {
                depth(16, glow::UNSIGNED_NORMALIZED)
            }
            TextureFormat::DepthStencil(_, storage) if storage.is_float() => depth(32, glow::FLOAT),
            TextureFormat::DepthStencil(..) => depth(24, glow::UNSIGNED_NORMALIZED),
        }
    }
}

/// Checks that `data` can be used and reaches `end`.
pub fn data(recorder: &mut Recorder, data: Source, end: u64) -> Result {
    let size = match data {
        Source::Bytes(bytes) => bytes.len() as u64,
        Source::Buffer(buffer) => inspect_buffer(recorder, buffer)?,
    };
    if size < end {
        return Err(ErrorKind::DataTooShort { needed: end, size });
    }
    // glow passes buffer offsets as 32 bits.
    if matches!(data, Source::Buffer(_)) && i32::try_from(end).is_err() {
        return Err(Unsupported::BufferRange { end }.into());
    }
    Ok(())
}

fn inspect_buffer(recorder: &mut Recorder, buffer: glow::Buffer) -> Result<u64> {
    // In ES, binding a deleted name would quietly make a new object.
    if !unsafe { recorder.gl.is_buffer(buffer) } {
        return Err(ErrorKind::NoSuchBuffer);
    }
    recorder.claim(State::UNPACK);
    let status = unsafe {
        recorder.gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
        recorder.gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(buffer));
        recorder.context.platform.buffer_status(recorder.gl, glow::PIXEL_UNPACK_BUFFER)
    };
    check_errors_as(recorder, ErrorKind::NoSuchBuffer)?;
    if status.mapped { Err(ErrorKind::BufferMapped) } else { Ok(status.size) }
}

fn check_exists(Recorder { gl, .. }: &Recorder, texture: Texture, region: &Region) -> Result {
    let exists = match (texture, region.is_renderbuffer) {
        (Texture::Texture(object), false) => unsafe { gl.is_texture(object) },
        (Texture::Renderbuffer(object), true) => unsafe { gl.is_renderbuffer(object) },
        _ => return Err(ErrorKind::WrongTarget { target: region.target() }),
    };
    if exists { Ok(()) } else { Err(ErrorKind::NoSuchTexture) }
}

/// Checks only that the object exists, and has the target that it is described with.
pub fn object(recorder: &mut Recorder, texture: Texture, region: &Region, _: u32) -> Result {
    check_exists(recorder, texture, region)?;
    attach::bind_texture(recorder, region.gl_target(), texture);
    check_errors_as(recorder, ErrorKind::WrongTarget { target: region.target() })
}

/// Checks the object, and makes its mips up to `top_mip` attachable until the copy ends. Of a format
/// that cannot be attached, ES 3.0 tells nothing more than [`object`] asks.
pub fn texture(recorder: &mut Recorder, texture: Texture, region: &Region, top_mip: u32) -> Result {
    let (gl, format) = (recorder.gl, region.texture.format);
    if format.color().is_some_and(|format| !recorder.context.driver.can_attach(format)) {
        return object(recorder, texture, region, top_mip)
            .map(|()| expose_mips(recorder, texture, region, top_mip));
    }
    check_exists(recorder, texture, region)?;
    let wrong_target = ErrorKind::WrongTarget { target: region.target() };
    // If the last layer is there, so are the others.
    let layer = region.layers().end - 1;
    let subject = (HostTexture { raw: texture, descriptor: region.texture }, region.mip, layer);
    if recorder.context.inspected.contains(&subject) {
        return Ok(());
    }
    expose_mips(recorder, texture, region, top_mip);
    mutable::make_attachable(recorder, &subject.0)?;
    let last = Region { origin: [0, 0, layer], ..*region };
    attach::region(recorder, glow::DRAW_FRAMEBUFFER, texture, &last);
    let status = recorder.check_complete();
    let found = status
        .is_ok()
        .then(|| (bits(recorder, format), unsafe { gl.get_parameter_i32(glow::SAMPLES) }));
    check_errors_as(recorder, wrong_target.clone())?;
    match found {
        Some((_, samples)) if (samples > 1) != (region.texture.samples > 1) => Err(wrong_target),
        Some((bits, _)) if bits == Bits::nominal(format) => {
            remember(recorder, subject);
            Ok(())
        }
        Some((bits, _)) if bits == actual_bits(recorder, format)? => Ok(()),
        _ => Err(match format {
            TextureFormat::Color(format) => {
                ErrorKind::WrongFormat { format, mip: region.mip, layer }
            }
            TextureFormat::DepthStencil(_, storage) => {
                ErrorKind::WrongStorage { storage, mip: region.mip, layer }
            }
        }),
    }
}

/// In a browser each question of an inspection waits for another process. There a name is never
/// reused, so what is true of an immutable texture stays true.
fn remember(recorder: &mut Recorder, subject @ (texture, ..): (HostTexture, u32, u32)) {
    const REMEMBERED: usize = 32;
    if let (true, Texture::Texture(raw)) = (cfg!(web), texture.raw)
        && attach::is_immutable(recorder, texture.gl_target(), raw)
    {
        recorder.context.inspected.truncate(REMEMBERED - 1);
        recorder.context.inspected.push_front(subject);
    }
}

/// A mutable texture's mip can be attached only between its base and max level, and above the
/// base only if the texture is mipmap complete. A view may have narrowed the two.
pub fn expose_mips(recorder: &mut Recorder, texture: Texture, region: &Region, top_mip: u32) {
    let levels = [(glow::TEXTURE_BASE_LEVEL, 0), (glow::TEXTURE_MAX_LEVEL, top_mip)];
    let needed = if top_mip == 0 { &levels[..1] } else { &levels[..] };
    attach::override_parameters(recorder, (texture, region.gl_target()), needed);
    if recorder.context.driver.is_compatibility {
        // With these, an upload would overwrite the other mips, and a fetch give depth as alpha.
        let legacy = [(constants::GENERATE_MIPMAP, 0), (constants::DEPTH_TEXTURE_MODE, glow::RED)];
        attach::override_parameters(recorder, (texture, region.gl_target()), &legacy);
    }
}

fn bits(recorder: &Recorder, format: TextureFormat) -> Bits {
    let (point, sizes): (_, &[_]) = match format.storage() {
        // Whatever is complete as a stencil attachment has the eight bits.
        Some(Storage::Stencil8) => return Bits::nominal(format),
        Some(_) => (glow::DEPTH_ATTACHMENT, &[glow::FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE]),
        None => (
            glow::COLOR_ATTACHMENT0,
            &[
                glow::FRAMEBUFFER_ATTACHMENT_RED_SIZE,
                glow::FRAMEBUFFER_ATTACHMENT_GREEN_SIZE,
                glow::FRAMEBUFFER_ATTACHMENT_BLUE_SIZE,
                glow::FRAMEBUFFER_ATTACHMENT_ALPHA_SIZE,
            ],
        ),
    };
    let query = |&parameter: &u32| unsafe {
        recorder.gl.get_framebuffer_attachment_parameter_i32(
            glow::DRAW_FRAMEBUFFER,
            point,
            parameter,
        )
    };
    let kind = query(&glow::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE).cast_unsigned();
    Bits { sizes: std::array::from_fn(|index| sizes.get(index).map_or(0, query)), kind }
}

/// A driver may hold a format in more bits than its name says.
fn actual_bits(recorder: &mut Recorder, format: TextureFormat) -> Result<Bits> {
    let descriptor = TextureDescriptor::new(format, [1; 3], TextureUsages::all());
    let image = allocate::image(recorder, &descriptor, false)?;
    let bits = bits(recorder, format);
    unsafe { image.delete(recorder.gl) };
    Ok(bits)
}

/// Reports any GL error since the last check as `cause`.
fn check_errors_as(recorder: &mut Recorder, cause: ErrorKind) -> Result {
    recorder
        .check_errors()
        .map_err(ErrorKind::from)
        .map_err(|kind| if kind.is_environmental() { kind } else { cause })
}
