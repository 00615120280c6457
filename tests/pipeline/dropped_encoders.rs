//! What an encoder leaves when it is dropped, and who puts that back.

use harness::pipeline::*;
use serde_json::json;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

use crate::host::*;

const RGBA: ColorFormat = ColorFormat::Rgba8Unorm;

/// Drops an encoder that has sampled mip 1 of the texture that this returns.
fn drop_encoder(rig: &mut Rig<'_>) -> HostTexture {
    let wgsl = painting(&[" t: texture_2d<f32>"], "textureLoad(t, vec2(0), 0)");
    let (pipeline, sampled) =
        (rig.create(&wgsl, json!({})), mipmapped(rig, RGBA, ORDINARY, &[&[1; 4], &[2; 4]]));
    let target = texture(rig, TextureDescriptor::new(RGBA, [1; 3], ORDINARY));
    let descriptor = pass([attachment(target, [0, 0], RGBA, Operations::LOAD)], None);
    let pass = RenderPass::new(descriptor, &Limits::default()).unwrap();
    let mut encoder = unsafe { rig.device.begin_render_pass(rig.gl, &pass) }.unwrap();
    triangle(&mut encoder, &pipeline, &[image(sampled, 1, 0).into()]).unwrap();
    sampled
}

#[test]
fn trim_and_destroy_put_all_state_back() {
    each_device(|rig| unsafe {
        let gl = rig.gl;
        for destroys in [false, true] {
            drop_encoder(rig);
            if destroys {
                let descriptor = DeviceDescriptor { portable: rig.portable, ..Default::default() };
                let new = Device::new(gl, rig.context.platform(), descriptor).unwrap();
                std::mem::replace(&mut rig.device, new).destroy(gl);
            } else {
                rig.device.trim(gl);
            }
            if rig.keeps_small_depths() {
                let mode = gl.get_parameter_i32(glow::CLIP_DEPTH_MODE);
                assert_eq!(mode, harness::int(glow::NEGATIVE_ONE_TO_ONE), "destroys: {destroys}");
            }
            for binding in
                [glow::CURRENT_PROGRAM, glow::VERTEX_ARRAY_BINDING, glow::DRAW_FRAMEBUFFER_BINDING]
            {
                assert!(!rig.context.is_bound(binding), "{binding:#06x}, destroys: {destroys}");
            }
        }
    });
}

/// A browser reuses no names.
#[test]
#[cfg(not(target_family = "wasm"))]
fn a_sampled_textures_name_can_be_reused_for_another_target() {
    each_device(|rig| unsafe {
        let (gl, target) = (rig.gl, glow::TEXTURE_2D_ARRAY);
        let stencilblit::Texture::Texture(old) = drop_encoder(rig).raw else { unreachable!() };
        gl.delete_texture(old);
        // ES lets a host bind any free name, which spares the test from waiting for the driver to reuse one.
        let new = if gl.version().is_embedded { old } else { gl.create_texture().unwrap() };
        gl.bind_texture(target, Some(new));
        gl.tex_storage_3d(target, 2, glow::RGBA8, 2, 2, 2);
        gl.tex_parameter_i32(target, glow::TEXTURE_BASE_LEVEL, 1);
        rig.device.begin(gl).unwrap().finish();
        assert_eq!(gl.get_error(), glow::NO_ERROR);
        gl.bind_texture(target, Some(new));
        assert_eq!(gl.get_tex_parameter_i32(target, glow::TEXTURE_BASE_LEVEL), 1);
    });
}
