//! A render pass with its draws. This file says what one is. `any` makes one up, `encode` gives it to
//! the device, and `expect` gives it to the model.

mod any;
mod coverage;
mod encode;
mod expect;
mod pipelines;
mod raster;
mod source;
mod stored;

use std::fmt;
use std::rc::Rc;

use anyhow::Result;
pub use pipelines::{Pipelines, Style};
use source::Source;
use stencilblit::pipeline::{ColorFormat, IndexFormat, LoadOp, Operations, PrimitiveTopology};
use stored::Stored;

use super::Command;
use crate::model::abilities::Abilities;
use crate::model::texture::Image;
use crate::model::world::World;

#[derive(Clone)]
pub struct Pass {
    colors: [Option<Color>; 2],
    tests: Option<Tests>,
    draws: Vec<Draw>,
    /// Whether the encoder is dropped, and never ended.
    is_dropped: bool,
}

#[derive(Clone, Copy, Debug)]
struct Color {
    image: Image,
    format: ColorFormat,
    operations: Operations<[f64; 4]>,
    resolve: Option<Image>,
}

/// An aspect without operations is read-only.
#[derive(Clone, Copy, Debug)]
struct Tests {
    image: Image,
    depth: Option<Operations<f32>>,
    stencil: Option<Operations<u32>>,
}

#[derive(Clone, Debug)]
struct Draw {
    call: Call,
    shade: Shade,
    style: Style,
    /// In clip space.
    z: f32,
    stencil_reference: u8,
    /// Without these two, those of the draw before stay.
    viewport: Option<([f32; 4], [f32; 2])>,
    scissor: Option<[u32; 4]>,
}

/// Which of the mesh's vertices are drawn.
#[derive(Clone, Copy, Debug)]
struct Call {
    topology: PrimitiveTopology,
    first: u32,
    count: u32,
    indices: Option<Indices>,
    is_indirect: bool,
}

#[derive(Clone, Copy, Debug)]
struct Indices {
    format: IndexFormat,
    /// How many indices lie before the range that is bound.
    skipped: u32,
    base_vertex: u16,
}

/// Where a fragment's colour comes from. The second target gets its channels in reverse.
#[derive(Clone, Debug)]
enum Shade {
    Uniform([u8; 4]),
    /// The primitive's first vertex.
    Flat,
    /// Two views, in a checkerboard.
    Sampled([Source; 2]),
    Stored(Stored),
}

impl Pass {
    pub const NAME: &str = "a pass";

    fn attached(&self) -> impl Iterator<Item = Image> {
        let colors = self.colors.iter().flatten().map(|each| each.image);
        colors.chain(self.tests.map(|each| each.image))
    }

    fn resolve_targets(&self) -> impl Iterator<Item = Image> {
        self.colors.iter().flatten().filter_map(|each| each.resolve)
    }

    /// Whether it has an attachment, and a colour for its draws to shade.
    fn is_valid(&self) -> bool {
        let is_plain = |draw: &Draw| matches!(draw.shade, Shade::Uniform(_));
        self.colors.iter().any(Option::is_some)
            || (self.tests.is_some() && self.draws.iter().all(is_plain))
    }

    /// Each attachment has this one's size and samples.
    fn first(&self) -> Image {
        self.attached().next().expect("a pass has an attachment")
    }

    /// Where samples cannot be copied, they cannot be loaded in a format that they were not cleared in.
    fn may_be_refused(&self, world: &mut World<'_>) -> bool {
        !world.abilities.copies_samples
            && self.colors.iter().flatten().any(|Color { image, format, operations, .. }| {
                image.texture.is_multisampled()
                    && operations.load == LoadOp::Load
                    && world.held(image.texture).cleared_as != Some(*format)
            })
    }
}

impl Draw {
    fn sources(&self) -> &[Source] {
        if let Shade::Sampled(sources) = &self.shade { sources } else { &[] }
    }

    fn is_rotated(&self, abilities: Abilities) -> bool {
        matches!(self.shade, Shade::Flat) && !abilities.takes_first_vertex
    }

    /// The refusals that the manual lists.
    fn may_be_refused(&self, pass: &Pass, abilities: Abilities) -> bool {
        let (Call { topology, indices, is_indirect, .. }, [first, second]) =
            (self.call, self.style.masks);
        let is_strip =
            matches!(topology, PrimitiveTopology::TriangleStrip | PrimitiveTopology::LineStrip);
        let has_two_masks =
            pass.colors.iter().all(Option::is_some) && first != second && first != 0 && second != 0;
        (is_indirect && !abilities.has_es31)
            || (self.is_rotated(abilities) && (is_indirect || (is_strip && indices.is_some())))
            || (has_two_masks && !abilities.masks_each_target)
            || self.sources().iter().any(|source| source.may_be_refused(pass, abilities))
    }
}

impl Command for Pass {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        let images = self.attached().chain(self.resolve_targets()).map(|image| image.texture);
        let sampled = self.draws.iter().flat_map(Draw::sources).map(|source| source.texture);
        images.chain(sampled).try_for_each(|texture| world.hold(texture).map(drop))?;
        if let Some(accepted) = self.encode(world)? {
            let ran = Self { draws: accepted, ..self.clone() };
            ran.expect(world);
            ran.count(world);
        }
        Ok(())
    }

    fn simpler(&self) -> Vec<Rc<dyn Command>> {
        let mut simpler = Vec::new();
        let mut edit = |edit: &dyn Fn(&mut Self) -> bool| {
            let mut pass = self.clone();
            if edit(&mut pass) && pass.is_valid() {
                simpler.push(Rc::new(pass) as Rc<dyn Command>);
            }
        };
        for at in 0..self.draws.len() {
            edit(&|pass| {
                pass.draws.remove(at);
                true
            });
            edit(&|pass| pass.draws[at].viewport.take().is_some());
            edit(&|pass| pass.draws[at].scissor.take().is_some());
            edit(&|pass| {
                std::mem::replace(&mut pass.draws[at].style, Style::PLAIN) != Style::PLAIN
            });
            edit(&|pass| {
                let shade = std::mem::replace(&mut pass.draws[at].shade, Shade::Uniform([200; 4]));
                !matches!(shade, Shade::Uniform(_))
            });
        }
        for at in 0..self.colors.len() {
            edit(&|pass| pass.colors[at].take().is_some());
            edit(&|pass| {
                pass.colors[at].as_mut().is_some_and(|each| each.resolve.take().is_some())
            });
        }
        edit(&|pass| pass.tests.take().is_some());
        edit(&|pass| std::mem::take(&mut pass.is_dropped));
        simpler
    }
}

impl fmt::Debug for Pass {
    fn fmt(&self, to: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(to, "Pass, which is {}", if self.is_dropped { "dropped" } else { "ended" })?;
        for (index, color) in self.colors.iter().enumerate() {
            color.iter().try_for_each(|each| write!(to, "\n    {index}: {each:?}"))?;
        }
        self.tests.iter().try_for_each(|each| write!(to, "\n    {each:?}"))?;
        self.draws.iter().try_for_each(|each| write!(to, "\n    {each:?}"))
    }
}
