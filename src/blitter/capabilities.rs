//! What one context can copy, as a plain value.

use std::collections::HashMap;

use super::error::Unsupported;
use super::record::run::{CopyFn, ReadFn, WriteFn};
use super::route::{Operation, Route};
use super::routes::{self, Entry};
use crate::copy::Region;
use crate::gl::Features;
use crate::{DepthStencilFormat, ReadCopy, Storage, Target, TextureCopy, WriteCopy};

/// What a [`Blitter`](crate::Blitter) can do. It never changes, and any thread may ask it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capabilities {
    pub(super) driver: String,
    pub(super) features: Features,
    /// Features that the host's textures may use, which hiding them from our routes does not alter.
    pub(super) driver_features: Features,
    pub(super) max_size: [u32; 3],
    pub(super) max_samples: u32,
    pub(super) writes: Table<WriteFn>,
    pub(super) reads: Table<ReadFn>,
    pub(super) copies: Table<CopyFn>,
}

pub(super) type Table<F> = HashMap<(Operation, Storage), Entry<F>>;

/// Any of the three kinds of copy.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "each variant is named for its type")]
pub enum DescribedCopy<'a> {
    Write(&'a WriteCopy),
    Read(&'a ReadCopy),
    Texture(&'a TextureCopy),
}

impl<'a> From<&'a WriteCopy> for DescribedCopy<'a> {
    fn from(copy: &'a WriteCopy) -> Self {
        Self::Write(copy)
    }
}

impl<'a> From<&'a ReadCopy> for DescribedCopy<'a> {
    fn from(copy: &'a ReadCopy) -> Self {
        Self::Read(copy)
    }
}

impl<'a> From<&'a TextureCopy> for DescribedCopy<'a> {
    fn from(copy: &'a TextureCopy) -> Self {
        Self::Texture(copy)
    }
}

impl Capabilities {
    /// The renderer and version strings.
    pub fn driver(&self) -> &str {
        &self.driver
    }

    /// The context's features, less those that the options hide.
    pub fn features(&self) -> Features {
        self.features
    }

    /// What to allocate for `format`: its own storage, or `DEPTH24_STENCIL8` for `stencil8` where
    /// stencil textures are missing or do not work.
    pub fn storage(&self, format: DepthStencilFormat) -> Storage {
        match Storage::choices(format)[0] {
            Storage::Stencil8 if !self.features.contains(Features::TEXTURE_STENCIL8) => {
                Storage::Depth24Stencil8
            }
            own => own,
        }
    }

    /// The route that `operation` takes on single-sampled `storage`, if the operation applies.
    pub fn route(&self, operation: Operation, storage: Storage) -> Option<Route> {
        let key = &(operation, storage);
        let linear = self
            .writes
            .get(key)
            .map(|entry| entry.route)
            .or(self.reads.get(key).map(|entry| entry.route));
        linear.or(self.copies.get(key).map(|entry| entry.route))
    }

    /// Whether the context can do `copy`, and by which route.
    pub fn supports<'a>(&self, copy: impl Into<DescribedCopy<'a>>) -> Result<Route, Unsupported> {
        Ok(match copy.into() {
            DescribedCopy::Write(copy) => self.write_route(&copy.0.region)?.route,
            DescribedCopy::Read(copy) => self.read_route(&copy.0.region)?.0.route,
            DescribedCopy::Texture(copy) => self.copy_route(copy)?.route,
        })
    }

    pub(super) fn write_route(&self, region: &Region) -> Result<Entry<WriteFn>, Unsupported> {
        self.look_up(&self.writes, Operation::write(region.aspect), region)
    }

    /// The route, and how it copies to scratch.
    pub(super) fn read_route(
        &self,
        region: &Region,
    ) -> Result<(Entry<ReadFn>, Entry<CopyFn>), Unsupported> {
        let route = self.look_up(&self.reads, Operation::read(region.aspect), region)?;
        Ok((route, self.snapshot(region.texture.storage)))
    }

    pub(super) fn snapshot(&self, storage: Storage) -> Entry<CopyFn> {
        self.copies.get(&(Operation::CopyTexture, storage)).copied().unwrap_or(routes::BLIT)
    }

    pub(super) fn copy_route(
        &self,
        copy @ TextureCopy { source, destination }: &TextureCopy,
    ) -> Result<Entry<CopyFn>, Unsupported> {
        self.holds(source)?;
        let (from, to) = (source.texture.storage, destination.texture.storage);
        if from != to {
            return Err(Unsupported::StorageMismatch { from, to });
        }
        let route = self.look_up(&self.copies, Operation::CopyTexture, destination)?;
        match (source.texture.samples, copy.is_one_of_two_aspects()) {
            (1, false) => return Ok(route),
            (1, true) => return Ok(routes::BLIT),
            (_, true) => return Err(Unsupported::MultisampledAspect),
            (_, false) => {}
        }
        // ES cannot blit into a multisampled framebuffer.
        require(self.features, Features::COPY_IMAGE).map(|()| routes::COPY_IMAGE)
    }

    fn look_up<F: Copy>(
        &self,
        table: &Table<F>,
        operation: Operation,
        region: &Region,
    ) -> Result<Entry<F>, Unsupported> {
        self.holds(region)?;
        let storage = region.texture.storage;
        table.get(&(operation, storage)).copied().ok_or(Unsupported::NoRoute { operation, storage })
    }

    /// Whether the context can have the region's texture at all.
    fn holds(&self, Region { texture, .. }: &Region) -> Result<(), Unsupported> {
        if (0..3).any(|axis| texture.size[axis] > self.max_size[axis]) {
            return Err(Unsupported::TextureSize { size: texture.size, limit: self.max_size });
        }
        if texture.samples > self.max_samples {
            return Err(Unsupported::SampleCount {
                samples: texture.samples,
                limit: self.max_samples,
            });
        }
        if texture.target == Target::Renderbuffer {
            return Ok(());
        }
        if texture.storage == Storage::Stencil8 {
            require(self.driver_features, Features::TEXTURE_STENCIL8)?;
        }
        let mut needs = Features::empty();
        needs.set(Features::CUBE_ARRAY, texture.target == Target::CubeArray);
        needs.set(Features::MULTISAMPLE_TEXTURE, texture.samples > 1);
        require(self.features, needs)
    }
}

pub(super) fn require(features: Features, needs: Features) -> Result<(), Unsupported> {
    if features.contains(needs) { Ok(()) } else { Err(Unsupported::Missing(needs - features)) }
}
