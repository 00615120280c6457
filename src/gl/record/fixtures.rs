//! Small objects that last until the context's owner is destroyed.

use glow::HasContext;

use super::{Recorder, Result};
use crate::gl::{Object, State, Texture, int};

#[derive(Clone, Copy, Debug, Default)]
pub struct Fixtures {
    /// The framebuffers that copies attach the host's textures to, one mip and layer at a time.
    pub read: Option<glow::Framebuffer>,
    pub draw: Option<glow::Framebuffer>,
    /// Empty: our vertex shaders need only `gl_VertexID`.
    pub vertex_array: Option<glow::VertexArray>,
    /// Nearest filters and no comparison, which makes any depth or integer texture complete.
    pub sampler: Option<glow::Sampler>,
    /// A framebuffer with eight stencil bits, under which `STENCIL_REF` reads back whole.
    pub stencil_probe: Option<glow::Framebuffer>,
    stencil_probe_image: Option<glow::Renderbuffer>,

    /// These are each made on first use.
    pub pass: Option<glow::Framebuffer>,
    pub attributes: Option<glow::VertexArray>,
    mip_sampler: Option<glow::Sampler>,
    feedback: Option<glow::TransformFeedback>,
}

impl Fixtures {
    /// # Safety
    /// `gl` is current, and made the objects.
    pub unsafe fn delete(self, gl: &glow::Context) {
        unsafe {
            for each in [self.read, self.draw, self.stencil_probe, self.pass].into_iter().flatten()
            {
                gl.delete_framebuffer(each);
            }
            let arrays = [self.vertex_array, self.attributes].into_iter().flatten();
            arrays.for_each(|each| gl.delete_vertex_array(each));
            let samplers = [self.sampler, self.mip_sampler].into_iter().flatten();
            samplers.for_each(|each| gl.delete_sampler(each));
            self.stencil_probe_image.inspect(|each| gl.delete_renderbuffer(*each));
            self.feedback.inspect(|each| gl.delete_transform_feedback(*each));
        }
    }
}

impl Recorder<'_> {
    /// Makes the fixtures that every copy may need, unless they are there.
    pub fn make_fixtures(&mut self) -> Result {
        if self.context.fixtures.stencil_probe.is_some() {
            return Ok(());
        }
        // The host may have bound an object that a shared context has deleted. GL can give that name
        // to one of ours, so the host's bindings are saved first.
        self.claim(State::FRAMEBUFFERS | State::RENDERBUFFER | State::TEXTURES | State::PROGRAM);
        self.sampler(false)?;
        let (gl, side) = (self.gl, glow::DRAW_FRAMEBUFFER);
        unsafe {
            let read = self.fixture(|all| &mut all.read, || gl.create_framebuffer())?;
            let draw = self.fixture(|all| &mut all.draw, || gl.create_framebuffer())?;
            let array = self.fixture(|all| &mut all.vertex_array, || gl.create_vertex_array())?;
            let image =
                self.fixture(|all| &mut all.stencil_probe_image, || gl.create_renderbuffer())?;
            gl.bind_renderbuffer(glow::RENDERBUFFER, Some(image));
            gl.renderbuffer_storage(glow::RENDERBUFFER, glow::DEPTH24_STENCIL8, 1, 1);
            self.check_errors()?;
            let probe = self.fixture(|all| &mut all.stencil_probe, || gl.create_framebuffer())?;
            // An object exists, and can take a label, only once it has been bound.
            for (framebuffer, role) in [(read, "read"), (draw, "draw"), (probe, "stencil probe")] {
                gl.bind_framebuffer(side, Some(framebuffer));
                self.label(Object::Framebuffer(framebuffer), role);
            }
            let point = glow::DEPTH_STENCIL_ATTACHMENT;
            gl.framebuffer_renderbuffer(side, point, glow::RENDERBUFFER, Some(image));
            gl.bind_vertex_array(Some(array));
            self.label(Object::VertexArray(array), "no attributes");
            self.label(Object::Image(Texture::Renderbuffer(image)), "stencil probe");
        }
        // Mesa learns a framebuffer's stencil bits only when it looks at its completeness.
        self.check_complete()
    }

    /// A sampler under which any texture is complete, for a shader that only loads or measures.
    /// `texelFetch` reaches past the first mip only under a mip filter.
    pub fn sampler(&mut self, has_mips: bool) -> Result<glow::Sampler> {
        let (gl, platform) = (self.gl, &self.context.platform);
        let (kept, minify) = match has_mips {
            true => (&mut self.context.fixtures.mip_sampler, glow::NEAREST_MIPMAP_NEAREST),
            false => (&mut self.context.fixtures.sampler, glow::NEAREST),
        };
        if let Some(sampler) = *kept {
            return Ok(sampler);
        }
        unsafe {
            let Ok(sampler) = gl.create_sampler() else { return Err(self.creation_failure()) };
            gl.sampler_parameter_i32(sampler, glow::TEXTURE_MIN_FILTER, int(minify));
            gl.sampler_parameter_i32(sampler, glow::TEXTURE_MAG_FILTER, int(glow::NEAREST));
            platform.label(Object::Sampler(sampler), "stencilblit nearest");
            Ok(*kept.insert(sampler))
        }
    }

    /// The framebuffer of render passes.
    pub fn pass_framebuffer(&mut self) -> Result<glow::Framebuffer> {
        let gl = self.gl;
        self.fixture(|all| &mut all.pass, || unsafe { gl.create_framebuffer() })
    }

    /// The vertex array of an encoder's draws.
    pub fn attributes(&mut self) -> Result<glow::VertexArray> {
        let gl = self.gl;
        self.fixture(|all| &mut all.attributes, || unsafe { gl.create_vertex_array() })
    }

    pub(super) fn feedback(&mut self) -> Result<glow::TransformFeedback> {
        let gl = self.gl;
        self.fixture(|all| &mut all.feedback, || unsafe { gl.create_transform_feedback() })
    }

    /// Deletes the two objects of an encoder that may still hold the host's textures and buffers.
    pub fn drop_encoder_fixtures(&mut self) {
        let Fixtures { pass, attributes, .. } = &mut self.context.fixtures;
        let dropped =
            Fixtures { pass: pass.take(), attributes: attributes.take(), ..Default::default() };
        unsafe { dropped.delete(self.gl) };
    }

    fn fixture<T: Copy>(
        &mut self,
        place: fn(&mut Fixtures) -> &mut Option<T>,
        make: impl FnOnce() -> std::result::Result<T, String>,
    ) -> Result<T> {
        if let Some(known) = *place(&mut self.context.fixtures) {
            return Ok(known);
        }
        let new = make().map_err(|_| self.creation_failure())?;
        Ok(*place(&mut self.context.fixtures).insert(new))
    }
}
