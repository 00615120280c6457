//! Gives a pass to the device.

use anyhow::Result;
use stencilblit::glow::HasContext;
use stencilblit::pipeline::*;

use super::{Call, Color, Draw, Pass, Shade, Stored};
use crate::model::mesh::Mesh;
use crate::model::texture::Image;
use crate::model::world::World;

/// Where the numbers of an indirect draw follow the shaders' parameters.
const ARGUMENTS: u64 = 64;

/// A draw with the objects that it needs.
struct Prepared<'a> {
    draw: &'a Draw,
    pipeline: RenderPipeline,
    group: BindGroup,
    parameters: HostBuffer,
}

impl Pass {
    /// Returns the draws that were not refused, or `None` if the whole pass was.
    pub(super) fn encode(&self, world: &mut World<'_>) -> Result<Option<Vec<Draw>>> {
        let (gl, abilities, may_be_refused) =
            (world.gl, world.abilities, self.may_be_refused(world));
        let pass = RenderPass::new(self.descriptor(world)?, &Limits::default())?;
        let sampler = unsafe { world.device.create_sampler(gl, &SamplerDescriptor::default()) }?;
        let mut prepared = Vec::new();
        for draw in &self.draws {
            let pipeline = world.pipelines.get((gl, &mut world.device), self, draw);
            if let Some(pipeline) = World::excuse(pipeline, draw.may_be_refused(self, abilities))? {
                prepared.push(Prepared::new(world, draw, pipeline, sampler)?);
            }
        }
        let [vertices, indices] = [
            (world.vertex_buffer, world.mesh.vertex_bytes(), BufferUsages::VERTEX),
            (world.index_buffer, world.mesh.index_bytes(), BufferUsages::INDEX),
        ]
        .map(|(raw, bytes, usage)| HostBuffer::new(raw, bytes.len() as u64, usage));

        let encoder =
            World::excuse(unsafe { world.device.begin_render_pass(gl, &pass) }, may_be_refused)?;
        let accepted = encoder.map(|mut encoder| {
            encoder.set_vertex_buffer(0, &vertices, 0, None)?;
            let mut accepted = Vec::new();
            for each in &prepared {
                let mut draw = each.draw.clone();
                if World::excuse(
                    each.send(&mut encoder, &indices),
                    draw.may_be_refused(self, abilities),
                )?
                .is_none()
                {
                    // Its viewport and scissor have been set all the same.
                    draw.call.count = 0;
                }
                accepted.push(draw);
            }
            if !self.is_dropped {
                World::excuse(unsafe { encoder.end() }, false)?;
            }
            Ok(accepted)
        });
        unsafe {
            gl.delete_sampler(sampler.raw);
            prepared.iter().for_each(|each| gl.delete_buffer(each.parameters.raw));
        }
        accepted.transpose()
    }

    fn descriptor(&self, world: &mut World<'_>) -> Result<RenderPassDescriptor> {
        let mut view = |Image { texture, mip, layer }, format: Option<ColorFormat>| {
            let image = TextureViewDescriptor {
                format: format.map(Into::into),
                ..TextureViewDescriptor::image(mip, layer)
            };
            let volume = TextureViewDescriptor { dimension: None, base_layer: 0, ..image };
            world.held(texture).host.view(if texture.is_3d() { &volume } else { &image })
        };
        let mut descriptor = RenderPassDescriptor::default();
        for color in self.colors {
            let attachment = color.map(|Color { image, format, operations, resolve }| {
                anyhow::Ok(ColorAttachment {
                    depth_slice: image.texture.is_3d().then_some(image.layer),
                    resolve_target: resolve.map(|target| view(target, Some(format))).transpose()?,
                    ..ColorAttachment::new(view(image, Some(format))?, operations)
                })
            });
            descriptor.color_attachments.push(attachment.transpose()?);
        }
        if let Some(tests) = self.tests {
            let (view, depth, stencil) = (view(tests.image, None)?, tests.depth, tests.stencil);
            descriptor.depth_stencil_attachment =
                Some(DepthStencilAttachment { view, depth, stencil });
        }
        Ok(descriptor)
    }
}

impl<'a> Prepared<'a> {
    fn new(
        world: &mut World<'_>,
        draw: &'a Draw,
        pipeline: RenderPipeline,
        sampler: HostSampler,
    ) -> Result<Self> {
        let (mut words, Call { first, count, indices, .. }) = ([0; 21], draw.call);
        if let Shade::Uniform(color) = draw.shade {
            words[..4].copy_from_slice(&color.map(|each| (f32::from(each) / 255.0).to_bits()));
        }
        words[12] = draw.z.to_bits();
        words[16..].copy_from_slice(&[
            count,
            1,
            first,
            indices.map_or(0, |each| each.base_vertex.into()),
            0,
        ]);
        let mut entries = Vec::new();
        if let Shade::Stored(stored) = draw.shade {
            words[4] = stored.index;
            entries.push(BindGroupEntry::new(Stored::BINDING, stored.resource(world)));
        }
        for ((index, source), binding) in draw.sources().iter().enumerate().zip(1..) {
            words[4 + 4 * index..][..4].copy_from_slice(&source.parameters());
            entries.push(BindGroupEntry::new(
                binding,
                world.held(source.texture).host.view(&source.descriptor())?,
            ));
        }
        if draw.sources().iter().enumerate().any(|(index, source)| source.is_sampled(index)) {
            entries.push(BindGroupEntry::new(3, sampler));
        }
        let bytes = words.map(u32::to_le_bytes).concat();
        let usage = BufferUsages::UNIFORM | BufferUsages::INDIRECT;
        let buffer = HostBuffer::new(harness::buffer(world.gl, &bytes), bytes.len() as u64, usage);
        entries.push(BindGroupEntry::new(
            0,
            BindingResource::Buffer { buffer, offset: 0, size: ARGUMENTS },
        ));
        let group = BindGroup::new(&pipeline.bind_group_layout(0).unwrap(), &entries)?;
        Ok(Self { draw, pipeline, group, parameters: buffer })
    }

    fn send(
        &self,
        encoder: &mut RenderPassEncoder<'_>,
        index_buffer: &HostBuffer,
    ) -> Result<(), DrawError> {
        let Draw {
            call: Call { first, count, indices, is_indirect, .. }, viewport, scissor, ..
        } = *self.draw;
        viewport.map_or(Ok(()), |(rectangle, depths)| encoder.set_viewport(rectangle, depths))?;
        scissor.map_or(Ok(()), |rectangle| encoder.set_scissor_rect(rectangle))?;
        encoder.set_pipeline(&self.pipeline)?;
        encoder.set_bind_group(0, &self.group, &[])?;
        encoder.set_stencil_reference(self.draw.stencil_reference.into());
        if let Some(indices) = indices {
            encoder.set_index_buffer(
                index_buffer,
                indices.format,
                Mesh::offset(indices.format, indices.skipped),
                None,
            )?;
        }
        unsafe {
            match (indices, is_indirect) {
                (None, false) => encoder.draw(count, 1, first, 0),
                (None, true) => encoder.draw_indirect(&self.parameters, ARGUMENTS),
                (Some(indices), false) => {
                    encoder.draw_indexed(count, 1, first, indices.base_vertex.into(), 0)
                }
                (Some(_), true) => encoder.draw_indexed_indirect(&self.parameters, ARGUMENTS),
            }
        }
    }
}
