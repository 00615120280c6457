//! What shaders write to buffers and textures, read back by GL.

use harness::pipeline::each_device;
use stencilblit::glow::{self, HasContext, PixelPackData};
use stencilblit::pipeline::Stage;

use super::{UNTOUCHED, on_es31, pixels, written};

#[test]
fn stores_land_at_wgsls_offsets_and_leave_the_padding() {
    let declarations = "
        struct Inner { @size(8) a: u32, @align(16) b: vec2u }
        struct All { first: u32, list: array<Inner, 2>, @align(32) rest: array<Inner> }
        @group(0) @binding(0) var<storage, read_write> all: All;";
    let body = "all.list = array(Inner(1, vec2(2, 3)), Inner(4, vec2(5, 6)));
        all.rest[1] = all.list[u32(at.x)];
        all.first = arrayLength(&all.rest);";
    let mut expected = vec![UNTOUCHED; 40];
    for (word, value) in
        [(0, 2), (4, 1), (8, 2), (9, 3), (12, 4), (16, 5), (17, 6), (32, 1), (36, 2), (37, 3)]
    {
        expected[word] = value;
    }
    each_device(|rig| {
        let words = written(rig, [declarations, body], 1, [40, 40]);
        assert!(words.is_none_or(|words| words == expected));
    });
}

#[test]
fn an_array_of_matrices_is_loaded_and_stored_whole() {
    let declarations = "
        struct Pair { both: array<mat2x4f, 2> }
        struct All { source: array<Pair, 1>, whole: Pair, list: Pair }
        @group(0) @binding(0) var<storage, read_write> all: All;";
    let body =
        "for (var i = 0; i < 16; i++) { all.source[0].both[i / 8][i / 4 % 2][i % 4] = f32(i); }
        let copy = all.source;
        all.whole = copy[u32(at.x)];
        all.list.both = all.source[0].both;";
    let numbers: Vec<_> = (0..16_u8).map(|each| f32::from(each).to_bits()).collect();
    each_device(|rig| {
        let words = written(rig, [declarations, body], 1, [48, 48]);
        assert!(words.as_ref().is_none_or(|words| *words == numbers.repeat(3)), "{words:?}");
        let read = "let one = u32(u.both[0][0].y); let all = u; let list = u.both; let both = array(u.both[0], u.both[1]); return vec4u(vec4(all.both[1 - one][one].xy, both[one][one].z, list[one][one].w));";
        let bytes = bytemuck::cast_slice(&numbers);
        assert_eq!(
            rig.evaluate("struct Pair { both: array<mat2x4f, 2> }", "Pair", bytes, read),
            [4, 5, 14, 15]
        );
    });
}

/// Mesa's Adreno driver aborts on such a struct as a named block, or writes out of bounds.
#[test]
fn a_struct_of_just_a_runtime_array_is_a_bare_array() {
    let declarations = "struct Item { @size(8) a: u32 } struct All { list: array<Item> }
        @group(0) @binding(0) var<storage, read_write> all: All;";
    let body = "let p = &all; all.list[0].a = arrayLength(&p.list); all.list[1] = Item(7); p.list[u32(at.x) + 9].a = 8;";
    each_device(|rig| {
        let Some(pipeline) = on_es31(rig, declarations, &format!("{body} return vec4u();")) else {
            return;
        };
        let glsl = pipeline.glsl(Stage::Fragment);
        assert!(glsl.contains("[]; };"), "{glsl}");
        let expected = vec![3, UNTOUCHED, 7, UNTOUCHED, 8, UNTOUCHED, UNTOUCHED];
        assert_eq!(written(rig, [declarations, body], 1, [6, 7]), Some(expected));
    });
}

#[test]
fn a_store_out_of_range_stays_in_the_bound_range() {
    let declarations = "@group(0) @binding(0) var<storage, read_write> all: array<u32>;";
    let body = "all[5] = 1; all[i32(at.x) - 1] = 1; all[u32(at.x) + 100000000] = 1;";
    each_device(|rig| {
        let Some(words) = written(rig, [declarations, body], 1, [4, 8]) else { return };
        assert_eq!(words[4..], [UNTOUCHED; 4]);
    });
}

