//! Puts GL's state in order for the host's own calls, or in disorder for the crate's.

use stencilblit::glow::{self, HasContext};

use super::Host;

const PIXEL_STORE: [u32; 6] = [
    glow::PACK_ROW_LENGTH,
    glow::PACK_SKIP_PIXELS,
    glow::PACK_SKIP_ROWS,
    glow::UNPACK_ROW_LENGTH,
    glow::UNPACK_SKIP_PIXELS,
    glow::UNPACK_SKIP_ROWS,
];

const SWITCHES: [u32; 6] = [
    glow::BLEND,
    glow::CULL_FACE,
    glow::DEPTH_TEST,
    glow::RASTERIZER_DISCARD,
    glow::SCISSOR_TEST,
    glow::STENCIL_TEST,
];

/// State that a host may leave behind.
#[derive(Clone, Copy, Debug)]
pub enum Litter {
    NothingIsWritable,
    NothingPassesItsTest,
    OddPixelStore,
    SrgbIsOff,
}

impl Litter {
    pub const ALL: [Self; 4] =
        [Self::NothingIsWritable, Self::NothingPassesItsTest, Self::OddPixelStore, Self::SrgbIsOff];
}

impl Host<'_> {
    pub fn tidy(&self) {
        let gl = self.gl;
        self.set_masks(true);
        self.set_srgb(true);
        unsafe {
            SWITCHES.into_iter().for_each(|each| gl.disable(each));
            gl.disable(glow::DITHER);
            gl.depth_range(0.0, 1.0);
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, None);
            PIXEL_STORE.into_iter().for_each(|name| gl.pixel_store_i32(name, 0));
            gl.pixel_store_i32(glow::PACK_ALIGNMENT, 1);
            gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 1);
        }
    }

    pub fn litter(&self, litter: Litter) {
        let gl = self.gl;
        match litter {
            Litter::NothingIsWritable => self.set_masks(false),
            Litter::NothingPassesItsTest => unsafe {
                SWITCHES.into_iter().for_each(|each| gl.enable(each));
                gl.scissor(0, 0, 0, 0);
                gl.cull_face(glow::FRONT_AND_BACK);
                gl.depth_func(glow::NEVER);
                gl.stencil_func(glow::NEVER, 0, 0);
            },
            Litter::OddPixelStore => unsafe {
                PIXEL_STORE.into_iter().for_each(|name| gl.pixel_store_i32(name, 3));
                gl.pixel_store_i32(glow::PACK_ALIGNMENT, 8);
                gl.pixel_store_i32(glow::UNPACK_ALIGNMENT, 8);
            },
            Litter::SrgbIsOff => self.set_srgb(false),
        }
    }

    fn set_masks(&self, is_on: bool) {
        unsafe {
            self.gl.color_mask(is_on, is_on, is_on, is_on);
            self.gl.depth_mask(is_on);
            self.gl.stencil_mask(if is_on { 0xFF } else { 0 });
        }
    }

    fn set_srgb(&self, is_on: bool) {
        let gl = self.gl;
        if !gl.version().is_embedded
            || gl.supported_extensions().contains("GL_EXT_sRGB_write_control")
        {
            let switch = if is_on { HasContext::enable } else { HasContext::disable };
            unsafe { switch(gl, glow::FRAMEBUFFER_SRGB) };
        }
    }
}
