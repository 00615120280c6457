//! Draws a scene through the crate's public API, with default options.

use std::ops::Range;

use stencilblit::glow::{self, HasContext, PixelPackData};
use stencilblit::pipeline::*;
use stencilblit::{CompareFunction, DepthStencilFormat, DepthStencilState};

use super::{CORNERS, INDICES, Pass, Pipeline, QUAD_SIZE, Scene, WGSL};
use crate::{Context, int};

const DEPTH: DepthStencilFormat = DepthStencilFormat::Depth24Plus;

const GROUPS: [&[BindGroupLayoutEntry]; 2] = {
    const fn entry(binding: u32, resource: BindingType) -> BindGroupLayoutEntry {
        let visibility = ShaderStages::VERTEX.union(ShaderStages::FRAGMENT);
        BindGroupLayoutEntry { binding, visibility, resource }
    }
    [
        &[entry(
            0,
            BindingType::Buffer {
                ty: BufferBindingType::Uniform,
                has_dynamic_offset: true,
                min_binding_size: QUAD_SIZE,
            },
        )],
        &[entry(0, BindingType::TEXTURE), entry(1, BindingType::SAMPLER)],
    ]
};

/// A scene's objects, which last as long as their context.
pub struct Player<'a> {
    pub device: Device,
    pub textures: Vec<HostTexture>,
    gl: &'a glow::Context,
    scene: &'a Scene,
    views: Vec<TextureView>,
    pipelines: Vec<RenderPipeline>,
    quads: BindGroup,
    /// For each view that a draw reads.
    sources: Vec<Option<BindGroup>>,
    corners: HostBuffer,
    indices: HostBuffer,
}

impl<'a> Player<'a> {
    pub fn new(context: &'a Context, scene: &'a Scene, restore_state: bool) -> Self {
        let gl = context.gl();
        let options = stencilblit::Options { restore_state, ..Default::default() };
        let mut device =
            unsafe { Device::with_options(gl, context.platform(), Default::default(), options) }
                .unwrap();
        let textures = scene.images.iter().map(|image| {
            let format: TextureFormat =
                if image.is_depth { DEPTH.into() } else { colour(false).into() };
            let usage = match image.is_depth || image.samples > 1 {
                true => TextureUsages::RENDER_ATTACHMENT,
                false => TextureUsages::all() - TextureUsages::STORAGE_BINDING,
            };
            let descriptor = TextureDescriptor {
                mips: image.mips,
                samples: image.samples,
                view_format: image.has_srgb_view.then_some(colour(true)),
                ..TextureDescriptor::new(format, [image.side, image.side, image.layers], usage)
            };
            unsafe { device.create_texture(gl, &descriptor) }.unwrap()
        });
        let textures: Vec<_> = textures.collect();
        let views = scene.views.iter().map(|view| {
            let format = view.is_srgb.then_some(colour(true).into());
            let descriptor = TextureViewDescriptor::image(view.mip, view.layer);
            textures[view.image].view(&TextureViewDescriptor { format, ..descriptor }).unwrap()
        });
        let views: Vec<_> = views.collect();

        let module = ShaderModule::new(WGSL, Features::empty()).unwrap();
        let pipelines = scene.pipelines.iter().map(|each| pipeline(gl, &mut device, &module, each));
        let pipelines: Vec<_> = pipelines.collect();
        let layouts = [0, 1].map(|index| pipelines[0].bind_group_layout(index).unwrap());

        let buffer = |target, bytes: &[u8], usage| {
            let raw = unsafe { gl.create_buffer() }.unwrap();
            unsafe {
                gl.bind_buffer(target, Some(raw));
                gl.buffer_data_u8_slice(target, bytes, glow::STATIC_DRAW);
                gl.bind_buffer(target, None);
            }
            HostBuffer::new(raw, bytes.len() as u64, usage)
        };
        let uniforms = bytemuck::cast_slice(scene.quads.as_flattened());
        let uniforms = buffer(glow::UNIFORM_BUFFER, uniforms, BufferUsages::UNIFORM);
        let quad = BindingResource::Buffer { buffer: uniforms, offset: 0, size: QUAD_SIZE };
        let sampler = unsafe { device.create_sampler(gl, &Default::default()) }.unwrap();
        let sources = views.iter().enumerate().map(|(index, view)| {
            let entries = [BindGroupEntry::new(0, view.clone()), BindGroupEntry::new(1, sampler)];
            scene.is_source(index).then(|| BindGroup::new(&layouts[1], &entries).unwrap())
        });
        Self {
            quads: BindGroup::new(&layouts[0], &[BindGroupEntry::new(0, quad)]).unwrap(),
            sources: sources.collect(),
            corners: buffer(
                glow::ARRAY_BUFFER,
                bytemuck::cast_slice(&CORNERS),
                BufferUsages::VERTEX,
            ),
            indices: buffer(
                glow::ELEMENT_ARRAY_BUFFER,
                bytemuck::cast_slice(&INDICES),
                BufferUsages::INDEX,
            ),
            device,
            textures,
            gl,
            scene,
            views,
            pipelines,
        }
    }

