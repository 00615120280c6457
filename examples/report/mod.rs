//! A report on one device: the survey of every route, the nine-draw method's time to compare them
//! with, and a few pipeline checks. `doctor` and the page in `examples/web` both make it.

mod checks;
mod findings;
mod gpu;
mod nine_draws;

use anyhow::Result;
pub use findings::Report;
use gpu::Gpu;
use stencilblit::pipeline::{Device, DeviceDescriptor, Features};
use stencilblit::{Blitter, Operation, Options, Platform, Route, Storage, Survey, glow};

/// A piece of the work that is short enough for a page to wait for.
#[derive(Clone, Copy)]
enum Step {
    Trial(Route, Storage),
    NineDraws(Storage),
    Check(&'static checks::Check),
}

/// Fills in a [`Report`], a step at a time.
pub struct Examination {
    blitter: Blitter,
    device: Device,
    steps: Vec<Step>,
    done: usize,
    report: Report,
}

impl Examination {
    /// Copies are timed on an image of `size`.
    ///
    /// # Safety
    /// `gl` is current and has default state, and `platform` was made for it.
    pub unsafe fn new(gl: &glow::Context, platform: &Platform, size: [u32; 2]) -> Result<Self> {
        let features = Features::DEPTH32FLOAT_STENCIL8;
        let descriptor = DeviceDescriptor { features, ..Default::default() };
        let device = unsafe { Device::new(gl, platform, descriptor) }?;
        let blitter = unsafe { Blitter::new(gl, platform, Options::default()) }?;
        let capabilities = blitter.capabilities().clone();
        let report = Report::new(Survey { capabilities, size, trials: Vec::new() });

        let mut steps = Vec::new();
        for (operation, storage) in report.jobs() {
            let trials =
                Survey::steps().filter(|step| (step.0.operation(), step.1) == (operation, storage));
            steps.extend(trials.map(|(route, _)| Step::Trial(route, storage)));
            if operation == Operation::WriteStencil {
                steps.push(Step::NineDraws(storage));
            }
        }
        steps.extend(checks::ALL.iter().map(Step::Check));
        Ok(Self { blitter, device, steps, done: 0, report })
    }

    /// The share of the steps that are done and the name of the next, or `None` after the last.
    pub fn progress(&self) -> Option<(f64, String)> {
        let name = match self.steps.get(self.done)? {
            Step::Trial(route, storage) => format!("{route:?} on {storage:?}"),
            Step::NineDraws(storage) => format!("Nine draws on {storage:?}"),
            Step::Check(check) => check.name.into(),
        };
        Some((self.done as f64 / self.steps.len() as f64, name))
    }

    /// Takes the next step. What the device gets wrong goes into the report, so an error means that
    /// the work cannot go on, as after the loss of the context.
    ///
    /// # Safety
    /// `gl` is the context that was given to [`new`](Self::new), and is current.
    pub unsafe fn step(&mut self, gl: &glow::Context) -> Result<()> {
        let Self { blitter, device, steps, done, report } = self;
        let size = report.survey.size;
        match steps.get(*done) {
            Some(&Step::Trial(route, storage)) => {
                report.survey.trials.push(unsafe { blitter.trial(gl, route, storage, size) }?);
            }
            Some(&Step::NineDraws(storage)) => {
                let time = |gpu: &mut Gpu| nine_draws::time(gpu, storage, size);
                report.nine_draws.push((storage, unsafe { Gpu::run(gl, device, blitter, time) }));
            }
            Some(Step::Check(check)) => {
                let outcome = unsafe { Gpu::run(gl, device, blitter, check.run) };
                report.checks.push((check.name, outcome));
            }
            None => return Ok(()),
        }
        *done += 1;
        Ok(())
    }

    /// Deletes the GL objects, and returns what the steps have found.
    ///
    /// # Safety
    /// As for [`step`](Self::step).
    pub unsafe fn finish(mut self, gl: &glow::Context) -> Report {
        unsafe {
            self.blitter.destroy(gl);
            self.device.destroy(gl);
        }
        self.report
    }
}
