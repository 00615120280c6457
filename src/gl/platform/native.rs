//! The platform on native GL: entry points from the host's loader.

use std::ffi::{CStr, CString, c_char, c_void};
use std::num::NonZeroU32;

use glow::HasContext;

use super::{BindPoint, BufferStatus, Texture};
use crate::gl::extensions::{self, *};
use crate::gl::{IS_WEBGL, set_enabled};

/// A host's object, or none, as read from a binding.
pub type Name = Option<NonZeroU32>;

macro_rules! entry_points {
    ($($extension:ident { $($field:ident: $name:ident($($argument:ty),*) $(-> $result:ty)?;)+ })+) => {
        /// The few entry points that glow does not load, for one context.
        #[derive(Clone, Debug)]
        pub struct Platform {
            $($($field: Option<unsafe extern "system" fn($($argument),*) $(-> $result)?>,)+)+
        }

        impl Platform {
            /// Loads from the function that `gl` itself was loaded from, such as `eglGetProcAddress`.
            ///
            /// # Safety
            /// `loader` returns null or the named entry point of the context behind `gl`.
            pub unsafe fn from_loader(gl: &glow::Context, mut loader: impl FnMut(&CStr) -> *const c_void) -> Self {
                // SAFETY: the table gives each function its own type.
                unsafe { Self { $($($field: load(gl, &mut loader, $extension, stringify!($name)),)+)+ } }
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
    }
    // The `usize` is an offset into the index buffer, which GL declares as a pointer.
    BASE_VERTEX { base_vertex: glDrawElementsInstancedBaseVertex(u32, i32, u32, usize, i32, i32); }
    COPY_IMAGE { copy_image: glCopyImageSubData(u32, u32, i32, i32, i32, i32, u32, u32, i32, i32, i32, i32, i32, i32, i32); }
    DRAW_BUFFERS_INDEXED {
        enable_at: glEnablei(u32, u32);
        disable_at: glDisablei(u32, u32);
        is_enabled_at: glIsEnabledi(u32, u32) -> u8;
        colour_mask_at: glColorMaski(u32, u8, u8, u8, u8);
        blend_equation_at: glBlendEquationi(u32, u32);
        blend_equations_at: glBlendEquationSeparatei(u32, u32, u32);
        blend_function_at: glBlendFuncSeparatei(u32, u32, u32, u32, u32);
    }
    MULTISAMPLE_TEXTURE { sample_mask: glSampleMaski(u32, u32); }
    POLYGON_MODE { polygon_mode: glPolygonMode(u32, u32); }
    POLYGON_OFFSET_CLAMP { polygon_offset_clamp: glPolygonOffsetClamp(f32, f32, f32); }
    PROVOKING_VERTEX { provoking_vertex: glProvokingVertex(u32); }
}

/// Stands for the entry points that every context has.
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
    /// Natively, a lost context says so through `glGetError` alone.
    pub(crate) fn is_lost(&self) -> bool {
        false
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

    /// The object that `query` names.
    pub(crate) unsafe fn bound(&self, gl: &glow::Context, query: u32) -> Name {
        NonZeroU32::new(unsafe { gl.get_parameter_i32(query) }.cast_unsigned())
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
                BindPoint::Program => {
                    gl.use_program(name.map(glow::NativeProgram).filter(|p| gl.is_program(*p)))
                }
            }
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

    pub(crate) unsafe fn set_polygon_mode(&self, mode: u32) {
        self.polygon_mode.inspect(|set| unsafe { set(glow::FRONT_AND_BACK, mode) });
    }

    pub(crate) unsafe fn set_provoking_vertex(&self, convention: u32) {
        self.provoking_vertex.inspect(|set| unsafe { set(convention) });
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

    /// This and the next two set one colour target, or all where targets cannot differ.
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
