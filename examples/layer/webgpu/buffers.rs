//! The GL calls on buffers. Each binds its own, so the layer depends on no state that the crate changes.

use anyhow::{Result, ensure};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::HostBuffer;

use super::{Buffer, Device};

impl Device {
    pub(super) fn write_buffer(&mut self, buffer: &Buffer, offset: i32, bytes: &[u8]) {
        if self.shadows.write(buffer.host.raw, index(offset), bytes) {
            return;
        }
        // As with a shadow, a write of the whole buffer spares a wait, so it takes in the padding too.
        let HostBuffer { size, allocated, .. } = buffer.host;
        let padding =
            if bytes.len() as u64 == size { ((allocated - size) % 16) as usize } else { 0 };
        let padded = (padding > 0).then(|| [bytes, &[0; 16][..padding]].concat());
        upload(self.context.gl(), buffer.host.raw, offset, padded.as_deref().unwrap_or(bytes));
    }

    /// Comes before anything that reads a GL buffer.
    pub(super) fn upload_shadows(&mut self) {
        for (buffer, bytes) in self.shadows.take_changed() {
            upload(self.context.gl(), buffer, 0, bytes);
        }
    }

    /// The numbers are the two offsets and the size.
    pub(super) fn copy_buffer(
        &mut self,
        source: &Buffer,
        destination: &Buffer,
        [from, to, size]: [i32; 3],
    ) {
        if let [Some(bytes), Some(_)] =
            [source, destination].map(|it| self.shadows.get(it.host.raw))
        {
            let bytes = bytes[index(from)..][..index(size)].to_vec();
            return self.write_buffer(destination, to, &bytes);
        }
        self.upload_shadows();
        self.shadows.forget(destination.host.raw);
        let (gl, read, write) =
            (self.context.gl(), glow::COPY_READ_BUFFER, glow::COPY_WRITE_BUFFER);
        unsafe {
            gl.bind_buffer(read, Some(source.host.raw));
            gl.bind_buffer(write, Some(destination.host.raw));
            gl.copy_buffer_sub_data(read, write, from, to, size);
        }
    }

    pub(super) fn map<T>(&mut self, buffer: &Buffer, look: impl FnOnce(&[u8]) -> T) -> Result<T> {
        if buffer.host.size == 0 {
            return Ok(look(&[]));
        }
        self.current()?;
        self.upload_shadows();
        let (gl, target) = (self.context.gl(), glow::COPY_READ_BUFFER);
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

fn upload(gl: &glow::Context, buffer: glow::Buffer, offset: i32, bytes: &[u8]) {
    unsafe {
        gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(buffer));
        gl.buffer_sub_data_u8_slice(glow::COPY_WRITE_BUFFER, offset, bytes);
    }
}

/// `Buffer::check_range` gives no negative number.
fn index(number: i32) -> usize {
    number.cast_unsigned() as usize
}
