//! What a pass does to its images, by WebGPU's rules.

use stencilblit::Aspect;
use stencilblit::pipeline::{LoadOp, Operations, StoreOp};

use super::{Color, Draw, Pass, Shade, Tests};
use crate::model::bounds::{Answer, Bounds};
use crate::model::texture::{DEPTH, Image, STENCIL, Texel, load, store};
use crate::model::world::World;

/// The error of a depth that has been through a viewport and into 16 bits.
const DEPTH_SLACK: f32 = 0.05;

impl Pass {
    pub(super) fn expect(&self, world: &mut World<'_>) {
        self.clear(world);
        let [width, height] = self.first().area();
        let (mut viewport, mut scissor) =
            (([0.0, 0.0, width as f32, height as f32], [0.0, 1.0]), [0, 0, width, height]);
        for draw in &self.draws {
            (viewport, scissor) =
                (draw.viewport.unwrap_or(viewport), draw.scissor.unwrap_or(scissor));
            self.draw(world, draw, viewport, scissor);
        }
        if !self.is_dropped {
            self.colors.iter().flatten().for_each(|color| color.resolve(world));
        }
        // What a dropped pass has drawn may or may not arrive.
        for (image, aspect, store) in self.written() {
            if self.is_dropped || store == StoreOp::Discard {
                world.contents_mut(image).fill(aspect, |_| Bounds::UNDEFINED);
            }
        }
    }

    /// Each aspect that is not read-only, and what becomes of it.
    pub(super) fn written(&self) -> impl Iterator<Item = (Image, Aspect, StoreOp)> {
        let colors = self
            .colors
            .iter()
            .flatten()
            .map(|each| (each.image, Aspect::All, each.operations.store));
        let tests = self.tests.into_iter().flat_map(|Tests { image, depth, stencil }| {
            [
                depth.map(|each| (image, Aspect::Depth, each.store)),
                stencil.map(|each| (image, Aspect::Stencil, each.store)),
            ]
        });
        colors.chain(tests.flatten())
    }

    #[expect(clippy::cast_possible_truncation, reason = "a clear value is from 0 to 1")]
    fn clear(&self, world: &mut World<'_>) {
        for &Color { image, format, operations, .. } in self.colors.iter().flatten() {
            if let LoadOp::Clear(color) = operations.load {
                let value = |channel: usize| {
                    store(format, channel, Bounds::exactly(255.0 * color[channel] as f32))
                };
                world.contents_mut(image).fill(Aspect::All, value);
                // Samples that a view clears and discards are those of a stand-in.
                if operations.store == StoreOp::Discard && image.texture.color() != Some(format) {
                    continue;
                }
                let cleared_as = &mut world.held(image.texture).cleared_as;
                *cleared_as =
                    Some(format).filter(|_| !self.is_dropped || *cleared_as == Some(format));
            }
        }
        let Some(Tests { image, depth, stencil }) = self.tests else { return };
        if let Some(Operations { load: LoadOp::Clear(depth), .. }) = depth {
            world
                .contents_mut(image)
                .fill(Aspect::Depth, |_| Bounds::exactly(255.0 * depth).widen(DEPTH_SLACK));
        }
        if let Some(Operations { load: LoadOp::Clear(stencil), .. }) = stencil {
            world.contents_mut(image).fill(Aspect::Stencil, |_| Bounds::exactly(stencil as f32));
        }
    }

    fn draw(
        &self,
        world: &mut World<'_>,
        draw: &Draw,
        (viewport, [near, far]): ([f32; 4], [f32; 2]),
        [left, top, width, height]: [u32; 4],
    ) {
        let depth = Bounds::exactly(255.0 * (near + draw.z * (far - near))).widen(DEPTH_SLACK);
        let samples = self.first().texture.descriptor.samples as usize;
        for primitive in draw.call.primitives(&world.mesh, viewport) {
            for pixel @ [x, y] in
                (top..top + height).flat_map(|y| (left..left + width).map(move |x| [x, y]))
            {
                let color = match &draw.shade {
                    Shade::Uniform(color) => color.map(Bounds::exactly),
                    Shade::Stored(stored) => stored.read(world, pixel),
                    Shade::Flat => primitive.color.map(Bounds::exactly),
                    Shade::Sampled(sources) => sources[(x + y) as usize % 2].read(world, pixel),
                };
                for sample in 0..samples {
                    let is_covered = primitive.covers(
                        pixel,
                        (samples > 1).then_some(sample),
                        viewport,
                        draw.style.culls_back,
                    );
                    if is_covered != Answer::No {
                        self.merge(world, draw, (pixel, sample), is_covered, (color, depth));
                    }
                }
            }
        }
    }

    /// Tests and writes one sample of a fragment.
    fn merge(
        &self,
        world: &mut World<'_>,
        draw: &Draw,
        (pixel, sample): ([u32; 2], usize),
        mut passes: Answer,
        (color, depth): (Texel, Bounds),
    ) {
        if let Some(tests) = self.tests {
            let (held, style) =
                (&mut world.contents_mut(tests.image).at_mut(pixel)[sample], draw.style);
            let aspects = [
                (DEPTH, depth, style.tests_depth, tests.depth.is_some()),
                (
                    STENCIL,
                    Bounds::exactly(draw.stencil_reference),
                    style.tests_stencil,
                    tests.stencil.is_some(),
                ),
            ];
            for (channel, value, is_tested, _) in aspects {
                if is_tested && tests.image.texture.channels(Aspect::All).contains(&channel) {
                    passes = passes.min(value.is_below(held[channel]));
                }
            }
            for (channel, value, ..) in aspects.into_iter().filter(|(.., is_written)| *is_written) {
                held[channel] = passes.choose(value, held[channel]);
            }
        }
        for (index, (target, mask)) in self.colors.iter().zip(draw.style.masks).enumerate() {
            let Some(Color { image, format, .. }) = *target else { continue };
            let held = &mut world.contents_mut(image).at_mut(pixel)[sample];
            for channel in image.texture.channels(Aspect::All) {
                let old = held[channel];
                let value = color[if index == 0 { channel } else { 3 - channel }];
                let value =
                    if draw.style.adds { value.plus(load(format, channel, old)) } else { value };
                let new =
                    if mask >> channel & 1 == 1 { store(format, channel, value) } else { old };
                held[channel] = passes.choose(new, old);
            }
        }
    }
}

impl Color {
    fn resolve(&self, world: &mut World<'_>) {
        let Some(target) = self.resolve else { return };
        let (samples, resolved) = (world.contents(self.image).clone(), world.contents_mut(target));
        for pixel in samples.pixels() {
            for channel in target.texture.channels(Aspect::All) {
                let mean = Bounds::mean(
                    samples.at(pixel).iter().map(|each| load(self.format, channel, each[channel])),
                );
                resolved.at_mut(pixel)[0][channel] = store(self.format, channel, mean);
            }
        }
    }
}
