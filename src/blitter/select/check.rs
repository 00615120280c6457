//! Runs a route on test images and looks at every byte. An advertised extension is not proof, and
//! neither is the absence of a GL error.

use std::collections::{HashMap, HashSet};

use super::pattern;
use super::test_image::{SMALL, Shape, TestImage, TestImages, Via};
use crate::blitter::capabilities::{Capabilities, no_route, require};
use crate::blitter::error::{ErrorKind, Result};
use crate::blitter::job::{Job, Surface};
use crate::blitter::record::run::{CopyFn, ReadFn, WriteFn};
use crate::blitter::route::{Operation, Route};
use crate::blitter::routes::{self, Entry, ReadChoice};
use crate::gl::Features;
use crate::{Aspect, Storage, Target};

/// Separates a check's verdict from trouble that condemns nothing.
pub fn verdict<T>(outcome: Result<T>) -> Result<Result<T>> {
    match outcome {
        Err(why) if why.is_environmental() => Err(why),
        outcome => Ok(outcome),
    }
}

/// Checks routes on one storage format.
pub struct Checker<'a, 'r, 'gl> {
    pub images: &'a mut TestImages<'r, 'gl>,
    features: Features,
    has_textures: bool,
    samples: u32,
    /// The reads through which the checks of writes and copies see an image, once they are known.
    viewers: HashMap<(Aspect, Surface), ReadChoice>,
    /// A renderbuffer takes no upload, so a route must fill it. The first here is the one to use.
    /// Each storage has one at least: the blit, or for stencil alone the bit planes.
    fillers: Vec<Filler>,
    seed: u32,
}

#[derive(Clone, Copy)]
enum Filler {
    FromTexture(CopyFn),
    Stencil(WriteFn),
}

impl<'a, 'r, 'gl> Checker<'a, 'r, 'gl> {
    pub fn new(images: &'a mut TestImages<'r, 'gl>, capabilities: &Capabilities) -> Self {
        let (storage, features) = (images.storage, capabilities.features);
        let has_textures = capabilities.has_textures(storage);
        let copies = routes::COPIES
            .iter()
            .filter(|entry| has_textures && entry.route.serves(storage, features));
        let mut fillers: Vec<_> = copies.map(|entry| Filler::FromTexture(entry.run)).collect();
        fillers.extend(
            (storage == Storage::Stencil8).then_some(Filler::Stencil(routes::BIT_PLANES.run)),
        );
        let reads = capabilities.reads.iter().filter(|(job, _)| job.storage == storage);
        let viewers =
            reads.map(|(job, read)| ((job.operation.aspect(), job.ends[0]), *read)).collect();
        let samples = capabilities.max_samples.min(4);
        Self { images, features, has_textures, samples, viewers, fillers, seed: 0 }
    }

    /// Finds how `entry` can read: with the first of `snapshots` that makes it right.
    pub fn read(
        &mut self,
        entry: Entry<ReadFn>,
        snapshots: &[Entry<CopyFn>],
        job: Job,
    ) -> Result<ReadChoice> {
        let (storage, aspect) = (job.storage, job.operation.aspect());
        let is_exact =
            |seen: &[u8], size, seed| seen == pattern::aspect(storage, aspect, size, seed);
        let choice = self.try_read(entry, snapshots, job, is_exact)?;
        self.viewers.entry((aspect, job.ends[0])).or_insert(choice);
        Ok(choice)
    }

