//! The platform on native GL: entry points from the host's loader.

use std::ffi::{CStr, CString, c_char, c_void};
use std::num::NonZeroU32;

use glow::HasContext;

use super::{BindPoint, BufferStatus, Object, Texture};
use crate::gl::extensions::{self, *};
use crate::gl::{Driver, IS_WEBGL, constants, int, set_enabled};

/// A host's object, or none, as read from a binding.
pub type Name = Option<NonZeroU32>;

macro_rules! entry_points {
    ($($extension:ident { $($field:ident: $name:ident($($argument:ty),*) $(-> $result:ty)?;)+ })+) => {
        /// The few entry points that glow does not load, for one context.
        #[derive(Clone, Debug)]
        pub struct Platform {
            $($($field: Option<unsafe extern "system" fn($($argument),*) $(-> $result)?>,)+)+
            delays_clip_control: bool,
        }

        impl Platform {
            /// Loads from the function that `gl` itself was loaded from, such as `eglGetProcAddress`.
            ///
            /// # Safety
            /// `loader` returns null or the named entry point of the context behind `gl`.
            pub unsafe fn from_loader(gl: &glow::Context, mut loader: impl FnMut(&CStr) -> *const c_void) -> Self {
                // SAFETY: the table gives each function its own type.
                unsafe { Self { $($($field: load(gl, &mut loader, $extension, stringify!($name)),)+)+ delays_clip_control: false } }
            }

            /// The same platform, less the entry points of the extensions in `unused`.
fn without(mut self, unused: &[&str]) -> Self {
                $(if unused.contains(&$extension) { $(self.$field = None;)+ })+
                self
            }

            /// Whether every entry point of an extension that the context lists was found.
            pub(crate) fn provides(&self, extension: &Extension) -> bool {
                let name = extension.names[0];
                ![$($(name == $extension && self.$field.is_none(),)+)+].contains(&true)
            }
        }
    };
}

entry_points! {
    CORE {
        get_string: glGetString(u32) -> *const c_char;
        buffer_parameter: glGetBufferParameteri64v(u32, u32, *mut i64);
        buffer_range: glBindBufferRange(u32, u32, u32, isize, isize);
        is_sampler: glIsSampler(u32) -> u8;
        query: glGetQueryiv(u32, u32, *mut i32);
        pixel_transfer: glPixelTransferf(u32, f32);
    }
    // The `usize` is an offset into the index buffer, which GL declares as a pointer.
    BASE_VERTEX { base_vertex: glDrawElementsInstancedBaseVertex(u32, i32, u32, usize, i32, i32); }
    BOUNDING_BOX { bounding_box: glPrimitiveBoundingBox(f32, f32, f32, f32, f32, f32, f32, f32); }
    CLIP_CONTROL { clip_control: glClipControl(u32, u32); }
    COPY_IMAGE { copy_image: glCopyImageSubData(u32, u32, i32, i32, i32, i32, u32, u32, i32, i32, i32, i32, i32, i32, i32); }
    DEBUG {
        label: glObjectLabel(u32, u32, i32, *const u8);
        push_group: glPushDebugGroup(u32, u32, i32, *const u8);
        pop_group: glPopDebugGroup();
    }
    INDEXED_MASKS {
        enable_at: glEnablei(u32, u32);
        disable_at: glDisablei(u32, u32);
        is_enabled_at: glIsEnabledi(u32, u32) -> u8;
        colour_mask_at: glColorMaski(u32, u8, u8, u8, u8);
    }
    DRAW_BUFFERS_INDEXED {
        blend_equation_at: glBlendEquationi(u32, u32);
        blend_equations_at: glBlendEquationSeparatei(u32, u32, u32);
        blend_function_at: glBlendFuncSeparatei(u32, u32, u32, u32, u32);
    }
    MULTISAMPLE_TEXTURE { sample_mask: glSampleMaski(u32, u32); }
    POLYGON_MODE { polygon_mode: glPolygonMode(u32, u32); }
    POLYGON_OFFSET_CLAMP { polygon_offset_clamp: glPolygonOffsetClamp(f32, f32, f32); }
    PROVOKING_VERTEX { provoking_vertex: glProvokingVertex(u32); }
    ROBUSTNESS { reset_status: glGetGraphicsResetStatus() -> u32; }
    SHADING_RATE { shading_rate: glShadingRate(u32); }
    SHADING_RATE_QCOM { shading_rate_qcom: glShadingRate(u32); }
    TEXTURE_BUFFER { buffer_texture: glTexBufferRange(u32, u32, u32, isize, isize); }
    TEXTURE_VIEW { texture_view: glTextureView(u32, u32, u32, u32, u32, u32, u32, u32); }
    TWO_SIDED_STENCIL { active_stencil_face: glActiveStencilFace(u32); }
    VIEWPORT_ARRAY {
        viewport_at: glViewportIndexedf(u32, f32, f32, f32, f32);
        scissor_at: glScissorIndexed(u32, i32, i32, i32, i32);
        enable_for_viewport: glEnablei(u32, u32);
        disable_for_viewport: glDisablei(u32, u32);
    }
}

