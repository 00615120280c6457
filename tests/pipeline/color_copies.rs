//! `copyTextureToTexture` for colour.

use harness::pipeline::canvas::Canvas;
use harness::pipeline::*;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::TextureViewDimension::{Cube, D2, D2Array, D3};
use stencilblit::pipeline::*;

use crate::host::*;

const RGBA: ColorFormat = ColorFormat::Rgba8Unorm;
const SRGB: ColorFormat = ColorFormat::Rgba8UnormSrgb;

fn at(texture: HostTexture, mip: u32, origin: [u32; 3]) -> TexelCopyTexture {
    TexelCopyTexture { texture, mip, origin }
}

fn copy(rig: &mut Rig<'_>, from: TexelCopyTexture, to: TexelCopyTexture, size: [u32; 3]) {
    unsafe { rig.device.copy_color(rig.gl, &ColorCopy::new(from, to, size).unwrap()) }.unwrap();
}

#[test]
fn a_box_moves_between_any_two_kinds_of_texture_and_nothing_else_changes() {
    let kinds = [(D2, 1), (D2Array, 3), (Cube, 6), (D3, 8)];
    let describe = |format, (dimension, layers)| TextureDescriptor {
        mips: 2,
        dimension,
        ..TextureDescriptor::new(format, [8, 8, layers], ORDINARY)
    };
    each_device(|rig| {
        let pairs = kinds.iter().flat_map(|from| kinds.map(|to| (*from, to)));
        for ((from, to), format) in pairs.flat_map(|pair| [(pair, RGBA), (pair, SRGB)]) {
            let (source, target) =
                (labelled(rig, describe(RGBA, from)), texture(rig, describe(format, to)));
            fill(rig, target, |_| vec![7; 4]);
            let layers = if from.1 == 1 || to.1 == 1 { 1 } else { 2 };
            let (first, skipped) = (from.1 - layers, layers - 1);
            copy(rig, at(source, 0, [4, 5, first]), at(target, 1, [1, 0, skipped]), [3, 2, layers]);
            for (mip, layer) in images(&target.descriptor) {
                let side = 8 >> mip;
                let expected =
                    (0..side * side).map(|index| (index % side, index / side)).map(|(x, y)| {
                        let is_inside = mip == 1
                            && x >= 1
                            && y < 2
                            && (skipped..skipped + layers).contains(&layer);
                        if is_inside {
                            label([x + 3, y + 5, layer - skipped + first, 0])
                        } else {
                            [7; 4]
                        }
                    });
                assert_eq!(
                    read(rig, target, mip, layer),
                    Vec::from_iter(expected),
                    "{from:?} to {format} {to:?}"
                );
            }
        }
    });
}

#[test]
fn every_byte_survives_srgb_whatever_state_the_host_left_and_that_state_stays() {
    each_device(|rig| {
        let gl = rig.gl;
        let bytes: Vec<_> = (0..=255).map(|byte| [byte; 4]).collect();
        for formats in [[SRGB, SRGB], [SRGB, RGBA], [RGBA, SRGB]] {
            let [from, to] = formats
                .map(|each| texture(rig, TextureDescriptor::new(each, [256, 1, 1], ORDINARY)));
            fill(rig, from, |[x, ..]| bytes[x as usize].to_vec());
            let canvas = rig.canvas(1);
            let skips = [glow::PACK_SKIP_PIXELS, glow::UNPACK_SKIP_PIXELS];
            unsafe {
                canvas.clear([1.0; 4], 0.0);
                gl.enable(glow::SCISSOR_TEST);
                gl.scissor(0, 0, 1, 1);
                skips.into_iter().for_each(|name| gl.pixel_store_i32(name, 3));
                copy(rig, at(from, 0, [0; 3]), at(to, 0, [0; 3]), [256, 1, 1]);
                assert!(gl.is_enabled(glow::SCISSOR_TEST));
                assert_eq!(skips.map(|name| gl.get_parameter_i32(name)), [3; 2]);
                skips.into_iter().for_each(|name| gl.pixel_store_i32(name, 0));
            }
            assert_eq!(canvas.colours(0), [WHITE], "the framebuffer is still bound");
            assert_eq!(read(rig, to, 0, 0), bytes, "{formats:?}");
        }
    });
}

#[test]
fn every_byte_survives_srgb_when_the_host_left_its_encoding_off() {
    each_device(|rig| {
        let has_switch = context_has(rig, "GL_EXT_sRGB_write_control");
        let [from, to] =
            [(); 2].map(|()| texture(rig, TextureDescriptor::new(SRGB, [256, 1, 1], ORDINARY)));
        let bytes: Vec<_> = (0..=255).map(|byte| [byte; 4]).collect();
        fill(rig, from, |[x, ..]| bytes[x as usize].to_vec());
        if has_switch {
            unsafe { rig.gl.disable(glow::FRAMEBUFFER_SRGB) };
        }
        copy(rig, at(from, 0, [0; 3]), at(to, 0, [0; 3]), [256, 1, 1]);
        assert!(!has_switch || !unsafe { rig.gl.is_enabled(glow::FRAMEBUFFER_SRGB) });
        assert_eq!(read(rig, to, 0, 0), bytes);
    });
}

