//! What a render pass loads into a tiled GPU's memory, and what it stores.

use harness::pipeline::{PAINT_WHITE, Rig, covering, each_device};
use serde_json::json;
use stencilblit::DepthStencilFormat;
use stencilblit::pipeline::*;

use crate::events::{self, Events};

const TESTS: usize = 1 | 2;
const COLOUR: usize = 4;

fn image(rig: &Rig<'_>, format: impl Into<TextureFormat>, samples: u32) -> TextureView {
    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
    let texture =
        TextureDescriptor { samples, ..TextureDescriptor::new(format, [1024, 1024, 1], usage) };
    unsafe { rig.device.create_texture(rig.gl, &texture) }
        .unwrap()
        .view(&Default::default())
        .unwrap()
}

/// Clears or loads every attachment, and discards or stores the depth and the stencil. Four samples
/// are resolved. The shader may read a texture through a view of another dimension.
fn run(rig: &mut Rig<'_>, fragment: &str, samples: u32, clears: bool, store: StoreOp) -> Events {
    fn operations<T>(clear: Option<T>, store: StoreOp) -> Operations<T> {
        Operations { load: clear.map_or(LoadOp::Load, LoadOp::Clear), store }
    }
    let face = json!({ "passOp": "invert" });
    let state = json!({
        "format": "depth24plus-stencil8", "depthWriteEnabled": true, "depthCompare": "less",
        "stencilFront": face, "stencilBack": face,
    });
    let members = json!({ "depthStencil": state, "multisample": { "count": samples } });
    let (gl, pipeline) = (rig.gl, rig.create(&covering(fragment), members));
    let [colours, other] = [samples, 1].map(|each| image(rig, ColorFormat::Rgba8Unorm, each));
    let group = pipeline.bind_group_layout(0).map(|layout| {
        let array = TextureViewDescriptor {
            dimension: Some(TextureViewDimension::D2Array),
            ..Default::default()
        };
        BindGroup::new(&layout, &[BindGroupEntry::new(0, other.texture().view(&array).unwrap())])
            .unwrap()
    });
    let descriptor = RenderPassDescriptor {
        color_attachments: vec![Some(ColorAttachment {
            resolve_target: (samples > 1).then_some(other),
            ..ColorAttachment::new(colours, operations(clears.then_some([0.0; 4]), StoreOp::Store))
        })],
        depth_stencil_attachment: Some(DepthStencilAttachment {
            view: image(rig, DepthStencilFormat::Depth24PlusStencil8, samples),
            depth: Some(operations(clears.then_some(1.0), store)),
            stencil: Some(operations(clears.then_some(0), store)),
        }),
    };
    let pass = RenderPass::new(descriptor, &Limits::default()).unwrap();
    let mut draw = || unsafe {
        let mut encoder = rig.device.begin_render_pass(gl, &pass).unwrap();
        encoder.set_pipeline(&pipeline).unwrap();
        encoder.set_bind_group(0, group.as_ref(), &[]).unwrap();
        encoder.draw(3, 1, 0, 0).unwrap();
        encoder.end().unwrap();
    };
    // A driver loads nothing from a texture that has never been written.
    draw();
    events::during(gl, draw)
}

#[test]
fn on_a_phone_a_cleared_attachment_is_not_loaded_and_a_discarded_one_is_not_stored() {
    each_device(|rig| {
        for (samples, clears, store, expected) in [
            (1, false, StoreOp::Store, (COLOUR | TESTS, COLOUR | TESTS)),
            (1, true, StoreOp::Store, (0, COLOUR | TESTS)),
            (1, true, StoreOp::Discard, (0, COLOUR)),
            (4, true, StoreOp::Discard, (0, COLOUR)),
        ] {
            let events = run(rig, PAINT_WHITE, samples, clears, store);
            assert_eq!((events.passes[0].loads, events.passes[0].stores), expected, "{events:?}");
            // A resolve may be a pass of its own.
            assert!(events.passes.len() <= if samples == 1 { 1 } else { 2 }, "{events:?}");
            assert_eq!(events.stalls + events.cpu_transfers, 0);
        }
    });
}

#[test]
fn on_a_phone_a_view_of_another_shape_neither_splits_its_pass_nor_stalls() {
    let fragment = "@group(0) @binding(0) var t: texture_2d_array<f32>;
        @fragment fn fs() -> @location(0) vec4f { return textureLoad(t, vec2(0), 0, 0); }";
    each_device(|rig| {
        let events = run(rig, fragment, 1, true, StoreOp::Discard);
        let drawn = events.passes.last().unwrap();
        assert_eq!((drawn.loads, drawn.stores), (0, COLOUR), "{events:?}");
        // Only `portable` needs a copy.
        assert_eq!(events.passes.len(), 1 + usize::from(rig.portable), "{events:?}");
        assert_eq!(events.stalls + events.cpu_transfers, 0);
    });
}
