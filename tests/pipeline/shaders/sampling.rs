//! Which texels and which mips the texture functions read.

use harness::pipeline::canvas::Canvas;
use harness::pipeline::{COVER, Rig, each_device, words_target};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;
use stencilblit::{CompareFunction, DepthStencilFormat, Storage};

use super::{fragment, pixels};
use crate::host::{self, ORDINARY};

/// The pixels of one triangle over a square target, with `resources` in group 0.
fn bound_pixels(
    rig: &mut Rig<'_>,
    pipeline: &RenderPipeline,
    resources: &[BindingResource],
    side: i32,
) -> Vec<[u32; 4]> {
    let (canvas, group) =
        (Canvas::new(rig.gl, side, &[glow::RGBA32UI], 1), host::group(pipeline, 0, resources));
    let drawn = rig.encode(pipeline, |encoder| {
        encoder.set_bind_group(0, &group, &[])?;
        unsafe { encoder.draw(3, 1, 0, 0) }
    });
    assert_eq!(drawn, Ok(()));
    canvas.words(0)
}

fn sampler(rig: &Rig<'_>, descriptor: SamplerDescriptor) -> HostSampler {
    unsafe { rig.device.create_sampler(rig.gl, &descriptor) }.unwrap()
}

fn whole(texture: HostTexture) -> BindingResource {
    host::view(texture, TextureViewDescriptor::default())
}

/// Four texels a side, with a depth of 0.75 in the first mip and 0.25 in the other two.
fn shadow_map(rig: &mut Rig<'_>) -> HostTexture {
    let format = TextureFormat::DepthStencil(DepthStencilFormat::Depth32Float, Storage::Depth32F);
    let usage = TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT;
    let texture = host::texture(
        rig,
        TextureDescriptor { mips: 3, ..TextureDescriptor::new(format, [4, 4, 1], usage) },
    );
    let _canvas = Canvas::new(rig.gl, 4, &[], 1);
    unsafe {
        rig.gl.framebuffer_renderbuffer(
            glow::FRAMEBUFFER,
            glow::DEPTH_STENCIL_ATTACHMENT,
            glow::RENDERBUFFER,
            None,
        )
    };
    for (mip, depth) in [(0, 0.75), (1, 0.25), (2, 0.25)] {
        unsafe {
            host::image(texture, mip, 0).attach(rig.gl, glow::FRAMEBUFFER, 0);
            rig.gl.clear_buffer_f32_slice(glow::DEPTH, 0, &[depth]);
        }
    }
    texture
}

#[test]
fn a_comparison_without_derivatives_takes_the_first_mip_in_both_stages() {
    let wgsl = format!(
        "{COVER}
        @group(0) @binding(0) var t: texture_depth_2d;
        @group(0) @binding(1) var s: sampler_comparison;
        fn compare(at: vec2f) -> u32 {{
            let levels = textureSampleCompareLevel(t, s, at, 0.5) + 2 * textureSampleCompareLevel(t, s, at, 0.5, vec2(1));
            return u32(levels + dot(textureGatherCompare(t, s, at, 0.5), vec4f(4)));
        }}
        struct Out {{ @builtin(position) at: vec4f, @location(0) @interpolate(flat, either) sum: u32 }}
        @vertex fn vs(@builtin(vertex_index) i: u32) -> Out {{ return Out(cover(i), compare(corner(i))); }}
        @fragment fn fs(in: Out) -> @location(0) vec4u {{
            return vec4(in.sum, compare(in.at.xy), u32(textureSampleCompare(t, s, in.at.xy, 0.5)), 1);
        }}"
    );
    each_device(|rig| {
        let pipeline = rig.create(&wgsl, words_target());
        let less = SamplerDescriptor { compare: Some(CompareFunction::Less), ..Default::default() };
        let resources = [whole(shadow_map(rig)), sampler(rig, less).into()];
        assert_eq!(bound_pixels(rig, &pipeline, &resources, 2), [[19, 19, 0, 1]; 4]);
    });
}

#[test]
fn a_sample_in_a_loop_with_a_return_takes_the_usual_mip() {
    let wgsl = fragment(
        "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;",
        "for (var i = 0u; i < textureDimensions(t).x; i++) {
            let texel = textureSample(t, s, at.xy / 2);
            if i == 2 { return vec4u(round(texel * 255)); }
        }
        return vec4u();",
    );
    each_device(|rig| {
        let pipeline = rig.create(&wgsl, words_target());
        let mips = host::mipmapped(
            rig,
            ColorFormat::Rgba8Unorm,
            ORDINARY,
            &[&[10; 4], &[20; 4], &[30; 4]],
        );
        let resources = [whole(mips), sampler(rig, SamplerDescriptor::default()).into()];
        assert_eq!(bound_pixels(rig, &pipeline, &resources, 2), [[20; 4]; 4]);
    });
}