/// Stands for the entry points that need no extension.
const CORE: &str = "";

/// A loader may answer for a function that the context lacks, so the extension decides whether to
/// ask, and with which suffix.
///
/// # Safety
/// `F` is the function pointer type of `name`.
unsafe fn load<F: Copy>(
    gl: &glow::Context,
    loader: &mut dyn FnMut(&CStr) -> *const c_void,
    extension: &str,
    name: &str,
) -> Option<F> {
    let extension = extensions::ALL.iter().find(|each| each.names[0] == extension);
    let suffix = extension.map_or(Some(""), |extension| extension.suffix(gl))?;
    let address = loader(&CString::new([name, suffix].concat()).ok()?);
    (!address.is_null()).then(|| unsafe { std::mem::transmute_copy(&address) })
}

/// A method for an extension that the context lacks does nothing.
///
/// # Safety
/// For every method: the context that this platform was loaded for is current, and is `gl`.
impl Platform {
    /// The same platform, which makes up for the faults of `driver` that lie in its calls. A portable
    /// one keeps only the entry points that undo what a host has set.
    pub(crate) fn suiting(&self, driver: &Driver) -> Self {
        let beyond_core = [
            DEBUG,
            INDEXED_MASKS,
            DRAW_BUFFERS_INDEXED,
            POLYGON_OFFSET_CLAMP,
            ROBUSTNESS,
            VIEWPORT_ARRAY,
        ];
        let own = self.clone().without(if driver.is_portable { &beyond_core } else { &[] });
        Self { delays_clip_control: driver.faults.delays_clip_control, ..own }
    }

    /// Whether the driver reports a reset. Under `EXT_robustness` one raises no GL error.
    ///
    /// That report ends, and the host may have seen it first. From then on the context has only
    /// forgotten its objects, such as our `sampler`.
    pub(crate) unsafe fn is_lost(&self, sampler: Option<glow::Sampler>) -> bool {
        self.reset_status.is_some_and(|status| unsafe { status() } != glow::NO_ERROR)
            || self
                .is_sampler
                .zip(sampler)
                .is_some_and(|(is, sampler)| unsafe { is(sampler.0.get()) } == 0)
    }

    pub(crate) unsafe fn has_active_query(&self, target: u32) -> bool {
        let mut name = 0;
        self.query.inspect(|query| unsafe { query(target, glow::CURRENT_QUERY, &mut name) });
        name != 0
    }

    /// A monotonic clock.
    pub(crate) fn now(&self) -> std::time::Duration {
        static START: std::sync::OnceLock<std::time::Instant> = std::sync::OnceLock::new();
        START.get_or_init(std::time::Instant::now).elapsed()
    }

    /// `glGetString`. A lost context answers with null, on which glow would panic.
    pub(crate) unsafe fn string(&self, name: u32) -> Option<String> {
        let text = unsafe { self.get_string?(name) };
        (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into())
    }

    /// Whether a shader may ask for this extension.
    pub(crate) fn has_shader_extension(&self, gl: &glow::Context, name: &str) -> bool {
        gl.supported_extensions().contains(name)
    }

    /// One integer, enum, boolean or mask. The 32-bit query may clamp a mask's top bit away.
    pub(crate) unsafe fn number(&self, gl: &glow::Context, query: u32) -> u32 {
        u32::try_from(unsafe { gl.get_parameter_i64(query) } & 0xFFFF_FFFF).unwrap_or(0)
    }

