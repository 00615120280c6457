//! Rotated draws, and indirect ones with an index offset. Ten times is ten times the draws, and ten
//! times the buffer.

use anyhow::Result;
use harness::pipeline::{COVER, canvas};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

use super::{Bench, RGBA, Row, Times};

/// 8 MB of 16-bit indices.
const INDICES: u32 = 4_000_000;

pub const ROWS: [Row; 4] = [
    Row {
        name: "falling",
        title: "100 flat draws of 303 indices, in falling order, from 8 MB",
        portable: true,
        measure: |bench, scale| {
            indexed(bench, scale, (0..100 * scale).rev().map(|draw| draw * 39_999).collect())
        },
    },
    Row {
        name: "phases",
        title: "100 flat batches whose first indices differ modulo 3",
        portable: true,
        measure: |bench, scale| {
            indexed(bench, scale, (0..100 * scale).map(|draw| draw * 304).collect())
        },
    },
    Row {
        name: "far",
        title: "200 flat draws on both sides of vertex 2^20",
        portable: true,
        measure: far,
    },
    Row {
        name: "indirect",
        title: "4,000 indirect draws, each with an index offset into 8 MB",
        portable: false,
        measure: indirect,
    },
];

/// A triangle whose indices are 0, 1 and 2 modulo 3 covers the target in white. With `first`, its
/// pipeline is rotated.
fn pipeline(bench: &mut Bench<'_>, sampling: &str) -> Result<RenderPipeline> {
    let wgsl = format!(
        "{COVER} struct Out {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat, {sampling}) corner: u32 }}
        @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {{ return Out(cover(index % 3), index % 3); }}
        @fragment fn fs(out: Out) -> @location(0) vec4f {{ return vec4(f32(out.corner < 3)); }}"
    );
    bench.pipeline(&wgsl, RGBA)
}

/// The triangles at `firsts` cover the target, and all others are empty.
fn index_buffer(bench: &mut Bench<'_>, scale: u32, firsts: &[u32]) -> HostBuffer {
    let mut indices = vec![0_u16; (scale * INDICES) as usize];
    firsts.iter().for_each(|&first| indices[first as usize..][..3].copy_from_slice(&[0, 1, 2]));
    bench.buffer(canvas::index_buffer(bench.gl, bytemuck::cast_slice(&indices)))
}

fn plain_and_rotated(
    bench: &mut Bench<'_>,
    draws: impl Fn(&mut RenderPassEncoder<'_>) -> Result<(), DrawError>,
) -> Result<Times> {
    let mut time = |sampling| {
        let pipeline = pipeline(bench, sampling)?;
        bench.time_draws(|encoder| encoder.set_pipeline(&pipeline).and_then(|()| draws(encoder)))
    };
    Ok(Times { plain: time("either")?, copy: None, emulated: time("first")? })
}

fn indexed(bench: &mut Bench<'_>, scale: u32, firsts: Vec<u32>) -> Result<Times> {
    let indices = index_buffer(bench, scale, &firsts);
    plain_and_rotated(bench, |encoder| {
        encoder.set_index_buffer(&indices, IndexFormat::Uint16, 0, None)?;
        firsts.iter().try_for_each(|&first| unsafe { encoder.draw_indexed(303, 1, first, 0, 0) })
    })
}

fn far(bench: &mut Bench<'_>, scale: u32) -> Result<Times> {
    let first = |draw: u32| [999_999, 1_200_000][draw as usize % 2] + 3 * draw;
    plain_and_rotated(bench, |encoder| {
        (0..200 * scale).try_for_each(|draw| unsafe { encoder.draw(3, 1, first(draw), 0) })
    })
}

fn indirect(bench: &mut Bench<'_>, scale: u32) -> Result<Times> {
    let firsts = Vec::from_iter((0..4000 * scale).map(|draw| draw * 1000));
    let (gl, pipeline, indices) =
        (bench.gl, pipeline(bench, "either")?, index_buffer(bench, scale, &firsts));
    let arguments = bench.buffer(canvas::buffer(gl, bytemuck::bytes_of(&[3_u32, 1, 0, 0, 0])));
    let mut time = |bytes_per_index: u64| {
        bench.time_draws(|encoder| {
            encoder.set_pipeline(&pipeline)?;
            firsts.iter().try_for_each(|&first| {
                encoder.set_index_buffer(
                    &indices,
                    IndexFormat::Uint16,
                    bytes_per_index * u64::from(first),
                    None,
                )?;
                unsafe { encoder.draw_indexed_indirect(&arguments, 0) }
            })
        })
    };
    let (plain, emulated) = (time(0)?, time(2)?);
    let (twin, [from, to]) =
        (index_buffer(bench, scale, &[]), [glow::COPY_READ_BUFFER, glow::COPY_WRITE_BUFFER]);
    let copy = bench.time(|_| unsafe {
        gl.bind_buffer(from, Some(indices.raw));
        gl.bind_buffer(to, Some(twin.raw));
        gl.copy_buffer_sub_data(from, to, 0, 0, harness::int(indices.size));
        Ok(())
    })?;
    Ok(Times { plain, copy: Some(copy), emulated })
}
