//! The draw commands of `GPURenderPassEncoder`.

use std::sync::Arc;

use glow::HasContext;

use super::device::Lowered;
use super::uniforms::SentUniforms;
use super::vertices::{self, Elements, Pointer};
use super::{Device, RenderPipeline, gl_int};
use crate::gl::extensions::BASE_VERTEX;
use crate::pipeline::validate::require;
use crate::pipeline::{IndexFormat, Unsupported};

/// Part of one of the host's buffers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BufferRange {
    /// The GL buffer.
    pub buffer: glow::Buffer,
    /// Its first byte.
    pub offset: u64,
    /// Its length in bytes.
    pub size: u64,
}

/// Why a command was refused. It has changed nothing, and the encoder can go on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its variant and fields")]
pub enum DrawError {
    #[error("no pipeline is set")]
    MissingPipeline,
    #[error("the vertex buffer slot {slot} is not below {limit}")]
    SlotTooLarge { slot: u32, limit: u32 },
    #[error("the buffer offset {offset} is not a multiple of {alignment}")]
    UnalignedOffset { offset: u64, alignment: u32 },
    #[error("the pipeline reads the vertex buffer slot {slot}, which is not set")]
    MissingVertexBuffer { slot: u32 },
    #[error("the draw reads {needed} bytes of the vertex buffer slot {slot}, which has {size}")]
    VertexBufferTooSmall { slot: u32, needed: u64, size: u64 },
    #[error("no index buffer is set")]
    MissingIndexBuffer,
    #[error("the draw reads {needed} bytes of the index buffer, which has {size}")]
    IndexBufferTooSmall { needed: u64, size: u64 },
    #[error("the indices are {buffer:?}, but the strip's stripIndexFormat is {pipeline:?}")]
    StripIndexFormat { buffer: IndexFormat, pipeline: Option<IndexFormat> },
    #[error("GL made no vertex array: {0}")]
    NoVertexArray(String),
    #[error(transparent)]
    Unsupported(#[from] Unsupported),
}

/// Draws with pipelines. The setters only take note, and each draw sends GL what has changed.
///
/// From [`Device::begin`] to [`finish`](Self::finish) the encoder owns the program, the vertex
/// array and all fixed-function state that a pipeline describes. It restores none of it. The
/// framebuffer, viewport, scissor, queries and the pipeline's slots are the host's throughout.
#[derive(Debug)]
#[must_use = "call `finish` to release the vertex and index buffers"]
pub struct Encoder<'a> {
    gl: &'a glow::Context,
    device: &'a mut Device,
    pipeline: Option<Arc<Lowered>>,
    vertex_buffers: Vec<Option<BufferRange>>,
    index_buffer: Option<(BufferRange, IndexFormat)>,
    stencil_reference: u8,
    blend_constant: [f32; 4],
    /// Kept for its allocation.
    pointers: Vec<Pointer>,
    sent: Sent,
}

/// What GL has now. `None` is unknown.
#[derive(Debug, Default)]
struct Sent {
    /// With its stencil reference.
    pipeline: Option<(Arc<Lowered>, u8)>,
    pointers: Vec<Pointer>,
    index_buffer: Option<glow::Buffer>,
    blend_constant: Option<[f32; 4]>,
    uniforms: SentUniforms,
}

impl<'a> Encoder<'a> {
    /// # Safety
    /// As for [`Device::begin`].
    pub(super) unsafe fn new(
        device: &'a mut Device,
        gl: &'a glow::Context,
    ) -> Result<Self, DrawError> {
        unsafe {
            device.delete_vertex_array(gl);
            device.vertex_array = Some(gl.create_vertex_array().map_err(DrawError::NoVertexArray)?);
            gl.bind_vertex_array(device.vertex_array);
            device.state.reset(gl, &device.driver.platform);
        }
        Ok(Self {
            gl,
            device,
            pipeline: None,
            vertex_buffers: Vec::new(),
            index_buffer: None,
            stencil_reference: 0,
            blend_constant: [0.0; 4],
            pointers: Vec::new(),
            sent: Sent::default(),
        })
    }

