//! The commands of `GPURenderPassEncoder` that set state, and the sending of that state to GL.

use std::sync::Arc;

use glow::HasContext;

use crate::device::context::Context;
use crate::device::lower::groups::Groups;
use crate::device::lower::pipeline::Lowered;
use crate::device::lower::sources::{self, Need};
use crate::device::lower::uniforms::{self, SentUniforms};
use crate::device::lower::vertices::{self, Elements, Pointer};
use crate::device::{Device, DrawError, RenderPipeline};
use crate::shader::translate::Query;
use crate::webgpu::{BindGroup, BufferRange, IndexFormat, RenderPass, TextureView, require};

/// Draws with pipelines. The setters only take note, and each draw sends GL what has changed.
///
/// From [`Device::begin`] to [`finish`](Self::finish) the encoder owns the program, the vertex
/// array and all fixed-function state that a pipeline describes. It restores none of it. The
/// framebuffer, viewport, scissor and queries are the host's throughout. So are the pipeline's slots,
/// unless the host uses [bind groups](Self::set_bind_group).
#[derive(Debug)]
#[must_use = "call `finish` to release the vertex and index buffers"]
pub struct Encoder<'a> {
    pub(super) gl: &'a glow::Context,
    pub(super) device: &'a mut Device,
    /// `None` while the framebuffer is the host's.
    pub(super) pass: Option<&'a RenderPass>,
    /// `None` while the host sets it.
    depth_range: Option<[f32; 2]>,
    pub(super) pipeline: Option<Arc<Lowered>>,
    /// `None` while the host fills the slots.
    groups: Option<Groups>,
    vertex_buffers: Vec<Option<BufferRange>>,
    pub(super) index_buffer: Option<(BufferRange, IndexFormat)>,
    stencil_reference: u8,
    blend_constant: [f32; 4],
    /// What the next draw needs. Both lists are reused, so that a draw allocates nothing.
    pointers: Vec<Pointer>,
    substitutes: Vec<(usize, TextureView)>,
    pub(super) sent: Sent,
}

/// What GL has now. `None` is unknown.
#[derive(Debug, Default)]
pub(super) struct Sent {
    /// With its stencil reference.
    pub pipeline: Option<(Arc<Lowered>, u8)>,
    pointers: Vec<Pointer>,
    /// Whether the slots hold what the pipeline reads from the bind groups.
    has_groups: bool,
    /// A buffer, or a copy of part of one.
    pub index_buffer: Option<(glow::Buffer, Option<[i32; 2]>)>,
    /// Whether the last indexed draw was indirect.
    pub was_indirect: bool,
    blend_constant: Option<[f32; 4]>,
    uniforms: SentUniforms,
}

impl Device {
    /// Starts a run of draws into the framebuffer that the host binds. If the last encoder was
    /// dropped unfinished, this first puts back what that one left.
    ///
    /// # Safety
    /// `gl` is current, and is the context of [`new`](Self::new).
    pub unsafe fn begin<'a>(&'a mut self, gl: &'a glow::Context) -> Result<Encoder<'a>, DrawError> {
        unsafe {
            self.recover(gl);
            self.vertex_array = Some(gl.create_vertex_array().map_err(DrawError::NoVertexArray)?);
            gl.bind_vertex_array(self.vertex_array);
            self.state.reset(gl, &self.driver.platform);
        }
        Ok(Encoder {
            gl,
            device: self,
            pass: None,
            depth_range: None,
            pipeline: None,
            groups: None,
            vertex_buffers: Vec::new(),
            index_buffer: None,
            stencil_reference: 0,
            blend_constant: [0.0; 4],
            pointers: Vec::new(),
            substitutes: Vec::new(),
            sent: Sent::default(),
        })
    }
}

