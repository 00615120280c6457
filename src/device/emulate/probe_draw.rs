//! The small draw behind each measurement.

use glow::HasContext;

use crate::gl::extensions::CLIP_CONTROL;
use crate::gl::record::transfer::{self, Destination, Pixel};
use crate::gl::record::{
    self, Failure, Recorder, Sink, Slot, Source, allocate, attach, clear, draw, reuse,
};
use crate::gl::{State, Texture, int};
use crate::shaders::Shader;
use crate::webgpu::copy::Rows;
use crate::{ColorFormat, ScalarKind, Storage, TextureDescriptor, TextureFormat, TextureUsages};

/// The width of the target, which has two rows.
pub const WIDTH: u8 = 128;
/// The red and green of each pixel, or `None` where nothing was drawn.
pub type Picture = Vec<Option<[u8; 2]>>;

/// What a measuring draw has besides its colour target.
#[derive(Clone, Copy)]
pub enum Setup {
    Plain,
    /// A depth attachment, and the units of polygon offset.
    Depth(Storage, f32),
    /// A square texture with this side, whose red is 0 in mip 0 and 200 in mip 1. It is shown from a
    /// base level, through a sampler or the nearest one.
    Texture {
        side: u32,
        base: u32,
        sampler: Option<glow::Sampler>,
    },
    /// Four samples, and a scissor that leaves out the first column.
    Samples,
}

/// Draws, reads the picture back, and restores all state. The picture is empty if GL refuses an
/// object, which the pipeline's own link will then report.
pub fn draw(recorder: &mut Recorder, shader: &Shader, setup: Setup) -> Picture {
    let mut temporary = None;
    let pixels = draw_pixels(recorder, shader, setup, &mut temporary);
    attach::release_textures(recorder);
    temporary.inspect(|texture| unsafe { texture.delete(recorder.gl) });
    recorder.release();
    recorder.drop_program(shader);
    match pixels {
        Ok(pixels) => {
            pixels.map(|[red, green, _, alpha]| (alpha > 0).then_some([red, green])).into()
        }
        Err(failure) => {
            log::warn!("nothing was measured: {failure:?}");
            Picture::new()
        }
    }
}

/// `temporary` gets a texture that the caller deletes.
fn draw_pixels(
    recorder: &mut Recorder,
    shader: &Shader,
    setup: Setup,
    temporary: &mut Option<Texture>,
) -> record::Result<[[u8; 4]; 2 * WIDTH as usize]> {
    let (gl, side, size) = (recorder.gl, glow::DRAW_FRAMEBUFFER, [WIDTH.into(), 2]);
    let (color, program) = (glow::COLOR_ATTACHMENT0, recorder.program(shader)?);
    recorder.make_fixtures()?;
    recorder.tile = Some(size);
    let target = reuse::image(recorder, Slot::Words(4))?;
    attach::own(recorder, side, color, (target.texture, glow::TEXTURE_2D), 0, 0);
    let mut allocate =
        |recorder: &mut Recorder, format, [width, height]: [u32; 2], [mips, samples]: [u32; 2]| {
            let plain = TextureDescriptor::new(format, [width, height, 1], TextureUsages::all());
            recorder.claim(if samples > 1 { State::RENDERBUFFER } else { State::TEXTURES });
            let texture = allocate::texture(
                recorder,
                &TextureDescriptor { mips, samples, ..plain },
                samples > 1,
            )?;
            Ok::<_, Failure>(*temporary.insert(texture))
        };
    match setup {
        Setup::Plain => {}
        Setup::Depth(storage, _) => {
            let depth = allocate(recorder, TextureFormat::of(storage), size, [1, 1])?;
            attach::own(recorder, side, storage.attachment(), (depth, glow::TEXTURE_2D), 0, 0);
        }
        Setup::Texture { side, base, .. } => {
            let texture = allocate(recorder, ColorFormat::R8Unorm.into(), [side; 2], [2, 1])?;
            for (mip, red) in [(0, [0; 25]), (1, [200; 25])] {
                let rows = Rows::tight((side >> mip) as usize, side >> mip);
                let destination = Destination { mip, ..Destination::corner(texture) };
                transfer::upload(recorder, Source::Bytes(&red), rows, Pixel::RED, destination)?;
            }
            unsafe { gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_BASE_LEVEL, int(base)) };
        }
        Setup::Samples => {
            let samples = allocate(recorder, ColorFormat::Rgba8Unorm.into(), size, [1, 4])?;
            attach::own(recorder, side, color, (samples, glow::RENDERBUFFER), 0, 0);
        }
    }

    draw::begin_colour(recorder, &program, [0, 0], size);
    // With no scissor, Mesa could drop a context's first draw: see `gl::faults`.
    draw::scissor(recorder, [0, 0], size);
    clear::color(recorder, 0, ScalarKind::Float, [0.0; 4]);
    let clips_at_zero =
        matches!(setup, Setup::Depth(..)) && recorder.context.driver.has(CLIP_CONTROL);
    match setup {
        Setup::Depth(_, units) => {
            recorder.claim(State::DEPTH_STENCIL_MASKS | State::DEPTH_DRAWS);
            // After the depth range, as in an encoder: some drivers apply clip control only with that.
            recorder.claim(State::DEPTH_MAPPING);
            clear::depth_stencil(recorder, Some(0.375), None);
            unsafe {
                gl.enable(glow::DEPTH_TEST);
                gl.depth_func(glow::LESS);
                gl.enable(glow::POLYGON_OFFSET_FILL);
                recorder.context.platform.set_polygon_offset(gl, [0.0, units, 0.0]);
            }
        }
        Setup::Texture { sampler: Some(sampler), .. } => unsafe {
            gl.bind_sampler(0, Some(sampler))
        },
        Setup::Samples => draw::scissor(recorder, [1, 0], [size[0] - 1, 2]),
        Setup::Plain | Setup::Texture { .. } => {}
    }
    // The triangle is twice as wide as the target, and its far corner stays below 0.5, where the
    // steps of a float double.
    let (start, rise): (f32, f32) = (0.25, 0.1249);
    let z = match setup {
        Setup::Depth(..) if !clips_at_zero => [2.0 * start - 1.0, 2.0 * rise],
        // These are also inside the clip volume whatever depth mode has been left on.
        _ => [start, rise],
    };
    let set_clip = |recorder: &Recorder, mode| {
        if clips_at_zero {
            unsafe { recorder.context.platform.set_mode(gl, glow::CLIP_DEPTH_MODE, mode) };
        }
    };
    set_clip(recorder, glow::ZERO_TO_ONE);
    draw::triangle(recorder, &program, [z[0].to_bits(), z[1].to_bits(), 0, 0]);
    set_clip(recorder, glow::NEGATIVE_ONE_TO_ONE);

    if let Setup::Samples = setup {
        unsafe { gl.bind_framebuffer(glow::READ_FRAMEBUFFER, recorder.context.fixtures.draw) };
        attach::bind_image(recorder, side, target);
        draw::blit(recorder, [0, 0], [0, 0], size, glow::COLOR_BUFFER_BIT);
    }
    let mut pixels = [[0; 4]; 2 * WIDTH as usize];
    attach::bind_image(recorder, glow::READ_FRAMEBUFFER, target);
    let (sink, rows) =
        (&mut Sink::Bytes(pixels.as_flattened_mut()), Rows::tight(4 * WIDTH as usize, 2));
    transfer::download(recorder, [0, 0], Pixel::WORD, sink, rows).map(|()| pixels)
}