#[test]
fn a_gather_gives_exact_texels_under_a_linear_sampler_and_wraps_as_it_does() {
    use AddressMode::{ClampToEdge, MirrorRepeat, Repeat};
    const SIZE: [i32; 2] = [1920, 3];
    // Pixel (x, y) gathers around the lower corner of this texel, which lies on both sides of every edge.
    let corner = |x: i32, y: i32| [(x - 3) * 960 + y - 4, y + x - 7];
    let wgsl = fragment(
        "@group(0) @binding(0) var t: texture_2d_array<f32>; @group(0) @binding(1) var s: sampler;",
        "let p = vec2i(at.xy);
        let corner = vec2((p.x - 3) * 960 + p.y - 4, p.y + p.x - 7) - vec2(2, -1);
        return bitcast<vec4u>(textureGather(1, t, s, vec2f(corner) / vec2(1920, 3), p.x - 9, vec2(2, -1)));",
    );
    // Neighbours are far apart, and each is exact in 16 bits.
    let exponent = |[x, y]: [i32; 2]| (x * 7 + y * 3) % 16;
    let wrap = |texel: i32, side: i32, mode| match mode {
        ClampToEdge => texel.clamp(0, side - 1),
        Repeat => texel.rem_euclid(side),
        MirrorRepeat => texel.rem_euclid(2 * side).min((-1 - texel).rem_euclid(2 * side)),
    };
    each_device(|rig| {
        let pipeline = rig.create(&wgsl, words_target());
        let size = [SIZE[0].cast_unsigned(), SIZE[1].cast_unsigned(), 2];
        let texture = host::texture(
            rig,
            TextureDescriptor::new(ColorFormat::Rgba16Float, size, TextureUsages::TEXTURE_BINDING),
        );
        host::fill(rig, texture, |[x, y, layer, _]| {
            let green = u16::try_from(15 + exponent([x, y].map(harness::int))).unwrap() << 10;
            bytemuck::bytes_of(&[0, if layer == 0 { green } else { 0 }, 0, 0]).to_vec()
        });
        for modes in [[ClampToEdge, Repeat], [Repeat, MirrorRepeat], [MirrorRepeat, ClampToEdge]] {
            let pixel = |index| {
                let corner = corner(index % 8, index / 8);
                [[-1, 0], [0, 0], [0, -1], [-1, -1]].map(|step: [i32; 2]| {
                    let texel =
                        [0, 1].map(|axis| wrap(corner[axis] + step[axis], SIZE[axis], modes[axis]));
                    2_f32.powi(exponent(texel)).to_bits()
                })
            };
            let expected: Vec<_> = (0..64).map(pixel).collect();
            let address_modes = [modes[0], modes[1], Repeat];
            let linear = sampler(
                rig,
                SamplerDescriptor {
                    address_modes,
                    ..SamplerDescriptor::with_filter(FilterMode::Linear)
                },
            );
            assert_eq!(
                bound_pixels(rig, &pipeline, &[whole(texture), linear.into()], 8),
                expected,
                "{modes:?}"
            );

            let stencilblit::Texture::Texture(raw) = texture.raw else { unreachable!() };
            let nearest = sampler(rig, SamplerDescriptor::default());
            for slot in pipeline.slots() {
                let own = if slot.kind == (SlotKind::Texture { sampler: None }) {
                    nearest
                } else {
                    linear
                };
                unsafe {
                    rig.gl.active_texture(glow::TEXTURE0 + slot.index);
                    rig.gl.bind_texture(glow::TEXTURE_2D_ARRAY, Some(raw));
                    rig.gl.bind_sampler(slot.index, Some(own.raw));
                }
            }
            assert_eq!(
                pixels(rig, &pipeline, 8),
                expected,
                "{modes:?}, with the slots filled by hand"
            );
        }
    });
}

#[test]
fn neighbouring_pixels_each_read_their_own_level() {
    let wgsl = fragment(
        "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler; @group(0) @binding(2) var n: texture_2d<u32>;",
        "let level = (u32(at.x) + 2 * u32(at.y)) % 3;
        let colours = vec2(textureLoad(t, vec2(0), level).r, textureSampleLevel(t, s, vec2f(), f32(level)).r);
        return vec4(vec2u(round(colours * 255)), textureLoad(n, vec2(0), level).r, textureDimensions(t, level).x);",
    );
    each_device(|rig| {
        let pipeline = rig.create(&wgsl, words_target());
        let [colours, numbers] = [ColorFormat::Rgba8Unorm, ColorFormat::Rgba8Uint].map(|format| {
            whole(host::mipmapped(rig, format, ORDINARY, &[&[10; 4], &[20; 4], &[30; 4]]))
        });
        let resources = [colours, sampler(rig, SamplerDescriptor::default()).into(), numbers];
        let expected = [[10, 10, 10, 4], [20, 20, 20, 2], [30, 30, 30, 1], [10, 10, 10, 4]];
        assert_eq!(bound_pixels(rig, &pipeline, &resources, 2), expected);
    });
}
