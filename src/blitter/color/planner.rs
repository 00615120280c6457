//! Gives each job the first of its routes that is right, and remembers the verdict.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::check;
use super::job::{End, Job, Via};
use super::plan::{self, Plan};
use crate::blitter::error::{Result, Unsupported};
use crate::blitter::options::Options;
use crate::blitter::route::Route::{self, *};
use crate::gl::record::Recorder;
use crate::gl::record::transfer::Pixel;
use crate::gl::{Driver, Family, Features};
use crate::webgpu::copy::Region;
use crate::{ScalarKind, TextureViewDimension};

/// The order where the CPU does the drawing too, and wherever host memory makes a copy wait anyway.
#[rustfmt::skip]
const TRANSFERS_FIRST: &[Route] = &[
    ColorUpload, ColorDraw, ColorSwap,
    ColorReadPixels, ColorReinterpret, ColorCompute, ColorPack, ColorCapture,
    ColorCopyImage, ColorBlit, ColorRelay,
];

/// These come before all those on a GPU. Phones' drivers do their rivals on the CPU, after waiting.
const ON_A_GPU: &[Route] = &[ColorDraw, ColorCompute, ColorBlit];

/// Mesa's software drivers take several times as long to upload BGRA as we take to swap it.
const ON_THE_CPU: &[Route] = &[ColorSwap];

/// Clones share their verdicts, and any thread may ask.
#[derive(Clone, Debug)]
pub struct Planner {
    driver: Arc<Driver>,
    features: Features,
    forced: Vec<Route>,
    is_software: bool,
    verdicts: Arc<Mutex<Verdicts>>,
}

type Verdicts = HashMap<Job, Option<Arc<Plan>>>;

impl PartialEq for Planner {
    fn eq(&self, other: &Self) -> bool {
        // The two may share one lock.
        let verdicts = self.verdicts().clone();
        self.forced == other.forced && verdicts == *other.verdicts()
    }
}

impl Eq for Planner {}

impl Planner {
    pub fn new(driver: Arc<Driver>, features: Features, options: &Options) -> Self {
        let forced = options.forced_routes.iter().map(|&(route, _)| route);
        let is_software = matches!(driver.family, Family::MesaSoftware | Family::SoftwareVulkan);
        Self {
            driver,
            features,
            forced: forced.filter(|route| Route::COLOR.contains(route)).collect(),
            is_software: is_software && !options.ignore_driver_table,
            verdicts: Arc::default(),
        }
    }

    /// The plan of `job`, or until it has been settled, the one that will be checked first.
    pub fn expected(&self, job: Job) -> Result<Arc<Plan>, Unsupported> {
        self.admit(job)?;
        self.find(job, &mut None).ok().flatten().ok_or_else(|| self.refusal(job))
    }

    #[cfg(feature = "pipeline")]
    pub fn is_settled(&self, job: Job) -> bool {
        self.verdicts().contains_key(&job)
    }

    /// The plan of `job`, which is checked now if this is its first copy.
    pub fn settle(&self, recorder: &mut Recorder, job: Job) -> Result<Arc<Plan>> {
        if let Some(Some(plan)) = self.verdicts().get(&job) {
            return Ok(plan.clone());
        }
        self.admit(job)?;
        Ok(self.find(job, &mut Some(recorder))?.ok_or_else(|| self.refusal(job))?)
    }

    /// WebGL cannot read the other blocks, so part of a mip cannot be made into a whole one.
    pub fn admit_write(&self, job: Job, region: &Region) -> Result<(), Unsupported> {
        let format = job.end().format;
        let is_partial = !region.is_whole() && !region.is_empty();
        match is_partial && self.driver.faults.needs_whole_uploads(format) {
            true => Err(Unsupported::PartialWrite(format)),
            false => Ok(()),
        }
    }

    /// Formats are the host's to choose, so those that `portable` hides count too.
    fn admit(&self, job: Job) -> Result<(), Unsupported> {
        let (Job::Copy { ends, .. } | Job::Decode(ends)) = job else {
            return self.admit(Job::copy(job.end(), job.end()));
        };
        ends.iter().try_for_each(|&End { format, .. }| {
            let missing = format.extensions().iter().find(|it| !self.driver.has_state_of(it));
            missing.map_or(Ok(()), |&needs| Err(Unsupported::MissingFormat { format, needs }))
        })
    }

    fn refusal(&self, job: Job) -> Unsupported {
        let End { format, dimension, samples, .. } = job.end();
        let has_no_other_way =
            format.is_compressed() || samples > 1 || dimension == TextureViewDimension::CubeArray;
        match has_no_other_way && !self.features.contains(Features::COPY_IMAGE) {
            true => Unsupported::Missing(Features::COPY_IMAGE),
            false => Unsupported::NoColorRoute(format),
        }
    }

    /// With no recorder, it checks nothing and remembers nothing.
    fn find(&self, job: Job, recorder: &mut Option<&mut Recorder>) -> Result<Option<Arc<Plan>>> {
        if let Some(verdict) = self.verdicts().get(&job) {
            return Ok(verdict.clone());
        }
        let mut verdict = None;
        for route in self.candidates(job) {
            let helpers = plan::needs(route, job).0.into_iter().map(|job| self.find(job, recorder));
            let Some(helpers) = helpers.map(Result::transpose).collect::<Option<Result<_>>>()
            else {
                continue;
            };
            let plan = Plan::new(route, job, helpers?);
            if recorder.as_mut().map_or(Ok(true), |recorder| self.passes(recorder, &plan, job))? {
                verdict = Some(Arc::new(plan));
                break;
            }
        }
        if recorder.is_some() {
            log::debug!("{job:?} takes {:?}", verdict.as_ref().map(|plan| plan.route));
            self.verdicts().insert(job, verdict.clone());
        }
        Ok(verdict)
    }

