//! The portable method on raw GL, done as Dawn does it: a new staging texture for each copy, and nine
//! draws for each layer. The project's benchmarks share it as their baseline.
//!
//! It uses the GLSL in `glsl_out`. A pipeline's shaders would also check bounds, which could slow the
//! draws and flatter the routes.

use anyhow::{Context, Error, Result};
use stencilblit::blit::{self, Params, Pipelines, ViewDimension};
use stencilblit::glow::{self, HasContext, PixelUnpackData};
use stencilblit::{Layout, Source};

macro_rules! glsl {
    ($module:literal) => {
        glsl!($module: "clear", "bit_0", "bit_1", "bit_2", "bit_3", "bit_4", "bit_5", "bit_6", "bit_7")
    };
    ($module:literal: $($entry:literal),+) => {
        [$((concat!("fs_", $entry), include_str!(concat!("../../../glsl_out/", $module, ".fs_", $entry, ".glsl")))),+]
    };
}

/// A program and its stencil write mask.
pub type Pipeline = (glow::Program, u32);

/// `link` makes a program of a vertex and a fragment shader.
pub fn pipelines(
    dimension: ViewDimension,
    mut link: impl FnMut(&str, &str) -> Result<glow::Program>,
) -> Result<Pipelines<Pipeline>> {
    let fragments = match dimension {
        ViewDimension::D2 => glsl!("portable_2d"),
        ViewDimension::D2Array => glsl!("portable_2d_array"),
    };
    Pipelines::build(|stage| {
        let fragment = fragments.iter().find(|(name, _)| *name == stage.entry_point);
        let (_, fragment) = fragment.context(stage.entry_point)?;
        let program = link(include_str!("../../../glsl_out/vs_main.glsl"), fragment)?;
        Ok((program, stage.stencil.write_mask))
    })
}

/// Writes a box at `origin`. `attached` runs its second argument with that layer of the box attached.
///
/// # Safety
/// `gl` is current and has its default state, and `source` holds the box.
pub unsafe fn write(
    gl: &glow::Context,
    pipelines: &Pipelines<Pipeline>,
    (origin, [width, height, layers]): ([u32; 2], [u32; 3]),
    (source, layout): (Source, Layout),
    mut attached: impl FnMut(u32, &mut dyn FnMut()) -> Result<()>,
) -> Result<()> {
    let tests = [glow::STENCIL_TEST, glow::SCISSOR_TEST];
    unsafe {
        let staging = stage(gl, source, layout, [width, height, layers])?;
        let vertex_array = gl.create_vertex_array().map_err(Error::msg)?;
        gl.bind_vertex_array(Some(vertex_array));
        tests.into_iter().for_each(|test| gl.enable(test));
        gl.stencil_op(glow::KEEP, glow::KEEP, glow::REPLACE);
        for layer in 0..layers {
            let params = gl.create_buffer().map_err(Error::msg)?;
            gl.bind_buffer_base(glow::UNIFORM_BUFFER, 0, Some(params));
            let bytes = Params { origin, layer }.to_bytes();
            gl.buffer_data_u8_slice(glow::UNIFORM_BUFFER, &bytes, glow::STREAM_DRAW);
            attached(layer, &mut || {
                blit::record_layer(&mut Pass(gl), pipelines, origin, [width, height])
            })?;
            gl.delete_buffer(params);
        }
        tests.into_iter().for_each(|test| gl.disable(test));
        gl.stencil_mask(u32::MAX);
        gl.delete_vertex_array(vertex_array);
        gl.delete_texture(staging);
    }
    Ok(())
}

/// A new R8UI texture with the source's bytes, left bound.
///
/// # Safety
/// As for [`write`].
unsafe fn stage(
    gl: &glow::Context,
    source: Source,
    layout: Layout,
    extent: [u32; 3],
) -> Result<glow::Texture> {
    let [width, height, layers] = extent.map(u32::cast_signed);
    let (buffer, data) = match source {
        Source::Bytes(bytes) => {
            (None, PixelUnpackData::Slice(Some(&bytes[layout.offset.try_into()?..])))
        }
        Source::Buffer(buffer) => {
            (Some(buffer), PixelUnpackData::BufferOffset(layout.offset.try_into()?))
        }
    };
    let target = if layers > 1 { glow::TEXTURE_2D_ARRAY } else { glow::TEXTURE_2D };
    let strides = [
        (glow::UNPACK_ROW_LENGTH, layout.bytes_per_row),
        (glow::UNPACK_IMAGE_HEIGHT, layout.rows_per_image.filter(|_| layers > 1)),
    ];
    let (format, kind) = (glow::RED_INTEGER, glow::UNSIGNED_BYTE);
    unsafe {
        let staging = gl.create_texture().map_err(Error::msg)?;
        gl.bind_texture(target, Some(staging));
        for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
            gl.tex_parameter_i32(target, filter, glow::NEAREST.cast_signed());
        }
        gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, buffer);
        gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
        for (name, value) in strides {
            gl.pixel_store_i32(name, value.unwrap_or(0).try_into()?);
        }
        if layers > 1 {
            gl.tex_storage_3d(target, 1, glow::R8UI, width, height, layers);
            gl.tex_sub_image_3d(target, 0, 0, 0, 0, width, height, layers, format, kind, data);
        } else {
            gl.tex_storage_2d(target, 1, glow::R8UI, width, height);
            gl.tex_sub_image_2d(target, 0, 0, 0, width, height, format, kind, data);
        }
        strides.into_iter().for_each(|(name, _)| gl.pixel_store_i32(name, 0));
        gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
        Ok(staging)
    }
}

/// It exists only inside [`write`], where the context is current.
struct Pass<'a>(&'a glow::Context);

impl blit::Pass for Pass<'_> {
    type Pipeline = Pipeline;

    fn set_pipeline(&mut self, &(program, write_mask): &Pipeline) {
        unsafe {
            self.0.use_program(Some(program));
            self.0.stencil_mask(write_mask);
        }
    }

    fn set_stencil_reference(&mut self, reference: u32) {
        unsafe { self.0.stencil_func(glow::ALWAYS, reference.cast_signed(), u32::MAX) }
    }

    fn set_scissor_rect(&mut self, x: u32, y: u32, width: u32, height: u32) {
        let [x, y, width, height] = [x, y, width, height].map(u32::cast_signed);
        unsafe {
            self.0.viewport(x, y, width, height);
            self.0.scissor(x, y, width, height);
        }
    }

    fn draw(&mut self, vertices: u32, _: u32, first: u32, _: u32) {
        unsafe { self.0.draw_arrays(glow::TRIANGLES, first.cast_signed(), vertices.cast_signed()) }
    }
}
