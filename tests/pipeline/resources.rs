//! Buffers, textures and samplers, bound through a pipeline's slots.

use harness::int;
use harness::pipeline::canvas::sampler;
use harness::pipeline::*;
use serde_json::json;
use stencilblit::glow::{self, HasContext, PixelUnpackData};
use stencilblit::pipeline::*;

/// A texture of one row.
fn texture(
    gl: &glow::Context,
    [internal, format, ty]: [u32; 3],
    width: i32,
    bytes: &[u8],
) -> glow::Texture {
    unsafe {
        let texture = gl.create_texture().unwrap();
        gl.bind_texture(glow::TEXTURE_2D, Some(texture));
        gl.tex_storage_2d(glow::TEXTURE_2D, 1, internal, width, 1);
        let data = PixelUnpackData::Slice(Some(bytes));
        gl.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, width, 1, format, ty, data);
        texture
    }
}

fn colours(gl: &glow::Context, texels: &[[u8; 4]]) -> glow::Texture {
    texture(
        gl,
        [glow::RGBA8, glow::RGBA, glow::UNSIGNED_BYTE],
        int(texels.len()),
        texels.as_flattened(),
    )
}

/// Fills the texture slots as a host would, from objects listed by binding number.
fn bind(
    gl: &glow::Context,
    pipeline: &RenderPipeline,
    textures: &[(u32, glow::Texture)],
    samplers: &[(u32, glow::Sampler)],
) {
    fn find<T: Copy>(objects: &[(u32, T)], at: Binding) -> T {
        objects.iter().find(|(binding, _)| *binding == at.binding).unwrap().1
    }
    for slot in pipeline.slots() {
        let SlotKind::Texture { sampler: paired } = slot.kind else { continue };
        let paired =
            paired.map_or_else(|| sampler(gl, glow::NEAREST, None), |at| find(samplers, at));
        unsafe {
            gl.active_texture(glow::TEXTURE0 + slot.index);
            gl.bind_texture(glow::TEXTURE_2D, Some(find(textures, slot.binding)));
            gl.bind_sampler(slot.index, Some(paired));
        }
    }
}

const TEXTURED: &str = "
    @group(0) @binding(7) var<uniform> shared_scale: vec4f;
    @group(2) @binding(0) var<uniform> tint: vec4f;
    @group(2) @binding(1) var ramp: texture_2d<f32>;
    @group(2) @binding(2) var smooth_filter: sampler;
    @group(2) @binding(3) var sharp_filter: sampler;
    @group(2) @binding(4) var heights: texture_2d<f32>;
    @group(3) @binding(0) var unused: texture_2d<f32>;
    struct Out { @builtin(position) at: vec4f, @location(0) height: f32 }
    @vertex fn vs(@builtin(vertex_index) index: u32) -> Out {
        return Out(cover(index), textureLoad(heights, vec2i(), 0).r * shared_scale.x);
    }
    @fragment fn fs(out: Out) -> @location(0) vec4f {
        let at = vec2f(1.25 / f32(textureDimensions(ramp).x), 0.5);
        let both = vec2(textureSample(ramp, smooth_filter, at).r, textureSample(ramp, sharp_filter, at).r);
        return vec4f(both, out.height, tint.x * shared_scale.y);
    }";

#[test]
fn uniforms_and_textures_arrive_under_both_kinds_of_layout() {
    let entry =
        |binding: u32, member: &str| json!({ "binding": binding, "visibility": 3, member: {} });
    let third = [
        (4, "texture"),
        (0, "buffer"),
        (1, "texture"),
        (2, "sampler"),
        (3, "sampler"),
        (9, "buffer"),
    ];
    let explicit =
        json!([[entry(7, "buffer")], [], third.map(|(binding, member)| entry(binding, member))]);
    each_device(|rig| {
        let gl = rig.gl;
        for (layout, entries) in [(json!("auto"), 5), (explicit.clone(), 6)] {
            let pipeline = rig.create(&[COVER, TEXTURED].concat(), json!({ "layout": layout }));
            let lengths: Vec<_> = pipeline.bind_group_layouts().iter().map(Vec::len).collect();
            assert_eq!(lengths, [1, 0, entries]);
            assert_eq!(pipeline.slots().len(), 5, "{:?}", pipeline.slots());
            rig.bind_buffer(&pipeline, 0, 7, bytemuck::bytes_of(&[0.5_f32, 0.25, 0.0, 0.0]));
            rig.bind_buffer(&pipeline, 2, 0, bytemuck::bytes_of(&[0.8_f32; 4]));
            let textures = [(1, colours(gl, &[[0; 4], [200; 4]])), (4, colours(gl, &[[60; 4]]))];
            let samplers = [(2, glow::LINEAR), (3, glow::NEAREST)]
                .map(|(at, filter)| (at, sampler(gl, filter, None)));
            bind(gl, &pipeline, &textures, &samplers);
            assert_near(rig.pixel(&pipeline), [150, 200, 30, 51]);
        }
    });
}

