//! The portable method on raw GL, done as Dawn does it: a new staging texture for each copy, and
//! nine draws for each layer. It is the baseline that routes are timed against.

use stencilblit::blit::{self, Params, Pass, Pipelines, ViewDimension};
use stencilblit::glow::{self, HasContext, PixelUnpackData};
use stencilblit::{Source, Texture, TextureDescription};

use crate::Span;
use crate::gl_objects::{attach, buffer, int, link, nearest};

macro_rules! glsl {
    ($module:literal) => {
        glsl!($module: "clear", "bit_0", "bit_1", "bit_2", "bit_3", "bit_4", "bit_5", "bit_6", "bit_7")
    };
    ($module:literal: $($entry:literal),+) => {
        [$((concat!("fs_", $entry), include_str!(concat!("../../../../glsl_out/", $module, ".fs_", $entry, ".glsl")))),+]
    };
}

/// A program and its stencil write mask.
type Pipeline = (glow::Program, u32);

#[derive(Default)]
pub struct NineDraws {
    cache: blit::Cache<Pipelines<Pipeline>>,
}

struct GlPass<'a>(&'a glow::Context);

impl Pass for GlPass<'_> {
    type Pipeline = Pipeline;

    fn set_pipeline(&mut self, &(program, write_mask): &Pipeline) {
        unsafe {
            self.0.use_program(Some(program));
            self.0.stencil_mask(write_mask);
        }
    }

    fn set_stencil_reference(&mut self, reference: u32) {
        unsafe { self.0.stencil_func(glow::ALWAYS, int(reference), u32::MAX) }
    }

    fn set_scissor_rect(&mut self, x: u32, y: u32, width: u32, height: u32) {
        unsafe {
            self.0.viewport(int(x), int(y), int(width), int(height));
            self.0.scissor(int(x), int(y), int(width), int(height));
        }
    }

    fn draw(&mut self, vertices: u32, instances: u32, first_vertex: u32, first_instance: u32) {
        assert_eq!((instances, first_instance), (1, 0));
        unsafe { self.0.draw_arrays(glow::TRIANGLES, int(first_vertex), int(vertices)) }
    }
}

impl NineDraws {
    pub fn write(
        &self,
        gl: &glow::Context,
        texture: Texture,
        description: &TextureDescription,
        span: &Span,
        source: Source<'_>,
    ) {
        let ([x, y, first], [width, height, layers]) = (span.place.origin, span.extent);
        let key =
            blit::Key { format: description.format, dimension: ViewDimension::for_layers(layers) };
        let pipelines = self.cache.get(key, |key| build(gl, key.dimension)).unwrap();
        unsafe {
            let staging = stage(gl, span, source);
            let vertex_array = gl.create_vertex_array().ok();
            gl.bind_vertex_array(vertex_array);
            [glow::STENCIL_TEST, glow::SCISSOR_TEST].into_iter().for_each(|test| gl.enable(test));
            gl.stencil_op(glow::KEEP, glow::KEEP, glow::REPLACE);
            for layer in 0..layers {
                let params = buffer(gl, &Params { origin: [x, y], layer }.to_bytes());
                gl.bind_buffer_base(glow::UNIFORM_BUFFER, 0, Some(params));
                let framebuffer = attach(
                    gl,
                    glow::FRAMEBUFFER,
                    texture,
                    description,
                    [span.place.mip, first + layer],
                );
                blit::record_layer(&mut GlPass(gl), &pipelines, [x, y], [width, height]);
                gl.delete_framebuffer(framebuffer);
                gl.delete_buffer(params);
            }
            [glow::STENCIL_TEST, glow::SCISSOR_TEST].into_iter().for_each(|test| gl.disable(test));
            gl.stencil_mask(u32::MAX);
            gl.delete_vertex_array(vertex_array.unwrap());
            gl.delete_texture(staging);
        }
    }
}

fn build(gl: &glow::Context, dimension: ViewDimension) -> Result<Pipelines<Pipeline>, String> {
    let fragments = match dimension {
        ViewDimension::D2 => glsl!("portable_2d"),
        ViewDimension::D2Array => glsl!("portable_2d_array"),
    };
    Pipelines::build(|stage| {
        let (_, fragment) = fragments
            .iter()
            .find(|(name, _)| *name == stage.entry_point)
            .ok_or(stage.entry_point)?;
        Ok((
            link(gl, include_str!("../../../../glsl_out/vs_main.glsl"), fragment),
            stage.stencil.write_mask,
        ))
    })
}

/// A new R8UI texture with the source's bytes, left bound.
fn stage(gl: &glow::Context, span: &Span, source: Source<'_>) -> glow::Texture {
    let ([width, height, layers], offset) = (span.extent.map(int), span.layout.offset);
    let (buffer, data) = match source {
        Source::Bytes(bytes) => {
            (None, PixelUnpackData::Slice(Some(&bytes[offset.try_into().unwrap()..])))
        }
        Source::Buffer(buffer) => {
            (Some(buffer), PixelUnpackData::BufferOffset(offset.try_into().unwrap()))
        }
    };
    let target = if layers > 1 { glow::TEXTURE_2D_ARRAY } else { glow::TEXTURE_2D };
    let strides = [
        (glow::UNPACK_ROW_LENGTH, span.layout.bytes_per_row),
        (glow::UNPACK_IMAGE_HEIGHT, span.layout.rows_per_image),
    ];
    let (format, kind) = (glow::RED_INTEGER, glow::UNSIGNED_BYTE);
    unsafe {
        let staging = gl.create_texture().unwrap();
        gl.bind_texture(target, Some(staging));
        nearest(gl, target);
        gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, buffer);
        gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
        strides
            .into_iter()
            .for_each(|(name, value)| gl.pixel_store_i32(name, int(value.unwrap_or(0))));
        if layers > 1 {
            gl.tex_storage_3d(target, 1, glow::R8UI, width, height, layers);
            gl.tex_sub_image_3d(target, 0, 0, 0, 0, width, height, layers, format, kind, data);
        } else {
            gl.tex_storage_2d(target, 1, glow::R8UI, width, height);
            gl.tex_sub_image_2d(target, 0, 0, 0, width, height, format, kind, data);
        }
        strides.into_iter().for_each(|(name, _)| gl.pixel_store_i32(name, 0));
        gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
        staging
    }
}
