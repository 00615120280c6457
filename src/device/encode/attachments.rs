//! The framebuffer of a render pass: attach, clear, resolve and discard.

use glow::HasContext;

use super::Encoder;

use crate::device::DrawError;
use crate::device::emulate::stand_ins::Request;
use crate::device::emulate::viewport::Bounds;
use crate::device::lower::sources::Need;
use crate::gl::extensions::COPY_IMAGE;
use crate::gl::record::{Recorder, allocate, attach, clear, draw, window};
use crate::gl::{Driver, IS_WEBGL, State, Texture};
use crate::webgpu::{
    ColorAttachment, DepthStencilAttachment, LoadOp, Operations, RenderPass, StoreOp,
    TextureFormat, TextureView, TextureViewDimension, Unsupported, require,
};

/// What an encoder has in a render pass.
#[derive(Debug)]
pub struct Target<'a> {
    pub pass: &'a RenderPass,
    pub bounds: Bounds,
    is_cleared: bool,
}

impl Target<'_> {
    pub fn is_multisampled(&self) -> bool {
        self.pass.attached().any(|view| view.texture.descriptor.samples > 1)
    }

    pub fn has_float_depth(&self) -> bool {
        self.pass
            .depth_stencil()
            .and_then(|it| it.view.format.storage())
            .is_some_and(|it| it.is_float())
    }

    /// Makes draws reach every colour attachment that has no bit in `muted`.
    pub fn set_draw_buffers(&self, recorder: &Recorder, muted: u32) {
        // No context has more draw buffers than there are names for attachment points.
        let (mut points, mut count) = ([glow::NONE; 32], 1);
        for (index, _) in self.pass.colors().filter(|(index, _)| muted >> index & 1 == 0) {
            count = index as usize + 1;
            points[count - 1] = glow::COLOR_ATTACHMENT0 + index;
        }
        unsafe { recorder.gl.draw_buffers(&points[..count]) };
    }
}

/// Refuses a pass that this context cannot draw into.
pub fn admit(driver: &Driver, pass: &RenderPass) -> Result<(), DrawError> {
    for (index, attachment @ ColorAttachment { view, operations, .. }) in pass.colors() {
        driver.limits.draw_buffers.admit(index + 1)?;
        let samples = view.texture.descriptor.samples;
        view.format.color().map_or(Ok(()), |each| driver.check_attachment(each, samples))?;
        if samples > 1
            && view.changes_format()
            && is_kept(operations)
            && reformattable(driver, attachment).is_none()
        {
            driver.require("copying samples", COPY_IMAGE)?;
        }
    }
    Ok(())
}

/// Whether the attachment's contents come from before the pass, or outlast it.
fn is_kept<T: PartialEq>(operations: &Operations<T>) -> bool {
    operations.load == LoadOp::Load || operations.store == StoreOp::Store
}

/// Without `glCopyImageSubData`, only passes can reach the samples of a renderbuffer. So one that has
/// views in two formats can simply be kept in the format of the last pass that cleared it.
fn reformattable(
    driver: &Driver,
    ColorAttachment { view, operations, .. }: &ColorAttachment,
) -> Option<glow::Renderbuffer> {
    let (Texture::Renderbuffer(raw), texture) = (view.texture.raw, &view.texture.descriptor) else {
        return None;
    };
    let is_it = texture.samples > 1 && texture.view_format.is_some() && !driver.has(COPY_IMAGE);
    (is_it && (is_kept(operations) || !view.changes_format())).then_some(raw)
}

/// The operations on what GL holds. Where a stencil is kept beside a depth that WebGPU does not see,
/// that depth goes along with it, so that it need not be loaded or stored either.
fn depth_and_stencil(pass: &RenderPass) -> (Option<Operations<f32>>, Option<Operations<u32>>) {
    let Some(&DepthStencilAttachment { ref view, depth, stencil }) = pass.depth_stencil() else {
        return (None, None);
    };
    match view.format {
        TextureFormat::DepthStencil(format, storage)
            if storage.is_packed() && !format.has_depth() =>
        {
            let follow = |Operations { load, store }| Operations {
                load: if load == LoadOp::Load { LoadOp::Load } else { LoadOp::Clear(0.0) },
                store,
            };
            (stencil.map(follow), stencil)
        }
        _ => (depth, stencil),
    }
}

