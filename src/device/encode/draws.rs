//! The four draw commands. Each checks all that it can before its first GL call.

use std::sync::Arc;

use glow::HasContext;

use super::encoder::{Encoder, check_alignment};
use crate::device::emulate::rotation::{Assembly, Indices};
use crate::device::lower::pipeline::Lowered;
use crate::device::lower::vertices::Elements;
use crate::device::{DrawError, gl_int};
use crate::gl::extensions::{BASE_VERTEX, PROVOKING_VERTEX};
use crate::webgpu::{BufferRange, IndexFormat, Unsupported, require};

impl Encoder<'_> {
    /// `draw`
    ///
    /// # Safety
    /// - The context is current, and the state that the encoder owns is as it left it.
    /// - The pipeline is from this encoder's device, and each [`BufferRange`] lies in a live buffer.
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
        let end = u64::from(first_vertex) + u64::from(vertex_count);
        self.plan(
            pipeline,
            [Elements { skip: 0, end }, instances(first_instance, instance_count)],
        )?;
        gl_int(end)?;
        let (first, count) = (gl_int(first_vertex)?, gl_int(vertex_count)?);
        let instances = gl_int(instance_count)?;
        let assembly = pipeline.assembly();
        if assembly.indices(vertex_count) == 0 || instances == 0 || !pipeline.writes_anything() {
            return Ok(());
        }
        unsafe {
            if !pipeline.description.rotates {
                self.send(pipeline, first_instance)?;
                self.gl.draw_arrays_instanced(pipeline.mode(), first, count, instances);
                return Ok(());
            }
            let wanted = first_vertex..first_vertex + vertex_count;
            let Indices { buffer, offset, count } = self.rotated(assembly, None, wanted)?;
            self.send(pipeline, first_instance)?;
            self.send_indices(buffer, None, false)?;
            let (mode, format) = (assembly.list() as u32, glow::UNSIGNED_INT);
            self.gl.draw_elements_instanced(mode, count, format, offset, instances);
        }
        Ok(())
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

        let gl_adds_base = self.gl_adds_base(pipeline, base_vertex)?;
        let vertices = Elements { skip: if gl_adds_base { 0 } else { base_vertex.into() }, end: 0 };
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
        let mode = pipeline.mode();
        unsafe {
            let (Indices { buffer, offset, count }, format) = if pipeline.description.rotates {
                let wanted = first_index..first_index + index_count;
                (self.rotated(assembly, Some((range, format)), wanted)?, glow::UNSIGNED_INT)
            } else {
                (Indices { buffer, offset, count }, format as u32)
            };
            self.send(pipeline, first_instance)?;
            self.send_indices(buffer, None, false)?;
            if gl_adds_base {
                let numbers = [count, offset, instances, base_vertex];
                self.device.driver.platform.draw_with_base_vertex([mode, format], numbers);
            } else {
                self.gl.draw_elements_instanced(mode, count, format, offset, instances);
            }
        }
        Ok(())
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
        unsafe {
            self.send_indirect(pipeline, arguments, |gl| {
                gl.draw_arrays_indirect_offset(pipeline.mode(), offset)
            })
        }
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
        let offset = self.plan_indirect(pipeline, arguments, 20)?;
        // GL counts the first index from the start of the buffer, so a later range is copied to one.
        let part = match indices.offset {
            0 => None,
            start => Some([gl_int(start)?, gl_int(indices.size)?]),
        };
        unsafe {
            self.send_indices(indices.buffer, part, true)?;
            self.send_indirect(pipeline, arguments, |gl| {
                gl.draw_elements_indirect_offset(pipeline.mode(), format as u32, offset)
            })
        }
    }

    fn current_pipeline(&self) -> Result<Arc<Lowered>, DrawError> {
        self.pipeline.clone().ok_or(DrawError::MissingPipeline)
    }

    /// The index buffer, if there is one that suits the pipeline.
    fn indices(&self, pipeline: &Lowered) -> Result<(BufferRange, IndexFormat), DrawError> {
        let (range, format) = self.index_buffer.ok_or(DrawError::MissingIndexBuffer)?;
        let primitive = pipeline.description.state.primitive;
        require!(
            !primitive.topology.is_strip() || primitive.strip_index_format == Some(format),
            DrawError::StripIndexFormat { buffer: format, pipeline: primitive.strip_index_format }
        );
        Ok((range, format))
    }

    /// Whether GL's draw call takes the base vertex. Otherwise the attribute pointers do, which
    /// `vertex_index` does not see, and which cannot go below the start of a buffer.
    fn gl_adds_base(&self, pipeline: &Lowered, base_vertex: i32) -> Result<bool, DrawError> {
        let capabilities = self.device.capabilities();
        if base_vertex != 0 && pipeline.description.reads_vertex_index {
            capabilities.require("a baseVertex with vertex_index", BASE_VERTEX)?;
            return Ok(true);
        }
        let is_wanted =
            base_vertex < 0 || (base_vertex > 0 && !capabilities.faults.bad_base_vertex);
        Ok(is_wanted && capabilities.has(BASE_VERTEX))
    }

    /// Returns the offset of the arguments, which take `needed` bytes.
    fn plan_indirect(
        &mut self,
        pipeline: &Lowered,
        BufferRange { offset, size, .. }: BufferRange,
        needed: u64,
    ) -> Result<i32, DrawError> {
        check_alignment(offset, 4)?;
        require!(needed <= size, DrawError::IndirectBufferTooSmall { needed, size });
        self.plan(pipeline, [Elements::default(); 2])?;
        self.device.capabilities().require_es31("an indirect draw")?;
        pipeline.refuse_rotation("an indirect draw")?;
        Ok(gl_int(offset)?)
    }

    /// # Safety
    /// As for [`draw_indirect`](Self::draw_indirect), after [`plan_indirect`](Self::plan_indirect).
    unsafe fn send_indirect(
        &mut self,
        pipeline: &Arc<Lowered>,
        arguments: BufferRange,
        draw: impl FnOnce(&glow::Context),
    ) -> Result<(), DrawError> {
        if pipeline.writes_anything() {
            unsafe {
                self.send(pipeline, 0)?;
                self.gl.bind_buffer(glow::DRAW_INDIRECT_BUFFER, Some(arguments.buffer));
                draw(self.gl);
                self.gl.bind_buffer(glow::DRAW_INDIRECT_BUFFER, None);
            }
        }
        Ok(())
    }
}

fn instances(first: u32, count: u32) -> Elements {
    Elements { skip: first.into(), end: u64::from(first) + u64::from(count) }
}

impl Lowered {
    fn mode(&self) -> u32 {
        self.description.state.primitive.topology as u32
    }

    fn assembly(&self) -> Assembly {
        Assembly(self.description.state.primitive.topology)
    }

    /// For a `draw` whose primitives cannot be rotated.
    fn refuse_rotation(&self, draw: &str) -> Result<(), Unsupported> {
        let what =
            || format!("{draw} with @interpolate(flat) on a value that differs between vertices");
        require!(
            !self.description.rotates,
            Unsupported::Missing { what: what(), needs: PROVOKING_VERTEX }
        );
        Ok(())
    }

    /// GL would ignore an empty sample mask on a framebuffer with one sample.
    fn writes_anything(&self) -> bool {
        self.description.state.sample_mask != Some(0)
    }
}
