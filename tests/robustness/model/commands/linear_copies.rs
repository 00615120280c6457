//! The blitter's copies of one aspect to and from the data buffer, or host memory.

use anyhow::{Context as _, Result};
use harness::{Span, Via};
use stencilblit::DepthStencilFormat::{Depth16Unorm, Depth32Float, Depth32FloatStencil8};
use stencilblit::{Aspect, DepthStencilFormat, Layout, Place, Sink, Source};

use super::Command;
use crate::model::bounds::Bounds;
use crate::model::plan::Plan;
use crate::model::texture::{Image, Texture};
use crate::model::world::{DATA_BYTES, World, compare_bytes};

#[derive(Debug)]
struct Linear {
    texture: Texture,
    span: Span,
    via: Via,
}

impl Linear {
    /// A copy of stencil, or of the depth of one of `depth_formats`.
    fn any(plan: &mut Plan, depth_formats: &[DepthStencilFormat]) -> Option<Self> {
        let texture =
            plan.any_texture(|each| each.depth_stencil().is_some() && !each.is_multisampled())?;
        let takes_depth = depth_formats.contains(&texture.depth_stencil()?);
        let aspect = plan.pick(
            texture.aspects().into_iter().filter(|each| *each == Aspect::Stencil || takes_depth),
        )?;
        let mip = plan.random.u32(..texture.descriptor.mips);
        // Two layers always fit in the buffer.
        let extent = plan.any_extent(&[texture.mip_size(mip), [u32::MAX, u32::MAX, 2]]);
        let place = Place { mip, origin: plan.any_origin(texture.mip_size(mip), extent), aspect };
        let layout = Layout::new(extent[0] * texel_bytes(texture, aspect), extent[1]);
        let padding = [(); 2].map(|()| plan.random.u32(..3));
        let span = Span { place, layout, extent }
            .padded(plan.pick([1, 4])?, padding)
            .at(plan.random.u64(..64));
        Some(Self { texture, span, via: plan.pick(Via::BOTH)? })
    }

    /// The image and pixel of each texel, and its bytes in linear memory.
    fn texels(&self) -> impl Iterator<Item = (Image, [u32; 2], std::ops::Range<usize>)> {
        let Span {
            place: Place { mip, origin: [left, top, first], aspect },
            extent: [width, height, layers],
            ..
        } = self.span;
        let size = texel_bytes(self.texture, aspect) as usize;
        let rows = (0..layers).flat_map(move |layer| (0..height).map(move |y| (layer, y)));
        rows.flat_map(move |(layer, y)| {
            (0..width).map(move |x| {
                let start = self.span.row_start(y as usize, layer as usize) + x as usize * size;
                (self.texture.image(mip, first + layer), [left + x, top + y], start..start + size)
            })
        })
    }

    fn channel(&self) -> usize {
        self.texture.channels(self.span.place.aspect).start
    }
}

fn texel_bytes(texture: Texture, aspect: Aspect) -> u32 {
    match texture.depth_stencil() {
        _ if aspect == Aspect::Stencil => 1,
        Some(Depth16Unorm) => 2,
        _ => 4,
    }
}

#[derive(Debug)]
pub struct Write(Linear);

impl Write {
    pub const NAME: &str = "a depth/stencil write";

    pub fn any(plan: &mut Plan) -> Option<Self> {
        Linear::any(plan, &[Depth16Unorm]).map(Self)
    }
}

impl Command for Write {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        let Linear { texture, span, via } = self.0;
        let (held, noise) = (world.hold(texture)?, harness::noise(span.layout.offset, DATA_BYTES));
        let (source, bytes) = match via {
            Via::Bytes => (Source::Bytes(&noise), noise.iter().copied().map(Some).collect()),
            Via::Buffer => (Source::Buffer(world.data_buffer), world.data.clone()),
        };
        unsafe {
            world.blitter.write(
                world.gl,
                &span.write(&held.description().unwrap()),
                held.raw,
                source,
            )
        }
        .context("refused")?;
        for (image, pixel, range) in self.0.texels() {
            world.contents_mut(image).at_mut(pixel)[0][self.0.channel()] = match bytes[range] {
                [Some(stencil)] => Bounds::exactly(stencil),
                [Some(low), Some(high)] => {
                    Bounds::exactly(f32::from(u16::from_le_bytes([low, high])) / 257.0).widen(0.05)
                }
                _ => Bounds::UNDEFINED,
            };
        }
        world.tally.count(Self::NAME, true);
        Ok(())
    }
}

#[derive(Debug)]
pub struct Read(Linear);

impl Read {
    pub const NAME: &str = "a depth/stencil read";

    pub fn any(plan: &mut Plan) -> Option<Self> {
        Linear::any(plan, &[Depth16Unorm, Depth32Float, Depth32FloatStencil8]).map(Self)
    }

    fn apply(&self, world: &World<'_>, bytes: &mut [Option<u8>]) {
        for (image, pixel, range) in self.0.texels() {
            known_bytes(world.contents(image).at(pixel)[0][self.0.channel()], &mut bytes[range]);
        }
    }
}

/// Fills in those bytes of a texel that every value within `bounds` has in common.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the casts saturate")]
fn known_bytes(bounds: Bounds, bytes: &mut [Option<u8>]) {
    let [low, high] = [bounds.low, bounds.high].map(|value| match bytes.len() {
        1 => u32::from(value as u8),
        2 => u32::from((value * 257.0) as u16),
        _ => (value / 255.0).to_bits(),
    });
    for (byte, shift) in bytes.iter_mut().zip([0, 8, 16, 24]) {
        *byte = (low >> shift == high >> shift).then_some((low >> shift) as u8);
    }
}

impl Command for Read {
    fn run(&self, world: &mut World<'_>) -> Result<()> {
        let Linear { texture, span, via } = self.0;
        let (held, mut seen) = (world.hold(texture)?, harness::noise(0, DATA_BYTES));
        let (mut expected, sink) = match via {
            Via::Bytes => (seen.iter().copied().map(Some).collect(), Sink::Bytes(&mut seen)),
            Via::Buffer => (world.data.clone(), Sink::Buffer(world.data_buffer)),
        };
        unsafe {
            world.blitter.read(world.gl, &span.read(&held.description().unwrap()), held.raw, sink)
        }
        .context("refused")?;
        self.apply(world, &mut expected);
        match via {
            Via::Bytes => compare_bytes(&seen, &expected)?,
            Via::Buffer => world.data = expected,
        }
        world.tally.count(Self::NAME, true);
        Ok(())
    }
}
