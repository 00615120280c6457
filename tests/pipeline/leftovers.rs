//! State that a host, or an earlier encoder, has left.

use harness::pipeline::canvas::Canvas;
use harness::pipeline::*;
use serde_json::json;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;
use stencilblit::{Aspect, DepthStencilFormat, Texture};

use crate::host::*;

const RGBA: ColorFormat = ColorFormat::Rgba8Unorm;

fn bind(rig: &Rig<'_>, texture: HostTexture) {
    let Texture::Texture(raw) = texture.raw else { unreachable!() };
    unsafe { rig.gl.bind_texture(glow::TEXTURE_2D, Some(raw)) };
}

#[test]
fn srgb_is_encoded_and_alpha_is_kept_whatever_switches_the_host_left() {
    let wgsl = painting(&[], "vec4f(0.5)");
    each_device(|rig| {
        let gl = rig.gl;
        let pipeline = rig
            .create(&wgsl, json!({ "fragment": { "targets": [{ "format": "rgba8unorm-srgb" }] } }));
        let canvas = Canvas::new(gl, 1, &[glow::SRGB8_ALPHA8], 1);
        let has_alpha_to_one = context_has(rig, "GL_EXT_multisample_compatibility");
        if context_has(rig, "GL_EXT_sRGB_write_control") {
            unsafe { gl.disable(glow::FRAMEBUFFER_SRGB) };
        }
        if has_alpha_to_one {
            unsafe { gl.enable(glow::SAMPLE_ALPHA_TO_ONE) };
        }
        rig.draw(&pipeline, 3);
        assert_near(canvas.colours(0)[0], [188, 188, 188, 128]);
        assert!(!has_alpha_to_one || !unsafe { gl.is_enabled(glow::SAMPLE_ALPHA_TO_ONE) });
    });
}

#[test]
fn depth_is_sampled_from_a_texture_that_was_left_in_stencil_mode() {
    let wgsl = painting(&[" t: texture_depth_2d"], "vec4(textureLoad(t, vec2(0), 0))");
    let mut has_mode = false;
    each_device(|rig| {
        has_mode |= rig.reads_stencil();
        let pipeline = rig.create(&wgsl, json!({}));
        for format in [DepthStencilFormat::Depth24PlusStencil8, DepthStencilFormat::Depth32Float] {
            let made = texture(rig, TextureDescriptor::new(format, [1; 3], ORDINARY));
            let attachment = DepthStencilAttachment {
                view: image(made, 0, 0),
                depth: Some(Operations::clear(0.2)),
                stencil: None,
            };
            run(rig, pass([], Some(attachment)), |_| Ok(())).unwrap();
            if has_mode {
                bind(rig, made);
                let (name, mode) =
                    (glow::DEPTH_STENCIL_TEXTURE_MODE, harness::int(glow::STENCIL_INDEX));
                unsafe { rig.gl.tex_parameter_i32(glow::TEXTURE_2D, name, mode) };
            }
            assert_eq!(
                colour(rig, &pipeline, &[view(made, Aspect::Depth)]),
                Ok([51; 4]),
                "{format}"
            );
        }
    });
}

#[test]
fn the_next_encoder_puts_back_what_a_dropped_one_left() {
    let declarations = [" a: texture_2d<f32>", " b: texture_2d<f32>"];
    let wgsl = painting(&declarations, "textureLoad(a, vec2(0), 0) + textureLoad(b, vec2(0), 0)");
    each_device(|rig| {
        let (gl, pipeline) = (rig.gl, rig.create(&wgsl, json!({})));
        let [kept, deleted] = [(); 2].map(|()| mipmapped(rig, RGBA, ORDINARY, &[&[1; 4], &[2; 4]]));
        let target = image(texture(rig, TextureDescriptor::new(RGBA, [1; 3], ORDINARY)), 0, 0);
        let descriptor = pass([ColorAttachment::new(target, Operations::LOAD)], None);
        let pass = RenderPass::new(descriptor, &Limits::default()).unwrap();
        let views = [kept, deleted].map(|each| image(each, 1, 0).into());
        unsafe {
            triangle(&mut rig.device.begin_render_pass(gl, &pass).unwrap(), &pipeline, &views)
                .unwrap();
            harness::delete(gl, deleted.raw);
            rig.device.begin(gl).unwrap().finish();
            assert!(!rig.context.is_bound(glow::DRAW_FRAMEBUFFER_BINDING));
            for unit in [glow::TEXTURE1, glow::TEXTURE0] {
                gl.active_texture(unit);
                assert!(!rig.context.is_bound(glow::SAMPLER_BINDING));
            }
            bind(rig, kept);
            assert_eq!(gl.get_tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_BASE_LEVEL), 0);
        }
    });
}

#[test]
fn a_hosts_integer_texture_serves_as_storage_under_gls_default_filters() {
    let wgsl = painting(
        &[" t: texture_storage_2d<rgba8uint, read>"],
        "vec4f(textureLoad(t, vec2(0))) / 255",
    );
    each_device(|rig| {
        let Some(pipeline) = rig.create_if(rig.has_es31(), "OpenGL ES 3.1", &wgsl, json!({}))
        else {
            return;
        };
        let mut made = mipmapped(rig, ColorFormat::Rgba8Uint, ORDINARY, &[&[1; 4], &[2; 4]]);
        made.descriptor.usage = TextureUsages::STORAGE_BINDING;
        assert_eq!(colour(rig, &pipeline, &[image(made, 1, 0).into()]), Ok([2; 4]));
        // Mesa would read it anyway, where the specification has it incomplete.
        bind(rig, made);
        let filter =
            unsafe { rig.gl.get_tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_MAG_FILTER) };
        assert_eq!(filter, harness::int(glow::NEAREST));
    });
}

