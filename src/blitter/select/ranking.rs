//! The order in which to try routes: from the table of known drivers, or from a short race.

use super::race::{Preference, Race};
use super::test_image::TestImages;
use crate::Storage;
use crate::blitter::error::Result;
use crate::blitter::job::{Job, Surface};
use crate::blitter::options::Options;
use crate::blitter::route::{Operation, Route};
use crate::gl::{Driver, Family, Faults, Features};

/// The order on a GPU that nobody has measured. On Mesa's drivers for phones, the first route of
/// each operation is the one that never waits. Any others come after these.
#[rustfmt::skip]
const CONSERVATIVE: &[Route] = {
    use Route::*;
    &[
        DirectBitPlanes, StencilUpload, BitPlanes, PackedBlit,
        DirectDepthDraw, DepthUpload,
        StencilCompute, StencilSample, StencilTest,
        DepthCompute, DepthSample,
        Blit, CopyImage,
    ]
};

/// Just large enough for the bit planes to cull, with partial tiles at two edges.
const CULLED: [u32; 2] = [323, 203];

/// A row of the table of known drivers.
#[derive(Clone, Copy, Debug)]
struct Known {
    faster: &'static [Route],
    /// As in [`Preference`].
    planes: Option<(Route, u32)>,
}

fn known(family: Family) -> Option<Known> {
    use Route::*;
    let (faster, planes): (&[_], _) = match family {
        Family::MesaSoftware => (
            &[
                StencilUpload,
                StencilBlit,
                PackedBlit,
                DepthUpload,
                StencilReadPixels,
                DepthReadPixels,
            ],
            None,
        ),
        Family::SoftwareVulkan => (
            &[
                StencilUpload,
                PackedBlit,
                BitPlanes,
                DepthUpload,
                StencilReadPixels,
                StencilSample,
                DepthReadPixels,
                DepthSample,
                CopyImage,
            ],
            Some((BitPlanes, 175)),
        ),
        // Every rival makes these wait for the GPU, so there is nothing to race.
        Family::MesaPhone => (&[], None),
        Family::Unknown => return None,
    };
    Some(Known { faster, planes })
}

#[derive(Debug)]
pub struct Ranking {
    forced: Vec<(Route, Storage)>,
    known: Option<Known>,
    /// Present on an unmeasured driver, unless the host has turned timing off.
    race: Option<Race>,
    features: Features,
    budget: u64,
    is_desktop: bool,
    faults: Faults,
}

impl Ranking {
    pub fn new(driver: &Driver, options: &Options, features: Features) -> Self {
        let known = known(driver.family).filter(|_| !options.ignore_driver_table);
        Self {
            forced: options.forced_routes.clone(),
            race: (known.is_none() && options.time_routes).then(Race::default),
            known,
            features,
            budget: options.scratch_budget,
            is_desktop: driver.is_desktop,
            faults: driver.faults,
        }
    }

    /// Races the job's routes, if that is due. `surface` is the one to race on.
    pub fn preference(
        &mut self,
        images: &mut TestImages,
        job: Job,
        surface: Surface,
    ) -> Result<Preference> {
        let (routes, budget) = (self.candidates(job, &Preference::default()), self.budget);
        // A forced route stays, whatever is faster.
        if self.forced(job).any(|route| routes.contains(&route)) {
            return Ok(Preference::default());
        }
        let planes = self.known.and_then(|known| known.planes);
        match &mut self.race {
            Some(race) => race.run(images, surface, &routes, |size| fits(size, budget)),
            None => Ok(Preference {
                planes: planes.filter(|_| job.operation == Operation::WriteStencil),
                ..Preference::default()
            }),
        }
    }

    /// Every route of `operation` that the context has, in order. Depth of 24 bits, which no copy
    /// reads, gets those that read other depth.
    pub fn order(
        &self,
        operation: Operation,
        storage: Storage,
        preference: &Preference,
    ) -> Vec<Route> {
        let known = self.known.map_or(&[][..], |known| known.faster);
        let ours = [&preference.winners, known, CONSERVATIVE, &Route::ALL].into_iter().flatten();
        let garbles = self.faults.garbles_stencil_blits;
        let ours = ours.copied().filter(|&route| !(garbles && route == Route::StencilBlit));
        let mut order = Vec::new();
        for route in self.forced(Job::new(operation, storage, Surface::Texture)).chain(ours) {
            let is_there =
                route.operation() == operation && self.features.contains(route.needs(storage));
            order.extend((is_there && !order.contains(&route)).then_some(route));
        }
        order
    }

    /// The routes that could do `job`, in the order to try them.
    pub fn candidates(&self, job: Job, preference: &Preference) -> Vec<Route> {
        let mut routes = self.order(job.operation, job.storage, preference);
        let crashes = self.faults.crashes_copying_depth_samples
            && job.is_multisampled
            && !job.storage.format().has_stencil();
        routes.retain(|route| match route {
            _ if !route.storages().contains(&job.storage) => false,
            Route::CopyImage => job.only.is_none() && !crashes,
            // ES cannot blit into a multisampled framebuffer.
            Route::Blit => !job.is_multisampled || self.is_desktop,
            _ => !job.is_multisampled,
        });
        routes
    }

    /// Whether the driver would not survive a check of the route.
    pub fn crashes_reading(&self, route: Route, surface: Surface) -> bool {
        self.faults.crashes_reading_renderbuffer_stencil
            && (route, surface) == (Route::StencilReadPixels, Surface::Renderbuffer)
    }

    pub fn log_unavailable(&self, job: Job) {
        for route in self.forced(job) {
            let missing = route.needs(job.storage) - self.features;
            if !missing.is_empty() {
                log::debug!("passing over {route:?} for {job}: the context lacks {missing:?}");
            }
        }
    }

    /// A larger size at which a write must pass its check too: where the bit planes start to cull,
    /// or where the route won its race.
    pub fn large_size(&self, route: Route, preference: &Preference) -> Option<[u32; 2]> {
        if route.draws_planes() {
            return Some(CULLED).filter(|&size| fits(size, self.budget));
        }
        let is_write = route.operation() == Operation::write(route.operation().aspect());
        preference.size.filter(|_| is_write && preference.winners.contains(&route))
    }

    fn forced(&self, job: Job) -> impl Iterator<Item = Route> {
        let is_for_job = move |&&(route, storage): &&(Route, Storage)| {
            (route.operation(), storage) == (job.operation, job.storage)
        };
        self.forced.iter().filter(is_for_job).map(|&(route, _)| route)
    }
}

/// Whether a test image of `size` and its data fit the scratch budget.
fn fits([width, height]: [u32; 2], budget: u64) -> bool {
    16 * u64::from(width) * u64::from(height) <= budget
}