/// With `portable`, no float or snorm format can be attached.
#[test]
fn every_format_keeps_its_values_from_every_kind_of_texture() {
    each_device(|rig| {
        let pipelines = ["f32", "i32", "u32"].map(|scalar| {
            let wgsl = format!(
                "@group(0) @binding(0) var t: texture_2d<{scalar}>;
                @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4u {{
                    return bitcast<vec4u>(textureLoad(t, vec2u(at.xy), 0));
                }}"
            );
            rig.create(&covering(&wgsl), words_target())
        });
        let has_norm16 = rig.has_state("GL_EXT_texture_norm16");
        let kinds = [(D2, 1), (Cube, 6), (D2Array, 3), (D3, 6)];
        for (index, &format) in ColorFormat::ALL.iter().enumerate() {
            let is = |words| format.name().contains(words);
            if is("16") && is("norm") && !has_norm16 {
                continue;
            }
            // With no byte below 0x08 or above 0x37 but for its top bit, each float is normal and finite.
            let texel = |[x, y, layer, mip]: [u32; 4]| {
                let mut random =
                    fastrand::Rng::with_seed((x + 8 * y + 64 * layer + 512 * mip).into());
                match format {
                    ColorFormat::Rg11b10Ufloat => {
                        (random.u32(..) & 0xBFFF_FFFF & !(1 << 9 | 1 << 20)
                            | 1 << 7
                            | 1 << 18
                            | 1 << 28)
                            .to_le_bytes()
                            .to_vec()
                    }
                    _ => (0..format.size())
                        .map(|_| random.u8(8..0x38) | random.u8(..2) << 7)
                        .collect(),
                }
            };
            let flat = TextureDescriptor::new(
                format,
                [3, 3, 1],
                ORDINARY - TextureUsages::RENDER_ATTACHMENT,
            );
            let every = if format == ColorFormat::Rgba8Snorm {
                &kinds[..]
            } else {
                &kinds[index % 4..][..1]
            };
            for &(dimension, layers) in every {
                let source = texture(
                    rig,
                    TextureDescriptor { size: [8, 8, layers], mips: 2, dimension, ..flat },
                );
                fill(rig, source, texel);
                for layer in 0..source.descriptor.mip_size(1)[2] {
                    let [copied, uploaded] = [(); 2].map(|()| texture(rig, flat));
                    fill(rig, uploaded, |[x, y, ..]| texel([x + 1, y, layer, 1]));
                    copy(rig, at(source, 1, [1, 0, layer]), at(copied, 0, [0; 3]), [3, 3, 1]);
                    let pipeline = &pipelines[format.kind() as usize];
                    let [copied, uploaded] = [copied, uploaded].map(|each| {
                        let (canvas, group) = (
                            Canvas::new(rig.gl, 3, &[glow::RGBA32UI], 1),
                            group(pipeline, 0, &[view(each, stencilblit::Aspect::All)]),
                        );
                        rig.encode(pipeline, |encoder| {
                            encoder.set_bind_group(0, &group, &[])?;
                            unsafe { encoder.draw(3, 1, 0, 0) }
                        })
                        .unwrap();
                        canvas.words(0)
                    });
                    assert_ne!(uploaded[0], uploaded[1], "{format}");
                    assert_eq!(copied, uploaded, "{format}, layer {layer} of a {dimension:?}");
                }
            }
        }
    });
}

#[test]
fn each_rule_has_its_error() {
    each_device(|rig| {
        let make = |format: ColorFormat, usage| {
            texture(rig, TextureDescriptor::new(format, [4, 4, 4], usage))
        };
        let [a, b] = [(); 2].map(|()| make(RGBA, ORDINARY));
        let (bgra, only_source) =
            (make(ColorFormat::Bgra8Unorm, ORDINARY), make(RGBA, TextureUsages::COPY_SRC));
        let describe = |texture: HostTexture, descriptor| HostTexture { descriptor, ..texture };
        let volume = describe(a, TextureDescriptor { dimension: D3, ..a.descriptor });
        let [a4, b4] =
            [a, b].map(|each| describe(each, TextureDescriptor { samples: 4, ..each.descriptor }));
        let start = |texture| at(texture, 0, [0; 3]);
        for (from, to, size, expected) in [
            (start(a), start(b), [4; 3], "Ok"),
            (at(a, 0, [4; 3]), start(b), [0; 3], "Ok"),
            (start(a), at(a, 0, [0, 0, 2]), [4, 4, 2], "Ok"),
            (start(a), at(a, 0, [2, 2, 1]), [1, 1, 2], "Err(Overlap"),
            (start(volume), at(volume, 0, [0, 0, 2]), [1; 3], "Err(Overlap"),
            (start(a), start(bgra), [1; 3], "Err(Formats"),
            (start(a), start(only_source), [1; 3], "Err(Usage { end: \"destination\""),
            (at(a, 1, [0; 3]), start(b), [1; 3], "Err(Mip { end: \"source\""),
            (start(a), at(b, 0, [u32::MAX, 0, 0]), [2; 3], "Err(Bounds"),
            (start(a4), start(b), [4, 4, 1], "Err(SampleCounts"),
            (start(a4), start(b4), [3, 4, 1], "Err(PartOfMultisampled"),
        ] {
            let outcome = format!("{:?}", ColorCopy::new(from, to, size));
            assert!(outcome.starts_with(expected), "{outcome} is not {expected}");
        }
    });
}