impl<'a> Encoder<'a> {
    /// Binds the framebuffer of passes, with the attachments of one that has been admitted.
    pub(super) fn attach(&mut self, pass: &'a RenderPass) -> Result<(), DrawError> {
        let (gl, side, framebuffer) =
            (self.recorder.gl, glow::FRAMEBUFFER, self.recorder.pass_framebuffer()?);
        let [width, height] = pass.size().map(|side| side as f32);
        let bounds =
            Bounds { viewport: [0.0, 0.0, width, height], depths: [0.0, 1.0], scissor: None };
        self.use_bind_groups();
        self.recorder.context.state.own(State::FRAMEBUFFERS | State::VIEWPORT | State::SCISSOR);
        unsafe { gl.bind_framebuffer(side, Some(framebuffer)) };
        self.target = Some(Target { pass, bounds, is_cleared: false });
        pass.attached().try_for_each(|view| self.open(view))?;
        // Every refusal comes before the first renderbuffer loses its contents.
        for is_cleared in [false, true] {
            let mut colors =
                pass.colors().filter(|(_, it)| (it.operations.load != LoadOp::Load) == is_cleared);
            colors.try_for_each(|(_, attachment)| self.reformat(attachment))?;
        }
        for (index, attachment @ ColorAttachment { view, depth_slice, operations, .. }) in
            pass.colors()
        {
            if !view.changes_format() || reformattable(&self.abilities.driver, attachment).is_some()
            {
                self.attach_view(index, view, *depth_slice);
                continue;
            }
            let substitute = self.stand_in(Request {
                view: view.clone(),
                need: Need::Shape,
                is_attached: true,
                slice: *depth_slice,
                is_read: operations.load == LoadOp::Load,
                is_written: operations.store == StoreOp::Store,
            })?;
            let slice = depth_slice.filter(|_| substitute.dimension == TextureViewDimension::D3);
            self.attach_view(index, &substitute, slice);
        }
        pass.depth_stencil().inspect(|each| self.attach_view(0, &each.view, None));
        self.recorder.release();
        self.target.iter().for_each(|target| target.set_draw_buffers(&self.recorder, 0));
        // For every viewport, or Mesa could drop a context's first draw: see `gl::faults`.
        unsafe { gl.disable(glow::SCISSOR_TEST) };
        // In a browser the question is a round trip, and WebGL2 says what can be attached.
        if IS_WEBGL { Ok(()) } else { Ok(self.recorder.check_complete()?) }
    }

    /// Makes every mip of the view's texture attachable.
    fn open(&mut self, TextureView { texture, .. }: &TextureView) -> Result<(), DrawError> {
        match texture.descriptor.mips {
            1 => Ok(()),
            _ => Ok(self.aside(|batch, _| window::open(batch.recorder, texture))?),
        }
    }

    fn attach_view(&self, index: u32, view: &TextureView, slice: Option<u32>) {
        let (point, image) =
            (view.format.attachment(index), (view.texture.raw, view.texture.gl_target()));
        let layer = slice.unwrap_or(view.layers.start);
        attach::layer_of(&self.recorder, glow::FRAMEBUFFER, point, image, view.mips.start, layer);
    }

    /// Gives a [`reformattable`] renderbuffer the format of its view.
    fn reformat(
        &mut self,
        attachment @ ColorAttachment { view, operations, .. }: &ColorAttachment,
    ) -> Result<(), Unsupported> {
        let recorder = &mut self.recorder;
        if let Some(raw) = reformattable(&self.abilities.driver, attachment)
            && attach::renderbuffer_format(recorder, raw) != view.format.gl_internal_format()
        {
            let what = "loading samples in another format than they were cleared in".into();
            require!(
                operations.load != LoadOp::Load,
                Unsupported::Missing { what, needs: COPY_IMAGE }
            );
            recorder.claim(State::RENDERBUFFER);
            allocate::renderbuffer_storage(recorder, raw, &view.as_texture());
        }
        Ok(())
    }

    /// Clears the attachments, unless that has been done.
    pub(super) fn clear(&mut self) {
        let Some(target) = self.target.as_mut().filter(|target| !target.is_cleared) else { return };
        target.is_cleared = true;
        let (pass, recorder) = (target.pass, &self.recorder);
        // ANGLE can believe that an image is still clear after a draw, and skip a clear to the same
        // value. Invalidating makes it forget.
        // Just after draws that masked a target out, it would drop the clear as well, so there a clear
        // to other values does that.
        let clears_twice =
            self.emulation.has_masked_last && self.abilities.driver.faults.may_be_angle;
        invalidate(recorder, pass, |_, loads, _| !loads && !clears_twice);
        unsafe {
            recorder.context.platform.set_scissor_test(recorder.gl, false);
            recorder.gl.color_mask(true, true, true, true);
            recorder.gl.depth_mask(true);
            recorder.gl.stencil_mask(u32::MAX);
        }
        if clears_twice {
            send_clears(recorder, pass, true);
        }
        send_clears(recorder, pass, false);
    }

    /// Resolves, discards, and gives the host's textures what was drawn into copies of them.
    pub(super) fn store(&mut self, pass: &RenderPass) -> Result<(), DrawError> {
        if self.target.as_ref().is_some_and(|target| !target.is_cleared) {
            self.clear();
            clear::without_draw(&self.recorder);
        }
        unsafe { self.recorder.context.platform.set_scissor_test(self.recorder.gl, false) };
        // A resolve may end the pass in the driver, so what it does not read is discarded first.
        invalidate(&self.recorder, pass, |is_resolved, _, stores| !stores && !is_resolved);
        for (index, attachment) in pass.colors() {
            attachment.resolve_target.as_ref().map_or(Ok(()), |to| self.resolve(index, to))?;
        }
        invalidate(&self.recorder, pass, |is_resolved, _, stores| !stores && is_resolved);
        self.write_back(|request| request.is_attached)
    }

