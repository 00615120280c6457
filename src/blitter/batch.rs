//! Runs copies: the checks, the route, and the cleaning up.

use super::choice::{Choice, Scale};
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
        let Choice { route, snapshot, .. } = self.choice(copy.into(), &copy.0.region)?;
        let read = (routes::read(route), routes::copy(snapshot));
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
        let Choice { route, .. } = self.choice(copy.into(), &copy.source)?;
        self.recorder.group(route.name(), |recorder| {
            run::copy(recorder, routes::copy(route), copy, [source, destination])
        })
    }

    /// A copy of every aspect for a device, whose caller vouches for both textures. Once its route is
    /// known it asks GL nothing, so it leaves both showing every mip.
    #[cfg(feature = "pipeline")]
    pub(crate) fn copy_trusted(
        &mut self,
        ends: [crate::webgpu::TexelCopyTexture; 2],
        size: [u32; 3],
    ) -> Result {
        let [source, destination] = ends.map(|end| end.texture.region(end.mip, end.origin, size));
        let (copy, [from, to]) = (TextureCopy { source, destination }, ends.map(|end| end.texture));
        let route = match source.texture.format.color() {
            Some(_) => routes::color_copy::route(&self.recorder.context.driver, &copy)?,
            // A check draws, which the host's occlusion query would count.
            None if self.is_unsettled(&copy) && self.recorder.is_counting_samples() => {
                routes::copy(self.router.capabilities.supports(&copy)?)
            }
            None => routes::copy(self.choice((&copy).into(), &source)?.route),
        };
        if source.is_empty() {
            return Ok(());
        }
        let outcome = run::with_cleanup(self.recorder, |recorder| {
            [from, to]
                .iter()
                .try_for_each(|texture| crate::gl::record::window::open(recorder, texture))?;
            route(recorder, &copy, from.raw, to.raw)
        });
        outcome.map_err(|error| error.kind)
    }

    #[cfg(feature = "pipeline")]
    fn is_unsettled(&self, copy: &TextureCopy) -> bool {
        let standing =
            super::job::Job::of(copy).ok().and_then(|job| self.router.capabilities.jobs.get(&job));
        standing.is_some_and(|it| it.verdict(Scale::of(&copy.source)).is_none())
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
