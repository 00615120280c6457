//! A texture of the layer, with the model of what it should hold.

use harness::{Model, Span, Via, noise};
use layer::webgpu::{ColorAttachment, DepthStencilAttachment, Device, Resource, Texture};
use stencilblit::pipeline::*;
use stencilblit::{
    Aspect, CompareFunction, DepthStencilFormat as Format, DepthStencilState, Place,
};

use crate::{buffer, canvas};

/// Gives each texel of an image the depth `(start + x * 7 + y * 13) % 1024 / 1024`, scaled.
const RAMP: &str = "
struct Ramp { start: u32, scale: u32 }
@group(0) @binding(0) var<uniform> ramp: Ramp;

@vertex fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(select(-1.0, 3.0, index == 1u), select(-1.0, 3.0, index == 2u), 0.0, 1.0);
}
struct Output { @location(0) colour: vec4f, @builtin(frag_depth) depth: f32 }
@fragment fn fs(@builtin(position) at: vec4f) -> Output {
    let step = (ramp.start + u32(at.x) * 7u + u32(at.y) * 13u) % 1024u;
    return Output(vec4f(1.0), f32(step * ramp.scale) / 1024.0);
}";

pub struct Tracked {
    pub texture: Texture,
    /// Depth that cannot be written is kept as the ramp's, for `depth24plus` too.
    pub model: Model,
}

fn seed() -> u64 {
    thread_local!(static SEED: std::cell::Cell<u64> = const { std::cell::Cell::new(0) });
    SEED.replace(SEED.get() + 1)
}

impl Tracked {
    pub fn new(device: &mut Device, descriptor: TextureDescriptor) -> Self {
        let texture = device.create_texture(descriptor).unwrap();
        let mut model = Model::random(&texture.description().unwrap(), 0);
        model.depth.iter_mut().for_each(|mip| mip.fill(0));
        model.stencil.iter_mut().for_each(|mip| mip.fill(0));
        Self { texture, model }
    }

    fn description(&self) -> stencilblit::TextureDescription {
        self.texture.description().unwrap()
    }

    /// With noise wherever WebGPU can write it, and a ramp of depth elsewhere.
    pub fn filled(device: &mut Device, descriptor: TextureDescriptor) -> Self {
        let mut tracked = Self::new(device, descriptor);
        let description = tracked.description();
        let format = description.format;
        for mip in 0..description.mips {
            if format.has_stencil() {
                tracked.write(
                    device,
                    &Span::whole(&description, Aspect::Stencil, mip),
                    Via::Bytes,
                    0,
                );
            }
            if format == Format::Depth16Unorm {
                tracked.write(
                    device,
                    &Span::whole(&description, Aspect::Depth, mip),
                    Via::Bytes,
                    0,
                );
            } else if format.has_depth() {
                let [width, height, layers] = description.mip_size(mip);
                let mut depth = Vec::new();
                for layer in 0..layers {
                    let start = u32::try_from(seed() % 1023).unwrap() + 1;
                    tracked.draw_ramp(device, [mip, layer], [start, 1], CompareFunction::Always);
                    let steps =
                        (0..height).flat_map(|y| (0..width).map(move |x| start + x * 7 + y * 13));
                    depth.extend(steps.map(|step| ((step % 1024) as f32 / 1024.0).to_bits()));
                }
                tracked.model.depth[mip as usize] = depth;
            }
        }
        tracked
    }