    /// A parameter of the sampler on the active unit, if there is one.
    pub(crate) unsafe fn sampler_parameter(&self, gl: &glow::Context, name: u32) -> Option<i32> {
        let sampler = unsafe { self.bound(gl, glow::SAMPLER_BINDING, BindPoint::Sampler) }?;
        Some(unsafe { gl.get_sampler_parameter_i32(glow::NativeSampler(sampler), name) })
    }

    /// The object that `query` names. One that a shared context has deleted is none, since binding
    /// its name again would be an error, or would make a new object.
    pub(crate) unsafe fn bound(&self, gl: &glow::Context, query: u32, point: BindPoint) -> Name {
        let name = NonZeroU32::new(unsafe { gl.get_parameter_i32(query) }.cast_unsigned());
        name.filter(|&name| unsafe {
            match point {
                BindPoint::Buffer(_) => gl.is_buffer(glow::NativeBuffer(name)),
                BindPoint::Texture(_) => gl.is_texture(glow::NativeTexture(name)),
                BindPoint::Renderbuffer => gl.is_renderbuffer(glow::NativeRenderbuffer(name)),
                BindPoint::Sampler => self.is_sampler.is_none_or(|is| is(name.get()) != 0),
                BindPoint::Framebuffer(_)
                | BindPoint::VertexArray
                | BindPoint::Program
                | BindPoint::Feedback => true,
            }
        })
    }

    /// Binds what `bound` returned. A program that was deleted meanwhile becomes none.
    pub(crate) unsafe fn bind(&self, gl: &glow::Context, point: BindPoint, name: &Name) {
        unsafe {
            match point {
                BindPoint::Buffer(target) => gl.bind_buffer(target, name.map(glow::NativeBuffer)),
                BindPoint::Framebuffer(target) => {
                    gl.bind_framebuffer(target, name.map(glow::NativeFramebuffer))
                }
                BindPoint::Texture(target) => {
                    gl.bind_texture(target, name.map(glow::NativeTexture))
                }
                BindPoint::Renderbuffer => {
                    gl.bind_renderbuffer(glow::RENDERBUFFER, name.map(glow::NativeRenderbuffer))
                }
                BindPoint::Sampler => gl.bind_sampler(0, name.map(glow::NativeSampler)),
                BindPoint::VertexArray => gl.bind_vertex_array(name.map(glow::NativeVertexArray)),
                BindPoint::Feedback => gl.bind_transform_feedback(
                    glow::TRANSFORM_FEEDBACK,
                    name.map(glow::NativeTransformFeedback),
                ),
                BindPoint::Program => {
                    gl.use_program(name.map(glow::NativeProgram).filter(|p| gl.is_program(*p)))
                }
            }
        }
    }

    /// The transform feedback object that is bound.
    pub(crate) unsafe fn feedback(&self, gl: &glow::Context) -> Name {
        unsafe { gl.get_parameter_transform_feedback(glow::TRANSFORM_FEEDBACK_BINDING) }
            .map(|it| it.0)
    }

    /// Binds a new transform feedback object.
    pub(crate) unsafe fn bind_idle_feedback(&self, gl: &glow::Context) {
        unsafe {
            gl.bind_transform_feedback(
                glow::TRANSFORM_FEEDBACK,
                gl.create_transform_feedback().ok(),
            )
        }
    }

    /// Deletes that new object, and binds what `feedback` returned before it.
    pub(crate) unsafe fn replace_idle_feedback(&self, gl: &glow::Context, hosts: &Name) {
        unsafe {
            let idle = self.feedback(gl).filter(|idle| Some(*idle) != *hosts);
            self.bind(gl, BindPoint::Feedback, hosts);
            idle.inspect(|idle| gl.delete_transform_feedback(glow::NativeTransformFeedback(*idle)));
        }
    }

    /// The buffer at storage binding 0, as `bound` would give it, and its range's start and size.
    pub(crate) unsafe fn storage_range(&self, gl: &glow::Context) -> (Name, [i64; 2]) {
        let name = unsafe { gl.get_parameter_indexed_i32(glow::SHADER_STORAGE_BUFFER_BINDING, 0) };
        let exists = |name: &_| unsafe { gl.is_buffer(glow::NativeBuffer(*name)) };
        let range = [glow::SHADER_STORAGE_BUFFER_START, glow::SHADER_STORAGE_BUFFER_SIZE]
            .map(|query| unsafe { gl.get_parameter_indexed_i64(query, 0) });
        (NonZeroU32::new(name.cast_unsigned()).filter(exists), range)
    }

