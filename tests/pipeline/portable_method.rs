//! The portable method, built from nothing but its public parts and `create_render_pipeline`.

use harness::int;
use harness::pipeline::{Rig, each_device};
use stencilblit::DepthStencilFormat;
use stencilblit::blit::{self, Params, Pipelines, ViewDimension};
use stencilblit::glow::{self, HasContext, PixelUnpackData};
use stencilblit::pipeline::*;

struct Pass<'a> {
    gl: &'a glow::Context,
    encoder: Encoder<'a>,

    params: glow::Buffer,
    /// The target and name of the `r8uint` source, and its sampler.
    source: (u32, glow::Texture, glow::Sampler),
}

impl blit::Pass for Pass<'_> {
    type Pipeline = RenderPipeline;

    fn set_pipeline(&mut self, pipeline: &RenderPipeline) {
        self.encoder.set_pipeline(pipeline);
        let (gl, (target, texture, sampler)) = (self.gl, self.source);
        for slot in pipeline.slots() {
            unsafe {
                if slot.binding.binding == blit::PARAMS_BINDING {
                    gl.bind_buffer_base(glow::UNIFORM_BUFFER, slot.index, Some(self.params));
                } else {
                    assert_eq!(slot.binding.binding, blit::SOURCE_BINDING);
                    gl.active_texture(glow::TEXTURE0 + slot.index);
                    gl.bind_texture(target, Some(texture));
                    gl.bind_sampler(slot.index, Some(sampler));
                }
            }
        }
    }

    fn set_stencil_reference(&mut self, reference: u32) {
        self.encoder.set_stencil_reference(reference);
    }

    fn set_scissor_rect(&mut self, x: u32, y: u32, width: u32, height: u32) {
        unsafe {
            self.gl.enable(glow::SCISSOR_TEST);
            self.gl.scissor(int(x), int(y), int(width), int(height));
        }
    }

    fn draw(&mut self, vertices: u32, instances: u32, first_vertex: u32, first_instance: u32) {
        unsafe { self.encoder.draw(vertices, instances, first_vertex, first_instance) }.unwrap();
    }
}

fn build(rig: &mut Rig<'_>, dimension: ViewDimension) -> Pipelines<RenderPipeline> {
    let module = &ShaderModule::new(blit::shader_source(dimension), Features::empty()).unwrap();
    let stage = |name| ProgrammableStage { entry_point: Some(name), ..module.into() };
    Pipelines::build(|each| {
        let descriptor = RenderPipelineDescriptor {
            fragment: Some(FragmentState::new(stage(each.entry_point), &[])),
            depth_stencil: Some(each.depth_stencil(DepthStencilFormat::Depth24PlusStencil8)),
            ..RenderPipelineDescriptor::new(VertexState::new(stage(blit::VERTEX_ENTRY_POINT), &[]))
        };
        unsafe { rig.device.create_render_pipeline(rig.gl, &descriptor) }
    })
    .unwrap()
}

/// 16x16 layers, of which the last holds every byte in order.
fn source(gl: &glow::Context, layers: u32) -> (u32, glow::Texture, glow::Sampler) {
    let mut bytes = vec![0x33; 256 * (layers as usize - 1)];
    bytes.extend(0..=255);
    let (data, internal) = (PixelUnpackData::Slice(Some(&bytes)), int(glow::R8UI));
    let (format, ty) = (glow::RED_INTEGER, glow::UNSIGNED_BYTE);
    let target = if layers == 1 { glow::TEXTURE_2D } else { glow::TEXTURE_2D_ARRAY };
    unsafe {
        let texture = gl.create_texture().unwrap();
        gl.bind_texture(target, Some(texture));
        match layers {
            1 => gl.tex_image_2d(target, 0, internal, 16, 16, 0, format, ty, data),
            _ => gl.tex_image_3d(target, 0, internal, 16, 16, int(layers), 0, format, ty, data),
        }
        (target, texture, harness::pipeline::canvas::sampler(gl, glow::NEAREST, None))
    }
}

#[test]
fn nine_pipelines_write_all_256_values() {
    let origin @ [left, top] = [3, 1];
    let texel = |index: u32| {
        let (x, y) = ((index % 20).wrapping_sub(left), (index / 20).wrapping_sub(top));
        if x < 16 && y < 16 { (y * 16 + x).try_into().unwrap() } else { 0xC5 }
    };
    each_device(|rig| {
        for layers in [1, 3] {
            let pipelines = &build(rig, ViewDimension::for_layers(layers));
            let (gl, canvas) = (rig.gl, rig.canvas(20));
            canvas.set_stencil(&[0xC5; 400]);
            let params = harness::buffer(gl, &Params { origin, layer: layers - 1 }.to_bytes());
            unsafe {
                gl.draw_buffers(&[glow::NONE]);
                let encoder = rig.device.begin(gl).unwrap();
                let mut pass = Pass { gl, encoder, params, source: source(gl, layers) };

                blit::record_layer(&mut pass, pipelines, origin, [16, 16]);
                pass.encoder.finish();
            }
            assert_eq!(canvas.stencil(), (0..400).map(texel).collect::<Vec<u8>>());
        }
    });
}
