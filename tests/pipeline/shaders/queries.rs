//! Counts that a shader gets from what the host has put in the slots.

use harness::pipeline::{canvas, each_device, words_target};
use stencilblit::glow::{self, HasContext, PixelUnpackData};

use super::{fragment, on_es31, pixels};

#[test]
fn levels_follow_the_texture_and_bound_a_load() {
    let wgsl = fragment(
        "@group(0) @binding(0) var t: texture_2d<u32>;",
        "let far = i32(at.x) + 1000;
        return vec4(textureNumLevels(t), textureDimensions(t).x, textureLoad(t, vec2(far), far).x, textureLoad(t, vec2(0), 0).x);",
    );
    each_device(|rig| {
        let (gl, target) = (rig.gl, glow::TEXTURE_2D);
        let pipeline = rig.create(&wgsl, words_target());
        // Whether it is immutable, its levels, and the base and the max level that a view has set.
        for (is_immutable, levels, [base, max], expected) in [
            (true, 3, [0, 1000], [3, 16, 2, 0]),
            (true, 5, [1, 2], [2, 8, 2, 1]),
            (true, 5, [1, 4], [4, 8, 4, 1]),
            (false, 5, [0, 1000], [5, 16, 4, 0]),
            (false, 5, [2, 1000], [3, 4, 4, 2]),
            (false, 2, [0, 1], [2, 16, 1, 0]),
        ] {
            unsafe {
                let texture = gl.create_texture().ok();
                gl.bind_texture(target, texture);
                if is_immutable {
                    gl.tex_storage_2d(target, levels, glow::R32UI, 16, 16);
                }
                for level in 0..levels {
                    let (side, texels) = (16 >> level, [level; 256]);
                    let data = PixelUnpackData::Slice(Some(bytemuck::bytes_of(&texels)));
                    let (internal, format, ty) =
                        (harness::int(glow::R32UI), glow::RED_INTEGER, glow::UNSIGNED_INT);
                    match is_immutable {
                        true => {
                            gl.tex_sub_image_2d(target, level, 0, 0, side, side, format, ty, data)
                        }
                        false => gl
                            .tex_image_2d(target, level, internal, side, side, 0, format, ty, data),
                    }
                }
                gl.tex_parameter_i32(target, glow::TEXTURE_BASE_LEVEL, base);
                gl.tex_parameter_i32(target, glow::TEXTURE_MAX_LEVEL, max);
                let sampler = canvas::sampler(gl, glow::NEAREST, None);
                gl.sampler_parameter_i32(
                    sampler,
                    glow::TEXTURE_MIN_FILTER,
                    harness::int(glow::NEAREST_MIPMAP_NEAREST),
                );
                for slot in pipeline.slots() {
                    gl.active_texture(glow::TEXTURE0 + slot.index);
                    gl.bind_texture(target, texture);
                    gl.bind_sampler(slot.index, Some(sampler));
                }
                gl.active_texture(glow::TEXTURE5);
                assert_eq!(
                    pixels(rig, &pipeline, 1),
                    [expected],
                    "{is_immutable} {levels} {base} {max}"
                );
                assert_eq!(
                    gl.get_parameter_i32(glow::ACTIVE_TEXTURE),
                    harness::int(glow::TEXTURE5)
                );
            }
        }
    });
}

#[test]
fn an_array_length_follows_the_bound_range_from_draw_to_draw() {
    let declarations = "struct All { first: vec4f, list: array<vec3f> }
        @group(0) @binding(0) var<storage, read_write> all: All;";
    each_device(|rig| {
        let Some(pipeline) = on_es31(rig, declarations, "return vec4(arrayLength(&all.list));")
        else {
            return;
        };
        let (gl, target, slot) = (rig.gl, glow::SHADER_STORAGE_BUFFER, pipeline.slots()[0].index);
        let [buffer, other] = [1024, 4].map(|size| Some(harness::buffer(gl, &vec![0; size])));
        for (range, length) in [(Some(256 + 12), 15), (None, 63), (Some(32), 1)] {
            unsafe {
                match range {
                    Some(size) => gl.bind_buffer_range(target, slot, buffer, 256, size),
                    None => gl.bind_buffer_base(target, slot, buffer),
                }
                gl.bind_buffer(target, other);
                assert_eq!(pixels(rig, &pipeline, 1), [[length; 4]]);
                assert_eq!(gl.get_buffer_parameter_i32(target, glow::BUFFER_SIZE), 4);
            }
        }
    });
}

#[test]
fn samples_are_counted() {
    let wgsl = fragment(
        "@group(0) @binding(0) var t: texture_multisampled_2d<f32>;",
        "return vec4(textureNumSamples(t));",
    );
    each_device(|rig| {
        let has = rig.has_es31() || rig.is_desktop_from((3, 3));
        let Some(pipeline) = rig.create_if(has, "OpenGL ES 3.1", &wgsl, words_target()) else {
            return;
        };
        let (gl, target) = (rig.gl, glow::TEXTURE_2D_MULTISAMPLE);
        let samples = unsafe { gl.get_parameter_i32(glow::MAX_COLOR_TEXTURE_SAMPLES) }.min(4);
        unsafe {
            gl.active_texture(glow::TEXTURE0 + pipeline.slots()[0].index);
            gl.bind_texture(target, gl.create_texture().ok());
            gl.tex_storage_2d_multisample(target, samples, glow::RGBA8, 1, 1, true);
        }
        assert_eq!(pixels(rig, &pipeline, 1), [[samples.cast_unsigned(); 4]]);
    });
}
