//! What WebGPU has and GL lacks, or a driver gets wrong.

pub mod binder;
mod buffer_copy;
pub mod buffer_textures;
pub mod measure;
mod probe_draw;
pub mod rotation;
pub mod stand_ins;
pub mod viewport;

use crate::gl::record::{Recorder, buffers};

/// What a device keeps from one encoder to the next, so that its tables are allocated once, and so that
/// it can clean up after an encoder that was dropped.
#[derive(Debug, Default)]
pub struct Emulation {
    pub binder: binder::Binder,
    pub stand_ins: stand_ins::StandIns,
    pub buffer_textures: buffer_textures::BufferTextures,
    pub measured: measure::Measured,
    /// Whether the encoder has drawn with a pipeline that can write storage.
    pub has_written: bool,
    /// Whether the pipeline of the last draw, in any encoder, has a target that it does not write.
    pub has_masked_last: bool,
}

impl Emulation {
    /// Lets go of all that an encoder has used, and issues the barrier that its storage writes need.
    pub fn release(&mut self, recorder: &mut Recorder) {
        self.binder.release(recorder);
        if std::mem::take(&mut self.has_written) {
            buffers::barrier(recorder, glow::ALL_BARRIER_BITS);
        }
        self.stand_ins.release(recorder);
        self.buffer_textures.release(recorder);
        recorder.release();
        recorder.end_draws();
        unsafe { recorder.context.scratch.let_go(recorder.gl) };
    }

    /// Ends an encoder that was dropped, if there is one.
    pub fn recover(&mut self, recorder: &mut Recorder) {
        if recorder.context.state.is_encoding {
            self.binder.recover(recorder);
            recorder.drop_encoder_fixtures();
            self.release(recorder);
        }
    }
}