impl Encoder<'_> {
    /// `setPipeline`
    pub fn set_pipeline(&mut self, pipeline: &RenderPipeline) {
        if !self.pipeline.as_ref().is_some_and(|old| Arc::ptr_eq(old, &pipeline.0)) {
            self.pipeline = Some(pipeline.0.clone());
            self.sent.has_groups = false;
        }
    }

    /// `setBindGroup`, with one offset for each dynamic buffer, in order of binding. `None` empties
    /// the index. It implies [`use_bind_groups`](Self::use_bind_groups).
    pub fn set_bind_group<'g>(
        &mut self,
        index: u32,
        group: impl Into<Option<&'g BindGroup>>,
        dynamic_offsets: &[u32],
    ) -> Result<(), DrawError> {
        // No pipeline has more groups, and their table is dense.
        let limit = self.device.descriptor().limits.max_bind_groups.min(1 << 16);
        require!(index < limit, DrawError::GroupIndexTooLarge { index, limit });
        let group = group.into();
        Groups::check_offsets(index, group, dynamic_offsets)?;
        if self.groups.get_or_insert_default().set(index, group, dynamic_offsets) {
            self.sent.has_groups = false;
        }
        Ok(())
    }

    /// Hands the slots to the encoder until it finishes, so that a draw fails if a bind group that
    /// its pipeline reads is not set.
    ///
    /// The encoder then owns the uniform, storage, image, texture and sampler bindings, and the
    /// active texture unit. It also sets the base level, the maximum level and the depth/stencil
    /// mode of each texture that a draw reads.
    pub fn use_bind_groups(&mut self) {
        self.groups.get_or_insert_default();
    }

    /// `setVertexBuffer`. `None` empties the slot.
    pub fn set_vertex_buffer(
        &mut self,
        slot: u32,
        range: impl Into<Option<BufferRange>>,
    ) -> Result<(), DrawError> {
        let range = range.into();
        // No pipeline reads more slots than GL has attributes, and the table below is dense.
        let limit = self.device.descriptor().limits.max_vertex_buffers.min(1 << 16);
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

    /// Unbinds the program and the vertex array, which would keep deleted objects alive, and turns
    /// off the rarer switches that pipelines turn on, such as the sample mask and depth clamp.
    ///
    /// After bind groups, it also unbinds their samplers, leaves their textures showing every mip
    /// and the depth, and issues the memory barrier that their storage writes need.
    ///
    /// # Safety
    /// The context is current, and the textures that draws have read are still alive.
    pub unsafe fn finish(self) {
        unsafe {
            // Only a lost context fails here, since the same copies have been made the other way.
            let _ = self.device.write_back(self.gl, |_, need| need == Need::Storage);
            self.device.state.release(self.gl, &self.device.driver.platform);
            self.gl.use_program(None);
            self.device.free_encoder(self.gl);
        }
    }

    pub(super) fn know_depth_range(&mut self, depths: [f32; 2]) {
        (self.depth_range, self.sent.uniforms.has_known) = (Some(depths), false);
    }

    /// Makes the stand-ins for the next draw ahead of it, if its groups fit its pipeline.
    ///
    /// # Safety
    /// As for [`draw`](Self::draw).
    pub(super) unsafe fn prepare_views(&mut self) -> Result<(), DrawError> {
        let fits = |pipeline: &Arc<Lowered>| {
            self.groups
                .as_ref()
                .is_some_and(|each| each.check(&pipeline.description.layout).is_ok())
        };
        self.pipeline.clone().filter(fits).map_or(Ok(()), |each| unsafe { self.substitute(&each) })
    }

    /// Finds a stand-in for each view that needs one.
    ///
    /// # Safety
    /// As for [`draw`](Self::draw), and the groups fit the pipeline.
    unsafe fn substitute(&mut self, Lowered { sources, .. }: &Lowered) -> Result<(), DrawError> {
        self.substitutes.clear();
        let Some(groups) = &self.groups else { return Ok(()) };
        // Another view of the same texels may be next.
        if self.device.stand_ins.has_storage_copies() {
            unsafe { self.device.write_back(self.gl, |_, need| need == Need::Storage) }?;
        }
        for (index, source) in sources.iter().enumerate() {
            let faults = &self.device.capabilities().faults;
            if let Some(view) = source.view(groups)
                && let Some(need) = sources::need((sources, index), view, groups, self.pass, faults)
            {
                let substitute = unsafe { self.device.stand_in(self.gl, (view, need), true) }?;
                self.substitutes.push((index, substitute));
            }
        }
        Ok(())
    }

    /// Checks the bind groups and the vertex buffers, and works out the attribute pointers.
    pub(super) fn plan(
        &mut self,
        pipeline: &Lowered,
        elements: [Elements; 2],
    ) -> Result<(), DrawError> {
        let (description, capabilities) = (&pipeline.description, self.device.capabilities());
        let changed = self.groups.as_ref().filter(|_| !self.sent.has_groups);
        changed.map_or(Ok(()), |groups| groups.check(&description.layout))?;
        let (streams, buffers) = (&description.streams, &self.vertex_buffers);
        vertices::plan(streams, buffers, elements, capabilities, &mut self.pointers)?;
        Ok(changed
            .map_or(Ok(()), |groups| sources::check(&pipeline.sources, groups, capabilities))?)
    }

    /// Brings GL up to date, after [`plan`](Self::plan).
    ///
    /// # Safety
    /// As for [`draw`](Self::draw).
    pub(super) unsafe fn send(
        &mut self,
        pipeline: &Arc<Lowered>,
        first_instance: u32,
    ) -> Result<(), DrawError> {
        if !self.sent.has_groups {
            unsafe { self.substitute(pipeline) }?;
        }
        let Self { gl, stencil_reference, blend_constant, depth_range, .. } = *self;
        let Device { translator, driver, binder, scratch, has_written, .. } = &mut *self.device;
        let (capabilities, sent) = (&translator.0.capabilities, &mut self.sent);
        let (program, state) = (&pipeline.program, &pipeline.description.state);
        unsafe {
            if let Some(groups) = self.groups.as_ref().filter(|_| !sent.has_groups) {
                let context = Context { gl, driver, capabilities };
                binder.bind(context, scratch, (&pipeline.sources, groups), &self.substitutes)?;
                (sent.has_groups, sent.uniforms.has_known) = (true, false);
                // Storage writes must also wait for what earlier passes read.
                if pipeline.description.layout.has_writable
                    && capabilities.glsl >= 310
                    && !std::mem::replace(has_written, true)
                {
                    gl.memory_barrier(glow::ALL_BARRIER_BITS);
                }
            }
            let previous = sent.pipeline.as_ref().map(|(old, reference)| (old, *reference));
            if previous.is_none_or(|(old, old_reference)| {
                !Arc::ptr_eq(old, pipeline) || old_reference != stencil_reference
            }) {
                if previous.is_none_or(|(old, _)| old.program.raw != program.raw) {
                    program.bind(gl);
                    sent.uniforms = SentUniforms::default();
                }
                let previous = previous.map(|(old, reference)| (&old.description.state, reference));
                state.apply(gl, &driver.platform, stencil_reference, previous);
                sent.pipeline = Some((pipeline.clone(), stencil_reference));
            }
            if sent.pointers != self.pointers {
                vertices::apply(gl, &self.pointers, &sent.pointers);
                sent.pointers.clone_from(&self.pointers);
            }
            if state.reads_blend_constant
                && sent.blend_constant.replace(blend_constant) != Some(blend_constant)
            {
                if capabilities.faults.stale_blend_constant {
                    gl.flush();
                }
                let [red, green, blue, alpha] = blend_constant;
                gl.blend_color(red, green, blue, alpha);
            }
            let known = |query| match query {
                Query::Depth(end) => depth_range.map(|range| range[end].to_bits()),
                _ => uniforms::from_groups(query, &pipeline.sources, self.groups.as_ref()?),
            };
            program.uniforms.send((gl, driver), first_instance, known, &mut sent.uniforms);
        }
        Ok(())
    }
}

pub(super) fn check_alignment(offset: u64, alignment: u32) -> Result<(), DrawError> {
    require!(
        offset.is_multiple_of(alignment.into()),
        DrawError::UnalignedOffset { offset, alignment }
    );
    Ok(())
}
