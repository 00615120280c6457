//! Fills a program's slots from the bind groups, and sends GL only what has changed.

use std::collections::HashMap;

use glow::HasContext;

use crate::device::lower::groups::{BoundRange, Groups};
use crate::device::lower::sources::Source;
use crate::device::{DrawError, gl_int};
use crate::gl::extensions::FLOAT_LINEAR;
use crate::gl::record::window::Window;
use crate::gl::record::{Recorder, buffers};
use crate::webgpu::{
    BindingResource, BindingType, ScalarKind, SlotKind, StorageTextureAccess, TextureView,
    TextureViewDimension,
};

/// A buffer, an offset and a size.
type Range = (glow::Buffer, u64, u64);

/// What a texture unit holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum OnUnit {
    Window(Window),
    /// A target, with a texture of ours that has one mip, or with none.
    Own(u32, Option<glow::Texture>),
}

/// What an encoder has bound, by the index of each binding point. `None` is unknown.
#[derive(Debug, Default)]
pub struct Binder {
    uniform_buffers: Vec<Option<Range>>,
    storage_buffers: Vec<Option<Range>>,
    textures: Vec<Option<OnUnit>>,
    samplers: Vec<Option<glow::Sampler>>,
    images: Vec<Option<(TextureView, StorageTextureAccess)>>,
    /// The window that each texture has been given.
    windows: HashMap<glow::Texture, Window>,
}

/// Notes that the binding point `index` holds `value`, and says whether that is news.
fn update<T: PartialEq>(table: &mut Vec<Option<T>>, index: u32, value: T) -> bool {
    let index = index as usize;
    if table.len() <= index {
        table.resize_with(index + 1, || None);
    }
    let is_new = table[index].as_ref() != Some(&value);
    table[index] = Some(value);
    is_new
}

impl Binder {
    /// `groups` have passed their own check and that of `sources`. `substitutes` has the index of
    /// each source whose view has a stand-in, and that stand-in.
    pub fn bind(
        &mut self,
        recorder: &mut Recorder,
        (sources, groups): (&[Source], &Groups),
        substitutes: &[(usize, TextureView)],
    ) -> Result<(), DrawError> {
        for (at, source) in sources.iter().enumerate() {
            let index = source.slot.index;
            if let Some(range) = groups.range(source.at) {
                self.bind_buffer(recorder, source, range)?;
            }
            let substitute = substitutes.iter().find(|(each, _)| *each == at);
            let view = substitute.map(|(_, view)| view).or_else(|| source.view(groups));
            let Some((view, window)) = view.and_then(|view| Some((view, source.window(view)?)))
            else {
                continue;
            };
            if let BindingType::StorageTexture { access, .. } = source.ty {
                self.bind_image(recorder, index, (view, window), access);
                continue;
            }
            self.bind_texture(recorder, index, window);
            let sampler = match source.sampler.and_then(|at| groups.resource(at)) {
                Some(BindingResource::Sampler(sampler)) => sampler.raw,
                _ => recorder.sampler(window.levels[0] < window.levels[1])?,
            };
            self.bind_sampler(recorder, index, sampler);
        }
        Ok(())
    }

    /// Puts a texture of ours on a target of `unit`, for loads. If that is news, the unit is left active.
    pub fn bind_own(
        &mut self,
        recorder: &mut Recorder,
        unit: u32,
        (target, texture): (u32, Option<glow::Texture>),
    ) -> Result<(), DrawError> {
        if update(&mut self.textures, unit, OnUnit::Own(target, texture)) {
            unsafe {
                recorder.gl.active_texture(glow::TEXTURE0 + unit);
                recorder.gl.bind_texture(target, texture);
            }
        }
        let sampler = recorder.sampler(false)?;
        self.bind_sampler(recorder, unit, sampler);
        Ok(())
    }

    fn bind_sampler(&mut self, recorder: &Recorder, unit: u32, sampler: glow::Sampler) {
        if update(&mut self.samplers, unit, sampler) {
            unsafe { recorder.gl.bind_sampler(unit, Some(sampler)) };
        }
    }