    /// Binds what `storage_range` returned. glow would cut a range that lies past 2 GiB to 32 bits.
    pub(crate) unsafe fn bind_storage_range(
        &self,
        gl: &glow::Context,
        name: &Name,
        range: [i64; 2],
    ) {
        let target = glow::SHADER_STORAGE_BUFFER;
        match (name.zip(self.buffer_range), range.map(isize::try_from)) {
            (Some((name, bind)), [Ok(start), Ok(size @ 1..)]) => unsafe {
                bind(target, 0, name.get(), start, size)
            },
            _ => unsafe { gl.bind_buffer_base(target, 0, name.map(glow::NativeBuffer)) },
        }
    }

    /// The status of the buffer bound to `target`.
    pub(crate) unsafe fn buffer_status(&self, gl: &glow::Context, target: u32) -> BufferStatus {
        unsafe {
            // The 32-bit query wraps at 2 GiB.
            let mut size = 0;
            if let Some(query) = self.buffer_parameter {
                query(target, glow::BUFFER_SIZE, &mut size);
            }
            let access =
                || gl.get_buffer_parameter_i32(target, glow::BUFFER_ACCESS_FLAGS).cast_unsigned();
            let mapped = gl.get_buffer_parameter_i32(target, glow::BUFFER_MAPPED) != 0
                && access() & glow::MAP_PERSISTENT_BIT == 0;
            BufferStatus { size: size.try_into().unwrap_or(0), mapped }
        }
    }

    /// Reads the start of the buffer bound to `target`, or leaves `bytes` alone if GL refuses.
    pub(crate) unsafe fn read_buffer(&self, gl: &glow::Context, target: u32, bytes: &mut [u8]) {
        if IS_WEBGL {
            return unsafe { gl.get_buffer_sub_data(target, 0, bytes) };
        }
        let Ok(length) = bytes.len().try_into() else { return };
        unsafe {
            let mapping = gl.map_buffer_range(target, 0, length, glow::MAP_READ_BIT);
            if !mapping.is_null() {
                bytes.copy_from_slice(std::slice::from_raw_parts(mapping, bytes.len()));
                gl.unmap_buffer(target);
            }
        }
    }

    /// `glCopyImageSubData`, with each end as object, target and `[mip, x, y, layer]`.
    pub(crate) unsafe fn copy_image(
        &self,
        ends: [(Texture, u32, [i32; 4]); 2],
        [w, h, d]: [i32; 3],
    ) {
        let [(a, b, [c, x, y, z]), (e, f, [g, i, j, k])] =
            ends.map(|(texture, target, at)| match texture {
                Texture::Texture(texture) => (texture.0.get(), target, at),
                Texture::Renderbuffer(renderbuffer) => (renderbuffer.0.get(), target, at),
            });
        self.copy_image
            .inspect(|copy| unsafe { copy(a, b, c, x, y, z, e, f, g, i, j, k, w, h, d) });
    }

    /// `glTextureView`: makes a name that was never bound a view, with a target and a format, of
    /// these mips and layers of `texture`.
    pub(crate) unsafe fn texture_view(
        &self,
        (name, target, format): (glow::Texture, u32, u32),
        texture: glow::Texture,
        ranges: [std::ops::Range<u32>; 2],
    ) {
        let [[mip, mips], [layer, layers]] = ranges.map(|each| [each.start, each.end - each.start]);
        self.texture_view.inspect(|make| unsafe {
            make(name.0.get(), target, texture.0.get(), format, mip, mips, layer, layers)
        });
    }

    /// `glTexBufferRange`: makes the bound buffer texture show a range of `buffer`, by offset and size.
    pub(crate) unsafe fn buffer_texture(&self, format: u32, buffer: glow::Buffer, range: [i32; 2]) {
        let [offset, size] = range.map(|each| each as isize);
        self.buffer_texture.inspect(|attach| unsafe {
            attach(glow::TEXTURE_BUFFER, format, buffer.0.get(), offset, size)
        });
    }

    /// The most samples that a renderbuffer or a multisampled texture of `format` can have.
    pub(crate) unsafe fn most_samples(&self, gl: &glow::Context, target: u32, format: u32) -> u32 {
        // The counts come largest first.
        let mut first = [0];
        unsafe { gl.get_internal_format_i32_slice(target, format, glow::SAMPLES, &mut first) };
        first[0].try_into().unwrap_or(0)
    }

