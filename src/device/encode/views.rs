//! Gives a draw or a pass the stand-ins for its views.

use glow::HasContext;

use super::encoder::Encoder;
use crate::Batch;
use crate::device::DrawError;
use crate::device::emulate::Emulation;
use crate::device::emulate::stand_ins::Request;
use crate::device::lower::pipeline::Lowered;
use crate::device::lower::sources;
use crate::gl::State;
use crate::webgpu::TextureView;

impl Encoder<'_> {
    /// Finds a stand-in for each view of the groups that needs one. The groups fit the pipeline.
    pub(super) fn substitute<D>(
        &mut self,
        Lowered { sources, .. }: &Lowered<D>,
    ) -> Result<(), DrawError> {
        self.substitutes.clear();
        // Another view of the same texels may be next.
        self.write_back(Request::is_storage)?;
        self.emulation.stand_ins.next_draw();
        let loses_odd_mips = self.emulation.measured.loses_odd_mips == Some(true);
        let (context, pass) =
            ((&*self.abilities.driver, loses_odd_mips), self.target.as_ref().map(|it| it.pass));
        for (index, source) in sources.iter().enumerate() {
            if let Some(groups) = &self.groups
                && let Some(view) = source.view(groups)
                && let Some(need) = sources::need((sources, index), view, groups, pass, context)
            {
                let (view, is_written) = (source.bound_as(view, context.0), source.is_written());
                let request = Request {
                    view,
                    need,
                    is_attached: false,
                    slice: None,
                    is_read: true,
                    is_written,
                };
                let substitute = self.stand_in(request)?;
                self.substitutes.push((index, substitute));
            }
        }
        if self.emulation.stand_ins.is_over_budget(&self.recorder) {
            self.emulation.binder.release(&self.recorder);
            self.emulation.stand_ins.trim(&mut self.recorder);
        }
        Ok(())
    }

    pub(super) fn stand_in(&mut self, request: Request) -> Result<TextureView, DrawError> {
        match self.emulation.stand_ins.find(&request) {
            Some(known) => Ok(known.clone()),
            None => self.aside(|batch, all| all.stand_ins.make(batch, request)),
        }
    }

    /// Gives the host's textures what was written to the copies that `is_meant` picks.
    pub(super) fn write_back(&mut self, is_meant: fn(&Request) -> bool) -> Result<(), DrawError> {
        match self.emulation.stand_ins.has_written(is_meant) {
            true => self.aside(|batch, all| all.stand_ins.write_back(batch, is_meant)),
            false => Ok(()),
        }
    }

    /// Runs copies in the middle of the encoder, which then takes back the state that they have used.
    pub(super) fn aside<T>(&mut self, work: impl FnOnce(&mut Batch, &mut Emulation) -> T) -> T {
        let Self { recorder, router, emulation, sent, .. } = self;
        emulation.binder.release(recorder);
        sent.has_groups = false;
        let outcome = work(&mut Batch { recorder, router }, emulation);
        let disturbed = recorder.release();
        if disturbed.contains(State::PROGRAM) {
            unsafe { recorder.gl.bind_vertex_array(recorder.context.fixtures.attributes) };
        }
        if !(disturbed - State::TEXTURES - State::FRAMEBUFFERS).is_empty() {
            if recorder.context.state.has_draw_state {
                recorder.begin_draws(State::empty());
            }
            sent.forget_state();
        }
        if disturbed.contains(State::FRAMEBUFFERS) {
            unsafe {
                recorder.gl.bind_framebuffer(glow::FRAMEBUFFER, recorder.context.fixtures.pass)
            };
        }
        outcome
    }
}
