//! Textures from `glTexImage*`, with fewer mips than GL's default maximum level asks for. GL attaches
//! such a texture only in the mips that it shows, and only if it is complete in them.

use harness::pipeline::canvas::Pixel;
use harness::pipeline::*;
use serde_json::json;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;

use crate::host::*;

const RGBA: ColorFormat = ColorFormat::Rgba8Unorm;

fn two_mips(rig: &Rig<'_>, size: [u32; 3], usage: TextureUsages) -> HostTexture {
    let made =
        mutable(rig, TextureDescriptor { mips: 2, ..TextureDescriptor::new(RGBA, size, usage) });
    fill(rig, made, |at| label(at).to_vec());
    made
}

/// The first texel of each mip in layer 0.
fn firsts(rig: &Rig<'_>, made: HostTexture) -> [Pixel; 2] {
    let (target, stencilblit::Texture::Texture(raw)) = (made.descriptor.gl_target(), made.raw)
    else {
        unreachable!()
    };
    unsafe {
        rig.gl.bind_texture(target, Some(raw));
        rig.gl.tex_parameter_i32(target, glow::TEXTURE_BASE_LEVEL, 0);
        rig.gl.tex_parameter_i32(target, glow::TEXTURE_MAX_LEVEL, 1);
    }
    [0, 1].map(|mip| read(rig, made, mip, 0)[0])
}

#[test]
fn mip_1_of_two_is_drawn() {
    each_device(|rig| {
        let pipeline = rig.create(&covering(PAINT_WHITE), json!({}));
        // Mesa cannot attach the last of these until it has been used, because a mip is one texel thin.
        for size in [[8, 8, 1], [8, 8, 2], [8, 2, 2]] {
            let made = two_mips(rig, size, ORDINARY);
            let color = attachment(made, [1, 0], RGBA, Operations::LOAD);
            run(rig, pass([color], None), |each| triangle(each, &pipeline, &[])).unwrap();
            assert_eq!(firsts(rig, made), [label([0; 4]), WHITE], "{size:?}");
        }
    });
}

/// Resolves a pass of the size of `mip` into that mip.
fn resolve(
    rig: &mut Rig<'_>,
    (made, mip): (HostTexture, u32),
    wgsl: &str,
    resources: &[BindingResource],
) {
    let pipeline = rig.create(wgsl, json!({ "multisample": { "count": 4 } }));
    let one = TextureDescriptor::new(RGBA, made.descriptor.mip_size(mip), ORDINARY);
    let samples = texture(rig, TextureDescriptor { samples: 4, ..one });
    let color = ColorAttachment {
        resolve_target: Some(image(made, mip, 0)),
        ..attachment(samples, [0, 0], RGBA, Operations::clear([0.0; 4]))
    };
    run(rig, pass([color], None), |each| triangle(each, &pipeline, resources)).unwrap();
}

#[test]
fn samples_are_resolved_into_mip_1_of_two() {
    each_device(|rig| {
        if rig.multisampled_canvas().is_some() {
            let made = two_mips(rig, [8, 8, 1], ORDINARY);
            resolve(rig, (made, 1), &covering(PAINT_WHITE), &[]);
            assert_eq!(firsts(rig, made), [label([0; 4]), WHITE]);
        }
    });
}

#[test]
fn one_mip_is_sampled_by_a_pass_that_resolves_into_the_other() {
    let wgsl = painting(&[" t: texture_2d<f32>"], "textureLoad(t, vec2(0), 0)");
    each_device(|rig| {
        for sampled in
            [0, 1].into_iter().take(if rig.multisampled_canvas().is_some() { 2 } else { 0 })
        {
            let made = two_mips(rig, [8, 8, 1], ORDINARY);
            resolve(rig, (made, 1 - sampled), &wgsl, &[image(made, sampled, 0).into()]);
            assert_eq!(firsts(rig, made), [label([0, 0, 0, sampled]); 2]);
        }
    });
}

#[test]
fn one_mip_is_copied_to_the_other() {
    each_device(|rig| {
        for (size, source) in [([8, 8, 1], 0), ([8, 8, 1], 1), ([9, 9, 1], 1), ([6, 2, 3], 1)] {
            let texture = two_mips(rig, size, ORDINARY);
            let [from, to] =
                [source, 1 - source].map(|mip| TexelCopyTexture { texture, mip, origin: [0; 3] });
            unsafe { rig.device.copy_color(rig.gl, &ColorCopy::new(from, to, [1; 3]).unwrap()) }
                .unwrap();
            assert_eq!(firsts(rig, texture), [label([0, 0, 0, source]); 2], "{size:?}");
        }
    });
}

/// ES binds only immutable textures as images.
#[test]
fn a_store_arrives_or_is_refused() {
    let wgsl = painting(&[" t: texture_storage_2d<rgba8unorm, write>"], "store()")
        + "fn store() -> vec4f { textureStore(t, vec2(0), vec4(1)); return vec4f(1); }";
    each_device(|rig| {
        let Some(pipeline) = rig.create_if(rig.has_es31(), "OpenGL ES 3.1", &wgsl, json!({}))
        else {
            return;
        };
        let made = two_mips(rig, [8, 8, 1], TextureUsages::all());
        let expected = match colour(rig, &pipeline, &[image(made, 1, 0).into()]) {
            Err(DrawError::Unsupported(_)) => label([0, 0, 0, 1]),
            outcome => outcome.unwrap(),
        };
        assert_eq!(firsts(rig, made), [label([0; 4]), expected]);
    });
}
