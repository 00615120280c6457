//! Runs copies: the checks, the route, and the cleaning up.

use super::job::Job;
use super::record::{Recorder, run};
use super::routes::Entry;
use super::{Capabilities, Error, ErrorKind, Sink, Source, select};
use crate::gl::Texture;
use crate::{ReadCopy, TextureCopy, WriteCopy};

/// Several copies between one save and one restore of the host's state.
/// See [`Blitter::batch`](crate::Blitter::batch).
pub struct Batch<'a, 'gl> {
    pub(super) recorder: &'a mut Recorder<'gl>,
    pub(super) capabilities: &'a Capabilities,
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
        let choice = self.capabilities.write_route(copy).map_err(ErrorKind::from)?;
        let Entry { route, run } = choice.for_data(&copy.0, source);
        self.recorder
            .group(route.name(), |recorder| run::write(recorder, run, &copy.0, texture, source))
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
        let choice = self.capabilities.read_route(copy).map_err(ErrorKind::from)?;
        self.recorder.group(choice.entry.route.name(), |recorder| {
            run::read(recorder, (choice.entry.run, choice.snapshot()), &copy.0, texture, sink)
        })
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
        select::settle(self.recorder, self.capabilities, Job::of(copy))?;
        let route = self.capabilities.copy_route(copy).map_err(ErrorKind::from)?;
        self.recorder.group(route.route.name(), |recorder| {
            run::copy(recorder, route.run, copy, [source, destination])
        })
    }
}
