//! Copies between textures with `glCopyImageSubData`, every layer and sample at once.

use crate::TextureCopy;
use crate::blitter::error::{Result, Unsupported};
use crate::gl::record::{Recorder, attach};
use crate::gl::{Features, Texture, int};

pub fn copy(recorder: &mut Recorder, copy: &TextureCopy, from: Texture, to: Texture) -> Result {
    let ends = [(from, &copy.source), (to, &copy.destination)].map(|(texture, region)| {
        // GL wants both textures complete by their own filters. Above the base level, Mesa also
        // wants the mip chain to be, which inspecting the texture has seen to.
        let filters =
            [(glow::TEXTURE_MIN_FILTER, glow::NEAREST), (glow::TEXTURE_MAG_FILTER, glow::NEAREST)];
        attach::override_parameters(recorder, (texture, region.gl_target()), &filters);
        let [[x, y, layer], _] = region.in_texels();
        (texture, region.gl_target(), [region.mip, x, y, layer].map(int))
    });
    let run = |recorder: &mut Recorder| unsafe {
        recorder.context.platform.copy_image(ends, copy.source.in_texels()[1].map(int))
    };
    // ANGLE refuses samples between a renderbuffer and a texture, where GL allows them.
    if copy.source.texture.samples == 1
        || copy.source.is_renderbuffer == copy.destination.is_renderbuffer
    {
        run(recorder);
    } else if !recorder.succeeds(run) {
        return Err(Unsupported::Missing(Features::COPY_IMAGE).into());
    }
    Ok(())
}
