//! Fills a program's slots from the bind groups, and sends GL only what has changed.

use std::collections::HashMap;

use glow::HasContext;

use super::groups::{BoundRange, Groups};
use super::scratch::Scratch;
use super::sources::{Shown, Source};
use super::{DrawError, gl_int};
use crate::pipeline::support::{Capabilities, STENCIL_TEXTURING};
use crate::pipeline::{
    BindingResource, BindingType, SlotKind, StorageTextureAccess, TextureView, TextureViewDimension,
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
/// For every method that takes `gl`: it is current, `capabilities` and `scratch` belong to it, and
/// every object that has been bound since [`forget`](Self::forget) is alive.
impl Binder {
    pub fn forget(&mut self) {
        self.uniform_buffers.clear();
        self.storage_buffers.clear();
        self.textures.clear();
        self.samplers.clear();
        self.images.clear();
        self.windows.clear();
    }

    /// `groups` have passed their own check and that of `sources`.
    pub unsafe fn bind(
        &mut self,
        gl: &glow::Context,
        capabilities: &Capabilities,
        scratch: &mut Scratch,
        sources: &[Source],
        groups: &Groups,
    ) -> Result<(), DrawError> {
        for source in sources {
            let index = source.slot.index;
            unsafe {
                if let Some(range) = groups.range(source.at) {
                    self.bind_buffer(gl, capabilities, scratch, source, range)?;
                }
                let Some(shown) = source.shown(groups) else { continue };
                if let BindingType::StorageTexture { access, .. } = source.ty {
                    if self.windows.get(&shown.texture) != Some(&shown) {
                        self.bind_texture(gl, capabilities, 0, shown);
                    }
                    if let Some(view) = source.view(groups)
                        && update(&mut self.images, index, (view.clone(), access))
                    {
                        bind_image(gl, index, shown.texture, view, access);
                    }
                    continue;
                }
                self.bind_texture(gl, capabilities, index, shown);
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
        capabilities: &Capabilities,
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
        gl: &glow::Context,
        capabilities: &Capabilities,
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
            unsafe { set_window(gl, capabilities, shown) };
            // Any other unit that holds this texture now shows the new window too.
            for other in &mut self.textures {
                other.take_if(|other| other.texture == shown.texture && *other != shown);
            }
        }
    }

    /// Opens every window again, and takes the samplers off their units, where they would override
    /// the parameters of the host's next texture.
    pub unsafe fn release(&mut self, gl: &glow::Context, capabilities: &Capabilities) {
        unsafe {
            if !self.textures.is_empty() {
                gl.active_texture(glow::TEXTURE0);
            }
            for shown in self.windows.values().filter(|shown| **shown != shown.whole()) {
                gl.bind_texture(shown.target, Some(shown.texture));
                set_window(gl, capabilities, shown.whole());
            }
            for (unit, _) in (0..).zip(&self.samplers).filter(|(_, each)| each.is_some()) {
                gl.bind_sampler(unit, None);
            }
        }
        self.forget();
    }
}

/// # Safety
/// `gl` is current, and has the texture on its active unit.
unsafe fn set_window(gl: &glow::Context, capabilities: &Capabilities, shown: Shown) {
    let set =
        |name, value: u32| unsafe { gl.tex_parameter_i32(shown.target, name, value.cast_signed()) };
    if shown.target != glow::TEXTURE_2D_MULTISAMPLE {
        set(glow::TEXTURE_BASE_LEVEL, shown.window.levels[0]);
        set(glow::TEXTURE_MAX_LEVEL, shown.window.levels[1]);
    }
    if shown.is_packed && capabilities.has(STENCIL_TEXTURING) {
        let mode =
            if shown.window.is_stencil { glow::STENCIL_INDEX } else { glow::DEPTH_COMPONENT };
        set(glow::DEPTH_STENCIL_TEXTURE_MODE, mode);
    }
}

/// # Safety
/// `gl` is current and has image units, and `texture` is the view's.
unsafe fn bind_image(
    gl: &glow::Context,
    unit: u32,
    texture: glow::Texture,
    view: &TextureView,
    access: StorageTextureAccess,
) {
    let access = match access {
        StorageTextureAccess::WriteOnly => glow::WRITE_ONLY,
        StorageTextureAccess::ReadOnly => glow::READ_ONLY,
        StorageTextureAccess::ReadWrite => glow::READ_WRITE,
    };
    let is_layered = !matches!(view.dimension, TextureViewDimension::D1 | TextureViewDimension::D2);
    let [mip, layer] = [view.mips.start, view.layers.start].map(u32::cast_signed);
    let format = view.texture.descriptor.format.gl_internal_format();
    unsafe { gl.bind_image_texture(unit, Some(texture), mip, is_layered, layer, access, format) };
}