#[test]
fn an_automatic_layout_follows_how_each_resource_is_used() {
    let wgsl = [COVER, TEXTURED].concat();
    let groups = harness::pipeline::json::with_descriptor(
        &wgsl,
        Features::empty(),
        &descriptor(json!({})),
        |each| validate(each, Features::empty(), &Limits::default()).unwrap(),
    );
    let entry =
        |binding, visibility, resource| BindGroupLayoutEntry { binding, visibility, resource };
    let (vertex, fragment) = (ShaderStages::VERTEX, ShaderStages::FRAGMENT);
    let uniform = BindingType::Buffer {
        ty: BufferBindingType::Uniform,
        has_dynamic_offset: false,
        min_binding_size: 16,
    };
    let loaded = BindingType::Texture {
        sample_type: TextureSampleType::UnfilterableFloat,
        view_dimension: TextureViewDimension::D2,
        multisampled: false,
    };
    let third = vec![
        entry(0, fragment, uniform),
        entry(1, fragment, BindingType::TEXTURE),
        entry(2, fragment, BindingType::SAMPLER),
        entry(3, fragment, BindingType::SAMPLER),
        entry(4, vertex, loaded),
    ];
    assert_eq!(groups.unwrap(), [vec![entry(7, vertex | fragment, uniform)], vec![], third]);
}

#[test]
fn uniforms_keep_wgsls_offsets_where_std140_has_others() {
    // Each word holds its own byte offset.
    let offsets: Vec<_> = (0..64_u8).map(|word| f32::from(word) * 4.0).collect();
    let nested = "
        struct Part { m: mat2x2f, @size(16) a: f32 }
        struct S { zero: f32, @align(16) parts: array<Part, 3>, tail: vec3f }
        fn last(parts: array<Part, 3>) -> f32 { return parts[2].a; }";
    each_device(|rig| {
        for (declarations, ty, values, expected) in [
            ("struct S { m: mat2x2f, a: f32 }", "S", "u.m[0].y, u.m[1], u.a", [4, 8, 12, 16]),
            ("", "mat3x2f", "u * vec3f(0, 0, 1), u[1]", [16, 20, 8, 12]),
            (
                "struct S { a: f32, @align(32) b: vec2f, c: f32 }",
                "S",
                "u.a, u.b, u.c",
                [0, 32, 36, 40],
            ),
            (
                "struct S { @size(24) a: f32, b: u32, c: vec2f }",
                "S",
                "u.a, bitcast<f32>(u.b), u.c",
                [0, 24, 32, 36],
            ),
            (
                nested,
                "S",
                "u.parts[i32(u.zero) + 1].m[1][u32(u.zero) + 1], last(u.parts), u.tail.yz",
                [60, 96, 116, 120],
            ),
            (nested, "S", "copy.parts[1].m[0], copy.parts[0].a, copy.tail.x", [48, 52, 32, 112]),
            ("struct S { a: vec3f, b: f32, m: mat3x3f }", "S", "u.b, u.m[2]", [12, 48, 52, 56]),
        ] {
            let body = format!("let copy = u; let pointer = &u; return vec4u(vec4f({values}));");
            assert_eq!(
                rig.evaluate(declarations, ty, bytemuck::cast_slice(&offsets), &body),
                expected,
                "{values}"
            );
        }
    });
}

