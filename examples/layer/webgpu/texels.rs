//! The rules of colour copies, and where their bytes lie. There is no GL here.

use std::ops::Range;

use anyhow::{Context as _, Result, ensure};
use stencilblit::pipeline::{ColorFormat, TexelCopyTexture, TextureFormat};
use stencilblit::{Aspect, DataSize, Layout, Place};

use super::Texture;
use super::resources::Subresource;

/// A box that lies inside one mip of a colour texture.
pub(super) struct Texels {
    pub texture: Texture,
    pub format: ColorFormat,
    pub place: Place,
    pub extent: [u32; 3],
}

impl Texels {
    /// `None` for depth and stencil, whose copies the crate checks.
    pub fn new(texture: &Texture, place: Place, extent: [u32; 3]) -> Result<Option<Self>> {
        let (descriptor, Place { mip, origin, aspect }) = (texture.descriptor(), place);
        let TextureFormat::Color(format) = descriptor.format else { return Ok(None) };
        let size = descriptor.mip_size(mip);
        let fits = (0..3).all(|axis| origin[axis].saturating_add(extent[axis]) <= size[axis]);
        ensure!(mip < descriptor.mips && aspect == Aspect::All && fits, "no texels at {place:?}");
        Ok(Some(Self { texture: texture.clone(), format, place, extent }))
    }

    pub fn start(&self) -> TexelCopyTexture {
        TexelCopyTexture {
            texture: self.texture.host,
            mip: self.place.mip,
            origin: self.place.origin,
        }
    }

    /// The layers or slices that have a texel in the box.
    pub fn layers(&self) -> Range<u32> {
        let first = self.place.origin[2];
        first..first + if self.extent.contains(&0) { 0 } else { self.extent[2] }
    }

    pub fn subresources(&self) -> impl Iterator<Item = Subresource> {
        self.layers().map(|layer| (Aspect::All, self.place.mip, layer))
    }

    pub fn row_bytes(&self) -> u32 {
        self.extent[0] * self.format.size()
    }

    /// Lays the box out in a buffer or in bytes.
    pub fn rows(self, layout: Layout, data: DataSize) -> Result<Rows> {
        ensure!(self.texture.descriptor().samples == 1, "samples cannot be written or read");
        let (row, [_, height, layers]) = (self.row_bytes(), self.extent);
        let pitch = layout.bytes_per_row.or((height <= 1 && layers <= 1).then_some(row));
        let pitch = pitch.filter(|pitch| *pitch >= row).context("bytesPerRow is too small")?;
        let image = layout.rows_per_image.or((layers <= 1).then_some(height));
        let image = image.filter(|rows| *rows >= height).context("rowsPerImage is too small")?;
        if let DataSize::Buffer(_) = data {
            ensure!(
                layout.bytes_per_row.unwrap_or(0).is_multiple_of(256),
                "bytesPerRow is not aligned"
            );
            ensure!(
                layout.offset.is_multiple_of(self.format.size().into()),
                "the offset is not aligned"
            );
        }
        let [row, pitch, image, height, layers] =
            [row, pitch, image, height, layers].map(u128::from);
        let last_image = height.checked_sub(1).map_or(0, |rows| rows * pitch + row);
        let length = layers.checked_sub(1).map_or(0, |images| images * image * pitch + last_image);
        let (DataSize::Buffer(size) | DataSize::Bytes(size)) = data;
        ensure!(u128::from(layout.offset) + length <= size.into(), "the data is too short");
        let (offset, pitch, image) =
            (layout.offset.try_into()?, pitch.try_into()?, image.try_into()?);
        Ok(Rows { texels: self, offset, pitch, rows_per_image: image })
    }
}

/// A box, and its rows in memory that is known to hold them.
pub(super) struct Rows {
    pub texels: Texels,
    offset: usize,
    pub pitch: usize,
    rows_per_image: usize,
}

impl Rows {
    /// Where the row `y` of the box starts, in the texture's `layer`.
    pub fn start(&self, y: u32, layer: u32) -> usize {
        let z = (layer - self.texels.place.origin[2]) as usize;
        self.offset + (z * self.rows_per_image + y as usize) * self.pitch
    }

    /// The bytes of each row, layer after layer.
    pub fn each(&self) -> impl Iterator<Item = Range<usize>> {
        let rows = move |layer| (0..self.texels.extent[1]).map(move |y| self.start(y, layer));
        self.texels.layers().flat_map(rows).map(|at| at..at + self.texels.row_bytes() as usize)
    }
}
