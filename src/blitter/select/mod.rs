//! Picks a route for each job. `ranking` puts the routes in order, and the first that passes
//! `check` is taken. A job that no route gets right has none.

mod check;
mod pattern;
mod ranking;
mod survey;
mod test_image;
mod timing;

use std::sync::{Arc, Mutex};

use check::{Checker, verdict};
use ranking::Ranking;
pub use survey::{Survey, Trial, survey};
use test_image::{SMALL, Shape, TestImages, Via};

use super::capabilities::{Capabilities, no_route};
use super::error::{ErrorKind, Result};
use super::job::{Job, Surface};
use super::options::Options;
use super::record::Recorder;
use super::record::run::CopyFn;
use super::route::{Operation, Route};
use super::routes::{COPIES, CopyChoice, Entry, READS, WRITES, WriteChoice};
use crate::Storage;
use crate::gl::Features;

/// All that can be known of the context without a program.
pub fn without_routes(recorder: &mut Recorder, options: &Options) -> Result<Capabilities> {
    // Mesa fills a process-wide table on its first depth/stencil upload, with no lock, and a second
    // thread that uploads meanwhile calls a null pointer. So each context's first uploads go alone.
    static ALONE: Mutex<()> = Mutex::new(());
    recorder.make_fixtures()?;
    let _alone = ALONE.lock();
    let mut features = recorder.device.driver.features();
    let mut upload = |storage| {
        verdict(TestImages::with(recorder, storage, |images| {
            images.get(Shape::Flat(SMALL, 0)).and_then(|image| images.upload(image, 0))
        }))
    };
    upload(Storage::Depth24Stencil8)?.ok();
    // Some drivers list stencil textures and then refuse them.
    if features.contains(Features::TEXTURE_STENCIL8)
        && let Err(why) = upload(Storage::Stencil8)?
    {
        log::warn!("doing without stencil textures: {why}");
        features.remove(Features::TEXTURE_STENCIL8);
    }
    Ok(Capabilities::new(&recorder.device.driver, features, options.hidden_features))
}

pub fn choose(recorder: &mut Recorder, options: &Options) -> Result<Capabilities> {
    let mut capabilities = without_routes(recorder, options)?;
    let ranking = Ranking::new(recorder, options, capabilities.features)?;
    for storage in Storage::ALL {
        let forced = options.forced_routes.iter().filter(|forced| forced.1 == storage);
        let forced: Vec<_> = forced.map(|forced| forced.0).collect();
        TestImages::with(recorder, storage, |images| {
            let checker = Checker::new(images, &capabilities);
            Selection { checker, capabilities: &mut capabilities, ranking: &ranking, forced }.run()
        })?;
    }
    Ok(capabilities)
}

/// The choice of routes for one storage format.
struct Selection<'a, 'r, 'gl> {
    checker: Checker<'a, 'r, 'gl>,
    capabilities: &'a mut Capabilities,
    ranking: &'a Ranking,
    forced: Vec<Route>,
}

