//! The few GL objects that draws need beside the host's. Each is made on first use.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glow::HasContext;

use super::DrawError;

#[derive(Debug, Default)]
pub struct Scratch {
    /// Without mips and with them.
    load_samplers: [Option<glow::Sampler>; 2],
    /// By the target and index that each is bound to.
    buffers: HashMap<(u32, u32), glow::Buffer>,
}

/// # Safety
/// For every method: `gl` is current, and is the same context each time.
impl Scratch {
    /// A sampler under which any texture is complete, for a shader that only loads or measures.
    pub unsafe fn load_sampler(
        &mut self,
        gl: &glow::Context,
        has_mips: bool,
    ) -> Result<glow::Sampler, DrawError> {
        let kept = &mut self.load_samplers[usize::from(has_mips)];
        if let Some(sampler) = *kept {
            return Ok(sampler);
        }
        // `texelFetch` reaches past the first mip only under a mip filter.
        let minify = if has_mips { glow::NEAREST_MIPMAP_NEAREST } else { glow::NEAREST };
        unsafe {
            let sampler = gl.create_sampler().map_err(DrawError::NoObject)?;
            gl.sampler_parameter_i32(sampler, glow::TEXTURE_MIN_FILTER, minify.cast_signed());
            gl.sampler_parameter_i32(
                sampler,
                glow::TEXTURE_MAG_FILTER,
                glow::NEAREST.cast_signed(),
            );
            Ok(*kept.insert(sampler))
        }
    }

    /// Copies `size` bytes from `offset` of `source`, on the GPU, to the start of a buffer of
    /// `capacity` bytes. That buffer is left bound to `target`, and `source` as the array buffer.
    pub unsafe fn copy(
        &mut self,
        gl: &glow::Context,
        (target, index): (u32, u32),
        source: glow::Buffer,
        [offset, size, capacity]: [i32; 3],
    ) -> Result<glow::Buffer, DrawError> {
        unsafe {
            let buffer = match self.buffers.entry((target, index)) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => {
                    *entry.insert(gl.create_buffer().map_err(DrawError::NoObject)?)
                }
            };
            gl.bind_buffer(target, Some(buffer));
            // New storage, so that the copy need not wait for the draws that read the old.
            gl.buffer_data_size(target, capacity, glow::STREAM_COPY);
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(source));
            gl.copy_buffer_sub_data(glow::ARRAY_BUFFER, target, offset, 0, size);
            Ok(buffer)
        }
    }

    pub unsafe fn delete(&mut self, gl: &glow::Context) {
        let Self { load_samplers, buffers } = std::mem::take(self);
        unsafe {
            load_samplers.into_iter().flatten().for_each(|sampler| gl.delete_sampler(sampler));
            buffers.into_values().for_each(|buffer| gl.delete_buffer(buffer));
        }
    }
}