    /// `setPipeline`
    pub fn set_pipeline(&mut self, pipeline: &RenderPipeline) {
        self.pipeline = Some(pipeline.0.clone());
    }

    /// `setVertexBuffer`. `None` empties the slot.
    pub fn set_vertex_buffer(
        &mut self,
        slot: u32,
        range: impl Into<Option<BufferRange>>,
    ) -> Result<(), DrawError> {
        let range = range.into();
        // No pipeline reads more slots than GL has attributes, and the table below is dense.
        let limit = self.device.descriptor.limits.max_vertex_buffers.min(1 << 16);
        require!(slot < limit, DrawError::SlotTooLarge { slot, limit });
        check_alignment(range.map_or(0, |range| range.offset), 4)?;
        let slot = slot as usize;
        self.vertex_buffers.resize(self.vertex_buffers.len().max(slot + 1), None);
        self.vertex_buffers[slot] = range;
        Ok(())
    }

    /// `setIndexBuffer`
    pub fn set_index_buffer(
        &mut self,
        range: BufferRange,
        format: IndexFormat,
    ) -> Result<(), DrawError> {
        check_alignment(range.offset, format.size())?;
        self.index_buffer = Some((range, format));
        Ok(())
    }

    /// `setStencilReference`. Only the low eight bits count, and they start as 0.
    pub fn set_stencil_reference(&mut self, reference: u32) {
        // GL would clamp where WebGPU masks.
        self.stencil_reference = reference.to_le_bytes()[0];
    }

    /// `setBlendConstant`. It starts as zeros.
    pub fn set_blend_constant(&mut self, colour: [f32; 4]) {
        self.blend_constant = colour;
    }

    /// `draw`
    ///
    /// # Safety
    /// - The context is current, and the state that the encoder owns is as it left it.
    /// - The pipeline is from this encoder's device, and each [`BufferRange`] lies in a live buffer.
    /// - The framebuffer matches the pipeline's formats and sample count, and its slots are filled.
    /// - The shaders index only within bounds, or the context has robust buffer access.
    pub unsafe fn draw(
        &mut self,
        vertex_count: u32,
        instance_count: u32,
        first_vertex: u32,
        first_instance: u32,
    ) -> Result<(), DrawError> {
        let pipeline = &self.pipeline.clone().ok_or(DrawError::MissingPipeline)?;
        let end = u64::from(first_vertex) + u64::from(vertex_count);
        self.plan(pipeline, Elements { skip: 0, end }, first_instance, instance_count)?;
        gl_int(end)?;
        let (first, count) = (gl_int(first_vertex)?, gl_int(vertex_count)?);
        let (mode, instances) = (pipeline.state.primitive.topology as u32, gl_int(instance_count)?);
        if writes_anything(pipeline, count, instances) {
            unsafe {
                self.send(pipeline, first_instance);
                self.gl.draw_arrays_instanced(mode, first, count, instances);
            }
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
        let pipeline = &self.pipeline.clone().ok_or(DrawError::MissingPipeline)?;
        let (BufferRange { buffer, offset, size }, format) =
            self.index_buffer.ok_or(DrawError::MissingIndexBuffer)?;
        let primitive = pipeline.state.primitive;
        require!(
            !primitive.topology.is_strip() || primitive.strip_index_format == Some(format),
            DrawError::StripIndexFormat { buffer: format, pipeline: primitive.strip_index_format }
        );
        let bytes = |indices: u32| u64::from(indices) * u64::from(format.size());
        let needed = bytes(first_index) + bytes(index_count);
        require!(needed <= size, DrawError::IndexBufferTooSmall { needed, size });

        let gl_adds_base = base_vertex != 0 && self.device.capabilities.has(BASE_VERTEX);
        let skip = if gl_adds_base { 0 } else { base_vertex.into() };
        if skip != 0 && pipeline.reads_vertex_index {
            self.device.capabilities.require("a baseVertex with vertex_index", BASE_VERTEX)?;
        }
        self.plan(pipeline, Elements { skip, end: 0 }, first_instance, instance_count)?;
        let offset = gl_int(offset.saturating_add(bytes(first_index)))?;
        let (count, instances) = (gl_int(index_count)?, gl_int(instance_count)?);
        if !writes_anything(pipeline, count, instances) {
            return Ok(());
        }
        let (mode, format) = (primitive.topology as u32, format as u32);
        unsafe {
            self.send(pipeline, first_instance);
            if self.sent.index_buffer.replace(buffer) != Some(buffer) {
                self.gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(buffer));
            }
            if gl_adds_base {
                let numbers = [count, offset, instances, base_vertex];
                self.device.driver.platform.draw_with_base_vertex([mode, format], numbers);
            } else {
                self.gl.draw_elements_instanced(mode, count, format, offset, instances);
            }
        }
        Ok(())
    }