impl Selection<'_, '_, '_> {
    fn run(&mut self) -> Result {
        let storage = self.checker.images.storage;
        let mut jobs = Job::all(storage);
        jobs.retain(|&job| self.capabilities.can_have(job));
        let plain_copy =
            Job::new(Operation::CopyTexture, storage, self.capabilities.main_surface(storage));
        let snapshots = self.candidates(COPIES, plain_copy);
        for job in jobs {
            match job.operation {
                Operation::ReadStencil | Operation::ReadDepth => self.choose_read(job, &snapshots),
                Operation::WriteStencil | Operation::WriteDepth => {
                    self.choose_write(job, &snapshots)
                }
                Operation::CopyTexture => self.choose_copy(job),
            }?;
        }
        self.screen_deferred(plain_copy)
    }

    fn choose_read(&mut self, job: Job, snapshots: &[Entry<CopyFn>]) -> Result {
        let candidates = self.candidates(READS, job);
        let found =
            first_right(&candidates, job, |entry| self.checker.read(entry, snapshots, job))?;
        self.capabilities.reads.extend(found.map(|choice| (job, choice)));
        Ok(())
    }

    fn choose_write(&mut self, job: Job, snapshots: &[Entry<CopyFn>]) -> Result {
        let candidates = self.candidates(WRITES, job);
        let Self { checker, capabilities, ranking, forced } = self;
        checker.find_depth_viewer(snapshots, job.ends[0])?;
        // Large checks are for the surface that is mostly used. Culling does not depend on the
        // storage format either, so once is enough for it.
        let is_main = job.ends[0] == capabilities.main_surface(job.storage);
        let routes_so_far = Storage::ALL.map(|each| capabilities.route(job.operation, each));
        let mut check = |entry: Entry<_>, vias: &[Via]| {
            let is_repeat =
                entry.route == Route::BitPlanes && routes_so_far.contains(&Some(entry.route));
            let large = ranking.large_size(entry.route).filter(|_| is_main && !is_repeat);
            checker.write(entry, job, large, vias).map(|()| entry)
        };
        let Some(entry) = first_right(&candidates, job, |entry| check(entry, &Via::BOTH))? else {
            return Ok(());
        };

        // A forced route stays, and no data makes the bit planes faster than a plain upload.
        let is_fixed = forced.contains(&entry.route) || entry.route == Route::StencilUpload;
        let mut planes = None;
        if let Some((route, cost)) =
            ranking.planes.filter(|(route, _)| !is_fixed && *route != entry.route)
            && let Some(&rival) = candidates.iter().find(|each| each.route == route)
        {
            planes = verdict(check(rival, &[Via::Bytes]))?.ok().map(|rival| (rival, cost));
        }
        capabilities.writes.insert(job, WriteChoice { entry, planes });
        Ok(())
    }

    fn choose_copy(&mut self, job: Job) -> Result {
        let mut candidates = self.candidates(COPIES, job);
        candidates.retain(|entry| entry.route.serves(job.storage, self.capabilities.features));
        let choice = CopyChoice { candidates, verdict: Arc::default() };
        if !job.is_deferred() {
            check_copies(&mut self.checker, &choice, job)?;
        }
        self.capabilities.copies.insert(job, choice);
        Ok(())
    }

    /// A route that is wrong for a plain copy is no candidate for the deferred ones either.
    fn screen_deferred(&mut self, plain_copy: Job) -> Result {
        let chosen = self.capabilities.route_of(plain_copy);
        let is_basic = |route| [Route::Blit, Route::CopyImage].contains(&route);
        for entry in
            COPIES.iter().filter(|entry| is_basic(entry.route) && Some(entry.route) != chosen)
        {
            if verdict(self.checker.copy(*entry, plain_copy))?.is_ok() {
                continue;
            }
            for (job, choice) in &mut self.capabilities.copies {
                if job.storage == plain_copy.storage && job.is_deferred() {
                    choice.candidates.retain(|each| each != entry);
                }
            }
        }
        Ok(())
    }

    /// The entries of `table` that could do `job`, in the order to try them.
    fn candidates<F: Copy>(&self, table: &[Entry<F>], job: Job) -> Vec<Entry<F>> {
        let is_desktop = self.checker.images.recorder.device.driver.is_desktop;
        let could = |route: &Route| match route {
            _ if route.operation() != job.operation || !route.storages().contains(&job.storage) => {
                false
            }
            Route::CopyImage => job.only.is_none(),
            // ES cannot blit into a multisampled framebuffer.
            Route::Blit => !job.is_multisampled || is_desktop,
            _ => !job.is_multisampled,
        };
        let mut candidates = Vec::new();
        for route in self.forced.iter().copied().chain(self.ranking.routes()).filter(could) {
            let entry = table.iter().find(|entry| entry.route == route);
            candidates.extend(entry.filter(|entry| !candidates.contains(*entry)));
        }
        candidates
    }
}

/// Checks the routes of a deferred job, unless that has been done.
pub fn settle(recorder: &mut Recorder, capabilities: &Capabilities, job: Job) -> Result {
    match capabilities.copies.get(&job) {
        Some(choice) if choice.verdict.get().is_none() => {
            TestImages::with(recorder, job.storage, |images| {
                check_copies(&mut Checker::new(images, capabilities), choice, job)
            })
        }
        _ => Ok(()),
    }
}

/// Settles every job of `storage`, and fails if a plain one has no route.
pub fn prepare(recorder: &mut Recorder, capabilities: &Capabilities, storage: Storage) -> Result {
    recorder.check_alive()?;
    Job::all(storage).into_iter().try_for_each(|job| {
        settle(recorder, capabilities, job)?;
        capabilities.route(job.operation, storage).map(drop).ok_or(no_route(job).into())
    })
}

fn check_copies(checker: &mut Checker, choice: &CopyChoice, job: Job) -> Result {
    // A multisampled image is looked at through a texture.
    for surface in Surface::BOTH {
        checker.find_depth_viewer(COPIES, surface)?;
    }
    let found =
        first_right(&choice.candidates, job, |entry| checker.copy(entry, job).map(|()| entry))?;
    // On a lost context every check fails, which says nothing about the routes.
    checker.images.recorder.check_alive()?;
    choice.verdict.get_or_init(|| found);
    Ok(())
}

fn first_right<F: Copy, T>(
    candidates: &[Entry<F>],
    job: Job,
    mut check: impl FnMut(Entry<F>) -> Result<T>,
) -> Result<Option<T>> {
    for &entry @ Entry { route, .. } in candidates {
        match verdict(check(entry))? {
            Ok(choice) => {
                log::debug!("{job} takes {route:?}");
                return Ok(Some(choice));
            }
            Err(why @ ErrorKind::Unsupported(_)) => {
                log::debug!("passing over {route:?} for {job}: {why}")
            }
            Err(why) => log::warn!("passing over {route:?} for {job}: {why}"),
        }
    }
    log::warn!("no route is right for {job}");
    Ok(None)
}
