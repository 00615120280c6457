//! Fills and inspects depth and stencil by drawing, so with no depth/stencil copy.

use wgpu::{CompareFunction, LoadOp, StoreOp, TextureFormat, TextureUsages};

use crate::gpu::Gpu;

/// The depth that a draw with `seed` gives a pixel. `ramp.wgsl` has the same function.
pub fn ramp(seed: u32, x: u32, y: u32) -> f32 {
    f32::from(u16::try_from(seed * (1 + x * 7 + y * 13) % 509).unwrap()) / 1024.0
}

/// One layer of one mip.
#[derive(Clone, Copy)]
pub struct Image<'a> {
    pub texture: &'a wgpu::Texture,
    pub mip: u32,
    pub layer: u32,
}

/// The pipelines for one depth/stencil format. Each adds the blend constant where it passes.
pub struct Draws<'a> {
    pub gpu: &'a Gpu,
    pub format: TextureFormat,
    pub samples: u32,
    write_depth: wgpu::RenderPipeline,
    depth_equals: wgpu::RenderPipeline,
    stencil_bits: [wgpu::RenderPipeline; 8],
}

impl<'a> Draws<'a> {
    pub fn new(gpu: &'a Gpu, format: TextureFormat) -> Self {
        Self::multisampled(gpu, format, 1)
    }

    pub fn multisampled(gpu: &'a Gpu, format: TextureFormat, samples: u32) -> Self {
        let module = &gpu.device.create_shader_module(wgpu::include_wgsl!("ramp.wgsl"));
        let create = |writes, compare, mask| {
            pipeline(gpu, module, (format, samples), (writes, compare), mask)
        };
        Self {
            gpu,
            format,
            samples,
            write_depth: create(true, CompareFunction::Always, 0),
            depth_equals: create(false, CompareFunction::Equal, 0),
            stencil_bits: std::array::from_fn(|bit| {
                create(false, CompareFunction::Always, 1 << bit)
            }),
        }
    }

    /// Sets the depth to the ramp of `seed`, and clears the stencil to `stencil`.
    pub fn fill(&self, image: Image<'_>, seed: u32, stencil: u8) {
        self.pass(image, LoadOp::Clear(stencil.into()), StoreOp::Store, |pass| {
            pass.set_pipeline(&self.write_depth);
            pass.set_blend_constant(wgpu::Color::WHITE);
            pass.draw(0..3, seed..seed + 1);
        });
    }

    /// Ends a pass with `StoreOp::Discard`, after which WebGPU says that the image holds zeros.
    pub fn discard(&self, image: Image<'_>) {
        self.pass(image, LoadOp::Load, StoreOp::Discard, |_| {});
    }

    /// Whether the depth test finds the ramp of `seed` at every pixel.
    pub fn has_depth(&self, image: Image<'_>, seed: u32) -> bool {
        let colour = self.pass(image, LoadOp::Load, StoreOp::Store, |pass| {
            pass.set_pipeline(&self.depth_equals);
            pass.set_blend_constant(wgpu::Color::WHITE);
            pass.draw(0..3, seed..seed + 1);
        });
        self.reds(&colour).iter().all(|&red| red == 0xFF)
    }

    /// The stencil, as the stencil test sees it: one draw for each bit adds that bit's value.
    pub fn stencil(&self, image: Image<'_>) -> Vec<u8> {
        self.reds(&self.pass(image, LoadOp::Load, StoreOp::Store, |pass| {
            pass.set_stencil_reference(0xFF);
            for (bit, pipeline) in self.stencil_bits.iter().enumerate() {
                let r = f64::from(1 << bit) / 255.0;
                pass.set_pipeline(pipeline);
                pass.set_blend_constant(wgpu::Color { r, ..wgpu::Color::BLACK });
                pass.draw(0..3, 0..1);
            }
        }))
    }

    fn reds(&self, colour: &wgpu::Texture) -> Vec<u8> {
        let (image, usage) = (colour.as_image_copy(), wgpu::BufferUsages::MAP_READ);
        self.gpu.read(image, colour.size(), usage).into_iter().step_by(4).collect()
    }

    /// Runs a pass on `image` and on a new colour texture, which it returns.
    fn pass(
        &self,
        Image { texture, mip, layer }: Image<'_>,
        load_stencil: LoadOp<u32>,
        store: StoreOp,
        record: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) -> wgpu::Texture {
        let flat = wgpu::TextureViewDimension::D2;
        let size = texture.size().mip_level_size(mip, texture.dimension());
        let size = [size.width, size.height, 1];
        let colour = self.gpu.texture(COLOUR, size, 1, flat);
        let resolved = &colour.create_view(&Default::default());
        let multisampled = (self.samples > 1).then(|| {
            let texture = self.gpu.multisampled(COLOUR, size, self.samples, TextureUsages::empty());
            texture.create_view(&Default::default())
        });
        let view = &texture.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(flat),
            usage: Some(wgpu::TextureUsages::RENDER_ATTACHMENT),
            base_mip_level: mip,
            mip_level_count: Some(1),
            base_array_layer: layer,
            array_layer_count: Some(1),
            ..Default::default()
        });
        let depth_ops = wgpu::Operations { load: LoadOp::Load, store };
        let stencil_ops = wgpu::Operations { load: load_stencil, store };
        self.gpu.submit(|encoder| {
            record(&mut encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                    view: multisampled.as_ref().unwrap_or(resolved),
                    depth_slice: None,
                    resolve_target: multisampled.is_some().then_some(resolved),
                    ops: Default::default(),
                })],
                depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                    view,
                    depth_ops: self.format.has_depth_aspect().then_some(depth_ops),
                    stencil_ops: self.format.has_stencil_aspect().then_some(stencil_ops),
                }),
                ..Default::default()
            }));
        });
        colour
    }
}

const COLOUR: TextureFormat = TextureFormat::Rgba8Unorm;

/// It passes where the stencil bits of `read_mask` equal the reference's. The test of an aspect that
/// the format lacks is left out.
fn pipeline(
    gpu: &Gpu,
    module: &wgpu::ShaderModule,
    (format, count): (TextureFormat, u32),
    (writes_depth, depth_compare): (bool, CompareFunction),
    read_mask: u32,
) -> wgpu::RenderPipeline {
    let face = wgpu::StencilFaceState { compare: CompareFunction::Equal, ..Default::default() };
    let stencil = wgpu::StencilState { front: face, back: face, read_mask, write_mask: 0 };
    let add = wgpu::BlendComponent {
        src_factor: wgpu::BlendFactor::Constant,
        dst_factor: wgpu::BlendFactor::One,
        operation: wgpu::BlendOperation::Add,
    };
    let blend = Some(wgpu::BlendState { color: add, alpha: add });
    let has_depth = format.has_depth_aspect();
    gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format,
            depth_write_enabled: has_depth.then_some(writes_depth),
            depth_compare: has_depth.then_some(depth_compare),
            stencil: if format.has_stencil_aspect() { stencil } else { Default::default() },
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState { count, ..Default::default() },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: Some(if has_depth { "fs" } else { "fs_without_depth" }),
            compilation_options: Default::default(),
            targets: &[Some(wgpu::ColorTargetState { blend, ..COLOUR.into() })],
        }),
        multiview_mask: None,
        cache: None,
    })
}