    fn try_read(
        &mut self,
        entry: Entry<ReadFn>,
        snapshots: &[Entry<CopyFn>],
        job: Job,
        is_right: impl Fn(&[u8], [u32; 3], u32) -> bool,
    ) -> Result<ReadChoice> {
        require(self.features, entry.route.needs(job.storage))?;
        let (features, [surface, _]) = (self.features, job.ends);
        let fillers = if surface == Surface::Renderbuffer { self.fillers.len() } else { 1 };
        let snapshots = snapshots.iter().filter(|each| each.route.serves(job.storage, features));
        let mut first_failure = None;
        for snapshot in snapshots.copied().map(Some).chain([None]) {
            let choice = ReadChoice { entry, snapshot };
            let trial = |checker: &mut Self, &(shape, via)| {
                let image = checker.filled(shape)?;
                let seen = checker.images.read(choice, image, job.operation.aspect(), via)?;
                expect(is_right(&seen, image.region.size, checker.seed), entry.route, job)
            };
            // Only a read can show that a filler works, so each is tried until one does.
            for _ in 0..fillers {
                let mut outcome = trials(surface).iter().try_for_each(|each| trial(self, each));
                // The stencil test takes snapshots only of mips too large to test in place.
                if outcome.is_ok() && entry.route == Route::StencilTest && snapshot.is_some() {
                    let room =
                        std::mem::take(&mut self.images.recorder.device.scratch.max_mip_sums);
                    outcome =
                        trials(surface).iter().rev().take(1).try_for_each(|each| trial(self, each));
                    self.images.recorder.device.scratch.max_mip_sums = room;
                }
                let Err(why) = verdict(outcome)? else { return Ok(choice) };
                first_failure.get_or_insert(why);
                self.fillers.rotate_left(usize::from(fillers > 1));
            }
        }
        Err(first_failure.unwrap_or(wrong(entry.route, job)))
    }

    /// Checks a write on small images, and from each of `vias` on one of the size `large`.
    pub fn write(
        &mut self,
        entry: Entry<WriteFn>,
        job: Job,
        large: Option<[u32; 2]>,
        vias: &[Via],
    ) -> Result {
        require(self.features, entry.route.needs(job.storage))?;
        let aspect = job.operation.aspect();
        let small = trials(job.ends[0]).iter().map(|&(shape, via)| (shape, via, false));
        // Mixed data is written in parts, and noise from a buffer as one.
        let kinds = [(Via::Bytes, true), (Via::Buffer, true), (Via::Buffer, false)];
        let large = large.map(|size| self.plain_shape(size, 2));
        let large = kinds
            .into_iter()
            .filter(|(via, _)| vias.contains(via))
            .filter_map(|(via, is_mixed)| Some((large?, via, is_mixed)));
        for (shape, via, is_mixed) in small.chain(large) {
            let image = self.filled(shape)?;
            let watches_depth = job.storage.is_packed();
            let depth = |checker: &mut Self| {
                watches_depth.then(|| checker.view(image, Aspect::Depth)).transpose()
            };
            // The bit planes never write depth, so they may run where nothing can look at it.
            let before = match verdict(depth(self))? {
                Err(_) if entry.route == Route::BitPlanes => None,
                before => before?,
            };
            let data = match is_mixed {
                true => pattern::mixed(image.region.size, self.seed + 1),
                false => pattern::aspect(job.storage, aspect, image.region.size, self.seed + 1),
            };
            self.images.write(entry.run, image, aspect, via, &data)?;
            expect(self.view(image, aspect)? == data, entry.route, job)?;
            expect(before.is_none() || depth(self)? == before, entry.route, job)?;
        }
        Ok(())
    }

