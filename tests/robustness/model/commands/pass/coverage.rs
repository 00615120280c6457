//! Counts what a pass that has run was made of.

use stencilblit::Aspect;
use stencilblit::pipeline::TextureViewDimension::{Cube, D2Array, D3};
use stencilblit::pipeline::{LoadOp, Stage, StoreOp};

use super::{Color, Draw, Pass, Shade, Source, Stored};
use crate::model::texture::Image;
use crate::model::world::World;

impl Pass {
    pub(super) fn count(&self, World { tally, abilities, .. }: &mut World<'_>) {
        tally.count("a dropped pass", self.is_dropped);
        if self.is_dropped {
            return;
        }
        let color = |is: &dyn Fn(&Color) -> bool| self.colors.iter().flatten().any(is);
        let image = |is: &dyn Fn(Image) -> bool| self.attached().any(is);
        let draw = |is: &dyn Fn(&Draw) -> bool| {
            self.draws.iter().any(|each| each.call.count > 0 && is(each))
        };
        let source = |is: &dyn Fn(&Source) -> bool| draw(&|each| each.sources().iter().any(is));
        let stored = |is: &dyn Fn(Stored) -> bool| {
            draw(&|each| matches!(each.shade, Shade::Stored(it) if is(it)))
        };
        let changes_format = |each: &Color| Some(each.format) != each.image.texture.color();
        let is_flat = |each: &Draw| matches!(each.shade, Shade::Flat);
        let has_two = self.colors.iter().all(Option::is_some);
        for (what, has_happened) in [
            (Self::NAME, true),
            ("a pass that clears", color(&|each| each.operations.load != LoadOp::Load)),
            ("a pass that loads", color(&|each| each.operations.load == LoadOp::Load)),
            ("a pass that discards", self.written().any(|(.., store)| store == StoreOp::Discard)),
            ("a pass with no draws", self.draws.is_empty()),
            ("a pass on a view format", color(&changes_format)),
            ("a pass on a cube face", image(&|each| each.texture.descriptor.dimension == Cube)),
            ("a pass on a 3D slice", image(&|each| each.texture.is_3d())),
            (
                "a pass on a mutable texture's mip",
                image(&|each| each.texture.is_mutable && each.mip > 0),
            ),
            ("a draw with a scissor", draw(&|each| each.scissor.is_some())),
            (
                "a draw with a fractional viewport",
                draw(&|each| each.viewport.is_some_and(|each| each.0[0].fract() != 0.0)),
            ),
            ("a draw with a partial write mask", draw(&|each| each.style.masks[0] % 15 != 0)),
            (
                "a draw with one of two targets masked",
                draw(&|each| has_two && each.style.masks.contains(&0)),
            ),
            ("a flat draw", draw(&|each| is_flat(each) && each.call.indices.is_none())),
            ("a flat indexed draw", draw(&|each| is_flat(each) && each.call.indices.is_some())),
            ("storage in the vertex stage", stored(&|each| each.stage == Stage::Vertex)),
            ("storage in the fragment stage", stored(&|each| each.stage == Stage::Fragment)),
            ("storage from an offset", stored(&|each| each.offset > 0)),
            ("a view of an array", source(&|each| each.dimension == D2Array)),
            ("a view of a cube", source(&|each| each.dimension == Cube)),
            ("a view of a volume", source(&|each| each.dimension == D3)),
            ("a view of depth", source(&|each| each.aspect == Aspect::Depth)),
            ("a view from a later layer", source(&|each| each.layers.start > 0)),
            ("a view from a later mip", source(&|each| each.mips.start > 0)),
            ("a view in a view format", source(&Source::changes_format)),
            ("a view of a mutable texture", source(&|each| each.texture.is_mutable)),
            (
                "a view of an attached texture",
                source(&|each| image(&|image| image.texture == each.texture)),
            ),
            ("a view of a read-only attachment", source(&|each| image(&|image| each.shows(image)))),
        ] {
            tally.count(what, has_happened);
        }
        let stores_view = |each: &Color| {
            each.image.texture.is_multisampled()
                && changes_format(each)
                && each.operations.store == StoreOp::Store
        };
        tally.count_if(
            abilities.has_four_samples,
            "a resolve",
            color(&|each| each.resolve.is_some()),
        );
        tally.count_if(
            abilities.has_four_samples,
            "samples stored in a view format",
            color(&stores_view),
        );
        tally.count_if(abilities.has_es31, "an indirect draw", draw(&|each| each.call.is_indirect));
        tally.count_if(
            abilities.reads_stencil,
            "a view of stencil",
            source(&|each| each.aspect == Aspect::Stencil),
        );
    }
}
