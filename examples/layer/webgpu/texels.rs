//! Uploads and reads colour, and zeroes whatever could be seen uninitialised.

use anyhow::{Context as _, Result, ensure};
use stencilblit::glow::{self, HasContext, PixelPackData, PixelUnpackData};
use stencilblit::pipeline::{ColorFormat, TextureFormat, TextureViewDescriptor};
use stencilblit::{Aspect, Layout, Place, State};

use super::resources::Subresource;
use super::{ColorAttachment, DepthStencilAttachment, Device, Texture, TextureView};

impl Texture {
    /// Notes that `parts` need no clear now.
    pub(super) fn mark_written(&self, parts: impl Iterator<Item = Subresource>) {
        let mut uninitialised = self.uninitialised();
        parts.for_each(|part| _ = uninitialised.remove(&part));
    }
}

impl Device {
    /// Zeroes those of `parts` that have been neither cleared nor written.
    pub(super) fn initialise(
        &mut self,
        texture: &Texture,
        parts: impl Iterator<Item = Subresource>,
    ) -> Result<()> {
        if texture.uninitialised().is_empty() {
            return Ok(());
        }
        let mut new = parts.filter(|part| texture.uninitialised().remove(part));
        new.try_for_each(|part| self.fill(texture, part, 0))
    }

    /// Fills a subresource with zeros for a `byte` of 0, and with something else for any other.
    pub(super) fn fill(&mut self, texture: &Texture, part: Subresource, byte: u8) -> Result<()> {
        let (aspect, mip, layer) = part;
        let view = texture.create_view(TextureViewDescriptor::image(mip, layer))?;
        match texture.descriptor().format {
            // Not every colour format can be attached, so it cannot be cleared either.
            TextureFormat::Color(format) if texture.descriptor().samples == 1 => {
                let [width, height] = view.area();
                let bytes = vec![byte; width as usize * height as usize * format.size() as usize];
                let place = Place { mip, origin: [0, 0, layer], aspect };
                self.upload((texture, format, place), view.area(), &bytes);
                Ok(())
            }
            TextureFormat::Color(_) => {
                let attachment = ColorAttachment::cleared(view, [byte.into(); 4]);
                self.with_attachments(&[attachment], None, |_| Ok(()))
            }
            TextureFormat::DepthStencil(..) => {
                let clear_depth = (aspect == Aspect::Depth).then_some(byte.min(1).into());
                let clear_stencil = (aspect == Aspect::Stencil).then_some(byte);
                let attachment = DepthStencilAttachment { view, clear_depth, clear_stencil };
                self.with_attachments(&[], Some(&attachment), |_| Ok(()))
            }
        }
    }

    /// `writeTexture` for colour.
    pub(super) fn write_colour(
        &mut self,
        (texture, format, place): (&Texture, ColorFormat, Place),
        (bytes, layout): (&[u8], Layout),
        extent @ [width, height, layers]: [u32; 3],
    ) -> Result<()> {
        let (descriptor, Place { mip, origin, aspect }) = (texture.descriptor(), place);
        let size = descriptor.mip_size(mip);
        let fits = (0..3).all(|axis| origin[axis].saturating_add(extent[axis]) <= size[axis]);
        ensure!(mip < descriptor.mips && aspect == Aspect::All && fits, "no texels at {place:?}");
        ensure!(descriptor.samples == 1, "a multisampled texture cannot be written");
        let row = width * format.size();
        let pitch = layout.bytes_per_row.or((height <= 1 && layers <= 1).then_some(row));
        let pitch = pitch.filter(|pitch| *pitch >= row).context("bytesPerRow is too small")?;
        let rows = layout.rows_per_image.or((layers <= 1).then_some(height));
        let rows = rows.filter(|rows| *rows >= height).context("rowsPerImage is too small")?;

        // Packing the rows here lets GL take any pitch, and checks the length before any upload.
        let mut packed = Vec::new();
        for (z, y) in (0..layers).flat_map(|z| (0..height).map(move |y| (z, y))) {
            let index = u128::from(z) * u128::from(rows) + u128::from(y);
            let start = usize::try_from(u128::from(layout.offset) + index * u128::from(pitch))?;
            let source = bytes.get(start..).and_then(|rest| rest.get(..row as usize));
            packed.extend_from_slice(source.context("the data is too short")?);
        }
        if format.is_bgra() {
            packed.chunks_mut(4).for_each(|texel| texel.swap(0, 2));
        }
        let images = packed.chunks((row as usize * height as usize).max(1));
        for (layer, image) in (origin[2]..).zip(images) {
            let part = std::iter::once((aspect, mip, layer));
            match extent[..2] == size[..2] {
                true => texture.mark_written(part),
                false => self.initialise(texture, part)?,
            }
            let place = Place { origin: [origin[0], origin[1], layer], ..place };
            self.upload((texture, format, place), [width, height], image);
        }
        self.check_errors()
    }

    /// `bytes` are the tight rows of a rectangle in one layer.
    fn upload(&mut self, to: (&Texture, ColorFormat, Place), area: [u32; 2], bytes: &[u8]) {
        let (gl, (texture, format, Place { mip, origin, .. })) = (self.context.gl(), to);
        let stencilblit::Texture::Texture(raw) = texture.host.raw else { return };
        let (target, [format, ty]) = (texture.descriptor().gl_target(), format.gl_transfer());
        let ([x, y, z], [w, h]) = (origin.map(u32::cast_signed), area.map(u32::cast_signed));
        let (mip, data) = (mip.cast_signed(), PixelUnpackData::Slice(Some(bytes)));
        unsafe {
            self.state.require(gl, State::UNPACK);
            gl.bind_texture(target, Some(raw));
            match target {
                glow::TEXTURE_2D => gl.tex_sub_image_2d(target, mip, x, y, w, h, format, ty, data),
                glow::TEXTURE_CUBE_MAP => {
                    let face = glow::TEXTURE_CUBE_MAP_POSITIVE_X + origin[2];
                    gl.tex_sub_image_2d(face, mip, x, y, w, h, format, ty, data)
                }
                _ => gl.tex_sub_image_3d(target, mip, x, y, z, w, h, 1, format, ty, data),
            }
        }
    }

    /// The first image of a view. GL refuses a format or a sample count that it cannot read.
    pub(super) fn read_colour(&mut self, view: &TextureView) -> Result<Vec<u8>> {
        self.initialise(&view.texture, view.subresources())?;
        let [width, height] = view.area();
        let mut pixels = vec![0; width as usize * height as usize * 4];
        let attachment = ColorAttachment { view: view.clone(), resolve_target: None, clear: None };
        self.with_attachments(&[attachment], None, |device| unsafe {
            let (gl, [width, height]) = (device.context.gl(), view.area().map(u32::cast_signed));
            device.state.require(gl, State::PACK);
            let sink = PixelPackData::Slice(Some(&mut pixels));
            gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, sink);
            device.check_errors()
        })?;
        Ok(pixels)
    }
}
