//! The four draw commands. Each checks all that it can before its first GL call.

use std::sync::Arc;

use glow::HasContext;

use super::encoder::{Encoder, check_arguments};
use super::send::Skipped;
use crate::device::emulate::rotation::{Assembly, Indices};
use crate::device::lower::pipeline::Lowered;
use crate::device::lower::vertices::Elements;
use crate::device::{DrawError, gl_int};
use crate::gl::extensions::{BASE_VERTEX, PROVOKING_VERTEX};
use crate::gl::record::Recorder;
use crate::webgpu::{BufferRange, IndexFormat, Unsupported, require};

impl Encoder<'_> {
    /// `draw`
    ///
    /// # Safety
    /// - The context is current, and the state that the encoder owns is as it left it.
    /// - Each [`BufferRange`] lies in a live buffer.
    /// - The framebuffer matches the pipeline's formats and sample count.
    /// - Either the slots are filled, or each object in the bind groups is as it was described, and
    ///   stays alive and unwritten by the host until [`finish`](Self::finish).
    pub unsafe fn draw(
        &mut self,
        vertex_count: u32,
        instance_count: u32,
        first_vertex: u32,
        first_instance: u32,
    ) -> Result<(), DrawError> {
        let pipeline = &self.current_pipeline()?;
        let (end, rotates) =
            (u64::from(first_vertex) + u64::from(vertex_count), pipeline.description.draw.rotates);
        let base = self.base(if rotates { first_vertex.cast_signed().max(0) } else { 0 });
        let vertices = Elements { skip: base.skipped.into(), end };
        self.plan(pipeline, [vertices, instances(first_instance, instance_count)])?;
        gl_int(end)?;
        let (first, count) = (gl_int(first_vertex)?, gl_int(vertex_count)?);
        let (instances, assembly) = (gl_int(instance_count)?, pipeline.assembly());
        if assembly.indices(vertex_count) == 0 || instances == 0 || !pipeline.writes_anything() {
            return Ok(());
        }
        if rotates {
            let (indices, kinds) = (
                self.pattern(assembly, vertex_count)?,
                [assembly.list() as u32, glow::UNSIGNED_INT],
            );
            return self.send_indexed(
                pipeline,
                (indices, kinds),
                base,
                (first_instance, instances),
            );
        }
        self.send(pipeline, Skipped { vertices: 0, instances: first_instance }, |recorder| unsafe {
            recorder.gl.draw_arrays_instanced(pipeline.mode(), first, count, instances)
        })
    }

    /// `drawIndexed`
    ///
    /// # Safety
    /// As for [`draw`](Self::draw). Each index names a vertex that its buffers hold, or the context
    /// has robust buffer access.
    pub unsafe fn draw_indexed(
        &mut self,
        index_count: u32,
        instance_count: u32,
        first_index: u32,
        base_vertex: i32,
        first_instance: u32,
    ) -> Result<(), DrawError> {
        let pipeline = &self.current_pipeline()?;
        let (range @ BufferRange { buffer, offset, size }, format) = self.indices(pipeline)?;
        let bytes = |indices: u32| u64::from(indices) * u64::from(format.size());
        let needed = bytes(first_index) + bytes(index_count);
        require!(needed <= size, DrawError::IndexBufferTooSmall { needed, size });

        let base = self.base(base_vertex);
        let vertices = Elements { skip: base.skipped.into(), end: 0 };
        self.plan(pipeline, [vertices, instances(first_instance, instance_count)])?;
        let offset = gl_int(offset.saturating_add(bytes(first_index)))?;
        let (count, instances) = (gl_int(index_count)?, gl_int(instance_count)?);
        let assembly = pipeline.assembly();
        // Where a strip restarts is known only to the GPU.
        if assembly.0.is_strip() {
            pipeline.refuse_rotation("an indexed strip")?;
        }
        if assembly.indices(index_count) == 0 || instances == 0 || !pipeline.writes_anything() {
            return Ok(());
        }
        let (indices, format) = match pipeline.description.draw.rotates {
            true => {
                self.prepare(pipeline)?;
                (
                    self.rotated((range, format, assembly), [first_index, index_count])?,
                    glow::UNSIGNED_INT,
                )
            }
            false => (Indices { buffer, offset, count }, format as u32),
        };
        self.send_indexed(
            pipeline,
            (indices, [pipeline.mode(), format]),
            base,
            (first_instance, instances),
        )
    }

    /// `drawIndirect`. `arguments` starts with the four numbers of [`draw`](Self::draw). It needs
    /// ES 3.1, and leaves the indirect buffer binding empty.
    ///
    /// # Safety
    /// As for [`draw`](Self::draw). The numbers stay on the GPU, so the host vouches for them: the
    /// first instance is 0, as WebGPU requires without `indirect-first-instance`, and the vertex
    /// buffers are large enough unless the context has robust buffer access.
    pub unsafe fn draw_indirect(&mut self, arguments: BufferRange) -> Result<(), DrawError> {
        let pipeline = &self.current_pipeline()?;
        let offset = self.plan_indirect(pipeline, arguments, 16)?;
        self.send_indirect(pipeline, arguments.buffer, |gl| unsafe {
            gl.draw_arrays_indirect_offset(pipeline.mode(), offset)
        })
    }

    /// `drawIndexedIndirect`. `arguments` starts with the five numbers of
    /// [`draw_indexed`](Self::draw_indexed).
    ///
    /// # Safety
    /// As for [`draw_indirect`](Self::draw_indirect), and the same goes for the index buffer.
    pub unsafe fn draw_indexed_indirect(
        &mut self,
        arguments: BufferRange,
    ) -> Result<(), DrawError> {
        let pipeline = &self.current_pipeline()?;
        let (indices, format) = self.indices(pipeline)?;
        let mut numbers = (arguments.buffer, self.plan_indirect(pipeline, arguments, 20)?);
        if indices.offset > 0 {
            self.prepare(pipeline)?;
            numbers = self.move_arguments(numbers, indices, format)?;
        }
        self.send_indices(indices.buffer, true);
        self.send_indirect(pipeline, numbers.0, |gl| unsafe {
            gl.draw_elements_indirect_offset(pipeline.mode(), format as u32, numbers.1)
        })
    }

    fn current_pipeline(&self) -> Result<Arc<Lowered>, DrawError> {
        let pipeline = self.pipeline.clone().ok_or(DrawError::MissingPipeline)?;
        self.check_device(&pipeline).map(|()| pipeline)
    }

    pub(super) fn check_device<D>(&self, pipeline: &Lowered<D>) -> Result<(), DrawError> {
        require!(
            pipeline.description.device.device == self.abilities.device,
            DrawError::ForeignPipeline
        );
        Ok(())
    }

    /// The index buffer, if there is one that suits the pipeline.
    fn indices(&self, pipeline: &Lowered) -> Result<(BufferRange, IndexFormat), DrawError> {
        let (range, format) = self.index_buffer.ok_or(DrawError::MissingIndexBuffer)?;
        let primitive = pipeline.description.draw.state.primitive;
        require!(
            !primitive.topology.is_strip() || primitive.strip_index_format == Some(format),
            DrawError::StripIndexFormat { buffer: format, pipeline: primitive.strip_index_format }
        );
        Ok((range, format))
    }

    /// Who adds a base vertex. The attribute pointers cannot go below the start of a buffer.
    fn base(&self, base_vertex: i32) -> Base {
        let driver = &self.abilities.driver;
        let is_wanted = base_vertex < 0 || !driver.skips_vertices();
        match is_wanted && driver.has(BASE_VERTEX) {
            true => Base { in_call: base_vertex, skipped: 0 },
            false => Base { in_call: 0, skipped: base_vertex },
        }
    }

    /// `kinds` are the GL primitive and the GL type of the indices.
    fn send_indexed(
        &mut self,
        pipeline: &Arc<Lowered>,
        (Indices { buffer, offset, count }, kinds @ [mode, format]): (Indices, [u32; 2]),
        base: Base,
        (first_instance, instances): (u32, i32),
    ) -> Result<(), DrawError> {
        self.send_indices(buffer, false);
        let skipped = Skipped { vertices: base.skipped.cast_unsigned(), instances: first_instance };
        self.send(pipeline, skipped, |Recorder { gl, context, .. }| match base.in_call {
            0 => unsafe { gl.draw_elements_instanced(mode, count, format, offset, instances) },
            base => unsafe {
                context.platform.draw_with_base_vertex(kinds, [count, offset, instances, base])
            },
        })
    }

    /// Returns the offset of the arguments, which take `needed` bytes.
    fn plan_indirect(
        &mut self,
        pipeline: &Lowered,
        arguments: BufferRange,
        needed: u64,
    ) -> Result<i32, DrawError> {
        check_arguments(arguments, needed)?;
        self.plan(pipeline, [Elements::default(); 2])?;
        self.abilities.driver.require_es31("an indirect draw")?;
        pipeline.refuse_rotation("an indirect draw")?;
        Ok(gl_int(arguments.offset)?)
    }

    fn send_indirect(
        &mut self,
        pipeline: &Arc<Lowered>,
        arguments: glow::Buffer,
        draw: impl FnOnce(&glow::Context),
    ) -> Result<(), DrawError> {
        if !pipeline.writes_anything() {
            return Ok(());
        }
        self.send(pipeline, Skipped::default(), |Recorder { gl, .. }| unsafe {
            gl.bind_buffer(glow::DRAW_INDIRECT_BUFFER, Some(arguments));
            draw(gl);
            gl.bind_buffer(glow::DRAW_INDIRECT_BUFFER, None);
        })
    }
}

/// A base vertex, as GL's draw call takes it or as the attribute pointers skip it.
#[derive(Clone, Copy)]
struct Base {
    in_call: i32,
    skipped: i32,
}

fn instances(first: u32, count: u32) -> Elements {
    Elements { skip: first.into(), end: u64::from(first) + u64::from(count) }
}

impl Lowered {
    fn mode(&self) -> u32 {
        self.description.draw.state.primitive.topology as u32
    }

    fn assembly(&self) -> Assembly {
        Assembly(self.description.draw.state.primitive.topology)
    }

    /// For a `draw` whose primitives cannot be rotated.
    fn refuse_rotation(&self, draw: &str) -> Result<(), Unsupported> {
        let what =
            || format!("{draw} with @interpolate(flat) on a value that differs between vertices");
        require!(
            !self.description.draw.rotates,
            Unsupported::Missing { what: what(), needs: PROVOKING_VERTEX }
        );
        Ok(())
    }

    /// GL would ignore an empty sample mask on a framebuffer with one sample.
    fn writes_anything(&self) -> bool {
        self.description.draw.state.sample_mask != Some(0)
    }
}
