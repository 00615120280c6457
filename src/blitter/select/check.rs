//! Runs a route on a small texture and looks at every byte. An advertised extension is not proof,
//! and neither is the absence of a GL error.

use std::collections::HashSet;
use std::sync::Mutex;

use super::test_image::{TestImage, Via};
use crate::blitter::capabilities::{Capabilities, require};
use crate::blitter::error::{ErrorKind, Result};
use crate::blitter::record::Recorder;
use crate::blitter::record::run::{CopyFn, ReadFn, WriteFn};
use crate::blitter::route::Operation;
use crate::blitter::routes::{self, Entry};
use crate::gl::Features;
use crate::{Aspect, Storage};

/// More than 256 texels, in rows that are not whole words.
const SIZE: [u32; 2] = [35, 8];

/// Mesa fills a process-wide table on its first depth/stencil upload, with no lock, and a second
/// thread that uploads meanwhile calls a null pointer. So each blitter's first upload goes alone.
pub fn first_upload(recorder: &mut Recorder) -> Result {
    static ALONE: Mutex<()> = Mutex::new(());
    let _alone = ALONE.lock();
    TestImage::with(
        recorder,
        Features::empty(),
        Storage::Depth24Stencil8,
        [1, 1],
        |recorder, image| image.fill(recorder, 0),
    )
}

pub fn stencil_textures(recorder: &mut Recorder) -> Result {
    TestImage::with(
        recorder,
        Features::TEXTURE_STENCIL8,
        Storage::Stencil8,
        SIZE,
        |recorder, image| image.fill(recorder, 0),
    )
}

/// Separates a check's verdict from trouble that condemns nothing.
pub fn rejection(outcome: Result) -> Result<Option<ErrorKind>> {
    match outcome {
        Err(why) if why.is_environmental() => Err(why),
        outcome => Ok(outcome.err()),
    }
}

/// Checks a route with host bytes and with a buffer.
pub fn route<F: Check>(
    recorder: &mut Recorder,
    capabilities: &Capabilities,
    Entry { route, run }: Entry<F>,
    storage: Storage,
) -> Result {
    require(capabilities.features, route.needs(storage))?;
    let is_right =
        TestImage::with(recorder, capabilities.features, storage, SIZE, |recorder, image| {
            image.fill(recorder, 0)?;
            run.is_right(recorder, capabilities, image, route.operation().aspect())
        })?;
    if is_right { Ok(()) } else { Err(ErrorKind::WrongBytes { route, storage }) }
}

/// A route's function, of any operation.
pub trait Check: Copy {
    /// `image` holds the pattern of salt 0.
    fn is_right(
        self,
        recorder: &mut Recorder,
        capabilities: &Capabilities,
        image: &TestImage,
        aspect: Aspect,
    ) -> Result<bool>;
}

impl Check for ReadFn {
    fn is_right(
        self,
        recorder: &mut Recorder,
        capabilities: &Capabilities,
        image: &TestImage,
        aspect: Aspect,
    ) -> Result<bool> {
        let route = (self, capabilities.snapshot(image.description.storage).run);
        let expected = image.pattern(aspect, 0);
        Ok(image.read(recorder, route, aspect, Via::Bytes)? == expected
            && image.read(recorder, route, aspect, Via::Buffer)? == expected)
    }
}

impl Check for WriteFn {
    fn is_right(
        self,
        recorder: &mut Recorder,
        capabilities: &Capabilities,
        image: &TestImage,
        aspect: Aspect,
    ) -> Result<bool> {
        let depth = |recorder: &mut Recorder| {
            image
                .description
                .storage
                .is_packed()
                .then(|| contents(recorder, capabilities, image, Aspect::Depth))
                .transpose()
        };
        let before = depth(recorder)?;
        for (via, salt) in [(Via::Bytes, 0xFF), (Via::Buffer, 0x55)] {
            image.write(recorder, self, aspect, via, &image.pattern(aspect, salt))?;
            if contents(recorder, capabilities, image, aspect)? != image.pattern(aspect, salt) {
                return Ok(false);
            }
        }
        Ok(depth(recorder)? == before)
    }
}

impl Check for CopyFn {
    fn is_right(
        self,
        recorder: &mut Recorder,
        capabilities: &Capabilities,
        image: &TestImage,
        _: Aspect,
    ) -> Result<bool> {
        let storage = image.description.storage;
        TestImage::with(recorder, capabilities.features, storage, SIZE, |recorder, other| {
            other.fill(recorder, 0xFF)?;
            image.copy_to(recorder, self, other)?;
            for aspect in [Aspect::Depth, Aspect::Stencil]
                .map(|each| each.resolve(storage.format()))
                .into_iter()
                .flatten()
            {
                if contents(recorder, capabilities, other, aspect)?
                    != contents(recorder, capabilities, image, aspect)?
                {
                    return Ok(false);
                }
            }
            Ok(true)
        })
    }
}

/// The stencil, or bytes that change when the depth does. For those `glReadPixels` saves linking a
/// program, and is believed if it tells the image's texels apart.
fn contents(
    recorder: &mut Recorder,
    capabilities: &Capabilities,
    image: &TestImage,
    aspect: Aspect,
) -> Result<Vec<u8>> {
    let storage = image.description.storage;
    let mut read = |route: Entry<ReadFn>| {
        image.read(recorder, (route.run, capabilities.snapshot(storage).run), aspect, Via::Bytes)
    };
    if let Some(&route) = capabilities
        .reads
        .get(&(Operation::ReadStencil, storage))
        .filter(|_| aspect == Aspect::Stencil)
    {
        return read(route);
    }
    if capabilities.features.contains(Features::READ_DEPTH) {
        match read(routes::DEPTH_READ_PIXELS) {
            Ok(bytes) if bytes.chunks(4).collect::<HashSet<_>>().len() * 4 >= bytes.len() => {
                return Ok(bytes);
            }
            outcome => drop(rejection(outcome.map(drop))?),
        }
    }
    read(routes::DEPTH_SAMPLE)
}
