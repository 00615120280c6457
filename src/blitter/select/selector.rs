//! Gives each job its verdict.

use std::sync::Mutex;

use super::check::{Checker, Findings};
use super::parts::SMALL;
use super::race::Preference;
use super::ranking::Ranking;
use super::test_image::{Shape, TestImages, Via, verdict};
use crate::Storage;
use crate::blitter::capabilities::Capabilities;
use crate::blitter::choice::{Choice, Scale, Standing};
use crate::blitter::error::{ErrorKind, Result};
use crate::blitter::job::Job;
use crate::blitter::options::Options;
use crate::blitter::route::{Operation, Route};
use crate::gl::Features;
use crate::gl::record::Recorder;

/// What a blitter has learned of its driver's routes.
#[derive(Debug)]
pub struct Selector {
    ranking: Ranking,
    findings: Findings,
}

impl Selector {
    /// Also gives all that can be known of the context without a program. No job is settled.
    pub fn new(recorder: &mut Recorder, options: &Options) -> Result<(Self, Capabilities)> {
        recorder.make_fixtures()?;
        let features = working_features(recorder)?;
        let driver = &recorder.context.driver;
        let mut capabilities = Capabilities::new(driver, features, options);
        let ranking = Ranking::new(driver, options, capabilities.features);
        for job in Storage::ALL.into_iter().flat_map(Job::all) {
            if capabilities.can_have(job) {
                let expected = ranking.candidates(job, &Preference::default()).first().copied();
                capabilities.jobs.insert(job, Standing::expecting(expected));
            }
        }
        Ok((Self { ranking, findings: Findings::default() }, capabilities))
    }

    /// Settles those of `jobs` that the context can have, and that have no verdict for `scale`. All
    /// are on one storage format.
    pub fn settle(
        &mut self,
        recorder: &mut Recorder,
        capabilities: &Capabilities,
        jobs: &[Job],
        scale: Scale,
    ) -> Result {
        let Some(Job { storage, .. }) = jobs.first() else { return Ok(()) };
        recorder.check_alive()?;
        TestImages::with(recorder, *storage, |images| {
            for &job in jobs {
                let open = capabilities.jobs.get(&job).filter(|it| it.verdict(scale).is_none());
                let Some(standing) = open else { continue };
                let choice = self.choose(images, capabilities, job, scale)?;
                // On a lost context every check fails, which says nothing about the routes.
                images.recorder.check_alive()?;
                standing.settle(scale, choice);
            }
            Ok(())
        })
    }

    /// Settles every job but the rare ones. Those expect the first route that is right for a plain
    /// copy, and get their own check at their first copy.
    pub fn settle_common(
        &mut self,
        recorder: &mut Recorder,
        capabilities: &mut Capabilities,
    ) -> Result {
        // A route is timed once, on the first storage that asks, so the most usual one comes first.
        let mut storages = Storage::ALL;
        storages.sort_by_key(|&storage| storage != Storage::Depth24Stencil8);
        for storage in storages {
            let (rare, common): (Vec<_>, Vec<_>) =
                Job::all(storage).into_iter().partition(Job::is_rare);
            self.settle(recorder, capabilities, &common, Scale::Any)?;
            let plain =
                Job::new(Operation::CopyTexture, storage, capabilities.main_surface(storage));
            TestImages::with(recorder, storage, |images| {
                rare.into_iter().try_for_each(|job| {
                    if capabilities.can_have(job) {
                        let routes = self.ranking.candidates(job, &Preference::default());
                        let mut checker = self.checker(images, capabilities);
                        let plain = Job { is_partial: job.is_partial, ..plain };
                        let mut verdicts =
                            routes.iter().map(|&route| verdict(checker.small(route, plain)));
                        let found =
                            verdicts.find_map(|it| it.map(Result::ok).transpose()).transpose()?;
                        capabilities
                            .jobs
                            .insert(job, Standing::expecting(found.map(|it| it.route)));
                    }
                    Ok(())
                })
            })?;
        }
        Ok(())
    }

    pub(super) fn checker<'a, 'r, 'gl>(
        &'a mut self,
        images: &'a mut TestImages<'r, 'gl>,
        capabilities: &'a Capabilities,
    ) -> Checker<'a, 'r, 'gl> {
        Checker { images, capabilities, ranking: &self.ranking, findings: &mut self.findings }
    }

    fn choose(
        &mut self,
        images: &mut TestImages,
        capabilities: &Capabilities,
        job: Job,
        scale: Scale,
    ) -> Result<Option<Choice>> {
        let preference = match scale {
            Scale::Small => Preference::default(),
            Scale::Any => {
                self.ranking.preference(images, job, capabilities.main_surface(job.storage))?
            }
        };
        let candidates = self.ranking.candidates(job, &preference);
        self.ranking.log_unavailable(job);
        let mut checker = self.checker(images, capabilities);
        let mut check = |route: Route, vias: &[Via]| {
            let choice = checker.small(route, job)?;
            let large =
                checker.ranking.large_size(route, &preference).filter(|_| scale == Scale::Any);
            large.map(|size| checker.large(route, size, vias)).transpose()?;
            Ok(Choice { culls: route.draws_planes() && large.is_some(), ..choice })
        };
        let Some(mut choice) = first_right(&candidates, job, |route| check(route, &Via::BOTH))?
        else {
            log::warn!("no route is right for {job}");
            return Ok(None);
        };
        // No data makes the bit planes faster than a plain upload.
        let could_win =
            |&(planes, _): &(Route, u32)| ![planes, Route::StencilUpload].contains(&choice.route);
        if let Some((planes, cost)) = preference.planes.filter(could_win)
            && verdict(check(planes, &[Via::Bytes]))?.is_ok_and(|checked| checked.culls)
        {
            choice.planes = Some((planes, cost));
        }
        log::debug!("{job} takes {:?}", choice.route);
        Ok(Some(choice))
    }
}

/// The driver's features, less any that it lists and then refuses.
fn working_features(recorder: &mut Recorder) -> Result<Features> {
    // Mesa fills a process-wide table on its first depth/stencil upload, with no lock, and a second
    // thread that uploads meanwhile calls a null pointer. So each context's first uploads go alone.
    static ALONE: Mutex<()> = Mutex::new(());
    let _alone = ALONE.lock();
    let mut features = recorder.context.driver.features();
    let mut upload = |storage| {
        verdict(TestImages::with(recorder, storage, |images| {
            images
                .get(Shape::Flat { size: SMALL, twin: 0 })
                .and_then(|image| images.upload(image, 0))
        }))
    };
    upload(Storage::Depth24Stencil8)?.ok();
    if features.contains(Features::TEXTURE_STENCIL8)
        && let Err(why) = upload(Storage::Stencil8)?
    {
        log::warn!("doing without stencil textures: {why}");
        features.remove(Features::TEXTURE_STENCIL8);
    }
    Ok(features)
}

fn first_right(
    candidates: &[Route],
    job: Job,
    mut check: impl FnMut(Route) -> Result<Choice>,
) -> Result<Option<Choice>> {
    for &route in candidates {
        match verdict(check(route))? {
            Ok(choice) => return Ok(Some(choice)),
            Err(why @ ErrorKind::Unsupported(_)) => {
                log::debug!("passing over {route:?} for {job}: {why}")
            }
            Err(why) => log::warn!("passing over {route:?} for {job}: {why}"),
        }
    }
    Ok(None)
}
