//! A blitter that costs nothing until a program copies depth or stencil.

use crate::{Blitter, Error, Options, Platform, Support};

/// Makes its [`Blitter`] at the first copy, and checks each kind of copy only when it comes.
///
/// [`Blitter::new`] links programs and checks every route, which takes from tens of milliseconds up.
/// A host can make a `LazyBlitter` while it lists adapters instead, and learn from
/// [`support`](Self::support) what to allocate. The first copy of each kind then waits for the check
/// of its own route. The first of 512x512 texels or more also waits for the timing of its rivals.
///
/// Dropping it makes no GL call, so end it with [`release`](Self::release) or
/// [`abandon`](Self::abandon).
#[derive(Debug)]
pub struct LazyBlitter {
    platform: Platform,
    options: Options,
    support: Support,
    blitter: Option<Blitter>,
}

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
        let support = unsafe { Support::without(gl, &platform, options.hidden_features) }?;
        Ok(Self { platform, options, support, blitter: None })
    }

    /// What is known of the context without a blitter.
    pub fn support(&self) -> &Support {
        &self.support
    }

    /// The blitter, which is made now if there is none. After a failure, the next call tries again.
    ///
    /// # Safety
    /// `gl` is the context that was given to [`new`](Self::new), and is current.
    pub unsafe fn get(&mut self, gl: &glow::Context) -> Result<&mut Blitter, Error> {
        match &mut self.blitter {
            Some(blitter) => Ok(blitter),
            empty => {
                Ok(empty.insert(unsafe { Blitter::unsettled(gl, &self.platform, &self.options) }?))
            }
        }
    }

    /// Destroys the blitter, if there is one. A later [`get`](Self::get) makes another.
    ///
    /// # Safety
    /// As for [`get`](Self::get).
    pub unsafe fn release(&mut self, gl: &glow::Context) {
        if let Some(mut blitter) = self.blitter.take() {
            unsafe { blitter.destroy(gl) };
        }
    }

    /// Forgets the blitter with no GL call, for when the context is lost or gone.
    pub fn abandon(&mut self) {
        if let Some(mut blitter) = self.blitter.take() {
            blitter.abandon();
        }
    }
}
