//! `copyTextureToTexture`, by the device for colour and by the blitter for depth and stencil.

use anyhow::Result;
use stencilblit::pipeline::{ColorCopy, TexelCopyTexture};
use stencilblit::{Aspect, Place, TextureCopy};

use super::Command;
use crate::model::plan::Plan;
use crate::model::texture::Texture;
use crate::model::world::World;

#[derive(Clone, Copy, Debug)]
struct End {
    texture: Texture,
    mip: u32,
    origin: [u32; 3],
}

#[derive(Debug)]
struct Between {
    from: End,
    to: End,
    extent: [u32; 3],
}

impl Between {
    fn any(plan: &mut Plan, suits: impl Fn(Texture) -> bool) -> Option<Self> {
        let from = plan.any_texture(suits)?;
        let fits = |to: Texture| {
            let is_twin = from.color().is_some_and(|format| to.view_formats().contains(&format));
            (is_twin || to.descriptor.format == from.descriptor.format)
                && to.descriptor.samples == from.descriptor.samples
        };
        let ends = [from, plan.any_texture(fits)?]
            .map(|each| (each, plan.random.u32(..each.descriptor.mips)));
        let sizes = ends.map(|(texture, mip)| texture.mip_size(mip));
        let extent = if from.is_multisampled() { sizes[0] } else { plan.any_extent(&sizes) };
        let [from, to] = ends.map(|(texture, mip)| End {
            texture,
            mip,
            origin: plan.any_origin(texture.mip_size(mip), extent),
        });
        let shares_layer = to.texture.is_3d() || from.origin[2].abs_diff(to.origin[2]) < extent[2];
        (ends[0] != ends[1] || !shares_layer).then_some(Self { from, to, extent })
    }

    fn apply(&self, world: &mut World<'_>, aspect: Aspect) {
        let (Self { from, to, extent: [width, height, layers] }, channels) =
            (self, self.to.texture.channels(aspect));
        for layer in 0..*layers {
            let source =
                world.contents(from.texture.image(from.mip, from.origin[2] + layer)).clone();
            let target = world.contents_mut(to.texture.image(to.mip, to.origin[2] + layer));
            for [x, y] in (0..*height).flat_map(|y| (0..*width).map(move |x| [x, y])) {
                let [from, to] = [from, to].map(|end| [end.origin[0] + x, end.origin[1] + y]);
                for (to, from) in target.at_mut(to).iter_mut().zip(source.at(from)) {
                    to[channels.clone()].copy_from_slice(&from[channels.clone()]);
                }
            }
        }
    }
}

#[derive(Debug)]
pub struct CopyColor(Between);

impl CopyColor {
    pub const NAME: &str = "a colour copy";

    pub fn any(plan: &mut Plan) -> Option<Self> {
        Between::any(plan, |each| each.color().is_some()).map(Self)
    }
}

impl Command for CopyColor {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        let Between { from, to, extent } = self.0;
        let mut end = |End { texture, mip, origin }| {
            world.hold(texture).map(|texture| TexelCopyTexture { texture, mip, origin })
        };
        let copy = ColorCopy::new(end(from)?, end(to)?, extent)?;
        let may_be_refused = to.texture.is_multisampled() && !world.abilities.copies_samples;
        if World::excuse(unsafe { world.device.copy_color(world.gl, &copy) }, may_be_refused)?
            .is_some()
        {
            self.0.apply(world, Aspect::All);
            world.tally.count(Self::NAME, true);
            world
                .tally
                .count("a colour copy to or from sRGB", from.texture.color() != to.texture.color());
            world.tally.count("a colour copy within a texture", from.texture == to.texture);
        }
        Ok(())
    }
}

#[derive(Debug)]
pub struct CopyDepthStencil(Between, Aspect);

impl CopyDepthStencil {
    pub const NAME: &str = "a depth/stencil copy";

    pub fn any(plan: &mut Plan) -> Option<Self> {
        let between = Between::any(plan, |each| each.depth_stencil().is_some())?;
        let texture = between.to.texture;
        let one = plan.pick(texture.aspects())?;
        Some(Self(
            between,
            if texture.is_multisampled() || plan.random.bool() { Aspect::All } else { one },
        ))
    }
}

impl Command for CopyDepthStencil {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        let Self(Between { from, to, extent }, aspect) = *self;
        let held = [world.hold(from.texture)?, world.hold(to.texture)?];
        let [source, destination] = held.map(|each| each.description().unwrap());
        let place = |End { mip, origin, .. }| Place { mip, origin, aspect };
        let copy = TextureCopy::new((&source, place(from)), (&destination, place(to)), extent)?;
        let outcome = unsafe { world.blitter.copy(world.gl, &copy, held[0].raw, held[1].raw) };
        let may_be_refused = to.texture.is_multisampled() && !world.abilities.copies_samples;
        if World::excuse(outcome, may_be_refused)?.is_some() {
            self.0.apply(world, aspect);
            world.tally.count(Self::NAME, true);
        }
        Ok(())
    }
}
