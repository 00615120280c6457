//! Describes a copy to or from linear memory, in either direction.

use stencilblit::{Aspect, Layout, Place, ReadCopy, TextureDescription, WriteCopy};

use crate::Model;

/// The shape of a copy to or from linear memory: its box in the texture, and its layout in memory.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub place: Place,
    pub layout: Layout,
    pub extent: [u32; 3],
}

impl Span {
    /// Every layer of a mip, in tight rows.
    pub fn whole(description: &TextureDescription, aspect: Aspect, mip: u32) -> Self {
        Self::tight(description, Place { mip, origin: [0; 3], aspect }, description.mip_size(mip))
    }

    pub fn tight(description: &TextureDescription, place: Place, extent: [u32; 3]) -> Self {
        Self {
            place,
            layout: Layout::new(
                extent[0] * Model::texel_bytes(description, place.aspect),
                extent[1],
            ),
            extent,
        }
    }

    /// Rounds the pitch up to `alignment` and adds `units * alignment` bytes to it. Adds `rows`
    /// unused rows after each image.
    #[must_use]
    pub fn padded(mut self, alignment: u32, [units, rows]: [u32; 2]) -> Self {
        self.layout.bytes_per_row = self
            .layout
            .bytes_per_row
            .map(|pitch| pitch.next_multiple_of(alignment) + units * alignment);
        self.layout.rows_per_image = self.layout.rows_per_image.map(|height| height + rows);
        self
    }

    #[must_use]
    pub fn at(mut self, offset: u64) -> Self {
        self.layout.offset = offset;
        self
    }

    /// Where a row of a layer starts in memory.
    pub fn row_start(&self, y: usize, layer: usize) -> usize {
        let Layout { offset, bytes_per_row, rows_per_image } = self.layout;
        let [pitch, rows] = [bytes_per_row, rows_per_image].map(|n| n.unwrap_or(0) as usize);
        usize::try_from(offset).unwrap() + (layer * rows + y) * pitch
    }

    pub fn write(&self, description: &TextureDescription) -> WriteCopy {
        WriteCopy::new(description, self.place, self.layout, self.extent).unwrap()
    }

    pub fn read(&self, description: &TextureDescription) -> ReadCopy {
        ReadCopy::new(description, self.place, self.layout, self.extent).unwrap()
    }

    /// The size of the smallest buffer that holds the copy.
    pub fn size(&self, description: &TextureDescription) -> usize {
        self.read(description).required_size().try_into().unwrap()
    }
}

/// Whether the linear side of a copy is host memory or a GL buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    Bytes,
    Buffer,
}

impl Via {
    pub const BOTH: [Self; 2] = [Self::Bytes, Self::Buffer];
}