#[test]
fn a_discarded_invocation_helps_with_derivatives_and_writes_nothing() {
    let declarations = "
        struct All { count: atomic<u32>, swapped: array<atomic<u32>, 4>, slopes: array<u32, 4> }
        @group(0) @binding(0) var<storage, read_write> all: All;
        fn drop(gone: bool) { if gone { discard; } }";
    let body = "let n = u32(at.x) + 2 * u32(at.y);
        drop(n != 3);
        var ramp = 0.0;
        for (var i = 0.0; i < at.w * 3; i += 1) { ramp += at.x; }
        all.slopes[n] = u32(round(dpdx(ramp)));
        atomicAdd(&all.count, 1);
        loop { if atomicCompareExchangeWeak(&all.swapped[n], 0xAAAAAAAA, 7).exchanged { break; } }";
    let mut expected = [UNTOUCHED; 9];
    (expected[0], expected[4], expected[8]) = (UNTOUCHED + 1, 7, 3);
    each_device(|rig| {
        let Some(words) = written(rig, [declarations, body], 2, [9, 9]) else { return };
        assert_eq!(words, expected);
    });
}

#[test]
fn an_atomic_in_the_test_of_a_loop_is_loaded_once() {
    let declarations = "@group(0) @binding(0) var<storage, read_write> most: atomic<u32>;";
    let body = "let mine = 0xBBBBBBB0 + u32(at.x);
        var rounds = 0;
        loop {
            let old = atomicLoad(&most);
            if old >= mine { break; }
            _ = atomicCompareExchangeWeak(&most, old, mine);
            // A helper invocation may load anything.
            continuing { rounds++; break if rounds > 99; }
        }";
    each_device(|rig| {
        let Some(pipeline) = on_es31(rig, declarations, &format!("{body} return vec4u();")) else {
            return;
        };
        let glsl = pipeline.glsl(Stage::Fragment);
        assert_eq!(glsl.matches("atomicOr(").count(), 1, "{glsl}");
        assert_eq!(written(rig, [declarations, body], 4, [1, 1]), Some(vec![0xBBBB_BBB3]));
    });
}

#[test]
fn a_storage_array_is_measured_and_written_through_a_parameter() {
    let declarations = "alias Layers = texture_storage_2d_array<rgba32uint, write>;
        @group(0) @binding(0) var layers: Layers;
        fn put(t: Layers, x: i32, layer: u32) {
            textureStore(t, vec2(x, 0), layer, vec4(textureDimensions(t), textureNumLayers(t), u32(x)));
        }";
    let body = "put(layers, 1, 2); put(layers, -1, 2); put(layers, 2, 2); put(layers, 0, 3); return vec4u();";
    each_device(|rig| {
        let Some(pipeline) = on_es31(rig, declarations, body) else { return };
        let (gl, target, format) = (rig.gl, glow::TEXTURE_2D_ARRAY, glow::RGBA32UI);
        let mut texels = [0_u32; 8];
        unsafe {
            let texture = gl.create_texture().ok();
            gl.bind_texture(target, texture);
            gl.tex_storage_3d(target, 1, format, 2, 1, 3);
            let (layout, ty) = (glow::RGBA_INTEGER, glow::UNSIGNED_INT);
            gl.tex_sub_image_3d(
                target,
                0,
                0,
                0,
                2,
                2,
                1,
                1,
                layout,
                ty,
                glow::PixelUnpackData::Slice(Some(&[0; 32])),
            );
            gl.bind_image_texture(
                pipeline.slots()[0].index,
                texture,
                0,
                true,
                0,
                glow::WRITE_ONLY,
                format,
            );
            pixels(rig, &pipeline, 1);
            gl.memory_barrier(glow::ALL_BARRIER_BITS);
            gl.bind_framebuffer(glow::FRAMEBUFFER, gl.create_framebuffer().ok());
            gl.framebuffer_texture_layer(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, texture, 0, 2);
            gl.read_pixels(
                0,
                0,
                2,
                1,
                layout,
                ty,
                PixelPackData::Slice(Some(bytemuck::bytes_of_mut(&mut texels))),
            );
        }
        assert_eq!(texels, [0, 0, 0, 0, 2, 1, 3, 1]);
    });
}
