//! Checks and times every route on a device that nobody has measured.

use std::fmt;
use std::time::Duration;

use glow::HasContext;

use super::check::{self, Check, rejection};
use super::test_image::{TestImage, Via};
use crate::Storage;
use crate::blitter::capabilities::Capabilities;
use crate::blitter::error::{ErrorKind, Result, Unsupported};
use crate::blitter::options::Options;
use crate::blitter::record::Recorder;
use crate::blitter::route::Route;
use crate::blitter::routes::{COPIES, Entry, READS, WRITES};

/// One route on one storage format.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The route.
    pub route: Route,
    /// The storage format.
    pub storage: Storage,
    /// Whether the surveyed blitter takes this route.
    pub chosen: bool,
    /// The median time of a copy through `glFinish`, host bytes and buffer averaged; or why the
    /// route cannot be used.
    pub outcome: Result<Duration, ErrorKind>,
}

/// The result of [`Blitter::survey`](crate::Blitter::survey). It prints as a Markdown report.
#[derive(Clone, Debug)]
pub struct Survey {
    /// The surveyed blitter's capabilities.
    pub capabilities: Capabilities,
    /// The size of the timed image.
    pub size: [u32; 2],
    /// Every route on every storage format that it serves.
    pub trials: Vec<Trial>,
}

impl Survey {
    /// Default options that force the fastest right route wherever another is chosen now.
    pub fn options(&self) -> Options {
        let better = self.trials.iter().filter(|trial| !trial.chosen && self.is_fastest(trial));
        Options {
            forced_routes: better.map(|trial| (trial.route, trial.storage)).collect(),
            ..Options::default()
        }
    }

    fn is_fastest(&self, trial: &Trial) -> bool {
        let job = |trial: &Trial| (trial.route.operation(), trial.storage);
        let rivals = self.trials.iter().filter(|rival| job(rival) == job(trial));
        let timed = rivals.filter_map(|rival| Some((rival.outcome.as_ref().ok()?, rival.route)));
        timed.min_by_key(|(time, _)| *time).is_some_and(|(_, route)| route == trial.route)
    }
}

impl fmt::Display for Survey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (capabilities, [width, height]) = (&self.capabilities, self.size);
        writeln!(
            out,
            "stencilblit {} on `{}`\n",
            env!("CARGO_PKG_VERSION"),
            capabilities.driver()
        )?;
        writeln!(out, "`{:?}`\n", capabilities.features())?;
        writeln!(
            out,
            "| Operation | Storage | Route | {width}x{height} | |\n|---|---|---|---|---|"
        )?;
        for trial @ Trial { route, storage, .. } in &self.trials {
            let outcome = match &trial.outcome {
                Ok(time) => format!("{:.3} ms", time.as_secs_f64() * 1e3),
                Err(why) => why.to_string().replace('|', "\\|").replace('\n', " "),
            };
            let marks = [(trial.chosen, "chosen"), (self.is_fastest(trial), "fastest")];
            let marks: Vec<_> =
                marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
            writeln!(
                out,
                "| {:?} | {storage:?} | {route:?} | {outcome} | {} |",
                route.operation(),
                marks.join(", ")
            )?;
        }
        writeln!(out, "\nTo take the fastest routes:\n\n```rust\nlet forced_routes = vec![")?;
        for (route, storage) in self.options().forced_routes {
            writeln!(out, "    (Route::{route:?}, Storage::{storage:?}),")?;
        }
        writeln!(out, "];\nlet options = Options {{ forced_routes, ..Options::default() }};\n```")
    }
}

/// The largest side of the timed image, which bounds the survey's time and memory.
const MAX_SIDE: u32 = 4096;

pub fn survey(
    recorder: &mut Recorder,
    capabilities: &Capabilities,
    size: [u32; 2],
) -> Result<Survey> {
    let side = MAX_SIDE.min(recorder.device.driver.limits.attachment_size());
    if !size.iter().all(|length| (1..=side).contains(length)) {
        return Err(Unsupported::TextureSize {
            size: [size[0], size[1], 1],
            limit: [side, side, 1],
        }
        .into());
    }
    let mut survey = Survey { capabilities: capabilities.clone(), size, trials: Vec::new() };
    survey.add(recorder, READS, |recorder, entry, [image, _], via, _| {
        let route = (entry.run, capabilities.snapshot(image.description.storage).run);
        image.read(recorder, route, entry.route.operation().aspect(), via).map(drop)
    })?;
    survey.add(recorder, WRITES, |recorder, entry, [image, _], via, bytes| {
        image.write(recorder, entry.run, entry.route.operation().aspect(), via, bytes)
    })?;
    survey.add(recorder, COPIES, |recorder, entry, [image, other], _, _| {
        image.copy_to(recorder, entry.run, other)
    })?;
    Ok(survey)
}

impl Survey {
    /// Checks each of `entries`, and times `copy` with it.
    fn add<F: Check>(
        &mut self,
        recorder: &mut Recorder,
        entries: &[Entry<F>],
        copy: impl Fn(&mut Recorder, Entry<F>, [&TestImage; 2], Via, &[u8]) -> Result,
    ) -> Result {
        let Self { capabilities, size, trials } = self;
        for &entry @ Entry { route, .. } in entries {
            for &storage in route.storages() {
                let timed = |recorder: &mut Recorder, images: [&TestImage; 2]| {
                    images[0].fill(recorder, 0)?;
                    let bytes = images[0].pattern(route.operation().aspect(), 1);
                    time(recorder, |recorder, via| copy(recorder, entry, images, via, &bytes))
                };
                let (features, size) = (capabilities.features, *size);
                let outcome = check::route(recorder, capabilities, entry, storage).and_then(|()| {
                    TestImage::with(recorder, features, storage, size, |recorder, first| {
                        TestImage::with(recorder, features, storage, size, |recorder, second| {
                            timed(recorder, [first, second])
                        })
                    })
                });
                rejection(outcome.clone().map(drop))?;
                let chosen = capabilities.route(route.operation(), storage) == Some(route);
                trials.push(Trial { route, storage, chosen, outcome });
            }
        }
        Ok(())
    }
}

fn time(recorder: &mut Recorder, copy: impl Fn(&mut Recorder, Via) -> Result) -> Result<Duration> {
    let mut times = [Duration::ZERO; 6];
    for time in &mut times {
        let start = recorder.device.driver.platform.now();
        for via in [Via::Bytes, Via::Buffer] {
            copy(recorder, via)?;
            unsafe { recorder.gl.finish() };
        }
        *time = recorder.device.driver.platform.now().saturating_sub(start) / 2;
    }
    // The first round pays for scratch and shaders.
    times[1..].sort_unstable();
    Ok(times[3])
}