    fn bind_buffer(
        &mut self,
        recorder: &mut Recorder,
        source: &Source,
        BoundRange { buffer, offset, size }: BoundRange,
    ) -> Result<(), DrawError> {
        let (gl, index, start) = (recorder.gl, source.slot.index, gl_int(offset)?);
        if source.slot.kind == SlotKind::StorageBuffer {
            if update(&mut self.storage_buffers, index, (buffer.raw, offset, size)) {
                let (target, size) = (glow::SHADER_STORAGE_BUFFER, gl_int(size)?);
                unsafe { gl.bind_buffer_range(target, index, Some(buffer.raw), start, size) };
            }
            return Ok(());
        }
        if !update(&mut self.uniform_buffers, index, (buffer.raw, offset, source.size)) {
            return Ok(());
        }
        // GL rounds a block's size up to 16 bytes, and wants a range that is as long.
        let (target, block) = (glow::UNIFORM_BUFFER, source.size.next_multiple_of(16));
        let is_in_place = offset + block <= buffer.allocated.max(buffer.size)
            && offset.is_multiple_of(recorder.context.driver.limits.uniform_alignment.value.into());
        let (size, block) = (gl_int(source.size)?, gl_int(block)?);
        let (bound, start) = match is_in_place {
            true => (buffer.raw, start),
            false => (
                buffers::copy_to_held(recorder, (target, index), buffer.raw, [start, size, block])?,
                0,
            ),
        };
        unsafe { gl.bind_buffer_range(target, index, Some(bound), start, block) };
        Ok(())
    }

    fn bind_texture(
        &mut self,
        recorder @ Recorder { gl, .. }: &Recorder,
        unit: u32,
        window: Window,
    ) {
        if !update(&mut self.textures, unit, OnUnit::Window(window)) {
            return;
        }
        unsafe {
            gl.active_texture(glow::TEXTURE0 + unit);
            gl.bind_texture(window.target, Some(window.texture));
        }
        if self.windows.insert(window.texture, window) != Some(window) {
            window.apply(recorder);
            // Any other unit that holds this texture now shows the new window too.
            for other in &mut self.textures {
                other.take_if(|other| matches!(*other, OnUnit::Window(it) if it.texture == window.texture && it != window));
            }
        }
    }

    fn bind_image(
        &mut self,
        recorder @ Recorder { gl, .. }: &Recorder,
        unit: u32,
        (view, window): (&TextureView, Window),
        access: StorageTextureAccess,
    ) {
        let is_new = update(&mut self.images, unit, (view.clone(), access));
        if !is_new && self.windows.get(&window.texture) == Some(&window) {
            return;
        }
        let access = match access {
            StorageTextureAccess::WriteOnly => glow::WRITE_ONLY,
            StorageTextureAccess::ReadOnly => glow::READ_ONLY,
            StorageTextureAccess::ReadWrite => glow::READ_WRITE,
        };
        let is_layered =
            !matches!(view.dimension, TextureViewDimension::D1 | TextureViewDimension::D2);
        let [mip, layer] = [view.mips.start, view.layers.start].map(u32::cast_signed);
        let format = view.format.gl_internal_format();
        let is_filterable = view.format.color().is_some_and(|format| {
            format.kind() == ScalarKind::Float
                && (format.shape().bits < 32 || recorder.context.driver.has_state_of(FLOAT_LINEAR))
        });
        self.textures.first_mut().map(Option::take);
        self.bind_texture(recorder, 0, window);
        unsafe {
            // An image unit has no sampler, and finds such a texture incomplete under GL's default
            // filters. The host loses nothing, since GL cannot filter this format.
            if !is_filterable {
                let set =
                    |name, to: u32| gl.tex_parameter_i32(window.target, name, to.cast_signed());
                set(glow::TEXTURE_MIN_FILTER, glow::NEAREST_MIPMAP_NEAREST);
                set(glow::TEXTURE_MAG_FILTER, glow::NEAREST);
            }
            gl.bind_image_texture(
                unit,
                Some(window.texture),
                mip,
                is_layered,
                layer,
                access,
                format,
            );
        }
    }

    /// Opens every window again, and takes the samplers off their units, where they would override
    /// the parameters of the host's next texture. It leaves unit 0 active.
    pub fn release(&mut self, recorder @ Recorder { gl, .. }: &Recorder) {
        if !self.textures.is_empty() {
            unsafe { gl.active_texture(glow::TEXTURE0) };
        }
        for (_, window) in self.windows.drain().filter(|(_, window)| !window.is_whole()) {
            unsafe { gl.bind_texture(window.target, Some(window.texture)) };
            window.whole().apply(recorder);
        }
        for (unit, _) in (0..).zip(self.samplers.drain(..)).filter(|(_, each)| each.is_some()) {
            unsafe { gl.bind_sampler(unit, None) };
        }
        self.uniform_buffers.clear();
        self.storage_buffers.clear();
        self.textures.clear();
        self.images.clear();
    }

    /// Opens the windows of an encoder that was dropped. The host may have deleted those textures since,
    /// given their names to others, or filled unit 0 for its next draw.
    pub fn recover(&mut self, recorder: &mut Recorder) {
        self.textures.clear();
        let narrowed: Vec<_> =
            self.windows.drain().map(|(_, it)| it).filter(|it| !it.is_whole()).collect();
        self.release(recorder);
        narrowed.into_iter().for_each(|window| window.reopen_if_alive(recorder));
    }
}
