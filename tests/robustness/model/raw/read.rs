//! Reads images back. Depth and stencil are tested in place, so no blit or view of them is trusted.

use anyhow::Result;
use harness::int;
use stencilblit::Aspect;
use stencilblit::glow::{self, HasContext, PixelPackData};
use stencilblit::pipeline::HostTexture;

use super::Host;
use super::textures::gl_format;
use crate::model::bounds::Bounds;
use crate::model::texture::{Image, Texel, Texture};

/// What each sixteenth of depth adds to red.
const RED_PER_DEPTH: f32 = 12.0;

impl Host<'_> {
    /// Every image of a texture, with the mean of each pixel's samples.
    pub fn read(&self, texture: Texture, host: HostTexture) -> Result<Vec<Vec<Texel>>> {
        self.tidy();
        let read = |image| match texture.depth_stencil() {
            Some(_) => self.read_tests(image, host),
            None => self.read_color(image, host),
        };
        self.showing_all(texture, host, || texture.images().map(read).collect())
    }

    fn read_color(&self, image: Image, host: HostTexture) -> Result<Vec<Texel>> {
        let mut format = gl_format(image.texture)[0];
        if let stencilblit::Texture::Renderbuffer(_) = host.raw {
            // A resolve needs the very format, and the device may keep samples in their view format.
            self.bind(image.texture, host);
            let name = glow::RENDERBUFFER_INTERNAL_FORMAT;
            format = unsafe { self.gl.get_renderbuffer_parameter_i32(glow::RENDERBUFFER, name) }
                .cast_unsigned();
        }
        self.attached((image, host), None, || self.pixels(image, format))
    }

    /// Depth is found to the nearest sixteenth, and stencil exactly.
    fn read_tests(&self, image: Image, host: HostTexture) -> Result<Vec<Texel>> {
        let (gl, area, aspects) = (self.gl, image.area(), image.texture.aspects());
        let color = self.target(glow::RGBA8, area, image.texture.descriptor.samples);
        let pixels = self.attached((image, host), Some(color), || unsafe {
            gl.disable(glow::BLEND);
            self.draw(area, [0.0; 4], (0.0, 1), None);
            gl.enable(glow::BLEND);
            gl.blend_equation(glow::FUNC_ADD);
            gl.blend_func(glow::ONE, glow::ONE);
            if aspects.contains(&Aspect::Depth) {
                gl.enable(glow::DEPTH_TEST);
                gl.depth_func(glow::LESS);
                gl.depth_mask(false);
                self.draw(area, [RED_PER_DEPTH, 0.0, 0.0, 0.0], (1.0 / 32.0, 16), None);
                gl.disable(glow::DEPTH_TEST);
            }
            if aspects.contains(&Aspect::Stencil) {
                gl.enable(glow::STENCIL_TEST);
                gl.stencil_op(glow::KEEP, glow::KEEP, glow::KEEP);
                for bit in (0..8).map(|index| 1_u8 << index) {
                    gl.stencil_func(glow::NOTEQUAL, 0, bit.into());
                    self.draw(area, [0.0, bit.into(), 0.0, 0.0], (0.0, 1), None);
                }
                gl.disable(glow::STENCIL_TEST);
            }
            self.pixels(image, glow::RGBA8)
        })?;
        let sixteenth = 255.0 / 16.0;
        let depth = |red: Bounds| {
            red.map(|red| red / RED_PER_DEPTH * sixteenth).widen(sixteenth / 2.0 + 0.05)
        };
        Ok(pixels
            .into_iter()
            .map(|[red, green, blue, alpha]| [depth(red), green, blue, alpha])
            .collect())
    }

    /// The colours of the bound framebuffer, whose format is `format` and whose size is `image`'s.
    fn pixels(&self, image: Image, format: u32) -> Vec<Texel> {
        let (gl, [width, height]) = (self.gl, image.area().map(int));
        let (is_float, count) =
            (format == glow::RGBA16F, image.area().iter().product::<u32>() as usize);
        let mut bytes = vec![0; count * if is_float { 16 } else { 4 }];
        let ty = if is_float { glow::FLOAT } else { glow::UNSIGNED_BYTE };
        unsafe {
            let resolved = image.texture.is_multisampled().then(|| {
                let (framebuffer, side) =
                    (gl.create_framebuffer().unwrap(), glow::DRAW_FRAMEBUFFER);
                let single = Some(self.target(format, image.area(), 1));
                gl.bind_framebuffer(side, Some(framebuffer));
                gl.framebuffer_renderbuffer(
                    side,
                    glow::COLOR_ATTACHMENT0,
                    glow::RENDERBUFFER,
                    single,
                );
                gl.blit_framebuffer(
                    0,
                    0,
                    width,
                    height,
                    0,
                    0,
                    width,
                    height,
                    glow::COLOR_BUFFER_BIT,
                    glow::NEAREST,
                );
                gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(framebuffer));
                framebuffer
            });
            gl.read_pixels(
                0,
                0,
                width,
                height,
                glow::RGBA,
                ty,
                PixelPackData::Slice(Some(&mut bytes)),
            );
            resolved.into_iter().for_each(|framebuffer| gl.delete_framebuffer(framebuffer));
        }
        let values: Vec<f32> = match is_float {
            true => {
                bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes) * 255.0).collect()
            }
            false => bytes.into_iter().map(f32::from).collect(),
        };
        let rounding = if image.texture.is_multisampled() { 1.5 } else { 0.0 };
        let bounds = |value| Bounds::exactly(value).widen(rounding);
        values.as_chunks().0.iter().map(|pixel: &[f32; 4]| pixel.map(bounds)).collect()
    }
}