    /// Describes and validates each pass anew, as a WebGPU layer must.
    pub fn play(&mut self, passes: Range<usize>) {
        for pass in &self.scene.passes[passes] {
            self.play_pass(pass).unwrap();
        }
    }

    fn play_pass(&mut self, pass: &Pass) -> Result<(), DrawError> {
        let view = |index: usize| self.views[index].clone();
        let store = if pass.resolve.is_some() { StoreOp::Discard } else { StoreOp::Store };
        let colour = ColorAttachment {
            resolve_target: pass.resolve.map(view),
            ..ColorAttachment::new(
                view(pass.colour),
                Operations { load: LoadOp::Clear(pass.clear), store },
            )
        };
        let depth = Some(Operations { load: LoadOp::Clear(1.0), store: StoreOp::Discard });
        let descriptor = RenderPassDescriptor {
            color_attachments: vec![Some(colour)],
            depth_stencil_attachment: pass.depth.map(view).map(|view| DepthStencilAttachment {
                view,
                depth,
                stencil: None,
            }),
        };
        let described = RenderPass::new(descriptor, &Limits::default())?;
        let mut encoder = unsafe { self.device.begin_render_pass(self.gl, &described) }?;
        encoder.set_vertex_buffer(0, &self.corners, 0, None)?;
        encoder.set_index_buffer(&self.indices, IndexFormat::Uint16, 0, None)?;
        for (draw, [has_new_pipeline, has_new_source]) in pass.changes() {
            if has_new_pipeline {
                encoder.set_pipeline(&self.pipelines[draw.pipeline])?;
            }
            if has_new_source {
                encoder.set_bind_group(1, self.sources[draw.source].as_ref(), &[])?;
            }
            encoder.set_bind_group(0, &self.quads, &[draw.offset])?;
            unsafe { encoder.draw_indexed(6, 1, 0, 0, 0) }?;
        }
        unsafe { encoder.end() }
    }

    /// Plays the passes after the frame, and returns the texels of the last image.
    pub fn picture(&mut self) -> Vec<u8> {
        self.play(self.scene.frame.end..self.scene.passes.len());
        let (gl, view) = (self.gl, self.views.last().unwrap());
        let side = view.texture().descriptor.size[0];
        let mut texels = vec![0; (4 * side * side) as usize];
        unsafe {
            let framebuffer = gl.create_framebuffer().unwrap();
            gl.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(framebuffer));
            view.attach(gl, glow::READ_FRAMEBUFFER, 0);
            // Without the restore, a copy leaves its own.
            gl.bind_buffer(glow::PIXEL_PACK_BUFFER, None);
            gl.pixel_store_i32(glow::PACK_ROW_LENGTH, 0);
            let data = PixelPackData::Slice(Some(&mut texels));
            gl.read_pixels(0, 0, int(side), int(side), glow::RGBA, glow::UNSIGNED_BYTE, data);
            gl.delete_framebuffer(framebuffer);
            assert_eq!(gl.get_error(), glow::NO_ERROR);
        }
        texels
    }
}

fn colour(is_srgb: bool) -> ColorFormat {
    if is_srgb { ColorFormat::Rgba8UnormSrgb } else { ColorFormat::Rgba8Unorm }
}

fn pipeline(
    gl: &glow::Context,
    device: &mut Device,
    module: &ShaderModule,
    &Pipeline { fragment, blends, tests_depth, samples, is_srgb }: &Pipeline,
) -> RenderPipeline {
    let attributes =
        &[VertexAttribute { format: VertexFormat::Float32x2, offset: 0, shader_location: 0 }];
    let buffers = [Some(VertexBufferLayout { array_stride: 8, attributes, ..Default::default() })];
    let over = BlendComponent { dst_factor: BlendFactor::OneMinusSrcAlpha, ..Default::default() };
    let blend = blends.then_some(BlendState { color: over, alpha: over });
    let targets = [Some(ColorTargetState { blend, ..ColorTargetState::new(colour(is_srgb)) })];
    let fragment = ProgrammableStage { entry_point: Some(fragment), ..module.into() };
    let descriptor = RenderPipelineDescriptor {
        layout: Layout::Explicit(&GROUPS),
        fragment: Some(FragmentState::new(fragment, &targets)),
        depth_stencil: tests_depth.then(|| DepthStencilState {
            depth_write_enabled: Some(!blends),
            depth_compare: Some(CompareFunction::Less),
            ..DepthStencilState::new(DEPTH)
        }),
        multisample: MultisampleState { count: samples, ..Default::default() },
        ..RenderPipelineDescriptor::new(VertexState::new(module, &buffers))
    };
    unsafe { device.create_render_pipeline(gl, &descriptor) }.unwrap()
}
