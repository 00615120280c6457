//! Moves bytes between the host, buffers and colour textures.

use std::ops::Range;

use anyhow::{Context as _, Result, ensure};
use stencilblit::State;
use stencilblit::glow::{self, HasContext, PixelPackData, PixelUnpackData};

use super::channels::{narrow, swap_bgra, widen};
use super::texels::{Rows, Texels};
use super::{Buffer, Device};

pub(super) const RGBA8: [u32; 2] = [glow::RGBA, glow::UNSIGNED_BYTE];

impl Device {
    pub(super) fn write_buffer(&self, buffer: &Buffer, offset: i32, bytes: &[u8]) {
        let gl = self.context.gl();
        unsafe {
            gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(buffer.host.raw));
            gl.buffer_sub_data_u8_slice(glow::COPY_WRITE_BUFFER, offset, bytes);
        }
    }

    pub(super) fn map<T>(&self, buffer: &Buffer, look: impl FnOnce(&[u8]) -> T) -> Result<T> {
        if buffer.host.size == 0 {
            return Ok(look(&[]));
        }
        let (gl, target) = (self.current()?, glow::COPY_READ_BUFFER);
        let (size, length) = (buffer.host.size.try_into()?, buffer.host.size.try_into()?);
        unsafe {
            gl.bind_buffer(target, Some(buffer.host.raw));
            let mapping = gl.map_buffer_range(target, 0, size, glow::MAP_READ_BIT);
            ensure!(!mapping.is_null(), "GL could not map the buffer");
            let outcome = look(std::slice::from_raw_parts(mapping, length));
            // `look` may have used another device.
            self.current()?.unmap_buffer(target);
            Ok(outcome)
        }
    }

    pub(super) fn upload_bytes(&mut self, rows: &Rows, bytes: &[u8]) -> Result<()> {
        self.upload_packed(&rows.texels, &rows.pack(bytes))
    }

    /// `packed` has tight rows, in GL's order of channels.
    pub(super) fn upload_packed(&mut self, to: &Texels, packed: &[u8]) -> Result<()> {
        let gl = self.context.gl();
        let image = to.row_bytes() as usize * to.extent[1] as usize;
        unsafe { self.state.require(gl, State::UNPACK) };
        for (layer, image) in to.layers().zip(packed.chunks_exact(image.max(1))) {
            unsafe { to.upload(gl, 0..to.extent[1], layer, PixelUnpackData::Slice(Some(image))) };
        }
        self.check_errors()
    }

    pub(super) fn upload_buffer(&mut self, rows: &Rows, buffer: &Buffer) -> Result<()> {
        // GL keeps BGRA as RGBA, and cannot swap the two in a transfer.
        if rows.texels.format.is_bgra() {
            let packed = self.map(buffer, |bytes| rows.pack(bytes))?;
            return self.upload_packed(&rows.texels, &packed);
        }
        let gl = self.context.gl();
        unsafe {
            self.state.require(gl, State::UNPACK);
            self.state.forget(State::UNPACK);
            gl.bind_buffer(glow::PIXEL_UNPACK_BUFFER, Some(buffer.host.raw));
            for layer in rows.texels.layers() {
                for (run, length) in rows.runs() {
                    let source =
                        PixelUnpackData::BufferOffset(rows.start(run.start, layer).try_into()?);
                    gl.pixel_store_i32(glow::UNPACK_ROW_LENGTH, length.try_into()?);
                    rows.texels.upload(gl, run, layer, source);
                }
            }
        }
        Ok(())
    }

    /// The texels pass through the CPU. GL ES reads few formats as they are, and on Mesa 22.3's zink
    /// a map overtakes a read into a buffer.
    pub(super) fn read_to_buffer(&mut self, rows: &Rows, buffer: &Buffer) -> Result<()> {
        let (texels, mut packed) = (&rows.texels, self.read_texels(&rows.texels)?);
        swap_bgra(texels.format, &mut packed);
        for (range, row) in rows.each().zip(packed.chunks(texels.row_bytes().max(1) as usize)) {
            self.write_buffer(buffer, range.start.try_into()?, row);
        }
        Ok(())
    }

    /// Tight rows, in GL's order of channels. It waits for the GPU.
    pub(super) fn read_texels(&mut self, from: &Texels) -> Result<Vec<u8>> {
        self.initialise(&from.texture, from.subresources())?;
        let (gl, side, point) = (self.context.gl(), glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0);
        let (([format, ty], size), [width, height, _]) = (widen(from.format), from.extent);
        let ([x, y, w, h], raw) = (from.rectangle(0..height), from.raw());
        let (mut wide, mut packed) = (vec![0; width as usize * height as usize * size], Vec::new());
        unsafe {
            self.state.require(gl, State::FRAMEBUFFERS | State::PACK);
            for layer in from.layers() {
                let [mip, z] = [from.place.mip, layer].map(u32::cast_signed);
                match from.flat_target(layer) {
                    Some(target) => gl.framebuffer_texture_2d(side, point, target, raw, mip),
                    None => gl.framebuffer_texture_layer(side, point, raw, mip, z),
                }
                gl.read_pixels(x, y, w, h, format, ty, PixelPackData::Slice(Some(&mut wide)));
                wide.chunks(size).for_each(|texel| narrow(from.format, texel, &mut packed));
            }
            // An attachment would keep a deleted texture's memory alive.
            gl.framebuffer_renderbuffer(side, point, glow::RENDERBUFFER, None);
        }
        // It reads only what it can draw to.
        self.check_errors().with_context(|| format!("GL cannot read {}", from.format))?;
        Ok(packed)
    }
}

