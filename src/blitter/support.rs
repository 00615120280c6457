//! What a host must know of a context before it makes a blitter.

use super::record::{Device, Recorder};
use super::select::Selector;
use super::{Capabilities, Error, Options};
use crate::gl::{Features, Platform};
use crate::{DepthStencilFormat, Storage};

/// The answer of a cheap probe, for a host that lists adapters and makes its
/// [`Blitter`](crate::Blitter) only at the first copy.
#[derive(Clone, Debug)]
pub struct Support(Capabilities);

impl Support {
    /// Succeeds if the context is one that the crate can copy on. It links no program, checks no
    /// route, and leaves all GL state as it was. It consumes any pending GL error.
    ///
    /// # Safety
    /// `gl` is current on this thread, and `platform` was made for it.
    pub unsafe fn query(gl: &glow::Context, platform: &Platform) -> Result<Self, Error> {
        unsafe { Self::without(gl, platform, Features::empty()) }
    }

    /// # Safety
    /// As for [`query`](Self::query).
    pub(crate) unsafe fn without(
        gl: &glow::Context,
        platform: &Platform,
        hidden_features: Features,
    ) -> Result<Self, Error> {
        let options = Options { hidden_features, ..Options::default() };
        let probe = |recorder: &mut Recorder| Selector::new(recorder, &options);
        unsafe {
            let mut device = Device::new(gl, platform, &options)?;
            let found = device.record(gl, probe);
            device.destroy(gl);
            Ok(Self(found?.1))
        }
    }

    /// What to allocate for `format`, as [`Capabilities::storage`] says. That is under default options,
    /// or for [`LazyBlitter::support`](crate::LazyBlitter::support), under its own.
    pub fn storage(&self, format: DepthStencilFormat) -> Storage {
        self.0.storage(format)
    }
}
