//! Runs a route on test images and looks at every byte. An advertised extension is not proof, and
//! neither is the absence of a GL error.

use std::collections::{HashMap, HashSet};

use super::pattern;
use super::race::Preference;
use super::ranking::Ranking;
use super::test_image::{SMALL, Shape, TestImage, TestImages, Via, verdict};
use crate::blitter::capabilities::Capabilities;
use crate::blitter::choice::Choice;
use crate::blitter::error::{ErrorKind, Result};
use crate::blitter::job::{Job, Surface};
use crate::blitter::route::{Operation, Route};
use crate::blitter::routes;
use crate::gl::record::Budget;
use crate::{Aspect, Storage};

/// The verdicts so far, so that no check runs twice.
#[derive(Debug, Default)]
pub struct Findings {
    small: HashMap<(Route, Job), Result<Choice>>,
    /// Culling does not depend on the storage format, so the bit planes have none here.
    large: HashMap<(Route, Option<Storage>, Via), Result>,
    /// A renderbuffer takes no upload, so a route must fill it. This is the one to use.
    fillers: HashMap<Storage, Route>,
}

/// Checks routes that the context has, on one storage format.
pub struct Checker<'a, 'r, 'gl> {
    pub images: &'a mut TestImages<'r, 'gl>,
    pub capabilities: &'a Capabilities,
    pub ranking: &'a Ranking,
    pub findings: &'a mut Findings,
}

