//! The GL calls on buffers. Each binds its own, so the layer depends on no state that the crate changes.

use anyhow::{Result, ensure};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::HostBuffer;

use super::{Buffer, Device};

impl Device {
    pub(super) fn write_buffer(&self, buffer: &Buffer, offset: i32, bytes: &[u8]) {
        let (gl, target) = (self.context.gl(), glow::COPY_WRITE_BUFFER);
        // A phone's driver waits for the draws that read a buffer, unless all of it is replaced. So a
        // write of the whole buffer takes in the padding too.
        let HostBuffer { size, allocated, .. } = buffer.host;
        let padding =
            if bytes.len() as u64 == size { ((allocated - size) % 16) as usize } else { 0 };
        let padded = (padding > 0).then(|| [bytes, &[0; 16][..padding]].concat());
        let bytes = padded.as_deref().unwrap_or(bytes);
        unsafe {
            gl.bind_buffer(target, Some(buffer.host.raw));
            gl.buffer_sub_data_u8_slice(target, offset, bytes);
        }
    }

    /// The numbers are the two offsets and the size.
    pub(super) fn copy_buffer(
        &self,
        source: &Buffer,
        destination: &Buffer,
        [from, to, size]: [i32; 3],
    ) {
        let (gl, read, write) =
            (self.context.gl(), glow::COPY_READ_BUFFER, glow::COPY_WRITE_BUFFER);
        unsafe {
            gl.bind_buffer(read, Some(source.host.raw));
            gl.bind_buffer(write, Some(destination.host.raw));
            gl.copy_buffer_sub_data(read, write, from, to, size);
        }
    }

    pub(super) fn map<T>(&self, buffer: &Buffer, look: impl FnOnce(&[u8]) -> T) -> Result<T> {
        if buffer.host.size == 0 {
            return Ok(look(&[]));
        }
        let (gl, target) = (self.current()?, glow::COPY_READ_BUFFER);
        let (size, length) = (buffer.host.size.try_into()?, buffer.host.size.try_into()?);
        unsafe {
            gl.bind_buffer(target, Some(buffer.host.raw));
            let mapping = gl.map_buffer_range(target, 0, size, glow::MAP_READ_BIT);
            ensure!(!mapping.is_null(), "GL could not map the buffer");
            let outcome = look(std::slice::from_raw_parts(mapping, length));
            // `look` may have used another device.
            self.current()?.unmap_buffer(target);
            Ok(outcome)
        }
    }
}