    /// Only Firefox needs transform feedback out of the way for a link.
    pub(crate) fn has_feedback_that_fails_links(&self) -> bool {
        false
    }

    /// Names an object for debuggers. It must have been bound once.
    pub(crate) unsafe fn label(&self, object: Object, text: &str) {
        let (kind, name) = match object {
            Object::Image(Texture::Texture(object)) => (glow::TEXTURE, object.0),
            Object::Image(Texture::Renderbuffer(object)) => (glow::RENDERBUFFER, object.0),
            Object::Buffer(object) => (glow::BUFFER, object.0),
            Object::Framebuffer(object) => (glow::FRAMEBUFFER, object.0),
            Object::Sampler(object) => (glow::SAMPLER, object.0),
            Object::VertexArray(object) => (glow::VERTEX_ARRAY, object.0),
            Object::Program(object) => (glow::PROGRAM, object.0),
        };
        // Every context takes 255 bytes.
        let length = (0..=text.len().min(255)).rfind(|&end| text.is_char_boundary(end));
        self.label.inspect(|label| unsafe {
            label(kind, name.get(), int(length.unwrap_or(0)), text.as_ptr())
        });
    }

    /// Opens a debug group, and says whether it did. Every context has room for 64.
    pub(crate) unsafe fn push_group(&self, gl: &glow::Context, text: &str) -> bool {
        let has_room = || unsafe { self.number(gl, glow::DEBUG_GROUP_STACK_DEPTH) } < 63;
        let push = self.push_group.filter(|_| has_room());
        push.inspect(|push| unsafe {
            push(glow::DEBUG_SOURCE_THIRD_PARTY, 0, int(text.len()), text.as_ptr())
        })
        .is_some()
    }

    pub(crate) unsafe fn pop_group(&self) {
        self.pop_group.inspect(|pop| unsafe { pop() });
    }

    /// Sets the enum that `query` reads.
    pub(crate) unsafe fn set_mode(&self, gl: &glow::Context, query: u32, mode: u32) {
        let number = |query| unsafe { self.number(gl, query) };
        let set = match query {
            glow::CLIP_ORIGIN => {
                return unsafe { self.set_clip(gl, [mode, number(glow::CLIP_DEPTH_MODE)]) };
            }
            glow::CLIP_DEPTH_MODE => {
                return unsafe { self.set_clip(gl, [number(glow::CLIP_ORIGIN), mode]) };
            }
            glow::PROVOKING_VERTEX => self.provoking_vertex,
            constants::SHADING_RATE_EXT => self.shading_rate,
            constants::SHADING_RATE_QCOM => self.shading_rate_qcom,
            constants::ACTIVE_STENCIL_FACE_EXT => self.active_stencil_face,
            _ => None,
        };
        set.inspect(|set| unsafe { set(mode) });
    }

    pub(crate) unsafe fn set_clip(&self, gl: &glow::Context, [origin, depth]: [u32; 2]) {
        self.clip_control.inspect(|set| unsafe { set(origin, depth) });
        if self.delays_clip_control {
            let mut range = [0.0; 2];
            unsafe {
                gl.get_parameter_f32_slice(glow::DEPTH_RANGE, &mut range);
                gl.depth_range_f32(if range[0] == 0.0 { 1.0 } else { 0.0 }, range[1]);
                gl.depth_range_f32(range[0], range[1]);
            }
        }
    }

    /// Only the compatibility profile lets the two faces differ.
    pub(crate) unsafe fn set_polygon_mode(&self, [front, back]: [u32; 2]) {
        let Some(set) = self.polygon_mode else { return };
        unsafe { set(glow::FRONT_AND_BACK, front) };
        if back != front {
            unsafe { set(glow::BACK, back) };
        }
    }

    /// The context must have the compatibility profile.
    pub(crate) unsafe fn set_pixel_transfer(&self, parameter: u32, value: f32) {
        self.pixel_transfer.inspect(|set| unsafe { set(parameter, value) });
    }

    pub(crate) unsafe fn set_bounding_box(&self, [a, b, c, d, e, f, g, h]: [f32; 8]) {
        self.bounding_box.inspect(|set| unsafe { set(a, b, c, d, e, f, g, h) });
    }

