//! What one context can copy, as a plain value.

use std::collections::HashMap;
use std::sync::Arc;

use super::choice::Standing;
use super::color::{self, Planner, Via};
use super::error::Unsupported;
use super::job::{Job, Surface, storage_of};
use super::options::Options;
use super::route::{Operation, Route};
use crate::gl::{Driver, Features};
use crate::webgpu::copy::Region;
use crate::{
    DepthStencilFormat, ReadCopy, Storage, Target, TextureCopy, TextureViewDimension, WriteCopy,
};

/// What a [`Blitter`](crate::Blitter) can do. Any thread may ask it.
///
/// Until a kind of copy has had its check, the answer is the route that will be checked first. If
/// the check changes that, it changes in every clone. [`Blitter::new`](crate::Blitter::new) leaves
/// only colour, multisampled copies and texture copies of one aspect unchecked, so its other answers are
/// final. A [`LazyBlitter`](crate::LazyBlitter) checks each kind at its first copy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capabilities {
    driver: String,
    is_desktop: bool,
    may_be_angle: bool,
    pub(super) features: Features,
    /// Features that the host's textures may use, which hiding them from our routes does not alter.
    driver_features: Features,
    max_size: [u32; 3],
    max_volume_side: u32,
    pub(super) max_samples: u32,
    /// Every job that a copy on this context can be.
    pub(super) jobs: HashMap<Job, Standing>,
    pub(super) color: Planner,
}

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
    /// With no job yet.
    pub(super) fn new(driver: &Arc<Driver>, features: Features, options: &Options) -> Self {
        let (limits, hidden) = (driver.limits, options.hidden_features);
        let side = limits.texture_size.value.max(limits.renderbuffer_size.value);
        Self {
            driver: format!("{} | {}", driver.renderer, driver.version_text),
            is_desktop: driver.is_desktop,
            may_be_angle: driver.faults.may_be_angle,
            features: features - hidden,
            driver_features: features,
            max_size: [side, side, limits.layers.value],
            max_volume_side: limits.texture_3d_size.value,
            max_samples: limits.samples.value.max(1),
            jobs: HashMap::new(),
            color: Planner::new(driver.clone(), features - hidden, options),
        }
    }

    /// The renderer and version strings.
    pub fn driver(&self) -> &str {
        &self.driver
    }

    /// The context's features, less those that the options hide.
    pub fn features(&self) -> Features {
        self.features
    }

    /// What to allocate for `format`. That is its own storage, with two exceptions:
    ///
    /// - `DEPTH24_STENCIL8` for `stencil8`, where stencil textures are missing or do not work.
    /// - `DEPTH_COMPONENT32F` for `depth24plus`, on ANGLE and in browsers. On Direct3D they have no exact
    ///   copy of `DEPTH_COMPONENT24`, and a browser need not say what it runs on.
    pub fn storage(&self, format: DepthStencilFormat) -> Storage {
        match Storage::choices(format)[0] {
            Storage::Stencil8 if !self.features.contains(Features::TEXTURE_STENCIL8) => {
                Storage::Depth24Stencil8
            }
            Storage::Depth24 if self.may_be_angle => Storage::Depth32F,
            own => own,
        }
    }

    /// The route that `operation` takes on single-sampled `storage`: on its textures, or on its
    /// renderbuffers where it has no textures. A texture copy is taken to be of whole layers. `None` if
    /// the operation does not apply, or if no route is right.
    pub fn route(&self, operation: Operation, storage: Storage) -> Option<Route> {
        self.route_of(Job::new(operation, storage, self.main_surface(storage)))
    }

    /// Whether the context can do `copy`, and by which route. Unless that route was forced, a
    /// stencil write from host bytes takes the bit planes instead when they are faster for its data.
    /// For colour it names the route with a GL buffer.
    pub fn supports<'a>(&self, copy: impl Into<DescribedCopy<'a>>) -> Result<Route, Unsupported> {
        let copy = copy.into();
        match self.color_job(copy, Via::Buffer)? {
            Some(job) => self.color.expected(job).map(|plan| plan.route),
            None => self.job_of(copy).and_then(|job| self.route_of(job).ok_or(job.no_route())),
        }
    }

    /// As [`job_of`](Self::job_of), if `copy` is of colour.
    pub(super) fn color_job(
        &self,
        copy: DescribedCopy,
        via: Via,
    ) -> Result<Option<color::Job>, Unsupported> {
        let Some(job) = color::Job::of(copy, via) else { return Ok(None) };
        match copy {
            DescribedCopy::Write(WriteCopy(copy)) => {
                self.holds(&copy.region).and(self.color.admit_write(job, &copy.region))
            }
            DescribedCopy::Read(ReadCopy(copy)) => self.holds(&copy.region),
            DescribedCopy::Texture(copy) => {
                self.holds(&copy.source).and(self.holds(&copy.destination))
            }
        }
        .map(|()| Some(job))
    }

    fn route_of(&self, job: Job) -> Option<Route> {
        self.jobs.get(&job)?.route()
    }

    /// The kind of `copy`, if the context can have its textures.
    pub(super) fn job_of(&self, copy: DescribedCopy) -> Result<Job, Unsupported> {
        match copy {
            DescribedCopy::Write(WriteCopy(copy)) => {
                self.holds(&copy.region).and_then(|()| Job::linear(Operation::write, copy))
            }
            DescribedCopy::Read(ReadCopy(copy)) => {
                self.holds(&copy.region).and_then(|()| Job::linear(Operation::read, copy))
            }
            DescribedCopy::Texture(copy) => {
                self.holds(&copy.source)?;
                let (from, to) = (storage_of(&copy.source)?, storage_of(&copy.destination)?);
                if from != to {
                    return Err(Unsupported::StorageMismatch { from, to });
                }
                self.holds(&copy.destination)?;
                Job::of(copy).and_then(|job| self.allows(job).map(|()| job))
            }
        }
    }

    pub(super) fn has_textures(&self, storage: Storage) -> bool {
        storage != Storage::Stencil8 || self.driver_features.contains(Features::TEXTURE_STENCIL8)
    }

    /// Whether a copy on this context can be such a job, so that it needs a route.
    pub(super) fn can_have(&self, job: Job) -> bool {
        let has_textures = self.has_textures(job.storage)
            && (!job.is_multisampled || self.features.contains(Features::MULTISAMPLE_TEXTURE));
        (has_textures || job.ends == [Surface::Renderbuffer; 2])
            && (!job.is_multisampled || self.max_samples > 1)
            && self.allows(job).is_ok()
    }

    /// ES cannot blit into a multisampled framebuffer, and `glCopyImageSubData` takes every aspect.
    fn allows(&self, job: Job) -> Result<(), Unsupported> {
        match (job.is_multisampled, job.only) {
            (true, Some(_)) if !self.is_desktop => Err(Unsupported::MultisampledAspect),
            (true, _) => require(self.features, Features::COPY_IMAGE),
            (false, _) => Ok(()),
        }
    }

    /// The surface on which `storage` is mostly used.
    pub(super) fn main_surface(&self, storage: Storage) -> Surface {
        if self.has_textures(storage) { Surface::Texture } else { Surface::Renderbuffer }
    }

    /// Whether the context can have the region's texture at all.
    fn holds(&self, region @ Region { texture, .. }: &Region) -> Result<(), Unsupported> {
        let is_volume = texture.dimension == TextureViewDimension::D3;
        let limit = if is_volume { [self.max_volume_side; 3] } else { self.max_size };
        if (0..3).any(|axis| texture.size[axis] > limit[axis]) {
            return Err(Unsupported::TextureSize { size: texture.size, limit });
        }
        if texture.samples > self.max_samples {
            return Err(Unsupported::SampleCount {
                samples: texture.samples,
                limit: self.max_samples,
            });
        }
        if region.is_renderbuffer {
            return Ok(());
        }
        if texture.format.storage() == Some(Storage::Stencil8) {
            require(self.driver_features, Features::TEXTURE_STENCIL8)?;
        }
        let mut needs = Features::empty();
        needs.set(Features::CUBE_ARRAY, region.target() == Target::CubeArray);
        needs.set(Features::MULTISAMPLE_TEXTURE, texture.samples > 1);
        require(self.features, needs)
    }
}

pub(super) fn require(features: Features, needs: Features) -> Result<(), Unsupported> {
    if features.contains(needs) { Ok(()) } else { Err(Unsupported::Missing(needs - features)) }
}