    /// Says whether the draw passed its depth test everywhere.
    fn draw_ramp(
        &self,
        device: &mut Device,
        image: [u32; 2],
        [start, scale]: [u32; 2],
        compare: CompareFunction,
    ) -> bool {
        let description = &self.description();
        let module = ShaderModule::new(RAMP, Features::empty()).unwrap();
        let targets = [Some(ColorTargetState::new(ColorFormat::Rgba8Unorm))];
        let pipeline = device.create_render_pipeline(&RenderPipelineDescriptor {
            fragment: Some(FragmentState::new(&module, &targets)),
            depth_stencil: Some(DepthStencilState {
                depth_write_enabled: Some(compare == CompareFunction::Always),
                depth_compare: Some(compare),
                ..DepthStencilState::new(description.format)
            }),
            ..RenderPipelineDescriptor::new(VertexState::new(&module, &[]))
        });
        let [width, height, _] = description.mip_size(image[0]);
        let (pipeline, canvas) = (pipeline.unwrap(), canvas(device, [width, height]));
        let ramp = buffer(device, bytemuck::cast_slice(&[start, scale]));
        let layout = pipeline.bind_group_layout(0).unwrap();
        let group = device.create_bind_group(&layout, &[(0, Resource::Buffer(&ramp))]).unwrap();
        let view =
            self.texture.create_view(TextureViewDescriptor::image(image[0], image[1])).unwrap();
        let depth = DepthStencilAttachment { view, depth: Some(Operations::LOAD), stencil: None };
        let mut encoder = device.create_command_encoder();
        let colours = [Some(ColorAttachment::cleared(canvas.clone(), [0.0; 4]))];
        let mut pass = encoder.begin_render_pass(&colours, Some(depth));
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
        pass.end().unwrap();
        device.queue().submit([encoder.finish()]).unwrap();
        device.queue().present(&canvas).unwrap().iter().all(|&byte| byte == 0xFF)
    }

    /// Writes noise from a source with `spare` bytes more than it needs.
    pub fn write(&mut self, device: &mut Device, span: &Span, via: Via, spare: usize) {
        let data = noise(seed(), span.size(&self.description()) + spare);
        let to = (&self.texture, span.place);
        if via == Via::Bytes {
            device.queue().write_texture(to, (&data, span.layout), span.extent).unwrap();
        } else {
            let (buffer, mut encoder) = (buffer(device, &data), device.create_command_encoder());
            encoder.copy_buffer_to_texture((&buffer, span.layout), to, span.extent).unwrap();
            device.queue().submit([encoder.finish()]).unwrap();
        }
        self.model.write(span, &data);
    }

    /// Reads into a buffer of noise, and checks the texels and the padding.
    pub fn read(&self, device: &mut Device, span: &Span, spare: usize) {
        let mut expected = noise(seed(), span.size(&self.description()) + spare);
        let (buffer, mut encoder) = (buffer(device, &expected), device.create_command_encoder());
        encoder
            .copy_texture_to_buffer(
                (&self.texture, span.place),
                (&buffer, span.layout),
                span.extent,
            )
            .unwrap();
        device.queue().submit([encoder.finish()]).unwrap();
        self.model.read(span, &mut expected);
        let right = device.queue().map(&buffer, |seen| seen == expected).unwrap();
        assert!(right, "{span:?} of {:?}", self.description());
    }

    pub fn copy(
        &mut self,
        device: &mut Device,
        to: Place,
        (source, from): (&Self, Place),
        extent: [u32; 3],
    ) {
        let mut encoder = device.create_command_encoder();
        encoder
            .copy_texture_to_texture((&source.texture, from), (&self.texture, to), extent)
            .unwrap();
        device.queue().submit([encoder.finish()]).unwrap();
        self.model.copy(to, &source.model, from, extent);
    }

    /// Checks every aspect, mip and layer. `depth24plus` cannot be read, so it is depth-tested.
    pub fn verify(&self, device: &mut Device) {
        let description = &self.description();
        let format = description.format;
        for mip in 0..description.mips {
            let whole = |aspect| Span::whole(description, aspect, mip).padded(256, [0, 0]);
            if format.has_stencil() {
                self.read(device, &whole(Aspect::Stencil), 0);
            }
            if matches!(format, Format::Depth24Plus | Format::Depth24PlusStencil8) {
                let [width, height, _] = description.mip_size(mip);
                for (layer, depth) in
                    (0..).zip(self.model.depth[mip as usize].chunks((width * height) as usize))
                {
                    // A ramp never starts at 0, so 0 means a cleared image.
                    let start = (0..1024)
                        .find(|&step| (step as f32 / 1024.0).to_bits() == depth[0])
                        .unwrap();
                    let ramp = [start, u32::from(start > 0)];
                    let equal = self.draw_ramp(device, [mip, layer], ramp, CompareFunction::Equal);
                    assert!(equal, "depth of mip {mip}, layer {layer} of {description:?}");
                }
            } else if format.has_depth() {
                self.read(device, &whole(Aspect::Depth), 0);
            }
        }
    }
}
