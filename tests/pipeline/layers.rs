//! A pass on one layer, face, slice or aspect leaves the others alone. Browsers zero a whole mip when
//! a part of it is invalidated, and so does the driver `angle-webgl`.

use harness::pipeline::*;
use serde_json::json;
use stencilblit::DepthStencilFormat::{self, Depth24PlusStencil8, Depth32Float};
use stencilblit::pipeline::TextureViewDimension::{Cube, D2Array, D3};
use stencilblit::pipeline::*;
use stencilblit::{Aspect, Blitter, Options, Place, Source, WriteCopy};

use crate::host::*;

const RGBA: ColorFormat = ColorFormat::Rgba8Unorm;
const SRGB: ColorFormat = ColorFormat::Rgba8UnormSrgb;
const RED: [f64; 4] = [1.0, 0.0, 0.0, 1.0];

/// Each way in which a pass can say that it does not need what an image holds.
fn forgetful<T: Copy>(clear: T) -> [Operations<T>; 3] {
    let discard = |operations| Operations { store: StoreOp::Discard, ..operations };
    [Operations::clear(clear), discard(Operations::clear(clear)), discard(Operations::LOAD)]
}

fn layered(format: impl Into<TextureFormat>, dimension: TextureViewDimension) -> TextureDescriptor {
    TextureDescriptor { dimension, ..TextureDescriptor::new(format, [2, 2, 6], ORDINARY) }
}

fn tests(
    texture: HostTexture,
    layer: u32,
    depth: Option<Operations<f32>>,
    stencil: Option<Operations<u32>>,
) -> Option<DepthStencilAttachment> {
    Some(DepthStencilAttachment { view: image(texture, 0, layer), depth, stencil })
}

/// Whether a layer has the depth 0.5, or else the stencil 7 in its first texel.
fn holds(
    rig: &mut Rig<'_>,
    (made, format): (HostTexture, DepthStencilFormat),
    layer: u32,
    aspect: Aspect,
) -> bool {
    let face = (aspect == Aspect::Stencil).then(|| json!({ "compare": "equal" }));
    let compare = if aspect == Aspect::Depth { "less" } else { "always" };
    let state = json!({ "format": format.name(), "depthWriteEnabled": false, "depthCompare": compare, "stencilFront": face, "stencilBack": face });
    let pipeline = rig.create(&covering(PAINT_WHITE), json!({ "depthStencil": state }));
    let target = texture(rig, TextureDescriptor::new(RGBA, [2, 2, 1], ORDINARY));
    let color = attachment(target, [0, 0], RGBA, Operations::clear([0.0; 4]));
    run(rig, pass([color], tests(made, layer, None, None)), |encoder| {
        encoder.set_stencil_reference(7);
        [(0.0, 0.4), (1.0, 0.6)].into_iter().try_for_each(|(x, depth)| {
            encoder.set_viewport([x, 0.0, 1.0, 1.0], [depth; 2])?;
            triangle(encoder, &pipeline, &[])
        })
    })
    .unwrap();
    let pixels = read(rig, target, 0, 0);
    pixels[0] == WHITE && (aspect == Aspect::Stencil || pixels[1] == CLEAR)
}

#[test]
fn clearing_or_discarding_one_layer_face_or_slice_keeps_the_others() {
    each_device(|rig| {
        for dimension in [D2Array, Cube, D3] {
            for operations in forgetful([0.0, 1.0, 0.0, 1.0]) {
                let made = labelled(rig, layered(RGBA, dimension));
                run_empty(
                    rig,
                    pass([attachment(made, [0, 0], RGBA, Operations::clear(RED))], None),
                );
                run_empty(rig, pass([attachment(made, [0, 1], RGBA, operations)], None));
                let kept = [0, 2].map(|layer| read(rig, made, 0, layer)[0]);
                assert_eq!(
                    kept,
                    [[255, 0, 0, 255], label([0, 0, 2, 0])],
                    "{dimension:?} {operations:?}"
                );
            }
        }
    });
}

#[test]
fn clearing_or_discarding_one_shadow_cascade_keeps_the_others() {
    each_device(|rig| {
        for dimension in [D2Array, Cube] {
            for operations in forgetful(0.1) {
                let made = texture(rig, layered(Depth32Float, dimension));
                run_empty(rig, pass([], tests(made, 0, Some(Operations::clear(0.5)), None)));
                run_empty(rig, pass([], tests(made, 1, Some(operations), None)));
                assert!(
                    holds(rig, (made, Depth32Float), 0, Aspect::Depth),
                    "{dimension:?} {operations:?}"
                );
            }
        }
    });
}

