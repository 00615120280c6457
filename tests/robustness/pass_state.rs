//! A device tells its host which state a pass has changed.

use harness::pipeline::json::with_descriptor;
use harness::pipeline::{covering, descriptor};
use serde_json::json;
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::*;
use stencilblit::{Options, State};

use crate::scramble::{Dice, Props, scramble};
use crate::snapshot::{assert_same, take};

const WGSL: &str = "@group(0) @binding(0) var t: texture_2d<f32>;
    @fragment fn fs() -> @location(0) vec4f { return textureLoad(t, vec2(0), 0); }";

/// A pass that reads a layer through a stand-in, which in portable mode goes through a buffer.
fn describe(gl: &glow::Context, device: &mut Device) -> (RenderPass, RenderPipeline, BindGroup) {
    let (translator, usage) =
        (device.translator(), TextureUsages::TEXTURE_BINDING | TextureUsages::RENDER_ATTACHMENT);
    let [source, target] =
        [(ColorFormat::Rgba16Float, 2), (ColorFormat::Rgba8Unorm, 1)].map(|(format, layers)| {
            let texture = unsafe {
                device.create_texture(gl, &TextureDescriptor::new(format, [2, 2, layers], usage))
            };
            texture.unwrap().view(&TextureViewDescriptor::image(0, layers - 1)).unwrap()
        });

    let create = |descriptor: &RenderPipelineDescriptor<'_>| unsafe {
        device.create_render_pipeline(gl, descriptor)
    };
    let pipeline =
        with_descriptor(&covering(WGSL), Features::empty(), &descriptor(json!({})), create)
            .unwrap()
            .unwrap();
    let group =
        BindGroup::new(&pipeline.bind_group_layout(0).unwrap(), &[BindGroupEntry::new(0, source)]);
    let color_attachments = vec![Some(ColorAttachment::new(target, Operations::clear([0.0; 4])))];
    let pass = translator
        .describe_render_pass(RenderPassDescriptor { color_attachments, ..Default::default() });
    (pass.unwrap(), pipeline, group.unwrap())
}

#[test]
fn a_pass_changes_no_group_that_the_device_does_not_report() {
    let context = harness::Context::open();
    let (gl, props) = (context.gl(), Props::new(&context));
    let mut dice = Dice(Some(fastrand::Rng::with_seed(1)));
    for (portable, restore_state) in [(false, true), (true, true), (true, false)] {
        scramble(gl, &props, &mut Dice(None));
        let asked = DeviceDescriptor { portable, features: Features::all(), ..Default::default() };
        let options = Options { restore_state, ..Options::default() };
        let mut device =
            unsafe { Device::with_options(gl, context.platform(), asked, options) }.unwrap();
        let (pass, pipeline, group) = describe(gl, &mut device);
        for _ in 0..8 {
            scramble(gl, &props, &mut dice);
            // A pass's draws are the host's own, so its transform feedback would take them in.
            if unsafe { gl.get_parameter_bool(glow::TRANSFORM_FEEDBACK_ACTIVE) } {
                unsafe { gl.end_transform_feedback() };
            }
            let mut before = take(gl, &props);
            device.take_changed_state();
            unsafe {
                let mut encoder = device.begin_render_pass(gl, &pass).unwrap();
                encoder.set_pipeline(&pipeline).unwrap();
                encoder.set_bind_group(0, &group, &[]).unwrap();
                encoder.draw(3, 1, 0, 0).unwrap();
                encoder.end().unwrap();
            }
            let changed = device.take_changed_state();
            assert_eq!(changed.intersects(State::PACK | State::UNPACK), !restore_state);
            // The snapshot files under no group what only passes change.
            let unfiled = before.values_mut().filter(|(group, _)| group.is_empty());
            unfiled.for_each(|(group, _)| *group = State::FIXED_FUNCTION | State::BINDINGS);
            assert_same(&before, &take(gl, &props), changed);
            assert_eq!(device.take_changed_state(), State::empty());
            assert_eq!(unsafe { gl.get_error() }, glow::NO_ERROR);
        }
        unsafe { device.destroy(gl) };
    }
}
