//! Runs copies: the checks, the route, and the cleaning up.

use std::sync::Arc;

use super::choice::{Choice, Scale};
use super::color::{self, Plan, Via};
use super::error::Result;
use super::select::{Selector, estimate};
use super::{Capabilities, DescribedCopy, Error, routes};
use crate::blitter::run;
use crate::gl::Texture;
use crate::gl::record::Recorder;
use crate::gl::record::{Sink, Source};
use crate::webgpu::copy::Region;
use crate::{ReadCopy, TextureCopy, WriteCopy};

/// Several copies between one save and one restore of the host's state.
/// See [`Blitter::batch`](crate::Blitter::batch).
pub struct Batch<'a, 'gl> {
    pub(crate) recorder: &'a mut Recorder<'gl>,
    pub(crate) router: &'a mut Router,
}

/// Knows the route of each kind of copy, or how to find it.
#[derive(Debug)]
pub(crate) struct Router {
    pub capabilities: Capabilities,
    pub selector: Selector,
}

impl Batch<'_, '_> {
    /// As [`Blitter::write`](crate::Blitter::write).
    ///
    /// # Safety
    /// `texture` is at least as large as `copy` describes it.
    pub unsafe fn write(
        &mut self,
        copy: &WriteCopy,
        texture: Texture,
        source: Source<'_>,
    ) -> Result<(), Error> {
        if let Some(plan) = self.color_plan(copy.into(), source.into())? {
            return color::write(self.recorder, &plan, &copy.0, texture, source);
        }
        let choice = self.choice(copy.into(), &copy.0.region)?;
        let (route, write) = match estimate::cheaper_planes(choice, &copy.0, source) {
            Some(planes) => (planes, routes::write::<true>(planes)),
            None if choice.culls => (choice.route, routes::write::<true>(choice.route)),
            None => (choice.route, routes::write::<false>(choice.route)),
        };
        self.recorder
            .group(route.name(), |recorder| run::write(recorder, write, &copy.0, texture, source))
    }

    /// As [`Blitter::read`](crate::Blitter::read).
    ///
    /// # Safety
    /// `texture` is at least as large as `copy` describes it.
    pub unsafe fn read(
        &mut self,
        copy: &ReadCopy,
        texture: Texture,
        sink: Sink<'_>,
    ) -> Result<(), Error> {
        if let Some(plan) = self.color_plan(copy.into(), sink.as_source().into())? {
            return color::read(self.recorder, &plan, &copy.0, texture, sink);
        }
        let Choice { route, snapshot, .. } = self.choice(copy.into(), &copy.0.region)?;
        let read = |recorder: &mut Recorder, copy: &_, texture, sink: &mut Sink| {
            routes::read(route)(recorder, copy, texture, sink, routes::copy(snapshot))
        };
        self.recorder
            .group(route.name(), |recorder| run::read(recorder, read, &copy.0, texture, sink))
    }

    /// As [`Blitter::copy`](crate::Blitter::copy).
    ///
    /// # Safety
    /// Both textures are at least as large as `copy` describes them.
    pub unsafe fn copy(
        &mut self,
        copy: &TextureCopy,
        source: Texture,
        destination: Texture,
    ) -> Result<(), Error> {
        if let Some(plan) = self.color_plan(copy.into(), Via::Scratch)? {
            return color::copy(self.recorder, &plan, copy, [source, destination]);
        }
        let Choice { route, .. } = self.choice(copy.into(), &copy.source)?;
        self.recorder.group(route.name(), |recorder| {
            run::copy(recorder, routes::copy(route), copy, [source, destination])
        })
    }

