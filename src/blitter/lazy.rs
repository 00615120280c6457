//! A [lazy](Blitter::lazy) blitter, as a host holds it while it lists adapters.

use super::{Blitter, Capabilities, Error, Options};
use crate::{DepthStencilFormat, Platform, Storage};

/// A [lazy](Blitter::lazy) [`Blitter`] that can give up its GL objects and go on.
///
/// [`Blitter::new`] links programs and checks every route, which takes from tens of milliseconds up.
/// A host can make a `LazyBlitter` while it lists adapters instead, and learn from
/// [`support`](Self::support) what to allocate.
///
/// Dropping it makes no GL call, so end it with [`release`](Self::release) or
/// [`abandon`](Self::abandon).
#[derive(Debug)]
pub struct LazyBlitter(Blitter, Support);

impl LazyBlitter {
    /// Fails if the context cannot copy depth and stencil. It links no program.
    ///
    /// # Safety
    /// `gl` is current on this thread, and `platform` was made for it.
    pub unsafe fn new(
        gl: &glow::Context,
        platform: Platform,
        options: Options,
    ) -> Result<Self, Error> {
        let blitter = unsafe { Blitter::lazy(gl, &platform, options) }?;
        let support = Support(blitter.capabilities().clone());
        Ok(Self(blitter, support))
    }

    /// What is known of the context before any copy.
    pub fn support(&self) -> &Support {
        &self.1
    }

    /// The blitter, unless its options are refused.
    ///
    /// # Safety
    /// `gl` is the context that was given to [`new`](Self::new), and is current.
    pub unsafe fn get(&mut self, _gl: &glow::Context) -> Result<&mut Blitter, Error> {
        self.0.check_usable().map(|()| &mut self.0)
    }

    /// Deletes every GL object. A later copy makes those that it needs.
    ///
    /// # Safety
    /// As for [`get`](Self::get).
    pub unsafe fn release(&mut self, gl: &glow::Context) {
        unsafe { self.0.context.free(gl) }
    }

    /// Forgets them with no GL call, for when the context is lost or gone.
    pub fn abandon(&mut self) {
        self.0.context.forget();
    }
}

/// The answer of a cheap probe, for a host that lists adapters.
#[derive(Clone, Debug)]
pub struct Support(Capabilities);

impl Support {
    /// Succeeds if the context is one that the crate can copy on. It links no program, checks no
    /// route, and leaves all GL state as it was. It consumes any pending GL error.
    ///
    /// # Safety
    /// `gl` is current on this thread, and `platform` was made for it.
    pub unsafe fn query(gl: &glow::Context, platform: &Platform) -> Result<Self, Error> {
        Ok(Self(unsafe { Blitter::lazy(gl, platform, Options::default()) }?.capabilities().clone()))
    }

    /// What to allocate for `format`, as [`Capabilities::storage`] says. That is under default options,
    /// or for [`LazyBlitter::support`], under its own.
    pub fn storage(&self, format: DepthStencilFormat) -> Storage {
        self.0.storage(format)
    }
}