#[test]
fn clearing_or_discarding_one_aspect_keeps_the_other() {
    each_device(|rig| {
        let format = Depth24PlusStencil8;
        for (depth, stencil) in forgetful(0.1).into_iter().zip(forgetful(1)) {
            for (depth, stencil, kept) in [
                (Some(depth), Some(Operations::LOAD), Aspect::Stencil),
                (Some(depth), None, Aspect::Stencil),
                (Some(Operations::LOAD), Some(stencil), Aspect::Depth),
                (None, Some(stencil), Aspect::Depth),
            ] {
                let made = texture(rig, TextureDescriptor::new(format, [2, 2, 1], ORDINARY));
                run_empty(
                    rig,
                    pass(
                        [],
                        tests(made, 0, Some(Operations::clear(0.5)), Some(Operations::clear(7))),
                    ),
                );
                run_empty(rig, pass([], tests(made, 0, depth, stencil)));
                assert!(holds(rig, (made, format), 0, kept), "{depth:?} {stencil:?}");
            }
        }
    });
}

/// zink puts a clear off, and forgets it when anything overwrites as much of another layer.
#[test]
fn a_clear_with_no_draws_survives_a_copy_into_another_layer() {
    each_device(|rig| {
        for format in [RGBA, SRGB] {
            let (made, source) =
                (labelled(rig, layered(format, D2Array)), labelled(rig, layered(RGBA, D2Array)));
            run_empty(rig, pass([attachment(made, [0, 1], format, Operations::clear(RED))], None));
            let [from, to] =
                [source, made].map(|texture| TexelCopyTexture { texture, mip: 0, origin: [0; 3] });
            unsafe { rig.device.copy_color(rig.gl, &ColorCopy::new(from, to, [2, 2, 1]).unwrap()) }
                .unwrap();
            assert_eq!(read(rig, made, 0, 1), [[255, 0, 0, 255]; 4], "{format}");
        }
    });
}

#[test]
fn a_clear_with_no_draws_survives_a_stencil_write_into_another_layer() {
    each_device(|rig| {
        let (gl, format) = (rig.gl, Depth24PlusStencil8);
        let options = if rig.portable { Options::portable() } else { Options::default() };
        let mut blitter = unsafe { Blitter::new(gl, rig.context.platform(), options) }.unwrap();
        let made = texture(rig, layered(format, D2Array));
        let place = Place { aspect: Aspect::Stencil, ..Place::default() };
        let copy = WriteCopy::new(
            &made.description().unwrap(),
            place,
            stencilblit::Layout::new(2, 2),
            [2, 2, 1],
        )
        .unwrap();
        // The first write also checks its route, which would make the driver clear.
        for stencil in [1, 7, 2] {
            run_empty(
                rig,
                pass(
                    [],
                    tests(made, 1, Some(Operations::clear(0.5)), Some(Operations::clear(stencil))),
                ),
            );
            unsafe { blitter.write(gl, &copy, made.raw, Source::Bytes(&[7, 3, 4, 5])) }.unwrap();
            let is_seven = [0, 1].map(|layer| holds(rig, (made, format), layer, Aspect::Stencil));
            assert_eq!(is_seven, [true, stencil == 7]);
        }
        unsafe { blitter.destroy(gl) };
    });
}

#[test]
fn one_pass_draws_two_slices_of_a_volume_in_two_formats() {
    let wgsl = covering(
        "struct Out { @location(0) a: vec4f, @location(1) b: vec4f }
        @fragment fn fs() -> Out { return Out(vec4(0.5), vec4(0.5)); }",
    );
    each_device(|rig| {
        for formats in [[RGBA, SRGB], [SRGB, RGBA], [SRGB, SRGB]] {
            let targets = formats.map(|each| json!({ "format": each.name() }));
            let pipeline = rig.create(&wgsl, json!({ "fragment": { "targets": targets } }));
            let made =
                labelled(rig, TextureDescriptor { view_format: Some(SRGB), ..layered(RGBA, D3) });
            let colors = [0, 1].map(|slice| {
                attachment(made, [0, slice], formats[slice as usize], Operations::clear(RED))
            });
            run(rig, pass(colors, None), |encoder| {
                encoder.set_scissor_rect([0, 0, 1, 1])?;
                triangle(encoder, &pipeline, &[])
            })
            .unwrap();
            for (slice, format) in (0..).zip(formats) {
                let (pixels, grey) =
                    (read(rig, made, 0, slice), if format == SRGB { 188 } else { 128 });
                assert_near(pixels[0], [grey, grey, grey, 128]);
                assert_eq!(pixels[3], [255, 0, 0, 255], "slice {slice} of {formats:?}");
            }
            assert_eq!(read(rig, made, 0, 2)[0], label([0, 0, 2, 0]));
        }
    });
}
