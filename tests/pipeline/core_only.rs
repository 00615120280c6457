//! A `portable` device calls only the functions of core ES 3.0, so that CI runs what a phone will.

use harness::pipeline::*;
use harness::spy;
use serde_json::json;
use stencilblit::DepthStencilFormat;
use stencilblit::pipeline::*;

use crate::host::*;

const RGBA: ColorFormat = ColorFormat::Rgba8Unorm;
const SRGB: ColorFormat = ColorFormat::Rgba8UnormSrgb;

/// Measurements, blending, masks, a fractional viewport, copied views, rotation, a resolve and copies.
fn use_everything(rig: &mut Rig<'_>) {
    let samples = if rig.multisampled_canvas().is_some() { 4 } else { 1 };
    let blend = json!({ "color": { "dstFactor": "one" }, "alpha": { "operation": "max", "dstFactor": "one" } });
    let members = json!({
        "fragment": { "targets": [{ "format": "rgba8unorm", "blend": blend, "writeMask": 7 }] },
        "depthStencil": { "format": "depth24plus-stencil8", "depthWriteEnabled": true, "depthCompare": "less-equal", "depthBias": 1 },
        "multisample": { "count": samples },
    });
    let sampling = painting(&[" t: texture_2d<f32>"], "textureLoad(t, vec2(0), 0)");
    let [flat, sampling] = [flat_white(), sampling].map(|wgsl| rig.create(&wgsl, members.clone()));
    let plain = TextureDescriptor::new(RGBA, [4, 4, 2], ORDINARY);
    let [resolved, encoded, floats] = [RGBA, SRGB, ColorFormat::Rgba16Float].map(|format| {
        let made = texture(rig, TextureDescriptor { format: format.into(), ..plain });
        fill(rig, made, |_| vec![0; format.size() as usize]);
        made
    });
    let [colors, depths] = [RGBA.into(), DepthStencilFormat::Depth24PlusStencil8.into()].map(
        |format: TextureFormat| {
            texture(
                rig,
                TextureDescriptor {
                    samples,
                    ..TextureDescriptor::new(format, [4, 4, 1], ORDINARY)
                },
            )
        },
    );
    let color = ColorAttachment {
        resolve_target: (samples > 1).then(|| image(resolved, 0, 1)),
        ..attachment(colors, [0, 0], RGBA, Operations::clear([0.0; 4]))
    };
    let (depth, stencil) = (Some(Operations::clear(1.0)), Some(Operations::clear(0)));
    let tests = DepthStencilAttachment { view: image(depths, 0, 0), depth, stencil };
    let indices = index_buffer(rig, &[0, 1, 2, 0]);
    run(rig, pass([color], Some(tests)), |encoder| {
        encoder.set_viewport([0.3, 0.3, 3.4, 3.4], [0.0, 1.0])?;
        encoder.set_scissor_rect([1, 1, 2, 2])?;
        triangle(encoder, &flat, &[])?;
        encoder.set_index_buffer(&indices, IndexFormat::Uint16, 0, None)?;
        unsafe { encoder.draw_indexed(3, 1, 0, 0, 0) }?;
        [encoded, floats]
            .into_iter()
            .try_for_each(|each| triangle(encoder, &sampling, &[image(each, 0, 1).into()]))
    })
    .unwrap();

    let (drawn, layer) = if samples > 1 { (resolved, 1) } else { (colors, 0) };
    let from = TexelCopyTexture { texture: drawn, mip: 0, origin: [0, 0, layer] };
    let to = TexelCopyTexture { texture: encoded, ..from };
    unsafe {
        rig.device.copy_color(rig.gl, &ColorCopy::new(from, to, [4, 4, 1]).unwrap()).unwrap();
        rig.device.trim(rig.gl);
    }
    spy::with(|spy| {
        let calls = spy.beyond_core.as_ref().unwrap();
        let distinct = std::collections::BTreeSet::from_iter(calls.iter().map(String::as_str));
        assert!(
            calls.is_empty(),
            "these called beyond core ES 3.0:\n{}",
            Vec::from_iter(distinct).join("\n")
        );
    });
    assert_eq!(read(rig, encoded, 0, layer)[5], [255, 255, 255, 0]);
}

#[test]
fn a_portable_device_calls_nothing_beyond_core_es_3_0() {
    let context = harness::Context::open();
    let (gl, platform) = spy::load(&context, |spy| spy.beyond_core = Some(Vec::new()));
    let descriptor = DeviceDescriptor { portable: true, ..Default::default() };
    let device = unsafe { Device::new(&gl, &platform, descriptor) }.unwrap();
    use_everything(&mut Rig { gl: &gl, device, context: &context, portable: true });
}