    fn resolve(&mut self, index: u32, view: &TextureView) -> Result<(), DrawError> {
        use TextureViewDimension::{Cube, CubeArray};
        // SwiftShader scrambles the rows of a cube's face.
        let is_scrambled = self.abilities.driver.faults.may_be_angle
            && matches!(view.texture.descriptor.dimension, Cube | CubeArray);
        let view = match (is_scrambled, view.changes_format()) {
            (false, false) => view.clone(),
            _ => self.stand_in(Request {
                view: view.clone(),
                need: if is_scrambled { Need::Copy } else { Need::Shape },
                is_attached: true,
                slice: None,
                is_read: false,
                is_written: true,
            })?,
        };
        self.open(&view)?;
        let (texture, recorder) = (view.texture, &mut self.recorder);
        let region =
            texture.region(view.mips.start, [0, 0, view.layers.start], view.as_texture().size);

        attach::region(recorder, glow::DRAW_FRAMEBUFFER, texture.raw, &region);
        unsafe { recorder.gl.read_buffer(glow::COLOR_ATTACHMENT0 + index) };
        draw::blit(recorder, [0, 0], [0, 0], region.area(), glow::COLOR_BUFFER_BIT);
        attach::release_textures(recorder);
        Ok(())
    }

    /// Empties the framebuffer of a pass and unbinds it.
    pub(super) fn detach(&mut self) {
        let (Some(Target { pass, .. }), gl) = (&self.target, self.recorder.gl) else { return };
        let colors = pass.colors().map(|(index, _)| glow::COLOR_ATTACHMENT0 + index);
        unsafe {
            gl.bind_framebuffer(glow::FRAMEBUFFER, self.recorder.context.fixtures.pass);
            for point in colors.chain(pass.depth_stencil().map(|_| glow::DEPTH_STENCIL_ATTACHMENT))
            {
                gl.framebuffer_texture_2d(glow::FRAMEBUFFER, point, glow::TEXTURE_2D, None, 0);
            }
            gl.bind_framebuffer(glow::FRAMEBUFFER, None);
        }
    }
}

/// Clears what the pass clears, to its own values or else to any that differ from them.
fn send_clears(recorder: &Recorder, pass: &RenderPass, differs: bool) {
    for (index, ColorAttachment { view, operations, .. }) in pass.colors() {
        if let Some((to, format)) = operations.clear_value().zip(view.format.color()) {
            let to = if differs { to.map(|channel| f64::from(channel < 0.5)) } else { to };
            clear::color(recorder, index, format.kind(), to);
        }
    }
    let (depth, stencil) = depth_and_stencil(pass);
    let depth = depth
        .and_then(Operations::clear_value)
        .map(|to| if differs { f32::from(to < 0.5) } else { to });
    let stencil =
        stencil.and_then(Operations::clear_value).map(|to| to.to_le_bytes()[0] ^ u8::from(differs));
    clear::depth_stencil(recorder, depth, stencil);
}

/// Invalidates the attachments of the read framebuffer that `is_meant` picks, by whether each is
/// resolved, loaded and stored.
fn invalidate(recorder: &Recorder, pass: &RenderPass, is_meant: impl Fn(bool, bool, bool) -> bool) {
    fn flags<T: PartialEq>(operations: Operations<T>) -> [bool; 2] {
        [operations.load == LoadOp::Load, operations.store == StoreOp::Store]
    }
    let (depth, stencil) = depth_and_stencil(pass);
    let [depth, stencil] = [depth.map(flags), stencil.map(flags)]
        .map(|aspect| aspect.is_some_and(|[loads, stores]| is_meant(false, loads, stores)));
    let colors = pass.colors().filter_map(|(index, each)| {
        let [loads, stores] = flags(each.operations);
        let is_meant = is_meant(each.resolve_target.is_some(), loads, stores);
        is_meant.then_some((glow::COLOR_ATTACHMENT0 + index, is_whole_mip(&each.view)))
    });
    let tests =
        pass.depth_stencil().into_iter().flat_map(|DepthStencilAttachment { view, .. }| {
            let is_packed = view.format.storage().is_some_and(|storage| storage.is_packed());
            let is_whole = is_whole_mip(view) && (!is_packed || depth == stencil);
            let aspects = [(glow::DEPTH_ATTACHMENT, depth), (glow::STENCIL_ATTACHMENT, stencil)];
            aspects
                .into_iter()
                .filter_map(move |(point, is_meant)| is_meant.then_some((point, is_whole)))
        });
    clear::invalidate(recorder, glow::READ_FRAMEBUFFER, colors.chain(tests));
}

fn is_whole_mip(view: &TextureView) -> bool {
    view.texture.descriptor.mip_size(view.mips.start)[2] == 1
}