    /// Unbinds the program and the vertex array, which would keep deleted objects alive, and turns
    /// off the rarer switches that pipelines turn on, such as the sample mask and depth clamp.
    ///
    /// # Safety
    /// The context is current.
    pub unsafe fn finish(self) {
        unsafe {
            self.device.state.release(self.gl);
            self.gl.use_program(None);
            self.device.delete_vertex_array(self.gl);
        }
    }

    fn plan(
        &mut self,
        pipeline: &Lowered,
        vertices: Elements,
        first_instance: u32,
        instance_count: u32,
    ) -> Result<(), DrawError> {
        let end = u64::from(first_instance) + u64::from(instance_count);
        let elements = [vertices, Elements { skip: first_instance.into(), end }];
        vertices::plan(&pipeline.streams, &self.vertex_buffers, elements, &mut self.pointers)
    }

    /// Brings GL up to date, after [`plan`](Self::plan).
    ///
    /// # Safety
    /// As for [`draw`](Self::draw).
    unsafe fn send(&mut self, pipeline: &Arc<Lowered>, first_instance: u32) {
        let Self { gl, stencil_reference, blend_constant, .. } = *self;
        let (sent, program) = (&mut self.sent, &pipeline.program);
        let previous = sent.pipeline.replace((pipeline.clone(), stencil_reference));
        unsafe {
            if previous.as_ref().is_none_or(|(old, _)| old.program.raw != program.raw) {
                program.bind(gl);
                sent.uniforms = SentUniforms::default();
            }
            let previous = previous.as_ref().map(|(old, reference)| (&old.state, *reference));
            pipeline.state.apply(gl, &self.device.driver.platform, stencil_reference, previous);
            if sent.pointers != self.pointers {
                vertices::apply(gl, &self.pointers, &sent.pointers);
                std::mem::swap(&mut sent.pointers, &mut self.pointers);
            }
            if pipeline.state.reads_blend_constant
                && sent.blend_constant.replace(blend_constant) != Some(blend_constant)
            {
                if self.device.capabilities.faults.stale_blend_constant {
                    gl.flush();
                }
                let [red, green, blue, alpha] = blend_constant;
                gl.blend_color(red, green, blue, alpha);
            }
            program.uniforms.send(gl, first_instance, &mut sent.uniforms);
        }
    }
}

fn check_alignment(offset: u64, alignment: u32) -> Result<(), DrawError> {
    require!(
        offset.is_multiple_of(alignment.into()),
        DrawError::UnalignedOffset { offset, alignment }
    );
    Ok(())
}

/// GL would ignore an empty sample mask on a framebuffer with one sample.
fn writes_anything(pipeline: &Lowered, count: i32, instances: i32) -> bool {
    count > 0 && instances > 0 && pipeline.state.sample_mask != Some(0)
}
