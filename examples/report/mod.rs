//! A report on one device: the survey of every route, the nine-draw method's times to compare them
//! with, and checks for known faults. `doctor` and the page in `examples/web` both make it.

mod checks;
pub mod findings;
mod gpu;
pub mod markdown;
mod nine_draws;

use std::fmt;

use anyhow::{Result, ensure};
use findings::{Data, Progress, Report};
use gpu::Gpu;
use stencilblit::pipeline::{Adapter, Device, DeviceDescriptor, Features};
use stencilblit::{
    Blitter, Operation, Options, Platform, Route, Storage, Survey, Trial, Unsupported, glow,
};

/// A piece of the work that is short enough for a page to wait for.
#[derive(Clone, Copy)]
enum Step {
    ChooseRoutes,
    Trial(Route, Storage, Data),
    NineDraws(Storage, Data),
    Check(checks::Check),
}

/// A size that no copy is timed at. It is no fault of the device.
#[derive(Debug)]
pub struct BadSize {
    most: u32,
}

impl fmt::Display for BadSize {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the size must be a whole number from 1 to {}", self.most)
    }
}

/// Fills in a [`Report`], a step at a time.
pub struct Examination {
    platform: Platform,
    blitter: Blitter,
    device: Device,
    steps: std::vec::IntoIter<Step>,
    total: usize,
    /// It can be printed between any two steps.
    pub report: Report,
}

impl Examination {
    /// Copies are timed on an image of `size`. Nothing is drawn yet, so that there is a report to keep
    /// even if the first draw crashes.
    ///
    /// # Safety
    /// `gl` is current and has default state, and `platform` was made for it.
    pub unsafe fn new(gl: &glow::Context, platform: &Platform, size: [u32; 2]) -> Result<Self> {
        let Adapter { limits, max_texture_dimension_2d, .. } =
            unsafe { Adapter::new(gl, platform, false) }?;
        let most = max_texture_dimension_2d.min(Survey::MAX_SIDE);
        ensure!(size.iter().all(|side| (1..=most).contains(side)), BadSize { most });

        let features = Features::DEPTH32FLOAT_STENCIL8;
        let descriptor = DeviceDescriptor { features, limits, ..Default::default() };
        let device = unsafe { Device::new(gl, platform, descriptor) }?;
        let blitter = unsafe { Blitter::lazy(gl, platform, Options::default()) }?;
        let mut report = Report::new(blitter.capabilities().clone(), size);

        let mut steps = vec![Step::ChooseRoutes];
        for job @ (operation, storage) in report.jobs() {
            for &data in Data::of(operation) {
                for route in findings::routes(job) {
                    let missing = route.needs(storage) - blitter.capabilities().features();
                    if missing.is_empty() {
                        steps.push(Step::Trial(route, storage, data));
                    } else {
                        let outcome = Err(Unsupported::Missing(missing).into());
                        report.add(data, Trial { route, storage, chosen: false, outcome });
                    }
                }
                if operation == Operation::WriteStencil {
                    steps.push(Step::NineDraws(storage, data));
                }
            }
        }
        steps.extend(checks::ALL.iter().copied().map(Step::Check));
        let (platform, total, steps) = (platform.clone(), steps.len(), steps.into_iter());
        let mut examination = Self { platform, blitter, device, steps, total, report };
        examination.announce();
        Ok(examination)
    }

    /// Takes the step that the report has as its next. What the device gets wrong goes into the report,
    /// so an error means that the work cannot go on, as after the loss of the context. The report then
    /// still names that step.
    ///
    /// # Safety
    /// `gl` is the context that was given to [`new`](Self::new), and is current.
    pub unsafe fn step(&mut self, gl: &glow::Context) -> Result<()> {
        let Self { platform, blitter, steps, report, .. } = self;
        let size = report.noise.size;
        match steps.next() {
            Some(Step::ChooseRoutes) => {
                *blitter = unsafe { Blitter::new(gl, platform, Options::default()) }?;
            }
            Some(Step::Trial(route, storage, data)) => {
                let trial = match data {
                    Data::Noise => unsafe { blitter.trial(gl, route, storage, size) },
                    Data::Mask => unsafe {
                        blitter.trial_with(gl, route, storage, size, &mask(size))
                    },
                };
                report.add(data, trial?);
            }
            Some(Step::NineDraws(storage, data)) => {
                let texels = match data {
                    Data::Noise => gpu::noise(1, size),
                    Data::Mask => mask(size),
                };
                let outcome = unsafe {
                    self.attempt(gl, |gpu| nine_draws::time(gpu, storage, size, &texels))
                }?;
                self.report.nine_draws.push((storage, data, outcome));
            }
            Some(Step::Check((name, check))) => {
                let outcome = unsafe { self.attempt(gl, check) }?;
                self.report.checks.push((name, outcome));
            }
            None => {}
        }
        self.announce();
        Ok(())
    }

    /// The inner result is that of `work`, and the outer says whether it counts.
    ///
    /// # Safety
    /// As for [`step`](Self::step).
    unsafe fn attempt<T>(
        &mut self,
        gl: &glow::Context,
        work: impl FnOnce(&mut Gpu) -> Result<T>,
    ) -> Result<Result<T>> {
        let Self { platform, blitter, device, .. } = self;
        let outcome = unsafe { Gpu::run(gl, platform, device, blitter, work) };
        // Everything fails on a lost context, and only there does this.
        unsafe { Adapter::new(gl, platform, false) }?;
        Ok(outcome)
    }

    fn announce(&mut self) {
        let (total, left) = (self.total, self.steps.as_slice());
        self.report.next = left.first().map(|step| {
            let name = match step {
                Step::ChooseRoutes => "Choosing routes".into(),
                Step::Trial(route, storage, data) => format!("{route:?} on {storage:?}, {data}"),
                Step::NineDraws(storage, data) => format!("Nine draws on {storage:?}, {data}"),
                Step::Check((name, _)) => (*name).into(),
            };
            Progress { done: total - left.len(), total, name }
        });
    }

    /// Deletes the GL objects.
    ///
    /// # Safety
    /// As for [`step`](Self::step).
    pub unsafe fn destroy(mut self, gl: &glow::Context) {
        unsafe {
            self.blitter.destroy(gl);
            self.device.destroy(gl);
        }
    }
}

/// A disc of 255 on 0.
fn mask([width, height]: [u32; 2]) -> Vec<u8> {
    let texel = |x: u32, y: u32| {
        let squared = x.abs_diff(width / 2).pow(2) + y.abs_diff(height / 2).pow(2);
        if squared < width.min(height).pow(2) / 5 { 255 } else { 0 }
    };
    (0..height).flat_map(|y| (0..width).map(move |x| texel(x, y))).collect()
}
