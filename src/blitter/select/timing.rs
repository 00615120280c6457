//! Times routes, for the choice on an unmeasured driver and for the survey alike.

use std::sync::OnceLock;
use std::time::Duration;

use glow::HasContext;

use super::clock::{self, Clock, Effort, Times};
use super::pattern;
use super::test_image::{TestImage, TestImages, Via};
use crate::blitter::choice::Choice;
use crate::blitter::error::Result;
use crate::blitter::route::{Operation, Route};
use crate::blitter::routes;
use crate::gl::record::transfer::{self, Pixel};
use crate::gl::record::{Recorder, Sink, Slot, attach, clear, draw, reuse};
use crate::gl::{IS_WEBGL, Platform, State};
use crate::webgpu::copy::Rows;
use crate::{Aspect, ScalarKind};

/// The platform's clock. Every context of a process has the same, so its tick is measured once.
pub fn clock(platform: &Platform) -> Clock<impl Fn() -> Duration> {
    static TICK: OnceLock<Option<Duration>> = OnceLock::new();
    let now = || platform.now();
    Clock { tick: *TICK.get_or_init(|| clock::tick(now)), now }
}

/// Times copies of the whole of one test image. There are no times where the clock cannot tell them.
pub struct Stopwatch<'a, 'r, 'gl> {
    pub images: &'a mut TestImages<'r, 'gl>,
    pub image: TestImage,
    pub effort: Effort,
}

impl Stopwatch<'_, '_, '_> {
    /// A read, or a write of `texels`, which fill the image in tight rows. Without them it writes noise.
    pub fn linear(
        &mut self,
        Choice { route, snapshot, culls, .. }: Choice,
        via: Via,
        texels: Option<&[u8]>,
    ) -> Result<Option<Times>> {
        let texture = self.image.texture;
        let (copy, rows) = self.image.linear(route.operation().aspect(), via)?;
        let length = [u32::try_from(rows.span().end).unwrap_or(0), 1, 1];
        let mut bytes = pattern::aspect(self.images.storage, Aspect::Stencil, length, 0);
        if let Some(texels) = texels {
            Rows::tight(rows.bytes, rows.count).copy(texels, rows, &mut bytes);
        }
        let mut data = match via {
            Via::Bytes => Sink::Bytes(&mut bytes),
            Via::Buffer => Sink::Buffer(self.images.stage(&bytes)?),
        };
        self.time(|recorder| match route.operation() {
            Operation::ReadStencil | Operation::ReadDepth => {
                routes::read(route)(recorder, &copy, texture, &mut data, routes::copy(snapshot))
            }
            _ if culls => routes::write::<true>(route)(recorder, &copy, texture, data.as_source()),
            _ => routes::write::<false>(route)(recorder, &copy, texture, data.as_source()),
        })
    }

    pub fn copy(&mut self, route: Route, to: TestImage) -> Result<Option<Times>> {
        let copy = crate::TextureCopy { source: self.image.region, destination: to.region };
        let from = self.image.texture;
        self.time(|recorder| routes::copy(route)(recorder, &copy, from, to.texture))
    }

    fn time(&mut self, mut copy: impl FnMut(&mut Recorder) -> Result) -> Result<Option<Times>> {
        let platform = self.images.recorder.context.platform.clone();
        clock(&platform).time(self.effort, || {
            let (start, mut returned) = (platform.now(), Duration::ZERO);
            self.images.run(|recorder| copy(recorder).map(|()| returned = platform.now()))?;
            self.images.run(wait_for_gpu)?;
            Ok(returned.saturating_sub(start))
        })
    }
}

fn wait_for_gpu(recorder: &mut Recorder) -> Result {
    unsafe { recorder.gl.finish() };
    // A browser's `finish` may only flush. Reading a texel waits, but only for work on that texel, so a
    // clear of it must first queue behind the rest.
    if IS_WEBGL {
        let image = reuse::image(recorder, Slot::Words(4))?;
        recorder.claim(State::RASTERIZER | State::COLOUR_SWITCHES);
        attach::bind_image(recorder, glow::FRAMEBUFFER, image);
        draw::scissor(recorder, [0, 0], [1, 1]);
        clear::color(recorder, 0, ScalarKind::Float, [0.5; 4]);
        transfer::download(
            recorder,
            [0, 0],
            Pixel::WORD,
            &mut Sink::Bytes(&mut [0; 4]),
            Rows::tight(4, 1),
        )?;
    }
    Ok(())
}