    /// Viewport 0. With viewport arrays it can have fractions.
    pub(crate) unsafe fn viewport(&self, gl: &glow::Context) -> [f32; 4] {
        let mut viewport = [0.0; 4];
        unsafe { gl.get_parameter_f32_slice(glow::VIEWPORT, &mut viewport) };
        viewport
    }

    /// Like the two setters of the scissor, it changes only viewport 0.
    pub(crate) unsafe fn set_viewport(
        &self,
        gl: &glow::Context,
        viewport @ [x, y, w, h]: [f32; 4],
    ) {
        match self.viewport_at {
            Some(set) => unsafe { set(0, x, y, w, h) },
            None => unsafe { super::set_whole_viewport(gl, viewport) },
        }
    }

    pub(crate) unsafe fn set_scissor_box(&self, gl: &glow::Context, [x, y, w, h]: [i32; 4]) {
        match self.scissor_at {
            Some(set) => unsafe { set(0, x, y, w, h) },
            None => unsafe { gl.scissor(x, y, w, h) },
        }
    }

    pub(crate) unsafe fn set_scissor_test(&self, gl: &glow::Context, enabled: bool) {
        match if enabled { self.enable_for_viewport } else { self.disable_for_viewport } {
            Some(set) => unsafe { set(glow::SCISSOR_TEST, 0) },
            None => unsafe { set_enabled(gl, glow::SCISSOR_TEST, enabled) },
        }
    }

    pub(crate) unsafe fn set_sample_mask(&self, mask: u32) {
        self.sample_mask.inspect(|set| unsafe { set(0, mask) });
    }

    pub(crate) unsafe fn set_polygon_offset(
        &self,
        gl: &glow::Context,
        [slope, units, clamp]: [f32; 3],
    ) {
        match self.polygon_offset_clamp {
            Some(set) => unsafe { set(slope, units, clamp) },
            None => unsafe { gl.polygon_offset(slope, units) },
        }
    }

    /// `glDrawElementsInstancedBaseVertex`. Every index must name a vertex that its buffers hold.
    pub(crate) unsafe fn draw_with_base_vertex(
        &self,
        [mode, format]: [u32; 2],
        [count, offset, instances, base_vertex]: [i32; 4],
    ) {
        if let Some((draw, offset)) = self.base_vertex.zip(offset.try_into().ok()) {
            unsafe { draw(mode, count, format, offset, instances, base_vertex) }
        }
    }

    pub(crate) unsafe fn is_blend_enabled(&self, gl: &glow::Context, target: u32) -> bool {
        match self.is_enabled_at {
            Some(get) => unsafe { get(glow::BLEND, target) != 0 },
            None => unsafe { gl.is_enabled(glow::BLEND) },
        }
    }

    /// Like `set_blend` and `set_colour_mask`, it sets every target where targets cannot differ.
    pub(crate) unsafe fn set_blend_enabled(&self, gl: &glow::Context, target: u32, enabled: bool) {
        match if enabled { self.enable_at } else { self.disable_at } {
            Some(set) => unsafe { set(glow::BLEND, target) },
            None => unsafe { set_enabled(gl, glow::BLEND, enabled) },
        }
    }

    /// The equations are of colour and alpha; the factors are the source and destination of each.
    pub(crate) unsafe fn set_blend(
        &self,
        gl: &glow::Context,
        target: u32,
        [colour, alpha]: [u32; 2],
        [a, b, c, d]: [u32; 4],
    ) {
        unsafe {
            // Only the calls that take one equation accept the advanced ones.
            match self.blend_equation_at.zip(self.blend_equations_at) {
                Some((set, _)) if colour == alpha => set(target, colour),
                Some((_, set)) => set(target, colour, alpha),
                None if colour == alpha => gl.blend_equation(colour),
                None => gl.blend_equation_separate(colour, alpha),
            }
            match self.blend_function_at {
                Some(set) => set(target, a, b, c, d),
                None => gl.blend_func_separate(a, b, c, d),
            }
        }
    }

    pub(crate) unsafe fn set_colour_mask(
        &self,
        gl: &glow::Context,
        target: u32,
        [r, g, b, a]: [bool; 4],
    ) {
        match self.colour_mask_at {
            Some(set) => unsafe { set(target, r.into(), g.into(), b.into(), a.into()) },
            None => unsafe { gl.color_mask(r, g, b, a) },
        }
    }
}