    /// Copies a rectangle between two images, and expects all else to stay.
    pub fn copy(&mut self, entry: Entry<CopyFn>, job: Job) -> Result {
        const AREA: [u32; 2] = [SMALL[0] - 2, SMALL[1] - 1];
        require(self.features, entry.route.needs(job.storage))?;
        // Texture 0 is the one with a higher mip and layer.
        let shape = |surface, number| match (surface, job.is_multisampled) {
            (Surface::Texture, false) if number == 0 => Shape::Layered,
            (Surface::Texture, false) => Shape::Flat(SMALL, 0),
            (Surface::Texture, true) => Shape::Multisampled(self.samples, number),
            (Surface::Renderbuffer, false) => Shape::Renderbuffer(SMALL, 1, number),
            (Surface::Renderbuffer, true) => Shape::Renderbuffer(SMALL, self.samples, number),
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
        for (from, to) in pairs {
            let (from, to) = (self.filled(from)?, self.filled(to)?);
            let copied = job.only.unwrap_or(from.region.aspect);
            let mut expected = Vec::new();
            for &aspect in &aspects {
                let mut texels = self.view(to, aspect)?;
                if job.only.is_none_or(|only| only == aspect) {
                    let (before, source) = (texels.clone(), self.view(from, aspect)?);
                    paste(&source, &mut texels, job.storage.aspect_bytes(aspect) as usize, AREA);
                    expect(texels != before, entry.route, job)?;
                }
                expected.push(texels);
            }
            self.images.copy(
                entry.run,
                from.part(copied, [1, 0], AREA),
                to.part(copied, [2, 1], AREA),
            )?;
            for (&aspect, expected) in aspects.iter().zip(expected) {
                expect(self.view(to, aspect)? == expected, entry.route, job)?;
            }
        }
        Ok(())
    }

    /// A single-sampled image of `size`: a texture, unless the storage has none.
    pub fn plain_shape(&self, size: [u32; 2], number: u8) -> Shape {
        if self.has_textures {
            Shape::Flat(size, number)
        } else {
            Shape::Renderbuffer(size, 1, number)
        }
    }

    /// The image of `shape`, holding the pattern of a new seed. A multisampled one gets one value.
    pub fn filled(&mut self, shape: Shape) -> Result<TestImage> {
        self.seed += 1;
        let (image, seed) = (self.images.get(shape)?, self.seed);
        match (image.region.texture, self.fillers[0]) {
            (texture, _) if texture.samples > 1 => {
                let value = seed.wrapping_mul(101).to_le_bytes()[0];
                self.images.clear(image, f32::from(value) / 256.0, value)?;
            }
            (texture, _) if texture.target != Target::Renderbuffer => {
                self.images.upload(image, seed)?
            }
            (_, Filler::FromTexture(route)) => {
                let texture = self.images.get(Shape::Flat(image.region.area(), 1))?;
                self.images.upload(texture, seed)?;
                self.images.copy(route, texture, image)?;
            }
            (_, Filler::Stencil(route)) => {
                let data =
                    pattern::aspect(Storage::Stencil8, Aspect::Stencil, image.region.size, seed);
                self.images.write(route, image, Aspect::Stencil, Via::Bytes, &data)?;
            }
        }
        Ok(image)
    }

    /// The stencil, or bytes that change when the depth does.
    fn view(&mut self, mut image: TestImage, aspect: Aspect) -> Result<Vec<u8>> {
        if image.region.texture.samples > 1 {
            let resolved = self.images.get(self.plain_shape(SMALL, 3))?;
            self.images.copy(routes::BLIT.run, image, resolved)?;
            image = resolved;
        }
        let job = Job::on(Operation::read(aspect), &image.region.texture);
        let viewer = *self.viewers.get(&(aspect, job.ends[0])).ok_or(no_route(job))?;
        self.images.read(viewer, image, aspect, Via::Bytes)
    }

    /// Finds a way to look at depth on `surface`, if no exact read has given one. Depth of 24 bits
    /// has no exact bytes, so a read is believed if it tells texels apart. `glReadPixels` goes
    /// first, since it saves linking a program.
    pub fn find_depth_viewer(&mut self, snapshots: &[Entry<CopyFn>], surface: Surface) -> Result {
        let job = Job::new(Operation::ReadDepth, self.images.storage, surface);
        let bytes = job.storage.aspect_bytes(Aspect::Depth) as usize;
        let is_varied = |seen: &[u8], _, _| seen.chunks(bytes).collect::<HashSet<_>>().len() >= 256;
        for entry in [routes::DEPTH_READ_PIXELS, routes::DEPTH_SAMPLE] {
            let key = (Aspect::Depth, surface);
            if job.storage.format().has_depth() && !self.viewers.contains_key(&key) {
                let viewer = verdict(self.try_read(entry, snapshots, job, is_varied))?;
                self.viewers.extend(viewer.ok().map(|viewer| (key, viewer)));
            }
        }
        Ok(())
    }
}

fn trials(surface: Surface) -> &'static [(Shape, Via)] {
    match surface {
        Surface::Texture => &[(Shape::Flat(SMALL, 0), Via::Bytes), (Shape::Layered, Via::Buffer)],
        Surface::Renderbuffer => &[(Shape::Renderbuffer(SMALL, 1, 0), Via::Bytes)],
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

fn wrong(route: Route, job: Job) -> ErrorKind {
    ErrorKind::WrongBytes { route, storage: job.storage }
}

fn expect(is_right: bool, route: Route, job: Job) -> Result {
    if is_right { Ok(()) } else { Err(wrong(route, job)) }
}