    fn passes(&self, recorder: &mut Recorder, plan: &Plan, job: Job) -> Result<bool> {
        match (plan.route, job) {
            // Every check fills its images with such an upload, so there is nothing to hold it against.
            (ColorUpload, Job::Write(end, Via::Bytes)) if !end.format.is_bgra() => return Ok(true),
            (ColorSwap, Job::Write(_, Via::Bytes)) => return Ok(true),
            // These only run their helpers, each of which has been checked.
            (ColorBlit, Job::Write(..) | Job::Read(..)) | (_, Job::Decode(_)) => return Ok(true),
            _ => {}
        }
        let viewer =
            check::viewer(job).map(|job| self.find(job, &mut Some(recorder))).transpose()?;
        if let Some(None) = viewer {
            // Nothing can look at such a texture, but it must be possible to fill it.
            return Ok(plan.route == ColorUpload);
        }
        let mut outcome = Ok(false);
        recorder.succeeds(|recorder| {
            outcome = check::is_right(recorder, plan, job, viewer.flatten().as_deref())
        });
        // On a lost context every check fails, which says nothing about the route.
        recorder.check_alive()?;
        match outcome {
            Ok(true) => Ok(true),
            Err(why) if why.is_environmental() => Err(why),
            failure => {
                let why = failure
                    .err()
                    .map_or("it does not give the right bytes".into(), |why| why.to_string());
                log::debug!("passing over {:?} for {job:?}: {why}", plan.route);
                Ok(false)
            }
        }
    }

    /// The routes that could do `job`, in the order to try them.
    fn candidates(&self, job: Job) -> Vec<Route> {
        let stays_on_gpu = matches!(
            job,
            Job::Write(_, Via::Buffer) | Job::Read(_, Via::Buffer) | Job::Copy { .. }
        );
        let first = match (self.is_software, stays_on_gpu) {
            (true, _) => ON_THE_CPU,
            (false, true) => ON_A_GPU,
            (false, false) => &[],
        };
        let mut routes = Vec::new();
        for &route in self.forced.iter().chain(first).chain(TRANSFERS_FIRST) {
            routes.extend((self.serves(route, job) && !routes.contains(&route)).then_some(route));
        }
        routes
    }

    fn serves(&self, route: Route, job: Job) -> bool {
        let end @ End { format, .. } = job.end();
        let can_attach = self.driver.can_attach(format);
        let can_transfer = !format.is_bgra() || self.features.contains(Features::BGRA_TRANSFERS);
        let is_plain = !format.is_compressed();
        let suits = match (route, job) {
            // A renderbuffer is reached through a texture.
            (_, Job::Write(..) | Job::Read(..)) if end.is_renderbuffer => route == ColorBlit,

            (ColorUpload, Job::Write(..)) => can_transfer,
            (ColorDraw, Job::Write(_, Via::Buffer)) => can_attach,
            (ColorSwap, Job::Write(..)) => format.is_bgra(),

            (ColorCompute, Job::Read(_, Via::Scratch | Via::Decoder)) => is_plain && end.is_flat,
            (ColorCapture, Job::Read(_, Via::Scratch | Via::Decoder)) => {
                is_plain
                    && format.kind() == ScalarKind::Float
                    && end.dimension != TextureViewDimension::CubeArray
            }
            (_, Job::Read(_, Via::Decoder)) => false,
            (ColorCompute | ColorPack, Job::Read(_, Via::Bytes | Via::Buffer)) => is_plain,
            (ColorReadPixels, Job::Read(_, via)) => {
                // ANGLE on Direct3D keeps a staging texture with each buffer, and reuses it for any read
                // of the same size. Between a 2D texture and a 3D one, that copies nothing.
                let may_be_stale =
                    self.driver.faults.may_be_angle && end.dimension == TextureViewDimension::D3;
                let can_pack = Pixel::swapping(format).can_pack(&self.driver) && !may_be_stale;
                can_attach && can_transfer && (via == Via::Bytes || can_pack)
            }
            (ColorReinterpret, Job::Read(..)) => !format.is_bgra() && format != plan::alias(format),

            // A blit converts to and from sRGB, and on ES cannot write samples.
            (ColorBlit, Job::Copy { ends: [_, to], .. }) => {
                can_attach && format == to.format && (end.samples == 1 || self.driver.is_desktop)
            }
            (ColorCopyImage, Job::Copy { is_even, .. }) => is_even,
            (ColorRelay, Job::Copy { ends: [_, to], .. }) => {
                // It reaches a renderbuffer by just such a copy.
                let is_its_own_helper =
                    format == to.format && (end.is_renderbuffer || to.is_renderbuffer);
                end.samples == 1 && !is_its_own_helper
            }
            (ColorRelay, Job::Decode(_)) => true,
            _ => false,
        };
        suits && self.features.contains(route.requirement())
    }

    fn verdicts(&self) -> MutexGuard<'_, Verdicts> {
        self.verdicts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
