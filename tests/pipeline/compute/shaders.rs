//! What WGSL means in the compute stage.

use super::*;

/// What `workgroups` leave in an `out` that starts as `length` zeros.
fn results(rig: &mut Rig<'_>, rest: &str, workgroups: u32, length: usize) -> Vec<u32> {
    let (pipeline, out) = (create(rig, &[OUT], rest), buffer(rig, &vec![0_u32; length]));
    compute(rig, |encoder| {
        set(encoder, &pipeline, &[out.into()]);
        unsafe { encoder.dispatch_workgroups([workgroups, 1, 1]) }.unwrap();
    });
    words(rig, out)
}

/// Each workgroup fills its memory when it has looked at it, for the next one to find.
#[test]
fn workgroup_memory_starts_as_zero() {
    let wgsl = |size| {
        format!(
            "override ROWS = 3;
            struct Cell {{ seen: bool, tally: array<atomic<i32>, 2>, turn: mat2x2f }}
            var<workgroup> cells: array<array<Cell, 5>, ROWS>;
            var<workgroup> long: array<u32, 1001>;
            var<workgroup> one: vec3u;
            @compute @workgroup_size({size})
            fn cs(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) own: vec3u) {{
                if any(own != vec3()) {{ return; }}
                var sum = 1 + one.z;
                one.z = 9;
                for (var at = 0; at < 1001; at++) {{ sum += long[at]; long[at] = 9; }}
                for (var at = 0; at < ROWS * 5; at++) {{
                    let cell = &cells[at / 5][at % 5];
                    sum += u32(cell.seen) + u32(cell.turn[1].x);
                    sum += u32(atomicAdd(&cell.tally[0], 9) + atomicAdd(&cell.tally[1], 9));
                    cell.seen = true;
                    cell.turn[1].x = 9;
                }}
                out[group.x] = sum;
            }}"
        )
    };
    with_compute(|rig| {
        for size in ["1", "7, 2, 3"] {
            assert_eq!(results(rig, &wgsl(size), 64, 64), [1; 64], "{size}");
        }
    });
}

#[test]
fn an_index_stays_within_workgroup_memory_and_the_binding() {
    let wgsl = "override N = 4;
        var<workgroup> before: array<u32, 4>;
        var<workgroup> list: array<u32, N>;
        var<workgroup> after: array<u32, N>;
        @compute @workgroup_size(16) fn cs(@builtin(local_invocation_index) own: u32) {
            list[i32(own) - 6] = 1;
            workgroupBarrier();
            out[own * 1000] = 10 * list[own + 99] + before[own] + after[own];
        }";
    with_compute(|rig| {
        let (pipeline, out) = (create(rig, &[OUT], wgsl), buffer(rig, &[0_u32; 4]));
        run_steps(rig, &[(&pipeline, &[part(out, 0, 12)])]);
        assert_eq!(words(rig, out), [10, 0, 10, 0]);
    });
}

#[test]
fn functions_take_pointers_into_buffers_and_workgroup_memory() {
    let wgsl = "override N = 4;
        var<workgroup> rows: array<array<u32, 4>, 2>;
        var<workgroup> sized: array<u32, N>;
        var<workgroup> tally: atomic<u32>;
        fn put(row: ptr<workgroup, array<u32, 4>>, at: u32, value: u32) { row[at] = value; }
        fn mark(list: ptr<workgroup, array<u32, N>>, at: u32) { list[at] = 1000; }
        fn count(counter: ptr<workgroup, atomic<u32>>) { atomicAdd(counter, 100); }
        fn agreed(word: ptr<workgroup, u32>) -> u32 { return workgroupUniformLoad(word); }
        fn store(list: ptr<storage, array<u32>, read_write>, at: u32, value: u32) {
            list[arrayLength(list) - 1 - at] = value;
        }
        @compute @workgroup_size(N) fn cs(@builtin(local_invocation_index) own: u32) {
            put(&rows[own % 2], own, own + 1);
            mark(&sized, own);
            count(&tally);
            let last = agreed(&rows[1][3]);
            store(&out, own, sized[3 - own] + atomicLoad(&tally) + 10 * last + rows[0][own]);
        }";
    with_compute(|rig| assert_eq!(results(rig, wgsl, 1, 4), [1440, 1443, 1440, 1441]));
}

#[test]
fn a_storage_barrier_shows_a_workgroup_its_own_stores() {
    let wgsl = "@compute @workgroup_size(64) fn cs(@builtin(local_invocation_index) own: u32) {
        out[own] = own;
        storageBarrier();
        out[64 + own] = out[63 - own];
    }";
    with_compute(|rig| {
        assert_eq!(results(rig, wgsl, 1, 128), Vec::from_iter((0..64).chain((0..64).rev())));
        assert!(create(rig, &[OUT], wgsl).glsl().contains("coherent"));
    });
}

#[test]
fn a_texture_barrier_does_the_same_for_texels() {
    let rest = "@compute @workgroup_size(16) fn cs(@builtin(local_invocation_index) own: u32) {
        textureStore(t, vec2(own, 0), vec4(own));
        textureBarrier();
        out[own] = textureLoad(t, vec2(15 - own, 0)).x;
    }";
    with_compute(|rig| {
        let pipeline = create(rig, &[OUT, " t: texture_storage_2d<r32uint, read_write>"], rest);
        let made = texture(
            rig,
            TextureDescriptor::new(ColorFormat::R32Uint, [16, 1, 1], TextureUsages::all()),
        );
        let out = buffer(rig, &[0_u32; 16]);
        run_steps(rig, &[(&pipeline, &[out.into(), image(made, 0, 0).into()])]);
        assert_eq!(words(rig, out), Vec::from_iter((0..16).rev()));
        assert!(pipeline.glsl().contains("coherent"));
    });
}

/// Core ES has no such images.
#[test]
fn a_storage_texture_can_have_two_channels_of_32_bits() {
    use ColorFormat::{Rg32Float, Rg32Sint, Rg32Uint};
    let (old, new) = ([0x4049_0FDB_u32, 0xC2F6_E979], [0xBF9D_70A4_u32, 0x3DCC_CCCD]);
    with_compute(|rig| {
        for (format, ty, one) in
            [(Rg32Uint, "u32", 1), (Rg32Sint, "i32", 1), (Rg32Float, "f32", 1_f32.to_bits())]
        {
            let declare = |access| format!(" t: texture_storage_2d<{format}, {access}>");
            let store = format!(
                "textureStore(t, vec2(1, 0), bitcast<vec2<{ty}>>(vec2<u32>({}, {})).xyxy);",
                new[0], new[1]
            );
            let load = "for (var x = 0; x < 2; x++) { out[x] = bitcast<vec4u>(textureLoad(t, vec2(x, 0))); }";
            let store = single(rig, &[&declare("write")], &store);
            let load =
                single(rig, &["<storage, read_write> out: array<vec4u>", &declare("read")], load);
            let made =
                texture(rig, TextureDescriptor::new(format, [2, 1, 1], TextureUsages::all()));
            fill(rig, made, |_| bytemuck::bytes_of(&old).to_vec());
            let (out, whole) = (buffer(rig, &[0_u32; 8]), BindingResource::from(image(made, 0, 0)));
            run_steps(
                rig,
                &[(&store, std::slice::from_ref(&whole)), (&load, &[out.into(), whole.clone()])],
            );
            assert_eq!(words(rig, out), [old, [0, one], new, [0, one]].concat(), "{format}");
        }
    });
}
