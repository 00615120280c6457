//! Fills a program's slots from the bind groups, and sends GL only what has changed.

use std::collections::HashMap;

use glow::HasContext;

use super::scratch::Scratch;
use crate::device::context::Context;
use crate::device::lower::groups::{BoundRange, Groups};
use crate::device::lower::sources::{Shown, Source};
use crate::device::{DrawError, gl_int};
use crate::gl::extensions::FLOAT_LINEAR;
use crate::gl::{Driver, State};
use crate::webgpu::{
    BindingResource, BindingType, ScalarKind, SlotKind, StorageTextureAccess, TextureView,
    TextureViewDimension,
};

/// A buffer, an offset and a size.
type Range = (glow::Buffer, u64, u64);

/// What an encoder has bound, by the index of each binding point. `None` is unknown.
///
/// The device keeps it from one encoder to the next, so that its tables are allocated once.
#[derive(Debug, Default)]
pub struct Binder {
    uniform_buffers: Vec<Option<Range>>,
    storage_buffers: Vec<Option<Range>>,
    textures: Vec<Option<Shown>>,
    samplers: Vec<Option<glow::Sampler>>,
    images: Vec<Option<(TextureView, StorageTextureAccess)>>,
    /// The window that each texture has been given.
    windows: HashMap<glow::Texture, Shown>,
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

/// # Safety
/// For every method that takes a context: it is current, and `scratch` belongs to it. Except in
/// [`recover`](Self::recover), every object that has been bound since the last release is alive.
impl Binder {
    /// `groups` have passed their own check and that of `sources`. `substitutes` has the index of
    /// each source whose view has a stand-in, and that stand-in.
    pub unsafe fn bind(
        &mut self,
        context @ Context { gl, capabilities, .. }: Context<'_>,
        scratch: &mut Scratch,
        (sources, groups): (&[Source], &Groups),
        substitutes: &[(usize, TextureView)],
    ) -> Result<(), DrawError> {
        for (at, source) in sources.iter().enumerate() {
            let index = source.slot.index;
            unsafe {
                if let Some(range) = groups.range(source.at) {
                    self.bind_buffer(gl, capabilities, scratch, source, range)?;
                }
                let substitute = substitutes.iter().find(|(each, _)| *each == at);
                let view = substitute.map(|(_, view)| view).or_else(|| source.view(groups));
                let Some((view, shown)) = view.and_then(|view| Some((view, source.shown(view)?)))
                else {
                    continue;
                };
                if let BindingType::StorageTexture { access, .. } = source.ty {
                    self.bind_image(context, index, (view, shown), access);
                    continue;
                }
                self.bind_texture(context, index, shown);
                let sampler = match source.sampler.and_then(|at| groups.resource(at)) {
                    Some(BindingResource::Sampler(sampler)) => sampler.raw,
                    _ => {
                        scratch.load_sampler(gl, shown.window.levels[0] < shown.window.levels[1])?
                    }
                };
                if update(&mut self.samplers, index, sampler) {
                    gl.bind_sampler(index, Some(sampler));
                }
            }
        }
        Ok(())
    }

    unsafe fn bind_buffer(
        &mut self,
        gl: &glow::Context,
        capabilities: &Driver,
        scratch: &mut Scratch,
        source: &Source,
        BoundRange { buffer, offset, size }: BoundRange,
    ) -> Result<(), DrawError> {
        let (index, start) = (source.slot.index, gl_int(offset)?);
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
            && offset.is_multiple_of(capabilities.limits.uniform_alignment.value.into());
        let (size, block) = (gl_int(source.size)?, gl_int(block)?);
        unsafe {
            if is_in_place {
                gl.bind_buffer_range(target, index, Some(buffer.raw), start, block);
            } else {
                let copy = scratch.copy(gl, (target, index), buffer.raw, [start, size, block])?;
                gl.bind_buffer_range(target, index, Some(copy), 0, block);
            }
        }
        Ok(())
    }

    unsafe fn bind_texture(
        &mut self,
        Context { gl, driver, .. }: Context<'_>,
        unit: u32,
        shown: Shown,
    ) {
        if !update(&mut self.textures, unit, shown) {
            return;
        }
        unsafe {
            gl.active_texture(glow::TEXTURE0 + unit);
            gl.bind_texture(shown.target, Some(shown.texture));
        }
        if self.windows.insert(shown.texture, shown) != Some(shown) {
            unsafe { shown.apply(gl, driver) };
            // Any other unit that holds this texture now shows the new window too.
            for other in &mut self.textures {
                other.take_if(|other| other.texture == shown.texture && *other != shown);
            }
        }
    }

    unsafe fn bind_image(
        &mut self,
        context @ Context { gl, driver, .. }: Context<'_>,
        unit: u32,
        (view, shown): (&TextureView, Shown),
        access: StorageTextureAccess,
    ) {
        let is_new = update(&mut self.images, unit, (view.clone(), access));
        if !is_new && self.windows.get(&shown.texture) == Some(&shown) {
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
                && (format.shape().bits < 32 || driver.has(FLOAT_LINEAR))
        });
        unsafe {
            self.textures.first_mut().map(Option::take);
            self.bind_texture(context, 0, shown);
            // An image unit has no sampler, and finds such a texture incomplete under GL's default
            // filters. The host loses nothing, since GL cannot filter this format.
            if !is_filterable {
                let set =
                    |name, to: u32| gl.tex_parameter_i32(shown.target, name, to.cast_signed());
                set(glow::TEXTURE_MIN_FILTER, glow::NEAREST_MIPMAP_NEAREST);
                set(glow::TEXTURE_MAG_FILTER, glow::NEAREST);
            }
            gl.bind_image_texture(
                unit,
                Some(shown.texture),
                mip,
                is_layered,
                layer,
                access,
                format,
            );
        }
    }

    /// Opens every window again, and takes the samplers off their units, where they would override
    /// the parameters of the host's next texture.
    pub unsafe fn release(&mut self, gl: &glow::Context, driver: &Driver) {
        unsafe {
            if !self.textures.is_empty() {
                gl.active_texture(glow::TEXTURE0);
            }
            for (_, shown) in self.windows.drain().filter(|(_, shown)| *shown != shown.whole()) {
                shown.whole().bind_and_apply(gl, driver);
            }
            for (unit, _) in (0..).zip(self.samplers.drain(..)).filter(|(_, each)| each.is_some()) {
                gl.bind_sampler(unit, None);
            }
        }
        self.uniform_buffers.clear();
        self.storage_buffers.clear();
        self.textures.clear();
        self.images.clear();
    }

    /// Releases what an encoder that was never finished has left. The host may have deleted those
    /// textures since, given their names to others, or filled unit 0 for its next draw.
    pub unsafe fn recover(
        &mut self,
        Context { gl, driver, .. }: Context<'_>,
        scratch: &mut Scratch,
    ) {
        if self.windows.is_empty() {
            return unsafe { self.release(gl, driver) };
        }
        unsafe {
            if self.samplers.first().is_some_and(Option::is_some) {
                gl.bind_sampler(0, None);
            }
            scratch.saved.claim(gl, &driver.platform, State::TEXTURES | State::VOLUME);
            self.windows.retain(|_, shown| *shown != shown.whole() && shown.is_applied(gl));
            self.release(gl, driver);
            scratch.saved.release(gl, &driver.platform);
        }
    }
}