impl Rows {
    /// Makes the rows tight, since GL cannot take every pitch.
    fn pack(&self, bytes: &[u8]) -> Vec<u8> {
        let mut packed = self.each().map(|row| &bytes[row]).collect::<Vec<_>>().concat();
        swap_bgra(self.texels.format, &mut packed);
        packed
    }

    /// The rows of an image in runs, each with its row length. Some drivers count the padding after
    /// the last row against a buffer's size, so that row goes alone.
    fn runs(&self) -> impl Iterator<Item = (Range<u32>, usize)> {
        let (last, length) =
            (self.texels.extent[1] - 1, self.pitch / self.texels.format.size() as usize);
        [(0..last, length), (last..last + 1, 0)].into_iter().filter(|(run, _)| !run.is_empty())
    }
}

impl Texels {
    fn raw(&self) -> Option<glow::Texture> {
        let stencilblit::Texture::Texture(raw) = self.texture.host.raw else { return None };
        Some(raw)
    }

    /// The target of `layer`, if GL takes it for an image of two dimensions.
    fn flat_target(&self, layer: u32) -> Option<u32> {
        match self.texture.descriptor().gl_target() {
            glow::TEXTURE_2D => Some(glow::TEXTURE_2D),
            glow::TEXTURE_CUBE_MAP => Some(glow::TEXTURE_CUBE_MAP_POSITIVE_X + layer),
            _ => None,
        }
    }

    fn rectangle(&self, rows: Range<u32>) -> [i32; 4] {
        let [x, y, _] = self.place.origin;
        [x, y + rows.start, self.extent[0], rows.end - rows.start].map(u32::cast_signed)
    }

    /// # Safety
    /// `gl` is current, and `data` holds these rows as its unpack state lays them out.
    unsafe fn upload(
        &self,
        gl: &glow::Context,
        rows: Range<u32>,
        layer: u32,
        data: PixelUnpackData<'_>,
    ) {
        let (target, [format, ty]) =
            (self.texture.descriptor().gl_target(), self.format.gl_transfer());
        let ([x, y, w, h], [mip, z]) =
            (self.rectangle(rows), [self.place.mip, layer].map(u32::cast_signed));
        unsafe {
            gl.bind_texture(target, self.raw());
            match self.flat_target(layer) {
                Some(target) => gl.tex_sub_image_2d(target, mip, x, y, w, h, format, ty, data),
                None => gl.tex_sub_image_3d(target, mip, x, y, z, w, h, 1, format, ty, data),
            }
        }
    }
}
