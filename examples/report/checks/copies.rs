//! Copies of depth and stencil, in the shapes that Direct3D has got wrong.

use anyhow::{Context, Error, Result, ensure};
use stencilblit::DepthStencilFormat::{
    self, Depth16Unorm, Depth24Plus, Depth24PlusStencil8, Depth32FloatStencil8,
};
use stencilblit::pipeline::{BindGroupEntry, HostTexture};
use stencilblit::{Aspect, Layout, Options, Place, ReadCopy, Sink, Target, TextureDescription};

use super::super::gpu::{Gpu, noise};
use super::Note;
use super::draw::{fill_depth, ramp, shaded_red};

/// Where it comes from, where it goes, and its size.
type Part = [[u32; 2]; 3];

const SIDE: u32 = 8;

pub fn rectangles(gpu: &mut Gpu) -> Result<Note> {
    copy_parts(gpu, &[[[0, 6], [0, 0], [8, 2]], [[1, 4], [2, 3], [5, 3]]])
}

pub fn rows_and_columns(gpu: &mut Gpu) -> Result<Note> {
    copy_parts(gpu, &[[[0, 5], [0, 2], [8, 1]], [[6, 0], [3, 0], [1, 8]], [[7, 7], [1, 4], [1, 1]]])
}

/// A copy that its scratch cannot hold goes in bands. A small budget makes a small image do so.
pub fn bands(gpu: &mut Gpu) -> Result<Note> {
    gpu.with_options(Options { scratch_budget: 64 << 10, ..Options::default() }, |gpu| {
        let (side, layer) = (128, [0, 0, 1]);
        let texture = gpu.texture(Depth32FloatStencil8, [side, side, 2], 1)?;
        let stencil = noise(1, [side; 2]);
        fill_depth(gpu, &texture, 1, 0)?;
        gpu.write(&texture, at(layer, Aspect::Stencil), [side; 2], &stencil)?;
        for (aspect, expected) in [(Aspect::Depth, depths(side, 0)), (Aspect::Stencil, stencil)] {
            let seen = gpu.read_part(&texture, at(layer, aspect), [side; 2])?;
            expect(&seen, &expected, format_args!("the {aspect:?} of an array layer"))?;
        }
        Ok(None)
    })
}

pub fn depth16_write(gpu: &mut Gpu) -> Result<Note> {
    let texture = gpu.texture(Depth16Unorm, [SIDE, SIDE, 1], 1)?;
    let mut expected = vec![0; (2 * SIDE * SIDE) as usize];
    for (seed, [x, y], size @ [width, height]) in [(1, [0, 0], [SIDE; 2]), (2, [2, 5], [3, 2])] {
        let texels = noise(seed, [2 * width, height]);
        gpu.write(&texture, at([x, y, 0], Aspect::Depth), size, &texels)?;
        paste(&mut expected, &texels, [x, y], size);
        let seen = gpu.read(&texture, Aspect::Depth)?;
        expect(&seen, &expected, format_args!("after a write of {width}x{height}, the texture"))?;
    }
    Ok(None)
}

/// No copy reads `depth24plus`, so a shader compares the two textures.
pub fn depth24_copy(gpu: &mut Gpu) -> Result<Note> {
    let (source, _) = filled(gpu, Depth24Plus, 1)?;
    let (destination, _) = filled(gpu, Depth24Plus, 2)?;
    gpu.copy([(&source, Place::default()), (&destination, Place::default())], [SIDE; 2])?;
    let view = |texture: &HostTexture| texture.view(&Default::default());
    let entries =
        [BindGroupEntry::new(2, view(&source)?), BindGroupEntry::new(4, view(&destination)?)];
    let equal = shaded_red(gpu, ["cover", "count_equal_depths"], &entries)?;
    ensure!(u32::from(equal) == SIDE * SIDE, "{equal} of {} depths arrived", SIDE * SIDE);
    Ok(None)
}

/// On the conservative routes, both renderbuffers are read by way of the same scratch texture.
pub fn batched_reads(gpu: &mut Gpu) -> Result<Note> {
    let description = TextureDescription::new(Target::Renderbuffer, Depth16Unorm, [SIDE, SIDE, 1]);
    let copy = ReadCopy::new(
        &description,
        Place::default(),
        Layout::new(2 * SIDE, SIDE),
        description.size,
    )?;
    let conservative =
        Options { ignore_driver_table: true, time_routes: false, ..Options::default() };
    gpu.with_options(conservative, |gpu| {
        let mut images = Vec::new();
        for (depth, expected) in [(0.0, 0), (1.0, 0xFF)] {
            let texture = gpu.renderbuffer(&description)?;
            gpu.depth_pass(&texture, [0, 0], depth, |_| Ok(()))?;
            images.push((texture.raw, [expected; (2 * SIDE * SIDE) as usize]));
        }
        // SAFETY: the context is current while `gpu` exists, and both images are as described.
        unsafe {
            gpu.blitter.batch(gpu.gl, |batch| {
                images.iter().try_for_each(|(texture, expected)| {
                    let mut seen = expected.map(|_| 0x55);
                    batch.read(&copy, *texture, Sink::Bytes(&mut seen))?;
                    expect(&seen, expected, format_args!("a read"))
                })?;
                Ok::<_, Error>(None)
            })
        }
    })
}

