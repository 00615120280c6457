//! Runs copies: the checks, the route, and the cleaning up.

use super::choice::{Choice, Scale};
use super::error::Result;
use super::record::{Recorder, run};
use super::select::{Selector, estimate};
use super::{Capabilities, DescribedCopy, Error, Sink, Source, routes};
use crate::gl::Texture;
use crate::webgpu::copy::Region;
use crate::{ReadCopy, TextureCopy, WriteCopy};

/// Several copies between one save and one restore of the host's state.
/// See [`Blitter::batch`](crate::Blitter::batch).
pub struct Batch<'a, 'gl> {
    pub(super) recorder: &'a mut Recorder<'gl>,
    pub(super) capabilities: &'a Capabilities,
    pub(super) selector: &'a mut Selector,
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

    /// The route of `copy`, which is settled now if this is the first copy of its kind.
    fn choice(&mut self, copy: DescribedCopy, region: &Region) -> Result<Choice> {
        let (job, scale) = (self.capabilities.job_of(copy)?, Scale::of(region));
        let verdict =
            || self.capabilities.jobs.get(&job).map_or(Some(None), |it| it.verdict(scale));
        let verdict = match verdict() {
            Some(verdict) => verdict,
            None => {
                self.selector.settle(self.recorder, self.capabilities, &[job], scale)?;
                verdict().flatten()
            }
        };
        verdict.ok_or(job.no_route().into())
    }
}
