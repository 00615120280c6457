//! Runs a route on test images and looks at every byte. An advertised extension is not proof, and
//! neither is the absence of a GL error.
//!
//! Each trial copies the whole of one source, and then the [`PARTS`] of another, with no wait and no
//! restore of state between them. It looks once, at the end.

use std::collections::{HashMap, HashSet};

use super::parts::{PARTS, Part, SMALL};
use super::race::Preference;
use super::ranking::Ranking;
use super::test_image::{Shape, TestImage, TestImages, Via, verdict};
use super::{pattern, trials};
use crate::blitter::capabilities::Capabilities;
use crate::blitter::choice::Choice;
use crate::blitter::error::{ErrorKind, Result};
use crate::blitter::job::{Job, Surface};
use crate::blitter::route::{Operation, Route};
use crate::blitter::routes;

use crate::{Aspect, Storage};

/// The verdicts so far, so that no check runs twice.
#[derive(Debug, Default)]
pub struct Findings {
    small: HashMap<(Route, Job), Result<Choice>>,
    /// Culling does not depend on the storage format, so the bit planes have none here.
    large: HashMap<(Route, Option<Storage>, Via), Result>,
    /// A renderbuffer takes no upload, so a route must fill it. This is the one to use.
    fillers: HashMap<Storage, Route>,
    /// How a read shows the pattern of seed 0 in 24-bit depth, which has no exact bytes.
    depths: HashMap<Storage, Vec<u8>>,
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
            Operation::WriteStencil | Operation::WriteDepth => trials::linear(job.ends[0])
                .iter()
                .try_for_each(|&([shape, _], via)| {
                    self.write::<false>(route, (shape, via), false, &PARTS)
                })
                .map(|()| route.into()),
            Operation::CopyTexture if job.is_partial => {
                self.copy(route, job, &PARTS).map(|()| route.into())
            }
            // The check of parts starts with a whole copy.
            Operation::CopyTexture => verdict(self.small(route, Job { is_partial: true, ..job }))?
                .or_else(|_| self.copy(route, job, &[Part::WHOLE]).map(|()| route.into())),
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
            self.write::<true>(route, (shape, via), true, &[])?;
        }
        self.write::<true>(route, (shape, via), false, &[])
    }

    /// Finds how `route` can read: with the first way of taking snapshots that makes it right.
    fn read(&mut self, route: Route, job: Job) -> Result<Choice> {
        let (storage, [surface, _]) = (job.storage, job.ends);
        if self.ranking.crashes_reading(route, surface) {
            return Err(job.no_route().into());
        }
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
        let (Job { storage, .. }, route, aspect) = (job, choice.route, job.operation.aspect());
        let is_exact = route.storages().contains(&storage);
        // With no snapshots, the stencil test cannot go in bands, and refuses to.
        let is_possible =
            |part: &Part| is_exact && (choice.snapshot.is_some() || part.scratch_side.is_none());
        let parts: Vec<_> = PARTS.into_iter().filter(is_possible).collect();
        for ([first, second], via) in trials::linear(job.ends[0]) {
            let (first, mut expected) = self.filled_with(first, aspect)?;
            let (second, over) = self.filled_with(second, aspect)?;
            let seen = self.images.read(choice, [first, second], (aspect, via), &parts)?;
            let texel = storage.aspect_bytes(aspect) as usize;
            parts.iter().for_each(|&part| part.paste((part, &over), &mut expected, texel));
            let is_right = match is_exact {
                true => seen == expected,
                // Depth of 24 bits has no exact bytes, so a read is believed if it tells texels apart.
                false => seen.chunks(texel).collect::<HashSet<_>>().len() >= 256,
            };
            self.expect(is_right, route)?;
        }
        Ok(())
    }

    /// [`filled`](Self::filled), and the pattern of one aspect.
    fn filled_with(&mut self, shape: Shape, aspect: Aspect) -> Result<(TestImage, Vec<u8>)> {
        let (image, TestImages { storage, seed, .. }) = (self.filled(shape)?, &*self.images);
        Ok((image, pattern::aspect(*storage, aspect, image.region.size, *seed)))
    }

    /// Writes noise or mixed data, and expects the depth beside a stencil to stay.
    fn write<const CULLS: bool>(
        &mut self,
        route: Route,
        (shape, via): (Shape, Via),
        is_mixed: bool,
        parts: &[Part],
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
        let mut data = match is_mixed {
            true => pattern::mixed(image.region.size, seed),
            false => pattern::aspect(storage, aspect, image.region.size, seed),
        };
        let over: Vec<_> = data.iter().filter(|_| !parts.is_empty()).map(|byte| !byte).collect();
        self.images.write(
            routes::write::<CULLS>(route),
            image,
            (aspect, via),
            [&data, &over],
            parts,
        )?;
        let texel = storage.aspect_bytes(aspect) as usize;
        parts.iter().for_each(|&part| part.paste((part, &over), &mut data, texel));
        let is_right = self.view(image, aspect)? == data && depth(self)? == before;
        self.expect(is_right, route)
    }

    /// Copies from two images to a third, and expects all else to stay.
    fn copy(&mut self, route: Route, job: Job, parts: &[Part]) -> Result {
        let format = job.storage.format();
        let aspects: Vec<_> = [Aspect::Depth, Aspect::Stencil]
            .into_iter()
            .filter_map(|each| each.resolve(format))
            .collect();
        // Multisampled images, and the pattern of 24-bit depth, are looked at in a plain image.
        let main = self.capabilities.main_surface(job.storage);
        let [from, to] = if job.is_multisampled { [main; 2] } else { job.ends };
        for surface in [main, from, to] {
            aspects.iter().try_for_each(|&aspect| self.viewer(aspect, surface).map(drop))?;
        }
        for [first, second, to] in trials::texture_copy(job, self.capabilities.max_samples.min(4)) {
            let mut fill = |shape| Result::<_>::Ok((self.filled(shape)?, self.images.seed));
            let (sources, (to, _)) = ([fill(first)?, fill(second)?], fill(to)?);
            let mut expected = Vec::new();
            for &aspect in &aspects {
                let mut texels = self.view(to, aspect)?;
                if job.only.is_none_or(|only| only == aspect) {
                    let (before, texel) =
                        (texels.clone(), job.storage.aspect_bytes(aspect) as usize);
                    let [whole, over] = sources.map(|source| self.contents(source, aspect));
                    Part::WHOLE.paste((Part::WHOLE, &whole?), &mut texels, texel);
                    let over = over?;
                    parts
                        .iter()
                        .for_each(|part| part.paste((part.source(), &over), &mut texels, texel));
                    self.expect(texels != before, route)?;
                }
                expected.push(texels);
            }
            let (ends, copied) =
                ((sources.map(|(image, _)| image), to), job.only.unwrap_or(to.region.aspect));
            self.images.copy(routes::copy(route), ends, copied, parts)?;
            for (&aspect, expected) in aspects.iter().zip(expected) {
                let is_right = self.view(to, aspect)? == expected;
                self.expect(is_right, route)?;
            }
        }
        match aspects.last() {
            Some(&aspect) if route == Route::ScissoredBlit && job.is_partial => {
                self.overhang(route, aspect)
            }
            _ => Ok(()),
        }
    }

    /// Copies the last columns of an image to one that is only that wide. A scissored blit then has a
    /// rectangle far larger than its destination, which ANGLE on GL shrinks inexactly.
    fn overhang(&mut self, route: Route, aspect: Aspect) -> Result {
        const COLUMNS: u32 = 5;
        let from = (self.filled(self.plain_shape(SMALL, 0))?, self.images.seed);
        let to = self.images.get(self.plain_shape([COLUMNS, SMALL[1]], 0))?;
        self.images.copy(routes::copy(route), ([from.0; 2], to), to.region.aspect, &[])?;
        let texel = self.images.storage.aspect_bytes(aspect) as usize;
        let (source, seen) = (self.contents(from, aspect)?, self.view(to, aspect)?);
        let (wide, narrow) = (SMALL[0] as usize * texel, COLUMNS as usize * texel);
        let is_right = source.chunks(wide).map(|row| &row[wide - narrow..]).eq(seen.chunks(narrow));
        self.expect(is_right, route)
    }

    /// What a right view would give of an image that was filled with `seed`. Its own view may go by the
    /// very copy that is being checked, and so share its fault.
    fn contents(&mut self, (image, seed): (TestImage, u32), aspect: Aspect) -> Result<Vec<u8>> {
        let (storage, size) = (self.images.storage, image.region.size);
        if image.region.texture.samples > 1 {
            return self.view(image, aspect);
        }
        if Operation::read(aspect).fallback().storages().contains(&storage) {
            return Ok(pattern::aspect(storage, aspect, size, seed));
        }
        if !self.findings.depths.contains_key(&storage) {
            let flat = self.images.get(trials::staging(SMALL))?;
            self.images.upload(flat, 0)?;
            let seen = self.view(flat, aspect)?;
            self.findings.depths.insert(storage, seen);
        }
        Ok(pattern::reseeded(&self.findings.depths[&storage], size_of::<u32>(), size, seed))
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
            let (route, how) = (routes::write::<false>(route), (Aspect::Stencil, Via::Bytes));
            self.images.write(route, image, how, [&data, &[]], &[])?;
        } else {
            let texture = self.images.get(trials::staging(image.region.area()))?;
            self.images.upload(texture, seed)?;
            self.images.copy(
                routes::copy(filler),
                ([texture; 2], image),
                image.region.aspect,
                &[],
            )?;
        }
        Ok(image)
    }

    /// The stencil, or bytes that change when the depth does.
    fn view(&mut self, mut image: TestImage, aspect: Aspect) -> Result<Vec<u8>> {
        if image.region.texture.samples > 1 {
            let resolved = self.images.get(self.plain_shape(SMALL, 3))?;
            self.images.copy(
                routes::copy(Route::Blit),
                ([image; 2], resolved),
                image.region.aspect,
                &[],
            )?;
            image = resolved;
        }
        let viewer = self.viewer(aspect, Surface::of(&image.region))?;
        self.images.read(viewer, [image; 2], (aspect, Via::Bytes), &[])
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

fn wrong(route: Route, storage: Storage) -> ErrorKind {
    ErrorKind::WrongBytes { route, storage }
}
