//! The host's shader has written a resource, and the host has issued the barrier for the use that it
//! knows of. An emulation that reads the resource in another way needs a barrier of its own.

use harness::pipeline::*;
use harness::spy::{self, Access};
use serde_json::json;
use stencilblit::glow;
use stencilblit::pipeline::*;

use crate::host::*;

/// Runs `test` on a device whose shaders can write, and which rotates flat draws if it is ES.
fn with_storage(mut test: impl FnMut(&mut Rig<'_>)) {
    spy::each_device(
        |spy| spy.hidden_extensions = &["provoking_vertex"],
        |rig| {
            if rig.has_es31() {
                test(rig);
            }
        },
    );
}

/// Draws white, and checks each access to one of `buffers`, or to any image, against the barriers
/// before it. The host's own was `ordered`.
fn assert_ordered(
    rig: &mut Rig<'_>,
    (buffers, mut ordered): (&[HostBuffer], u32),
    commands: impl FnOnce(&mut RenderPassEncoder<'_>) -> Result<(), DrawError>,
) {
    let format = ColorFormat::Rgba8Unorm;
    let target = texture(rig, TextureDescriptor::new(format, [1; 3], ORDINARY));
    let descriptor = pass([attachment(target, [0, 0], format, Operations::clear([0.0; 4]))], None);
    for access in spy::accesses(|| run(rig, descriptor, commands).unwrap()) {
        match access {
            Access::Barrier(bits) => ordered |= bits,
            Access::Buffer(name, _) if buffers.iter().all(|each| each.raw.0.get() != name) => {}
            Access::Buffer(_, needed) | Access::Image(needed) => {
                assert!(ordered & needed != 0, "no barrier before {access:x?}");
            }
            Access::Dispatch => {}
        }
    }
    assert_eq!(read(rig, target, 0, 0), [WHITE]);
}

#[test]
fn indices_are_rotated_after_a_barrier() {
    with_storage(|rig| {
        let (pipeline, indices) =
            (rig.create(&flat_white(), json!({})), index_buffer(rig, &[0, 1, 2, 0]));
        assert_ordered(rig, (&[indices], glow::ELEMENT_ARRAY_BARRIER_BIT), |encoder| {
            encoder.set_pipeline(&pipeline)?;
            encoder.set_index_buffer(&indices, IndexFormat::Uint16, 0, None)?;
            unsafe { encoder.draw_indexed(3, 1, 0, 0, 0) }
        });
    });
}

#[test]
fn an_indirect_draw_gets_its_index_offset_after_a_barrier() {
    with_storage(|rig| {
        let pipeline = rig.create(&covering(PAINT_WHITE), json!({}));
        let (indices, arguments) =
            (index_buffer(rig, &[0, 0, 0, 1, 2, 0]), buffer(rig, &[3_u32, 1, 0, 0, 0]));
        let hosts = glow::ELEMENT_ARRAY_BARRIER_BIT | glow::COMMAND_BARRIER_BIT;
        assert_ordered(rig, (&[indices, arguments], hosts), |encoder| {
            encoder.set_pipeline(&pipeline)?;
            encoder.set_index_buffer(&indices, IndexFormat::Uint16, 4, None)?;
            unsafe { encoder.draw_indexed_indirect(&arguments, 0) }
        });
    });
}

#[test]
fn a_short_uniform_is_copied_after_a_barrier() {
    with_storage(|rig| {
        let pipeline = rig.create(&painting(&["<uniform> n: f32"], "vec4(n)"), json!({}));
        let one = buffer(rig, &[1_f32]);
        assert_ordered(rig, (&[one], glow::UNIFORM_BARRIER_BIT), |each| {
            triangle(each, &pipeline, &[one.into()])
        });
    });
}

/// A mutable texture has no GL views.
#[test]
fn a_view_is_copied_after_a_barrier() {
    let wgsl = painting(&[" t: texture_2d<f32>"], "textureLoad(t, vec2(0), 0)");
    with_storage(|rig| {
        let pipeline = rig.create(&wgsl, json!({}));
        let made = mutable(rig, TextureDescriptor::new(ColorFormat::Rgba8Unorm, [2; 3], ORDINARY));
        fill(rig, made, |_| WHITE.to_vec());
        assert_ordered(rig, (&[], glow::TEXTURE_FETCH_BARRIER_BIT), |encoder| {
            triangle(encoder, &pipeline, &[image(made, 0, 1).into()])
        });
    });
}
