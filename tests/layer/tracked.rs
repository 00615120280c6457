//! A texture of the layer, with the model of what it should hold.

use harness::{Model, Span, Via, noise};
use layer::webgpu::{DepthStencilAttachment, Device, RenderPass, Texture, TextureDescriptor};
use stencilblit::pipeline::*;
use stencilblit::{
    Aspect, CompareFunction, DepthStencilFormat as Format, DepthStencilState, Place,
};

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
        let mut model = Model::random(texture.description(), 0);
        model.depth.iter_mut().for_each(|mip| mip.fill(0));
        model.stencil.iter_mut().for_each(|mip| mip.fill(0));
        Self { texture, model }
    }

    /// With noise wherever WebGPU can write it, and a ramp of depth elsewhere.
    pub fn filled(device: &mut Device, descriptor: TextureDescriptor) -> Self {
        let (mut tracked, format) = (Self::new(device, descriptor), descriptor.format);
        let description = *tracked.texture.description();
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
        let description = self.texture.description();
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
        let canvas = device.create_canvas([width, height]).unwrap();
        let ramp = device.create_buffer(bytemuck::cast_slice(&[start, scale, 0, 0])).unwrap();
        let attachment = DepthStencilAttachment { image, ..(&self.texture).into() };
        let mut pass = RenderPass::begin(Some((&canvas, [0.0; 4])), attachment).unwrap();
        pass.set_pipeline(&pipeline.unwrap()).unwrap();
        pass.set_uniform_buffer(Binding { group: 0, binding: 0 }, &ramp);
        pass.draw(0..3).unwrap();
        let mut encoder = device.create_command_encoder();
        encoder.end_render_pass(pass);
        device.queue().submit([encoder.finish()]).unwrap();
        device.queue().read_canvas(&canvas).unwrap().iter().all(|&byte| byte == 0xFF)
    }

    /// Writes noise from a source with `spare` bytes more than it needs.
    pub fn write(&mut self, device: &mut Device, span: &Span, via: Via, spare: usize) {
        let data = noise(seed(), span.size(self.texture.description()) + spare);
        let to = (&self.texture, span.place);
        if via == Via::Bytes {
            device.queue().write_texture(to, (&data, span.layout), span.extent).unwrap();
        } else {
            let (buffer, mut encoder) =
                (device.create_buffer(&data).unwrap(), device.create_command_encoder());
            encoder.copy_buffer_to_texture((&buffer, span.layout), to, span.extent).unwrap();
            device.queue().submit([encoder.finish()]).unwrap();
        }
        self.model.write(span, &data);
    }

    /// Reads into a buffer of noise, and checks the texels and the padding.
    pub fn read(&self, device: &mut Device, span: &Span, spare: usize) {
        let mut expected = noise(seed(), span.size(self.texture.description()) + spare);
        let (buffer, mut encoder) =
            (device.create_buffer(&expected).unwrap(), device.create_command_encoder());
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
        assert!(right, "{span:?} of {:?}", self.texture.description());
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
        let description = self.texture.description();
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
