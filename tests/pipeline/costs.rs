//! An emulation costs what its command touches, whatever the size of the resource around it. These
//! tests count what GL is given. `benches/pipelines` has the times.

use harness::pipeline::*;
use harness::spy::{self, Cost};
use serde_json::json;
use stencilblit::pipeline::TextureViewDimension::{D2Array, D3};
use stencilblit::pipeline::*;

use crate::host::*;

const RGBA: ColorFormat = ColorFormat::Rgba8Unorm;
const SRGB: ColorFormat = ColorFormat::Rgba8UnormSrgb;
const MIB: usize = 1 << 20;

/// Each device copies its views, and rotates its flat draws unless it is desktop GL's.
fn each_emulating_device(test: impl FnMut(&mut Rig<'_>)) {
    spy::each_device(|spy| spy.hidden_extensions = &["provoking_vertex", "texture_view"], test);
}

/// The cost of a pass on one pixel, which it must leave white.
fn frame(
    rig: &mut Rig<'_>,
    commands: impl FnOnce(&mut RenderPassEncoder<'_>) -> Result<(), DrawError>,
) -> Cost {
    let target = texture(rig, TextureDescriptor::new(RGBA, [1; 3], ORDINARY));
    let descriptor = pass([attachment(target, [0, 0], RGBA, Operations::clear([0.0; 4]))], None);
    let cost = spy::cost(|| run(rig, descriptor, commands).unwrap());
    assert_eq!(read(rig, target, 0, 0), [WHITE]);
    cost
}

/// Flat draws of `count` indices from each of `firsts`, or of as many vertices.
fn assert_flat_draws_are_cheap(is_indexed: bool, firsts: &[u32], count: u32) {
    // Most triangles are empty. The first of each draw is white.
    let mut numbers = vec![0; if is_indexed { 4 * MIB } else { 0 }];
    for &first in firsts.iter().filter(|_| is_indexed) {
        numbers[first as usize..][..3].copy_from_slice(&[0, 1, 2]);
    }
    each_emulating_device(|rig| {
        let (pipeline, indices) =
            (rig.create(&flat_white(), json!({})), index_buffer(rig, &numbers));
        let draws = |encoder: &mut RenderPassEncoder<'_>| {
            encoder.set_pipeline(&pipeline)?;
            encoder.set_index_buffer(&indices, IndexFormat::Uint16, 0, None)?;
            firsts.iter().try_for_each(|&first| match is_indexed {
                true => unsafe { encoder.draw_indexed(count, 1, first, 0, 0) },
                false => unsafe { encoder.draw(count, 1, first, 0) },
            })
        };
        // The first frame may make what later ones reuse.
        let touched = firsts.len() * count as usize;
        for kept in [8 * MIB, 0] {
            let cost = frame(rig, draws);
            let most = 64 * touched + 1024 * firsts.len() + kept;
            assert!(
                cost.moved_bytes + cost.allocated_bytes <= most,
                "{cost:?} for {touched} indices"
            );
            assert!(cost.vertices <= 8 * touched, "{cost:?} for {touched} indices");
        }
    });
}

#[test]
fn flat_draws_in_falling_order_from_a_large_buffer() {
    assert_flat_draws_are_cheap(
        true,
        &Vec::from_iter((0..100).rev().map(|draw| draw * 30_300)),
        303,
    );
}

#[test]
fn flat_batches_whose_first_indices_differ_modulo_three() {
    assert_flat_draws_are_cheap(true, &Vec::from_iter((0..100).map(|draw| draw * 304)), 303);
}

#[test]
fn flat_draws_on_both_sides_of_vertex_two_to_the_twenty() {
    let firsts = (0..200).map(|draw| [999_999, 1_200_000][draw as usize % 2] + 3 * draw);
    assert_flat_draws_are_cheap(false, &Vec::from_iter(firsts), 3);
}

#[test]
fn indirect_draws_with_index_offsets_copy_their_buffer_once_at_most() {
    let (numbers, draws) = ([0, 1, 2, 0].repeat(MIB / 8), 400);
    each_emulating_device(|rig| {
        let (pipeline, has_indirect) =
            (rig.create(&covering(PAINT_WHITE), json!({})), rig.has_es31());
        let (indices, arguments) = (index_buffer(rig, &numbers), buffer(rig, &[3_u32, 1, 0, 0, 0]));
        let cost = frame(rig, |encoder| {
            triangle(encoder, &pipeline, &[])?;
            (1..=draws).try_for_each(|draw| {
                encoder.set_index_buffer(&indices, IndexFormat::Uint16, 8 * draw, None)?;
                assert_eq!(
                    unsafe { encoder.draw_indexed_indirect(&arguments, 0) }.is_ok(),
                    has_indirect
                );
                Ok(())
            })
        });
        assert!(cost.moved_bytes <= MIB && cost.allocated_bytes <= MIB, "{cost:?}");
    });
}

#[test]
fn a_pass_on_one_srgb_slice_copies_that_slice_alone() {
    each_emulating_device(|rig| {
        let plain = TextureDescriptor::new(RGBA, [32, 32, 128], ORDINARY);
        let volume =
            texture(rig, TextureDescriptor { dimension: D3, view_format: Some(SRGB), ..plain });
        fill(rig, volume, |[.., slice, _]| vec![slice.try_into().unwrap(); 4]);
        let descriptor = pass([attachment(volume, [0, 100], SRGB, Operations::LOAD)], None);
        // The first pass also checks the routes.
        run_empty(rig, descriptor.clone());
        let cost = spy::cost(|| run_empty(rig, descriptor));
        // Each way, a copy may read the slice into a buffer, move it (on zink), and upload it.
        let slice = 32 * 32 * 4;
        assert!(cost.moved_bytes <= 6 * slice && cost.allocated_bytes <= 8 * slice, "{cost:?}");
        assert_eq!([99, 100].map(|slice| read(rig, volume, 0, slice)[0]), [[99; 4], [100; 4]]);
    });
}

/// Draws with each of `views`, which are of white arrays.
fn draw_views(rig: &mut Rig<'_>, views: impl Iterator<Item = BindingResource>) -> Cost {
    let wgsl = painting(&[" t: texture_2d_array<f32>"], "textureLoad(t, vec2(0), 0, 0)");
    let pipeline = rig.create(&wgsl, json!({}));
    frame(rig, |encoder| {
        views.into_iter().try_for_each(|view| triangle(encoder, &pipeline, &[view]))
    })
}

fn white_array(rig: &mut Rig<'_>, size: [u32; 3]) -> HostTexture {
    let made = texture(rig, TextureDescriptor::new(RGBA, size, ORDINARY));
    for layer in 0..size[2] {
        run_empty(
            rig,
            pass([attachment(made, [0, layer], RGBA, Operations::clear([1.0; 4]))], None),
        );
    }
    made
}

fn layers(made: HostTexture, base_layer: u32, layer_count: Option<u32>) -> BindingResource {
    view(
        made,
        TextureViewDescriptor {
            dimension: Some(D2Array),
            base_layer,
            layer_count,
            ..Default::default()
        },
    )
}

/// All the views of this array of 8 MiB come to 260 MiB. The budget is 64 MiB for those in use, and as
/// much again for those that are kept for reuse.
#[test]
fn the_copies_of_views_in_one_pass_stay_within_the_budget() {
    each_emulating_device(|rig| {
        let made = white_array(rig, [256, 128, 64]);
        let cost = draw_views(rig, (0..64).map(|base| layers(made, base, None)));
        assert!(cost.peak_bytes <= (2 * 64 + 2 * 8) * MIB, "{cost:?}");
    });
}

#[test]
fn ten_times_the_views_in_a_pass_take_ten_times_the_calls() {
    each_emulating_device(|rig| {
        let arrays = [(); 10].map(|()| white_array(rig, [1, 1, 50]));
        let [few, many] = [1, 10].map(|count| {
            let of = |&made| (0..50).map(move |layer| layers(made, layer, Some(1)));
            spy::calls(|| _ = draw_views(rig, arrays[..count].iter().flat_map(of))).len()
        });
        assert!(many <= 11 * few, "{few} calls became {many}");
    });
}
