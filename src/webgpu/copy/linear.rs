//! Copies between a texture and linear memory: a buffer or host bytes.

use std::ops::Range;

use super::{
    Aspect, DescribesTexture, InvalidCopy, Layout, Place, Region, Rows, Subresources,
    WebGpuViolation,
};
use crate::DepthStencilFormat as Format;

/// The linear side of a copy and its size in bytes. WebGPU aligns only buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataSize {
    /// A `GPUBuffer`.
    Buffer(u64),
    /// Host bytes, as in `writeTexture`.
    Bytes(u64),
}

/// The part of a buffer or slice that a read overwrites.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ByteRange {
    /// From the first byte written to the last.
    pub range: Range<u64>,
    /// Whether there is no padding between the rows, which a read leaves alone.
    pub whole: bool,
}

/// A valid `writeTexture` or `copyBufferToTexture`: colour, stencil, or the depth of `depth16unorm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WriteCopy(pub(crate) LinearCopy);

impl WriteCopy {
    /// Checks bounds, strides and overflow. Rectangles and tight rows are fine here, and are left
    /// for [`check_webgpu`](Self::check_webgpu).
    pub fn new(
        texture: &impl DescribesTexture,
        place: Place,
        layout: Layout,
        extent: [u32; 3],
    ) -> Result<Self, InvalidCopy> {
        let copy = LinearCopy::new(texture, place, layout, extent)?;
        match copy.depth_format() {
            None | Some(Format::Depth16Unorm) => Ok(Self(copy)),
            Some(format) => Err(InvalidCopy::DepthNotWritable { format }),
        }
    }

    /// The rest of WebGPU's rules: with [`new`](Self::new), its whole verdict on the copy's shape.
    pub fn check_webgpu(&self, source: DataSize) -> Result<(), WebGpuViolation> {
        self.0.check_webgpu(source)
    }

    /// The smallest source that holds the copy.
    pub fn required_size(&self) -> u64 {
        self.0.end
    }

    /// What the copy overwrites.
    pub fn overwrites(&self) -> Subresources {
        self.0.region.subresources()
    }
}

/// A valid `copyTextureToBuffer`, or read to host bytes: colour, stencil, or any depth but `depth24plus`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ReadCopy(pub(crate) LinearCopy);

impl ReadCopy {
    /// Checks bounds, strides and overflow. Rectangles and tight rows are fine here, and are left
    /// for [`check_webgpu`](Self::check_webgpu).
    pub fn new(
        texture: &impl DescribesTexture,
        place: Place,
        layout: Layout,
        extent: [u32; 3],
    ) -> Result<Self, InvalidCopy> {
        let copy = LinearCopy::new(texture, place, layout, extent)?;
        match copy.depth_format() {
            Some(format @ (Format::Depth24Plus | Format::Depth24PlusStencil8)) => {
                Err(InvalidCopy::DepthNotReadable { format })
            }
            _ => Ok(Self(copy)),
        }
    }

    /// The rest of WebGPU's rules: with [`new`](Self::new), its whole verdict on the copy's shape.
    pub fn check_webgpu(&self, sink: DataSize) -> Result<(), WebGpuViolation> {
        self.0.check_webgpu(sink)
    }

    /// The smallest sink that holds the copy.
    pub fn required_size(&self) -> u64 {
        self.0.end
    }

    /// What the copy reads.
    pub fn reads(&self) -> Subresources {
        self.0.region.subresources()
    }

    /// What the copy overwrites.
    pub fn overwrites(&self) -> ByteRange {
        let LinearCopy { region, layout, end } = self.0;
        let texels = region.texels();
        let end = if texels == 0 { layout.offset } else { end };
        let whole = end - layout.offset == texels * u64::from(self.0.texel_bytes());
        ByteRange { range: layout.offset..end, whole }
    }
}

/// What writes and reads share: one aspect of a region, and where its bytes lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct LinearCopy {
    pub region: Region,
    pub layout: Layout,
    /// Where the data of the whole copy ends, in its pieces too.
    pub end: u64,
}

impl LinearCopy {
    pub fn new(
        texture: &impl DescribesTexture,
        place: Place,
        layout: Layout,
        extent: [u32; 3],
    ) -> Result<Self, InvalidCopy> {
        let region = Region::new(texture, place, extent)?;
        let (format, samples) = (region.texture.format.depth_stencil(), region.texture.samples);
        match format.filter(|_| region.aspect == Aspect::All) {
            Some(format) => Err(InvalidCopy::TwoAspects { format }),
            None if samples > 1 => Err(InvalidCopy::Multisampled { samples }),
            None => Self::of(region, layout),
        }
    }