#[test]
fn one_depth_texture_is_compared_sampled_and_loaded() {
    let wgsl = covering(
        "@group(0) @binding(0) var depth: texture_depth_2d;
        @group(0) @binding(1) var plain: sampler;
        @group(0) @binding(2) var comparing: sampler_comparison;
        fn lit(map: texture_depth_2d, test: sampler_comparison) -> f32 {
            return textureSampleCompareLevel(map, test, vec2f(0.75), 0.5);
        }
        @fragment fn fs() -> @location(0) vec4f {
            return vec4f(
                textureSample(depth, plain, vec2f(0.25)) + textureSampleCompare(depth, comparing, vec2f(0.25), 0.5),
                textureSampleLevel(depth, plain, vec2f(0.75), 0),
                textureLoad(depth, vec2(1, 0), 0),
                lit(depth, comparing),
            );
        }",
    );
    each_device(|rig| {
        let (gl, pipeline) = (rig.gl, rig.create(&wgsl, json!({})));
        let format = [glow::DEPTH_COMPONENT32F, glow::DEPTH_COMPONENT, glow::FLOAT];
        let depth = texture(gl, format, 2, bytemuck::bytes_of(&[0.2_f32, 0.8]));
        let samplers = [(1, None), (2, Some(glow::LESS))]
            .map(|(at, test)| (at, sampler(gl, glow::NEAREST, test)));
        bind(gl, &pipeline, &[(0, depth)], &samplers);
        assert_near(rig.pixel(&pipeline), [51, 204, 204, 255]);
    });
}

#[test]
fn sampling_clamps_offsets_and_gathers() {
    let wgsl = |colour| {
        covering(&format!(
            "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;
        @fragment fn fs() -> @location(0) vec4f {{ return {colour}; }}"
        ))
    };
    each_device(|rig| {
        for (colour, expected) in [
            ("textureSampleBaseClampToEdge(t, s, vec2f(1))", [200; 4]),
            ("textureSample(t, s, vec2f(0.25, 0.5), vec2(1))", [200; 4]),
            ("textureGather(0, t, s, vec2f(0.5))", [40, 200, 200, 40]),
        ] {
            let (pipeline, texture) =
                (rig.create(&wgsl(colour), json!({})), colours(rig.gl, &[[40; 4], [200; 4]]));
            bind(rig.gl, &pipeline, &[(0, texture)], &[(1, sampler(rig.gl, glow::LINEAR, None))]);
            assert_near(rig.pixel(&pipeline), expected);
        }
    });
}

#[test]
fn storage_buffers_and_textures_need_es31() {
    let wgsl = covering(
        "@group(0) @binding(5) var<storage> source: array<u32>;
        @group(1) @binding(0) var<storage, read_write> sink: vec4u;
        @group(1) @binding(1) var image: texture_storage_2d<rgba8unorm, read>;
        @fragment fn fs() -> @location(0) vec4f {
            sink = vec4(source[2], arrayLength(&source), 0, 0);
            return textureLoad(image, vec2i());
        }",
    );
    each_device(|rig| {
        let Some(pipeline) = rig.create_if(rig.has_es31(), "OpenGL ES 3.1", &wgsl, json!({}))
        else {
            return;
        };
        rig.bind_buffer(&pipeline, 0, 5, bytemuck::bytes_of(&[5_u32, 6, 7]));
        let sink = rig.bind_buffer(&pipeline, 1, 0, &[0; 16]);
        let unit = pipeline
            .slots()
            .iter()
            .find(|slot| slot.kind == SlotKind::StorageTexture)
            .unwrap()
            .index;
        let image = Some(colours(rig.gl, &[[1, 2, 3, 4]]));
        unsafe {
            rig.gl.bind_image_texture(unit, image, 0, false, 0, glow::READ_ONLY, glow::RGBA8)
        };
        assert_eq!(rig.pixel(&pipeline), [1, 2, 3, 4]);
        unsafe { rig.gl.memory_barrier(glow::ALL_BARRIER_BITS) };
        assert_eq!(harness::read_buffer(rig.gl, sink, 8), [7, 0, 0, 0, 3, 0, 0, 0]);
    });
}
