//! What routes share. Here is what surrounds each: inspecting the objects before it, and cleaning up
//! after it. `pieces` cuts a copy up, `direct` binds its buffer for a shader, and `cull` and `tiles`
//! plan the draws of a stencil write.

pub mod cull;
pub mod direct;
pub mod inspect;
pub mod pieces;
pub mod tiles;

use crate::TextureCopy;
use crate::blitter::error::{Error, ErrorKind, Result};
use crate::gl::record::{Recorder, Sink, Source, attach};
use crate::gl::{IS_WEBGL, Texture};
use crate::webgpu::copy::{LinearCopy, Region};

pub type WriteFn = fn(&mut Recorder, &LinearCopy, Texture, Source) -> Result;
/// The last argument is how to copy a part of the texture to scratch, where the route must.
pub type ReadFn = fn(&mut Recorder, &LinearCopy, Texture, &mut Sink, CopyFn) -> Result;
pub type CopyFn = fn(&mut Recorder, &TextureCopy, Texture, Texture) -> Result;

pub fn write(
    recorder: &mut Recorder,
    route: impl FnOnce(&mut Recorder, &LinearCopy, Texture, Source) -> Result,
    copy: &LinearCopy,
    texture: Texture,
    source: Source,
) -> Result<(), Error> {
    // GL refuses a wrong upload of colour by itself, and in a browser each question waits.
    let is_color = copy.region.texture.format.color().is_some();
    let inspect = if IS_WEBGL && is_color { inspect::object } else { inspect::texture };
    with_cleanup(recorder, |recorder| {
        match inspect_linear(recorder, inspect, copy, texture, source)? {
            true => route(recorder, copy, texture, source),
            false => Ok(()),
        }
    })
}

pub fn read(
    recorder: &mut Recorder,
    route: impl FnOnce(&mut Recorder, &LinearCopy, Texture, &mut Sink) -> Result,
    copy: &LinearCopy,
    texture: Texture,
    mut sink: Sink,
) -> Result<(), Error> {
    with_cleanup(recorder, |recorder| {
        match inspect_linear(recorder, inspect::texture, copy, texture, sink.as_source())? {
            true => route(recorder, copy, texture, &mut sink),
            false => Ok(()),
        }
    })
}

pub fn copy(
    recorder: &mut Recorder,
    route: impl FnOnce(&mut Recorder, &TextureCopy, Texture, Texture) -> Result,
    copy: &TextureCopy,
    [from, to]: [Texture; 2],
) -> Result<(), Error> {
    with_cleanup(recorder, |recorder| {
        if from == to {
            copy.check_disjoint()?;
        }
        if copy.source.is_empty() {
            return Ok(());
        }
        let shared_top = if from == to { copy.source.mip.max(copy.destination.mip) } else { 0 };
        for (texture, region) in [(from, &copy.source), (to, &copy.destination)] {
            inspect::texture(recorder, texture, region, region.mip.max(shared_top))?;
        }
        route(recorder, copy, from, to)?;
        recorder.touched = true;
        Ok(())
    })
}

/// Inspects both sides of a linear copy, and says whether there is anything to do.
fn inspect_linear(
    recorder: &mut Recorder,
    inspect: fn(&mut Recorder, Texture, &Region, u32) -> Result,
    copy: &LinearCopy,
    texture: Texture,
    data: Source,
) -> Result<bool> {
    inspect::data(recorder, data, copy.end)?;
    if copy.region.is_empty() {
        return Ok(false);
    }
    inspect(recorder, texture, &copy.region, copy.region.mip).map(|()| true)
}

/// Runs `copy`, then detaches its textures and collects GL's errors.
pub fn with_cleanup(
    recorder: &mut Recorder,
    copy: impl FnOnce(&mut Recorder) -> Result,
) -> Result<(), Error> {
    recorder.check_alive().map_err(ErrorKind::from)?;
    (recorder.touched, recorder.tile) = (false, None);
    let outcome = copy(recorder);
    attach::release_textures(recorder);
    // A lost context or exhausted memory explains any other failure, so it goes first.
    let outcome = match recorder.check_errors().map_err(ErrorKind::from) {
        Err(kind) if kind.is_environmental() => Err(kind),
        errors => outcome.and(errors),
    };
    outcome.map_err(|kind| Error { kind, untouched: !recorder.touched })
}