/// Vertices 3 to 5, and 0xFFFD to 0xFFFF, each cover the viewport. No others cover anything.
fn covering_twice(rig: &mut Rig<'_>, primitive: serde_json::Value) -> RenderPipeline {
    let wgsl = format!(
        "{COVER} {PAINT_WHITE} @vertex fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {{
            return cover(select(0, (index + 1) % 3, index >= 3));
        }}"
    );
    rig.create(&wgsl, json!({ "primitive": primitive }))
}

fn draw_indices(
    encoder: &mut Encoder<'_>,
    indices: BufferRange,
    first: u32,
) -> Result<(), DrawError> {
    encoder.set_index_buffer(indices, IndexFormat::Uint16)?;
    unsafe { encoder.draw_indexed(3, 1, first, 0, 0) }
}

/// WebGL2 always restarts.
#[test]
#[cfg(not(target_family = "wasm"))]
fn a_list_does_not_restart_after_a_strip_in_an_earlier_encoder() {
    each_device(|rig| {
        let strip = covering_twice(
            rig,
            json!({ "topology": "triangle-strip", "stripIndexFormat": "uint16" }),
        );
        let list = covering_twice(rig, json!({}));
        let indices =
            canvas::index_buffer(rig.gl, bytemuck::bytes_of(&[0xFFFD_u16, 0xFFFE, 0xFFFF]));
        for (pipeline, expected) in [(strip, CLEAR), (list, WHITE)] {
            let canvas = rig.canvas(1);
            rig.encode(&pipeline, |encoder| draw_indices(encoder, indices, 0)).unwrap();
            assert_eq!(canvas.colours(0), [expected]);
        }
    });
}

#[test]
fn an_indexed_draw_keeps_its_first_index_after_an_indirect_one() {
    each_device(|rig| {
        let (gl, has_indirect, pipeline) = (rig.gl, rig.has_es31(), covering_twice(rig, json!({})));
        let indices = canvas::index_buffer(gl, bytemuck::bytes_of(&[0_u16, 1, 2, 3, 4, 5]));
        let (arguments, canvas) = (buffer(rig, &[3_u32, 1, 0, 0, 0]).range(), rig.canvas(2));
        rig.encode(&pipeline, |encoder| unsafe {
            gl.viewport(0, 0, 1, 1);
            draw_indices(encoder, indices, 3)?;
            assert_eq!(encoder.draw_indexed_indirect(arguments).is_ok(), has_indirect);
            gl.viewport(1, 0, 1, 1);
            draw_indices(encoder, indices, 3)
        })
        .unwrap();
        assert_eq!(picture(&canvas), ["##", ".."]);
    });
}

#[test]
fn measuring_the_driver_neither_minds_nor_changes_the_hosts_state() {
    let state = json!({
        "format": "depth24plus-stencil8", "depthWriteEnabled": false, "depthCompare": "less",
        "depthBias": 15 << 18,
    });
    let switches =
        [glow::SCISSOR_TEST, glow::RASTERIZER_DISCARD, glow::POLYGON_OFFSET_FILL, glow::BLEND];
    each_device(|rig| unsafe {
        let (gl, canvas) = (rig.gl, rig.canvas(1));
        switches.into_iter().for_each(|each| gl.enable(each));
        gl.scissor(0, 0, 1, 1);
        gl.polygon_offset(2.0, 3.0);
        gl.depth_func(glow::NEVER);
        gl.depth_range(0.5, 0.75);
        let pipeline = rig.create(&covering(PAINT_WHITE), json!({ "depthStencil": state }));

        let mut range = [0.0; 2];
        gl.get_parameter_f32_slice(glow::DEPTH_RANGE, &mut range);
        assert_eq!((range, gl.get_parameter_f32(glow::POLYGON_OFFSET_UNITS)), ([0.5, 0.75], 3.0));
        assert_eq!(gl.get_parameter_i32(glow::DEPTH_FUNC), harness::int(glow::NEVER));
        assert!(
            switches.into_iter().all(|each| gl.is_enabled(each))
                && !gl.is_enabled(glow::DEPTH_TEST)
        );
        // From 0.25, that bias stays just short of the canvas's 0.5.
        gl.depth_range(0.0, 1.0);
        rig.draw(&pipeline, 3);
        assert_eq!(canvas.colours(0), [WHITE]);
    });
}

/// Chromium goes on reporting a deleted array or volume as bound, if its unit has no 2D texture.
#[test]
fn a_deleted_texture_that_the_host_left_bound_is_not_bound_again() {
    each_device(|rig| {
        let [from, to] =
            [(); 2].map(|()| labelled(rig, TextureDescriptor::new(RGBA, [2; 3], ORDINARY)));
        let [from, to] =
            [from, to].map(|texture| TexelCopyTexture { texture, mip: 0, origin: [0; 3] });
        for target in [glow::TEXTURE_2D_ARRAY, glow::TEXTURE_3D] {
            unsafe {
                let (gl, deleted) = (rig.gl, rig.gl.create_texture().unwrap());
                gl.bind_texture(target, Some(deleted));
                gl.bind_texture(glow::TEXTURE_2D, None);
                gl.delete_texture(deleted);
                rig.device.copy_color(gl, &ColorCopy::new(from, to, [2; 3]).unwrap()).unwrap();
                assert_eq!(gl.get_error(), glow::NO_ERROR, "{target:#06x}");
            }
        }
    });
}