/// Reads each part, copies it with each choice of aspects, and writes its stencil.
fn copy_parts(gpu: &mut Gpu, parts: &[Part]) -> Result<Note> {
    for format in [Depth32FloatStencil8, Depth24PlusStencil8] {
        let (source, contents) = filled(gpu, format, 1)?;
        for &[from, to, size @ [width, height]] in parts {
            let name = format!("{width}x{height} at {from:?} of {}", format.name());
            let place = |[x, y]: [u32; 2], aspect| at([x, y, 0], aspect);
            for (aspect, texels) in &contents {
                let seen = gpu.read_part(&source, place(from, *aspect), size)?;
                expect(&seen, &cut(texels, from, size), format_args!("the {aspect:?} in {name}"))?;
            }
            // `None` stands for a write of the stencil.
            for copied in [Some(Aspect::All), Some(Aspect::Depth), Some(Aspect::Stencil), None] {
                let (destination, mut expected) = filled(gpu, format, 2)?;
                let changed = copied.unwrap_or(Aspect::Stencil);
                let verb = if copied.is_some() { "copy" } else { "write" };
                let action = format!("a {verb} of {changed:?} from {name}");
                let (start, end) = (place(from, changed), place(to, changed));
                match copied {
                    Some(_) => gpu.copy([(&source, start), (&destination, end)], size),
                    None => gpu.write(&destination, end, size, &cut(&contents[0].1, from, size)),
                }
                .with_context(|| action.clone())?;
                for ((aspect, expected), (_, texels)) in expected.iter_mut().zip(&contents) {
                    if [*aspect, Aspect::All].contains(&changed) {
                        paste(expected, &cut(texels, from, size), to, size);
                    }
                    let seen = gpu.read(&destination, *aspect)?;
                    expect(&seen, expected, format_args!("after {action}, the {aspect:?}"))?;
                }
            }
        }
    }
    Ok(None)
}

/// The bytes of each aspect that a copy can read, the stencil first.
type Contents = Vec<(Aspect, Vec<u8>)>;

/// A square texture in which `seed` decides every texel.
fn filled(gpu: &mut Gpu, format: DepthStencilFormat, seed: u16) -> Result<(HostTexture, Contents)> {
    let (texture, start) = (gpu.texture(format, [SIDE, SIDE, 1], 1)?, seed << 14);
    fill_depth(gpu, &texture, 0, start)?;
    let mut contents = Vec::new();
    if format.has_stencil() {
        let stencil = noise(seed.into(), [SIDE; 2]);
        gpu.write(&texture, Aspect::Stencil.into(), [SIDE; 2], &stencil)?;
        contents.push((Aspect::Stencil, stencil));
    }
    contents.extend((format == Depth32FloatStencil8).then(|| (Aspect::Depth, depths(SIDE, start))));
    Ok((texture, contents))
}

/// The bytes of a square of float depth after [`fill_depth`].
fn depths(side: u32, start: u16) -> Vec<u8> {
    let texel = |index| ramp([index % side, index / side], start).to_le_bytes();
    (0..side * side).flat_map(texel).collect()
}

fn at(origin: [u32; 3], aspect: Aspect) -> Place {
    Place { mip: 0, origin, aspect }
}

/// Where the rows of a rectangle lie among the `length` bytes of a square of [`SIDE`].
fn rows(
    length: usize,
    [x, y]: [u32; 2],
    [width, height]: [u32; 2],
) -> impl Iterator<Item = std::ops::Range<usize>> {
    let offset = move |x: u32, y: u32| (y * SIDE + x) as usize * length / (SIDE * SIDE) as usize;
    (y..y + height).map(move |y| offset(x, y)..offset(x + width, y))
}

fn cut(square: &[u8], origin: [u32; 2], size: [u32; 2]) -> Vec<u8> {
    rows(square.len(), origin, size).flat_map(|row| &square[row]).copied().collect()
}

fn paste(square: &mut [u8], texels: &[u8], origin: [u32; 2], size: [u32; 2]) {
    for (index, byte) in rows(square.len(), origin, size).flatten().zip(texels) {
        square[index] = *byte;
    }
}

fn expect(seen: &[u8], expected: &[u8], subject: std::fmt::Arguments) -> Result<()> {
    let wrong = seen.iter().zip(expected).filter(|(seen, expected)| seen != expected).count();
    ensure!(seen == expected, "{subject} has {wrong} wrong bytes of {}", expected.len());
    Ok(())
}