    /// The texture's format, if this is a copy of its depth.
    fn depth_format(&self) -> Option<Format> {
        self.region.texture.format.depth_stencil().filter(|_| self.region.aspect == Aspect::Depth)
    }

    /// `region` has one aspect and one sample.
    pub fn of(region: Region, layout: Layout) -> Result<Self, InvalidCopy> {
        let [width, height, layers] = region.size;
        let end = layout.end(
            width * region.texture.format.aspect_bytes(region.aspect),
            height,
            layers,
        )?;
        Ok(Self { region, layout, end })
    }

    pub fn texel_bytes(&self) -> u32 {
        self.region.texture.format.aspect_bytes(self.region.aspect)
    }

    fn check_webgpu(&self, data: DataSize) -> Result<(), WebGpuViolation> {
        self.region.check_whole()?;
        let (DataSize::Buffer(size) | DataSize::Bytes(size)) = data;
        if let DataSize::Buffer(_) = data {
            let Layout { offset, bytes_per_row, .. } = self.layout;
            match self.region.texture.format.color().map(|format| format.size()) {
                None if offset % 4 != 0 => return Err(WebGpuViolation::OffsetAlignment { offset }),
                Some(bytes) if offset % u64::from(bytes) != 0 => {
                    return Err(WebGpuViolation::TexelAlignment { offset, bytes });
                }
                _ => {}
            }
            if let Some(bytes_per_row) = bytes_per_row.filter(|pitch| pitch % 256 != 0) {
                return Err(WebGpuViolation::BytesPerRowAlignment { bytes_per_row });
            }
        }
        if size < self.end {
            return Err(WebGpuViolation::DataTooShort { needed: self.end, size });
        }
        Ok(())
    }

    /// The copy of `region` alone, which lies inside this copy's.
    pub fn part(self, region: Region) -> Self {
        let [x, y, layer] =
            std::array::from_fn(|axis| region.origin[axis] - self.region.origin[axis]);
        // Each part starts before `end`, so its position exists.
        let offset = self.layout.position(x * self.texel_bytes(), y, layer).unwrap_or(self.end);
        Self { region, layout: Layout { offset, ..self.layout }, end: self.end }
    }

    /// Cuts the copy into copies no larger than `tile`.
    pub fn split(self, tile: [u32; 3]) -> impl Iterator<Item = Self> {
        self.region.split(tile).map(move |(_, region)| self.part(region))
    }

    /// Cuts the copy at a byte: into each row that ends past `limit`, and boxes of all the others.
    pub fn split_at(
        self,
        limit: usize,
    ) -> (impl Iterator<Item = Self>, impl Iterator<Item = Self>) {
        let ([x, y, z], [width, height, layers]) = (self.region.origin, self.region.size);
        let part = move |[row, layer]: [u32; 2], size| {
            self.part(Region { origin: [x, y + row, z + layer], size, ..self.region })
        };
        let row = move |place| part(place, [width, 1, 1]);
        let backward = (0..layers).rev().flat_map(move |z| (0..height).rev().map(move |y| [y, z]));
        let past = backward.take_while(move |&place| row(place).rows().span().end > limit);
        let [rows, whole] = past.clone().last().unwrap_or([0, layers]);
        let boxes = [part([0, 0], [width, height, whole]), part([0, whole], [width, rows, 1])];
        (past.map(row), boxes.into_iter().filter(|each| !each.region.is_empty()))
    }

    /// The same copy, with its rows end to end from offset 0.
    pub fn tightened(self) -> Self {
        Self::tight(self.region)
    }

    /// `region` has one aspect and one sample, and its rows lie end to end from offset 0.
    pub fn tight(region: Region) -> Self {
        let ([width, height], bytes) =
            (region.area(), region.texture.format.aspect_bytes(region.aspect));
        Self {
            region,
            layout: Layout::new(width * bytes, height),
            end: region.texels() * u64::from(bytes),
        }
    }

    /// One copy for each layer.
    pub fn layers(self) -> impl Iterator<Item = Self> {
        self.split([self.region.size[0], self.region.size[1], 1])
    }

    /// The rows of the first layer. The caller has seen memory of `end` bytes, so they fit `usize`.
    pub fn rows(&self) -> Rows {
        let [width, count] = self.region.area();
        let bytes = (width * self.texel_bytes()) as usize;
        let pitch =
            self.layout.bytes_per_row.filter(|_| count > 1).map_or(bytes, |pitch| pitch as usize);
        Rows { offset: self.layout.offset.try_into().unwrap_or(usize::MAX), pitch, bytes, count }
    }
}
