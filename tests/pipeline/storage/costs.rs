//! What GL is given for a buffer that a stage reads. `benches/storage` has the times.

use harness::pipeline::*;
use harness::spy::{self, Cost};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

use super::{BUFFER_TEXELS, as_on_mali, dynamic, reading, storage, words};
use crate::host::{group, part};

const MIB: usize = 1 << 20;

/// The cost of draws that each read the first word of `size` bytes, at one of `offsets` in 8 MiB.
fn cost(rig: &mut Rig<'_>, size: u64, offsets: impl IntoIterator<Item = u32>) -> Cost {
    cost_as(rig, "array<u32>", size, offsets)
}

fn cost_as(rig: &mut Rig<'_>, ty: &str, size: u64, offsets: impl IntoIterator<Item = u32>) -> Cost {
    let wgsl = &format!("@group(0) @binding(0) var<storage> all: {ty};");
    let pipeline = rig.create(&reading(Stage::Vertex, wgsl, "return vec4(all[0]);"), dynamic());
    let buffer = storage(rig, 0..2 << 20);
    let (group, offsets) = (
        group(&pipeline, 0, &[part(buffer, 0, size)]),
        Vec::from_iter(offsets.into_iter().map(|at| [at])),
    );
    let draws = Vec::from_iter(offsets.iter().map(|offset| (&pipeline, &group, &offset[..])));
    let expected = Vec::from_iter(offsets.iter().map(|[offset]| [offset / 4; 4]));
    // The first run checks the route of the copies.
    words(rig, &draws[..1]).unwrap();
    let cost = spy::cost(|| assert_eq!(words(rig, &draws).unwrap(), expected));
    unsafe { rig.gl.delete_buffer(buffer.raw) };
    cost
}

#[test]
fn a_copy_costs_about_what_the_draws_bind_and_never_much_more_than_the_buffer() {
    spy::each_device(
        |_| {},
        |rig| {
            let one = cost(rig, 256, [4096]);
            assert!(one.moved_bytes + one.allocated_bytes < 4096, "{one:?}");
            let start = cost_as(rig, "array<u32, 64>", 1 << 22, [4096]);
            assert!(start.moved_bytes + start.allocated_bytes < 4096, "{start:?}");
            let neighbours = cost(rig, 256, (0..400).map(|step| 256 * step));
            assert!(
                neighbours.moved_bytes < MIB / 4 && neighbours.peak_objects < 10,
                "{neighbours:?}"
            );
            let overlapping = cost(rig, 1 << 20, (0..100).map(|step| step << 16));
            assert!(overlapping.moved_bytes < 20 * MIB, "{overlapping:?}");
        },
    );
}

#[test]
fn nothing_is_copied_where_the_stage_has_storage_buffers_or_a_buffer_texture_fits() {
    let setups: [fn(&mut spy::Spy); 2] = [|_| {}, as_on_mali];
    for setup in setups {
        spy::each_device(setup, |rig| {
            let has_own = rig.has_es31()
                && unsafe { rig.gl.get_parameter_i32(glow::MAX_VERTEX_SHADER_STORAGE_BLOCKS) } > 0;
            let names = ["GL_OES_texture_buffer", "GL_ARB_texture_buffer_range"];
            let has_textures =
                names.iter().any(|name| rig.has_extension(name)) && !rig.is_softpipe();
            let size = 16 * u64::from(BUFFER_TEXELS);
            let uploads = spy::count("glTexSubImage2D", || _ = cost(rig, size, [0, 1 << 20]));
            assert_eq!(uploads == 0, has_own || has_textures);
        });
    }
}

#[test]
fn the_copies_of_an_encoder_stay_within_the_scratch_budget_and_go_with_the_device() {
    let context = harness::Context::open();
    let (gl, platform) = &spy::load(&context, |_| {});
    let descriptor = DeviceDescriptor { portable: true, ..Default::default() };
    let options = stencilblit::Options { scratch_budget: 1 << 20, ..Default::default() };
    let device = unsafe { Device::with_options(gl, platform, descriptor, options) }.unwrap();
    let mut rig = Rig { gl, device, context: &context, portable: true };
    let all = cost(&mut rig, 1 << 18, (0..32).map(|step| step << 18));
    assert!(all.moved_bytes >= 2 * MIB && all.peak_bytes <= 3 * MIB, "{all:?}");
    unsafe { rig.device.destroy(gl) };
    spy::with(|spy| assert!(spy.live.is_empty(), "{:?}", spy.live));
}
