//! The commands of `GPURenderPassEncoder` that set state, and the encoder's beginning and end.

use std::sync::Arc;

use glow::HasContext;

use super::attachments::Target;
use super::send::Sent;
use crate::Blitter;
use crate::blitter::Router;
use crate::device::emulate::Emulation;
use crate::device::emulate::rotation::Rotation;
use crate::device::emulate::stand_ins::Request;
use crate::device::lower::groups::Groups;
use crate::device::lower::pipeline::Lowered;
use crate::device::lower::translator::Abilities;
use crate::device::lower::vertices::{self, Pointer};
use crate::device::object::own;
use crate::device::{Device, DrawError, RenderPipeline};
use crate::gl::State;
use crate::gl::record::Recorder;
use crate::webgpu::{BindGroup, BufferRange, IndexFormat, TextureView, require};

/// What an encoder that draws owns, besides the program and the bindings.
const DRAW_STATE: State = State::RASTERIZER
    .union(State::DEPTH_STENCIL_TESTS)
    .union(State::DEPTH_STENCIL_MASKS)
    .union(State::COLOUR)
    .union(State::FIXED_FUNCTION)
    .union(State::SRGB);

/// Draws with pipelines. The setters only take note, and each draw sends GL what has changed.
///
/// From [`Device::begin`] to [`finish`](Self::finish) the encoder owns the program, the vertex
/// array and all fixed-function state that a pipeline describes. It restores none of it. The
/// framebuffer, viewport, scissor and queries are the host's throughout. So are the pipeline's slots,
/// unless the host uses [bind groups](Self::set_bind_group).
#[derive(Debug)]
#[must_use = "call `finish` to release the vertex and index buffers"]
pub struct Encoder<'a> {
    pub(super) recorder: Recorder<'a>,
    pub(super) router: &'a mut Router,
    pub(super) emulation: &'a mut Emulation,
    pub(super) abilities: &'a Abilities,
    /// `None` while the framebuffer, the viewport and the scissor are the host's.
    pub(super) target: Option<Target<'a>>,
    pub(super) pipeline: Option<Arc<Lowered>>,
    /// `None` while the host fills the slots.
    pub(super) groups: Option<Groups>,
    pub(super) vertex_buffers: Vec<Option<BufferRange>>,
    pub(super) index_buffer: Option<(BufferRange, IndexFormat)>,
    pub(super) stencil_reference: u8,
    pub(super) blend_constant: [f32; 4],
    /// What the next draw needs. Both lists are reused, so that a draw allocates nothing.
    pub(super) pointers: Vec<Pointer>,
    pub(super) substitutes: Vec<(usize, TextureView)>,
    pub(super) rotation: Rotation,
    /// How many indirect draws have had their numbers moved to a buffer of ours.
    pub(super) moved_arguments: u32,
    pub(super) sent: Sent,
}

impl Device {
    /// Starts a run of draws into the framebuffer that the host binds. If the last encoder was
    /// dropped unfinished, this first puts back what that one left.
    ///
    /// # Safety
    /// `gl` is this device's context, and is current.
    pub unsafe fn begin<'a>(&'a mut self, gl: &'a glow::Context) -> Result<Encoder<'a>, DrawError> {
        let mut encoder = unsafe { self.encoder(gl) }?;
        encoder.recorder.begin_draws(DRAW_STATE);
        Ok(encoder)
    }

    /// An encoder that owns no more than a dispatch needs.
    ///
    /// # Safety
    /// As for [`begin`](Self::begin).
    pub(super) unsafe fn encoder<'a>(
        &'a mut self,
        gl: &'a glow::Context,
    ) -> Result<Encoder<'a>, DrawError> {
        let Blitter { context, router, .. } = own(&mut self.blitter);
        let mut recorder = unsafe { context.recorder(gl) };
        self.emulation.recover(&mut recorder);
        let made = recorder.make_fixtures().and_then(|()| recorder.attributes());
        recorder.release();
        unsafe { gl.bind_vertex_array(Some(made?)) };
        recorder.context.state.own(State::PROGRAM | State::BINDINGS);
        Ok(Encoder {
            recorder,
            router,
            emulation: &mut self.emulation,
            abilities: &self.translator.0,
            target: None,
            pipeline: None,
            groups: None,
            vertex_buffers: Vec::new(),
            index_buffer: None,
            stencil_reference: 0,
            blend_constant: [0.0; 4],
            pointers: Vec::new(),
            substitutes: Vec::new(),
            rotation: Rotation::default(),
            moved_arguments: 0,
            sent: Sent::default(),
        })
    }
}

impl Encoder<'_> {
    /// `setPipeline`. Draws refuse a pipeline of another device.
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
        let limit = self.abilities.descriptor.limits.max_bind_groups.min(1 << 16);
        require!(index < limit, DrawError::GroupIndexTooLarge { index, limit });
        let group = group.into();
        Groups::check_offsets(index, group, dynamic_offsets)?;
        self.use_bind_groups();
        if self.groups.as_mut().is_some_and(|groups| groups.set(index, group, dynamic_offsets)) {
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
        if self.groups.is_none() {
            self.groups = Some(Groups::default());
            self.recorder.context.state.own(State::TEXTURES | State::VOLUME);
        }
    }

    /// `setVertexBuffer`. `None` empties the slot.
    pub fn set_vertex_buffer(
        &mut self,
        slot: u32,
        range: impl Into<Option<BufferRange>>,
    ) -> Result<(), DrawError> {
        let range = range.into();
        // No pipeline reads more slots than GL has attributes, and the table below is dense.
        let limit = self.abilities.descriptor.limits.max_vertex_buffers.min(1 << 16);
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

    /// Lets go of the program and the buffers, which would keep deleted objects alive, and turns
    /// off the rarer switches that pipelines turn on, such as the sample mask and depth clamp.
    ///
    /// After bind groups, it also unbinds their samplers, leaves their textures showing every mip
    /// and the depth, and issues the memory barrier that their storage writes need.
    ///
    /// # Safety
    /// The context is current, and the textures that draws have read are still alive.
    pub unsafe fn finish(mut self) {
        // Only a lost context fails here, since the same copies have been made the other way.
        let _ = self.write_back(Request::is_storage);
        let gl = self.recorder.gl;
        vertices::apply(&self.recorder, &[], &self.sent.pointers);
        unsafe {
            gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, None);
            gl.bind_vertex_array(None);
            gl.use_program(None);
        }
        self.detach();
        self.emulation.release(&mut self.recorder);
    }
}

pub(super) fn check_alignment(offset: u64, alignment: u32) -> Result<(), DrawError> {
    require!(
        offset.is_multiple_of(alignment.into()),
        DrawError::UnalignedOffset { offset, alignment }
    );
    Ok(())
}

/// The rules for the numbers of an indirect command, which take `needed` bytes.
pub(super) fn check_arguments(
    BufferRange { offset, size, .. }: BufferRange,
    needed: u64,
) -> Result<(), DrawError> {
    check_alignment(offset, 4)?;
    require!(needed <= size, DrawError::IndirectBufferTooSmall { needed, size });
    Ok(())
}