    /// A copy of every aspect for a device, whose caller vouches for both textures. Once its route is
    /// known it asks GL nothing, so it leaves both showing every mip. The destination of a compressed
    /// source may also hold what that [decodes](crate::ColorFormat::decoded) to.
    #[cfg(feature = "pipeline")]
    pub(crate) fn copy_trusted(
        &mut self,
        mut ends: [crate::webgpu::TexelCopyTexture; 2],
        size: [u32; 3],
    ) -> Result {
        let [from, to] = ends.map(|end| end.texture);
        let via = match [from, to].map(|texture| texture.descriptor.format.color()) {
            [Some(from), Some(to)] if from.is_compressed() && !to.is_compressed() => {
                ends[0].texture.descriptor.format = from.decoded().into();
                Via::Decoder
            }
            _ => Via::Scratch,
        };
        let [source, destination] = ends.map(|end| end.texture.region(end.mip, end.origin, size));
        if source.is_empty() {
            return Ok(());
        }
        let copy = TextureCopy { source, destination };
        let run = |recorder: &mut Recorder, route: &dyn Fn(&mut Recorder) -> Result| {
            let outcome = run::with_cleanup(recorder, |recorder| {
                [from, to]
                    .iter()
                    .try_for_each(|it| crate::gl::record::window::open(recorder, it))?;
                route(recorder)
            });
            outcome.map_err(|error| error.kind)
        };
        // A check would add to the host's occlusion query.
        let is_unchecked = self.must_wait_for_check(&copy, via);
        let capabilities = &self.router.capabilities;
        if let Some(job) = capabilities.color_job((&copy).into(), via)? {
            let plan = match is_unchecked {
                true => capabilities.color.expected(job)?,
                false => capabilities.color.settle(self.recorder, job)?,
            };
            return run(self.recorder, &|recorder| plan.copy(recorder, &copy, from.raw, to.raw));
        }
        let route = match is_unchecked {
            true => capabilities.supports(&copy)?,
            false => self.choice((&copy).into(), &source)?.route,
        };
        run(self.recorder, &|recorder| routes::copy(route)(recorder, &copy, from.raw, to.raw))
    }

    /// Whether [`copy_trusted`](Self::copy_trusted) has a checked route for a copy of colour.
    #[cfg(feature = "pipeline")]
    pub(crate) fn has_route(&mut self, copy: &TextureCopy) -> bool {
        !self.must_wait_for_check(copy, Via::Scratch)
            && self.color_plan(copy.into(), Via::Scratch).is_ok()
    }

    /// The plan of `copy` if it is of colour, which is settled now if this is the first of its kind.
    fn color_plan(&mut self, copy: DescribedCopy, via: Via) -> Result<Option<Arc<Plan>>> {
        let capabilities = &self.router.capabilities;
        capabilities
            .color_job(copy, via)?
            .map(|job| capabilities.color.settle(self.recorder, job))
            .transpose()
    }

    #[cfg(feature = "pipeline")]
    fn must_wait_for_check(&self, copy: &TextureCopy, via: Via) -> bool {
        let capabilities = &self.router.capabilities;
        let is_settled = match color::Job::of(copy.into(), via) {
            Some(job) => capabilities.color.is_settled(job),
            None => {
                let standing =
                    super::job::Job::of(copy).ok().and_then(|job| capabilities.jobs.get(&job));
                standing.is_none_or(|it| it.verdict(Scale::of(&copy.source)).is_some())
            }
        };
        !is_settled && self.recorder.is_counting_samples()
    }

    /// The route of `copy`, which is settled now if this is the first copy of its kind.
    fn choice(&mut self, copy: DescribedCopy, region: &Region) -> Result<Choice> {
        let Router { capabilities, selector } = self.router;
        let (job, scale) = (capabilities.job_of(copy)?, Scale::of(region));
        let verdict = || capabilities.jobs.get(&job).map_or(Some(None), |it| it.verdict(scale));
        let verdict = match verdict() {
            Some(verdict) => verdict,
            None => {
                self.recorder.watch_errors();
                selector.settle(self.recorder, capabilities, &[job], scale)?;
                verdict().flatten()
            }
        };
        verdict.ok_or(job.no_route().into())
    }
}
