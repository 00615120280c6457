//! The GL objects that draws and copies need beside the host's. Each is made on first use.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glow::HasContext;

use super::helper::{Helper, HelperSource};
use crate::device::DrawError;
use crate::device::context::Context;
use crate::gl::{self, Driver, SavedState, Texture};

#[derive(Debug)]
pub struct Scratch {
    /// The state around a copy, be it the host's or an encoder's.
    pub saved: SavedState,
    /// Without mips and with them.
    load_samplers: [Option<glow::Sampler>; 2],
    /// By the target and index that each is bound to.
    buffers: HashMap<(u32, u32), glow::Buffer>,
    helpers: HashMap<HelperSource, Helper>,
    /// These last for one step, since they would keep the host's deleted objects alive.
    temporaries: Vec<Temporary>,
}

#[derive(Debug)]
enum Temporary {
    Framebuffer(glow::Framebuffer),
    VertexArray(glow::VertexArray),
    Image(Texture),
}

/// # Safety
/// For every method that takes a context: it is current, and is the same each time.
impl Scratch {
    pub fn new(driver: &Driver) -> Self {
        Self {
            saved: SavedState::new(driver, true),
            load_samplers: [None; 2],
            buffers: HashMap::new(),
            helpers: HashMap::new(),
            temporaries: Vec::new(),
        }
    }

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

    pub unsafe fn helper(
        &mut self,
        context: Context<'_>,
        source: HelperSource,
    ) -> Result<&Helper, DrawError> {
        Ok(match self.helpers.entry(source) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let HelperSource { name, wgsl, is_captured } = source;
                entry.insert(unsafe { Helper::link(context, name, &wgsl.concat(), is_captured) }?)
            }
        })
    }

    /// Binds the buffer that is kept for `target` and `index`. It gets new storage of `size` bytes,
    /// so that filling it need not wait for the draws that read the old.
    pub unsafe fn bind_buffer(
        &mut self,
        gl: &glow::Context,
        (target, index): (u32, u32),
        size: i32,
    ) -> Result<glow::Buffer, DrawError> {
        unsafe {
            let buffer = match self.buffers.entry((target, index)) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => {
                    *entry.insert(gl.create_buffer().map_err(DrawError::NoObject)?)
                }
            };
            gl.bind_buffer(target, Some(buffer));
            gl.buffer_data_size(target, size, glow::STREAM_COPY);
            Ok(buffer)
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
            let buffer = self.bind_buffer(gl, (target, index), capacity)?;
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(source));
            gl.copy_buffer_sub_data(glow::ARRAY_BUFFER, target, offset, 0, size);
            Ok(buffer)
        }
    }

    pub unsafe fn bind_temporary_framebuffer(
        &mut self,
        gl: &glow::Context,
        side: u32,
    ) -> Result<(), DrawError> {
        let framebuffer = unsafe { gl.create_framebuffer() }.map_err(DrawError::NoObject)?;
        self.temporaries.push(Temporary::Framebuffer(framebuffer));
        unsafe { gl.bind_framebuffer(side, Some(framebuffer)) };
        Ok(())
    }

    /// Binds a framebuffer for drawing and reading, with a new texture of each format at its
    /// attachment point.
    pub unsafe fn bind_temporary_target(
        &mut self,
        gl: &glow::Context,
        attachments: impl IntoIterator<Item = (u32, u32)>,
        size: [u32; 2],
    ) -> Result<(), DrawError> {
        let (side, target) = (glow::FRAMEBUFFER, glow::TEXTURE_2D);
        unsafe {
            self.bind_temporary_framebuffer(gl, side)?;
            for (format, point) in attachments {
                let image = self.bind_temporary_texture(gl, format, size, 1)?;
                gl::attach(gl, side, point, (image, target), 0, 0);
            }
        }
        Ok(())
    }

    pub unsafe fn bind_temporary_texture(
        &mut self,
        gl: &glow::Context,
        format: u32,
        [width, height]: [u32; 2],
        mips: u32,
    ) -> Result<Texture, DrawError> {
        let image =
            unsafe { gl::allocate(gl, glow::TEXTURE_2D, format, [width, height, 1], [mips, 1]) };
        let image = image.map_err(DrawError::NoObject)?;
        self.temporaries.push(Temporary::Image(image));
        Ok(image)
    }

    pub unsafe fn bind_temporary_vertex_array(
        &mut self,
        gl: &glow::Context,
    ) -> Result<(), DrawError> {
        let vertex_array = unsafe { gl.create_vertex_array() }.map_err(DrawError::NoVertexArray)?;
        self.temporaries.push(Temporary::VertexArray(vertex_array));
        unsafe { gl.bind_vertex_array(Some(vertex_array)) };
        Ok(())
    }

    pub unsafe fn delete_temporaries(&mut self, gl: &glow::Context) {
        for temporary in self.temporaries.drain(..) {
            match temporary {
                Temporary::Framebuffer(each) => unsafe { gl.delete_framebuffer(each) },
                Temporary::VertexArray(each) => unsafe { gl.delete_vertex_array(each) },
                Temporary::Image(each) => unsafe { gl::delete(gl, each) },
            }
        }
    }

    pub unsafe fn delete(&mut self, gl: &glow::Context) {
        let samplers = self.load_samplers.iter_mut().filter_map(Option::take);
        unsafe {
            samplers.for_each(|sampler| gl.delete_sampler(sampler));
            self.buffers.drain().for_each(|(_, buffer)| gl.delete_buffer(buffer));
            self.helpers.drain().for_each(|(_, helper)| gl.delete_program(helper.program));
            self.delete_temporaries(gl);
        }
    }
}
