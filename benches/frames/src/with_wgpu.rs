//! The twin of the harness's player, on wgpu. Its frames have no sRGB views.

use std::ops::Range;

use harness::frames::{CORNERS, INDICES, Pipeline, QUAD_SIZE, Scene, WGSL};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::web_sys::wasm_bindgen::JsCast;
use wgpu::web_sys::{OffscreenCanvas, WebGl2RenderingContext};
use wgpu::*;

const COLOUR: TextureFormat = TextureFormat::Rgba8Unorm;
const DEPTH: TextureFormat = TextureFormat::Depth24Plus;

pub struct Player<'a> {
    pub gl: WebGl2RenderingContext,
    device: Device,
    queue: Queue,
    scene: &'a Scene,
    views: Vec<TextureView>,
    pipelines: Vec<RenderPipeline>,
    quads: BindGroup,
    sources: Vec<Option<BindGroup>>,
    corners: Buffer,
    indices: Buffer,
}

impl<'a> Player<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        let (gl, device, queue) = open();
        let textures = scene.images.iter().map(|image| {
            let is_read = !image.is_depth && image.samples == 1;
            let reads = TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC;
            device.create_texture(&TextureDescriptor {
                label: None,
                size: Extent3d {
                    width: image.side,
                    height: image.side,
                    depth_or_array_layers: image.layers,
                },
                mip_level_count: image.mips,
                sample_count: image.samples,
                dimension: TextureDimension::D2,
                format: if image.is_depth { DEPTH } else { COLOUR },
                usage: TextureUsages::RENDER_ATTACHMENT
                    | if is_read { reads } else { TextureUsages::empty() },
                view_formats: &[],
                texture_binding_view_dimension: None,
            })
        });
        let textures: Vec<_> = textures.collect();
        let views = scene.views.iter().map(|view| {
            textures[view.image].create_view(&TextureViewDescriptor {
                base_mip_level: view.mip,
                mip_level_count: Some(1),
                ..Default::default()
            })
        });
        let views: Vec<_> = views.collect();

        let (ty, min_binding_size) = (BufferBindingType::Uniform, BufferSize::new(QUAD_SIZE));
        let quad = BindingType::Buffer { ty, has_dynamic_offset: true, min_binding_size };
        let picture = BindingType::Texture {
            sample_type: Default::default(),
            view_dimension: TextureViewDimension::D2,
            multisampled: false,
        };
        let layouts =
            [&[quad][..], &[picture, BindingType::Sampler(SamplerBindingType::Filtering)]].map(
                |types| {
                    let visibility = ShaderStages::VERTEX_FRAGMENT;
                    let entry = |(binding, &ty)| BindGroupLayoutEntry {
                        binding,
                        visibility,
                        ty,
                        count: None,
                    };
                    let entries: &Vec<_> = &(0..).zip(types).map(entry).collect();
                    device.create_bind_group_layout(&BindGroupLayoutDescriptor {
                        label: None,
                        entries,
                    })
                },
            );
        let layout = device.create_pipeline_layout(&PipelineLayoutDescriptor {
            bind_group_layouts: &layouts.each_ref().map(Some),
            ..Default::default()
        });
        let source = ShaderSource::Wgsl(WGSL.into());
        let module = device.create_shader_module(ShaderModuleDescriptor { label: None, source });
        let pipelines =
            scene.pipelines.iter().map(|each| pipeline(&device, &layout, &module, each));

        let buffer = |contents: &[u8], usage| {
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        let group = |layout, resources: &[BindingResource]| {
            let entry = |(binding, resource)| BindGroupEntry { binding, resource };
            let entries: &Vec<_> = &(0..).zip(resources.iter().cloned()).map(entry).collect();
            device.create_bind_group(&BindGroupDescriptor { label: None, layout, entries })
        };
        let uniforms =
            buffer(bytemuck::cast_slice(scene.quads.as_flattened()), BufferUsages::UNIFORM);
        let quad = BufferBinding { buffer: &uniforms, offset: 0, size: min_binding_size };
        let sampler = device.create_sampler(&Default::default());
        let sources = views.iter().enumerate().map(|(index, view)| {
            let resources =
                [BindingResource::TextureView(view), BindingResource::Sampler(&sampler)];
            scene.is_source(index).then(|| group(&layouts[1], &resources))
        });
        Self {
            pipelines: pipelines.collect(),
            quads: group(&layouts[0], &[BindingResource::Buffer(quad)]),
            sources: sources.collect(),
            corners: buffer(bytemuck::cast_slice(&CORNERS), BufferUsages::VERTEX),
            indices: buffer(bytemuck::cast_slice(&INDICES), BufferUsages::INDEX),
            gl,
            device,
            queue,
            scene,
            views,
        }
    }

    /// All in one submit.
    pub fn play(&self, passes: Range<usize>) {
        let mut commands = self.device.create_command_encoder(&Default::default());
        for pass in &self.scene.passes[passes] {
            let [r, g, b, a] = pass.clear;
            let store = if pass.resolve.is_some() { StoreOp::Discard } else { StoreOp::Store };
            let mut encoder = commands.begin_render_pass(&RenderPassDescriptor {
                color_attachments: &[Some(RenderPassColorAttachment {
                    view: &self.views[pass.colour],
                    depth_slice: None,
                    resolve_target: pass.resolve.map(|view| &self.views[view]),
                    ops: Operations { load: LoadOp::Clear(Color { r, g, b, a }), store },
                })],
                depth_stencil_attachment: pass.depth.map(|view| RenderPassDepthStencilAttachment {
                    view: &self.views[view],
                    depth_ops: Some(Operations {
                        load: LoadOp::Clear(1.0),
                        store: StoreOp::Discard,
                    }),
                    stencil_ops: None,
                }),
                ..Default::default()
            });
            encoder.set_vertex_buffer(0, self.corners.slice(..));
            encoder.set_index_buffer(self.indices.slice(..), IndexFormat::Uint16);
            for (draw, [has_new_pipeline, has_new_source]) in pass.changes() {
                if has_new_pipeline {
                    encoder.set_pipeline(&self.pipelines[draw.pipeline]);
                }
                if has_new_source {
                    encoder.set_bind_group(1, self.sources[draw.source].as_ref(), &[]);
                }
                encoder.set_bind_group(0, &self.quads, &[draw.offset]);
                encoder.draw_indexed(0..6, 0, 0..1);
            }
        }
        self.queue.submit([commands.finish()]);
    }

    pub fn picture(&self) -> Vec<u8> {
        self.play(self.scene.frame.end..self.scene.passes.len());
        let texture = self.views.last().unwrap().texture();
        let pitch = 4 * texture.width();
        let buffer = &self.device.create_buffer(&BufferDescriptor {
            label: None,
            size: (pitch * texture.height()).into(),
            usage: BufferUsages::COPY_DST | BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = TexelCopyBufferLayout { bytes_per_row: Some(pitch), ..Default::default() };
        let mut commands = self.device.create_command_encoder(&Default::default());
        commands.copy_texture_to_buffer(
            texture.as_image_copy(),
            TexelCopyBufferInfo { buffer, layout },
            texture.size(),
        );
        self.queue.submit([commands.finish()]);
        buffer.map_async(MapMode::Read, .., Result::unwrap);
        self.device.poll(PollType::wait_indefinitely()).unwrap();
        buffer.get_mapped_range(..).unwrap().to_vec()
    }
}

fn open() -> (WebGl2RenderingContext, Device, Queue) {
    let mut descriptor = InstanceDescriptor::new_without_display_handle();
    (descriptor.backends, descriptor.flags) = (Backends::GL, InstanceFlags::empty());
    // WebGL signals a fence only between tasks, and the benchmark is one task.
    descriptor.backend_options.gl.fence_behavior = GlFenceBehavior::AutoFinish;
    let (instance, canvas) = (Instance::new(descriptor), OffscreenCanvas::new(1, 1).unwrap());
    let surface = instance.create_surface(SurfaceTarget::OffscreenCanvas(canvas.clone())).unwrap();
    let options =
        RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
    let adapter = pollster::block_on(instance.request_adapter(&options)).unwrap();
    let descriptor = DeviceDescriptor { required_limits: adapter.limits(), ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&descriptor)).unwrap();
    // A canvas has one context, so this is wgpu's.
    (canvas.get_context("webgl2").unwrap().unwrap().unchecked_into(), device, queue)
}

fn pipeline(
    device: &Device,
    layout: &PipelineLayout,
    module: &ShaderModule,
    &Pipeline { fragment, blends, tests_depth, samples, .. }: &Pipeline,
) -> RenderPipeline {
    let corners = VertexBufferLayout {
        array_stride: 8,
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x2],
    };
    let blend = blends.then_some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[Some(corners)],
        },
        primitive: Default::default(),
        depth_stencil: tests_depth.then(|| DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(!blends),
            depth_compare: Some(CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: MultisampleState { count: samples, ..Default::default() },
        fragment: Some(FragmentState {
            module,
            entry_point: Some(fragment),
            compilation_options: Default::default(),
            targets: &[Some(ColorTargetState { blend, ..COLOUR.into() })],
        }),
        multiview_mask: None,
        cache: None,
    })
}
