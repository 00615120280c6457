//! The blitter's copies of colour or of one aspect, to and from the data buffer, or host memory.

use anyhow::{Context as _, Result};
use harness::{Span, Via};
use stencilblit::ColorFormat::{self, Rgba16Float};
use stencilblit::DepthStencilFormat::{Depth16Unorm, Depth32Float, Depth32FloatStencil8};
use stencilblit::{Aspect, DepthStencilFormat, Layout, Place, ReadCopy, Sink, Source, WriteCopy};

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
    /// A copy of 8-bit colour, of stencil, or of the depth of one of `depth_formats`.
    fn any(plan: &mut Plan, depth_formats: &[DepthStencilFormat]) -> Option<Self> {
        let texture =
            plan.any_texture(|each| each.color() != Some(Rgba16Float) && !each.is_multisampled())?;
        let aspect = match texture.depth_stencil() {
            None => Aspect::All,
            Some(format) => {
                let can_copy =
                    |each: &Aspect| *each == Aspect::Stencil || depth_formats.contains(&format);
                plan.pick(texture.aspects().into_iter().filter(can_copy))?
            }
        };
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

    /// The image, pixel and channel of each number, and its bytes in linear memory.
    fn numbers(&self) -> impl Iterator<Item = (Image, [u32; 2], usize, std::ops::Range<usize>)> {
        let Span {
            place: Place { mip, origin: [left, top, first], aspect },
            extent: [width, height, layers],
            ..
        } = self.span;
        let size = texel_bytes(self.texture, aspect) as usize;
        let mut channels = Vec::from_iter(self.texture.channels(aspect));
        if self.texture.color().is_some_and(ColorFormat::is_bgra) {
            channels.swap(0, 2);
        }
        let (bytes, mut numbers) = (size / channels.len(), Vec::new());
        for (layer, y) in (0..layers).flat_map(|layer| (0..height).map(move |y| (layer, y))) {
            let (image, mut start) = (
                self.texture.image(mip, first + layer),
                self.span.row_start(y as usize, layer as usize),
            );
            for (x, &channel) in
                (0..width).flat_map(|x| channels.iter().map(move |channel| (x, channel)))
            {
                numbers.push((image, [left + x, top + y], channel, start..start + bytes));
                start += bytes;
            }
        }
        numbers.into_iter()
    }
}

fn texel_bytes(texture: Texture, aspect: Aspect) -> u32 {
    match texture.depth_stencil() {
        None => texture.color().map_or(0, ColorFormat::size),
        _ if aspect == Aspect::Stencil => 1,
        Some(Depth16Unorm) => 2,
        _ => 4,
    }
}

#[derive(Debug)]
pub struct Write(Linear);

impl Write {
    pub const NAME: &str = "a write";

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
                &WriteCopy::new(&held, span.place, span.layout, span.extent)?,
                held.raw,
                source,
            )
        }
        .context("refused")?;
        for (image, pixel, channel, range) in self.0.numbers() {
            world.contents_mut(image).at_mut(pixel)[0][channel] = match bytes[range] {
                [Some(byte)] => Bounds::exactly(byte),
                [Some(low), Some(high)] => {
                    Bounds::exactly(f32::from(u16::from_le_bytes([low, high])) / 257.0).widen(0.05)
                }
                _ => Bounds::UNDEFINED,
            };
        }
        world.tally.count(Self::NAME, true);
        world.tally.count("a write of colour", texture.color().is_some());
        Ok(())
    }
}

#[derive(Debug)]
pub struct Read(Linear);

impl Read {
    pub const NAME: &str = "a read";

    pub fn any(plan: &mut Plan) -> Option<Self> {
        Linear::any(plan, &[Depth16Unorm, Depth32Float, Depth32FloatStencil8]).map(Self)
    }

    fn apply(&self, world: &World<'_>, bytes: &mut [Option<u8>]) {
        for (image, pixel, channel, range) in self.0.numbers() {
            known_bytes(world.contents(image).at(pixel)[0][channel], &mut bytes[range]);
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
            world.blitter.read(
                world.gl,
                &ReadCopy::new(&held, span.place, span.layout, span.extent)?,
                held.raw,
                sink,
            )
        }
        .context("refused")?;
        self.apply(world, &mut expected);
        match via {
            Via::Bytes => compare_bytes(&seen, &expected)?,
            Via::Buffer => world.data = expected,
        }
        world.tally.count("a read of colour", texture.color().is_some());
        world.tally.count(Self::NAME, true);
        Ok(())
    }
}