impl Checker<'_, '_, '_> {
    /// Checks `route` on small images.
    pub fn small(&mut self, route: Route, job: Job) -> Result<Choice> {
        if let Some(found) = self.findings.small.get(&(route, job)) {
            return found.clone();
        }
        let found = verdict(match job.operation {
            Operation::ReadStencil | Operation::ReadDepth => self.read(route, job),
            Operation::WriteStencil | Operation::WriteDepth => trials(job.ends[0])
                .iter()
                .try_for_each(|&(shape, via)| self.write::<false>(route, shape, via, false))
                .map(|()| route.into()),
            Operation::CopyTexture => self.copy(route, job).map(|()| route.into()),
        })?;
        self.findings.small.entry((route, job)).or_insert(found).clone()
    }

    /// Checks a write from each of `vias` on an image of `size`.
    pub fn large(&mut self, route: Route, size: [u32; 2], vias: &[Via]) -> Result {
        vias.iter().try_for_each(|&via| {
            let key = (route, (!route.draws_planes()).then_some(self.images.storage), via);
            if let Some(found) = self.findings.large.get(&key) {
                return found.clone();
            }
            let found = verdict(self.write_large(route, size, via))?;
            self.findings.large.entry(key).or_insert(found).clone()
        })
    }

    pub fn write_large(&mut self, route: Route, size: [u32; 2], via: Via) -> Result {
        let shape = self.plain_shape(size, 2);
        // The bit planes draw mixed data tile by tile, and noise in groups of tiles.
        if route.draws_planes() {
            self.write::<true>(route, shape, via, true)?;
        }
        self.write::<true>(route, shape, via, false)
    }

    /// Finds how `route` can read: with the first way of taking snapshots that makes it right.
    fn read(&mut self, route: Route, job: Job) -> Result<Choice> {
        let (storage, [surface, _]) = (job.storage, job.ends);
        // Only a read can show that a filler works, so each is tried until one does.
        let fillers = match self.findings.fillers.contains_key(&storage) {
            false if surface == Surface::Renderbuffer => {
                self.fillers().into_iter().map(Some).collect()
            }
            _ => vec![None],
        };
        let mut first_failure = None;
        for snapshot in self.texture_copies().into_iter().map(Some).chain([None]) {
            for &filler in &fillers {
                let choice = Choice { snapshot, ..route.into() };
                self.findings.fillers.extend(filler.map(|filler| (storage, filler)));
                let Err(why) = self.try_read(choice, job) else { return Ok(choice) };
                if filler.is_some() {
                    self.findings.fillers.remove(&storage);
                }
                if why.is_environmental() {
                    return Err(why);
                }
                first_failure.get_or_insert(why);
            }
        }
        Err(first_failure.unwrap_or(wrong(route, storage)))
    }

    fn try_read(&mut self, choice: Choice, job: Job) -> Result {
        let trials = trials(job.ends[0]);
        trials.iter().try_for_each(|&(shape, via)| self.read_once(choice, shape, via))?;
        // The stencil test takes snapshots only of a mip that its scratch cannot match.
        if choice.route == Route::StencilTest && choice.snapshot.is_some() {
            let budget = self.images.recorder.context.scratch.budget;
            self.images.recorder.context.scratch.budget = Budget::new(budget.bytes, SMALL[0] - 1);
            let (shape, via) = trials[trials.len() - 1];
            let outcome = self.read_once(choice, shape, via);
            self.images.recorder.context.scratch.budget = budget;
            outcome?;
        }
        Ok(())
    }

    fn read_once(&mut self, choice: Choice, shape: Shape, via: Via) -> Result {
        let (route, storage, image) = (choice.route, self.images.storage, self.filled(shape)?);
        let aspect = route.operation().aspect();
        let seen = self.images.read(choice, image, aspect, via)?;
        let is_right = match route.storages().contains(&storage) {
            true => seen == pattern::aspect(storage, aspect, image.region.size, self.images.seed),
            // Depth of 24 bits has no exact bytes, so a read is believed if it tells texels apart.
            false => seen.chunks(size_of::<u32>()).collect::<HashSet<_>>().len() >= 256,
        };
        self.expect(is_right, route)
    }

    /// Writes noise or mixed data, and expects the depth beside a stencil to stay.
    fn write<const CULLS: bool>(
        &mut self,
        route: Route,
        shape: Shape,
        via: Via,
        is_mixed: bool,
    ) -> Result {
        let (storage, aspect) = (self.images.storage, route.operation().aspect());
        let surface = Surface::of(&self.images.get(shape)?.region);
        self.viewer(aspect, surface)?;
        let watches_depth = storage.is_packed()
            && match verdict(self.viewer(Aspect::Depth, surface))? {
                // The bit planes never write depth, so they may run where nothing can look at it.
                Err(_) if route.draws_planes() => false,
                viewer => viewer.map(|_| true)?,
            };
        let image = self.filled(shape)?;
        let depth = |checker: &mut Self| {
            watches_depth.then(|| checker.view(image, Aspect::Depth)).transpose()
        };
        let (before, seed) = (depth(self)?, self.images.seed + 1);
        let data = match is_mixed {
            true => pattern::mixed(image.region.size, seed),
            false => pattern::aspect(storage, aspect, image.region.size, seed),
        };
        self.images.write(routes::write::<CULLS>(route), image, aspect, via, &data)?;
        let is_right = self.view(image, aspect)? == data && depth(self)? == before;
        self.expect(is_right, route)
    }

    /// Copies a rectangle between two images, and expects all else to stay.
    fn copy(&mut self, route: Route, job: Job) -> Result {
        const AREA: [u32; 2] = [SMALL[0] - 2, SMALL[1] - 1];
        let samples = if job.is_multisampled { self.capabilities.max_samples.min(4) } else { 1 };
        // The first of two single-sampled textures has a higher mip and layer.
        let shape = |surface, twin| match surface {
            Surface::Texture if job.is_multisampled => Shape::Multisampled { samples, twin },
            Surface::Texture if twin == 0 => Shape::Layered,
            Surface::Texture => Shape::Flat { size: SMALL, twin: 0 },
            Surface::Renderbuffer => Shape::Renderbuffer { size: SMALL, samples, twin },
        };
        let pairs = match job.ends {
            [Surface::Texture, Surface::Texture] => [[0, 1], [1, 0]].as_slice(),
            [Surface::Renderbuffer, Surface::Renderbuffer] => &[[0, 1]],
            _ => &[[0, 0]],
        };
        let pairs: Vec<_> = pairs
            .iter()
            .map(|&[from, to]| (shape(job.ends[0], from), shape(job.ends[1], to)))
            .collect();
        let format = job.storage.format();
        let aspects: Vec<_> = [Aspect::Depth, Aspect::Stencil]
            .into_iter()
            .filter_map(|each| each.resolve(format))
            .collect();
        // A multisampled image is looked at through a single-sampled one.
        let main = self.capabilities.main_surface(job.storage);
        for surface in if job.is_multisampled { [main; 2] } else { job.ends } {
            aspects.iter().try_for_each(|&aspect| self.viewer(aspect, surface).map(drop))?;
        }
        for (from, to) in pairs {
            let (from, to) = (self.filled(from)?, self.filled(to)?);
            let copied = job.only.unwrap_or(from.region.aspect);
            let mut expected = Vec::new();
            for &aspect in &aspects {
                let mut texels = self.view(to, aspect)?;
                if job.only.is_none_or(|only| only == aspect) {
                    let (before, source) = (texels.clone(), self.view(from, aspect)?);
                    paste(&source, &mut texels, job.storage.aspect_bytes(aspect) as usize, AREA);
                    self.expect(texels != before, route)?;
                }
                expected.push(texels);
            }
            self.images.copy(
                routes::copy(route),
                from.part(copied, [1, 0], AREA),
                to.part(copied, [2, 1], AREA),
            )?;
            for (&aspect, expected) in aspects.iter().zip(expected) {
                let is_right = self.view(to, aspect)? == expected;
                self.expect(is_right, route)?;
            }
        }
        Ok(())
    }

    /// A single-sampled image of `size`: a texture, unless the storage has none.
    fn plain_shape(&self, size: [u32; 2], twin: u8) -> Shape {
        Shape::plain(self.capabilities.main_surface(self.images.storage), size, twin)
    }

    fn texture_copies(&self) -> Vec<Route> {
        let plain = Job::new(Operation::CopyTexture, self.images.storage, Surface::Texture);
        self.ranking.candidates(plain, &Preference::default())
    }

    /// The routes that could fill a renderbuffer: copies from a texture, or the bit planes.
    fn fillers(&self) -> Vec<Route> {
        let storage = self.images.storage;
        let mut routes = self.texture_copies();
        routes.retain(|_| self.capabilities.has_textures(storage));
        routes.extend((storage == Storage::Stencil8).then_some(Route::BitPlanes));
        routes
    }

    /// The image of `shape`, holding the pattern of a new seed. A multisampled one gets one value.
    pub fn filled(&mut self, shape: Shape) -> Result<TestImage> {
        self.images.seed += 1;
        let (image, storage, seed) =
            (self.images.get(shape)?, self.images.storage, self.images.seed);
        let (texture, filler) =
            (image.region.texture, self.findings.fillers.get(&storage).copied());
        if texture.samples > 1 {
            let value = seed.wrapping_mul(101).to_le_bytes()[0];
            self.images.clear(image, f32::from(value) / 256.0, value)?;
        } else if !image.region.is_renderbuffer {
            self.images.upload(image, seed)?;
        } else if let Some(route @ Route::BitPlanes) = filler {
            let data = pattern::aspect(storage, Aspect::Stencil, image.region.size, seed);
            self.images.write(
                routes::write::<false>(route),
                image,
                Aspect::Stencil,
                Via::Bytes,
                &data,
            )?;
        } else {
            let texture = self.images.get(Shape::Flat { size: image.region.area(), twin: 1 })?;
            self.images.upload(texture, seed)?;
            self.images.copy(routes::copy(filler), texture, image)?;
        }
        Ok(image)
    }

    /// The stencil, or bytes that change when the depth does.
    fn view(&mut self, mut image: TestImage, aspect: Aspect) -> Result<Vec<u8>> {
        if image.region.texture.samples > 1 {
            let resolved = self.images.get(self.plain_shape(SMALL, 3))?;
            self.images.copy(routes::copy(Route::Blit), image, resolved)?;
            image = resolved;
        }
        let viewer = self.viewer(aspect, Surface::of(&image.region))?;
        self.images.read(viewer, image, aspect, Via::Bytes)
    }

    /// A read that has passed its check, through which other checks can look at an image. Finding
    /// it overwrites test images, so a check asks before it fills any.
    fn viewer(&mut self, aspect: Aspect, surface: Surface) -> Result<Choice> {
        let job = Job::new(Operation::read(aspect), self.images.storage, surface);
        let mut routes = self.ranking.order(job.operation, job.storage, &Preference::default());
        // These save linking a program.
        routes.sort_by_key(|route| {
            !matches!(route, Route::StencilReadPixels | Route::DepthReadPixels)
        });
        for route in routes {
            if let Ok(viewer) = verdict(self.small(route, job))? {
                return Ok(viewer);
            }
        }
        Err(job.no_route().into())
    }

    fn expect(&self, is_right: bool, route: Route) -> Result {
        let passes = is_right || cfg!(stencilblit_unchecked);
        if passes { Ok(()) } else { Err(wrong(route, self.images.storage)) }
    }
}

fn trials(surface: Surface) -> &'static [(Shape, Via)] {
    match surface {
        Surface::Texture => {
            &[(Shape::Flat { size: SMALL, twin: 0 }, Via::Bytes), (Shape::Layered, Via::Buffer)]
        }
        Surface::Renderbuffer => {
            &[(Shape::Renderbuffer { size: SMALL, samples: 1, twin: 0 }, Via::Bytes)]
        }
    }
}

/// What a copy of `area` from (1, 0) to (2, 1) does to the first layer of a small image.
fn paste(source: &[u8], destination: &mut [u8], texel: usize, [width, height]: [u32; 2]) {
    let (pitch, bytes) = (SMALL[0] as usize * texel, width as usize * texel);
    for y in 0..height as usize {
        destination[(y + 1) * pitch + 2 * texel..][..bytes]
            .copy_from_slice(&source[y * pitch + texel..][..bytes]);
    }
}

fn wrong(route: Route, storage: Storage) -> ErrorKind {
    ErrorKind::WrongBytes { route, storage }
}
