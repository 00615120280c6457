//! The platform on WebGL2: the raw context, which also sees objects that glow did not make.

use std::cell::Cell;
use std::rc::Rc;
use std::time::Duration;

use glow::HasContext;
use wasm_bindgen::prelude::*;
use web_sys::{EventTarget, WebGl2RenderingContext};

use super::{BindPoint, BufferStatus, Object, Texture};
use crate::gl::extensions::{Extension, POLYGON_MODE, listed_as};
use crate::gl::set_enabled;

/// A host's object, or null, as read from a binding.
pub type Name = JsValue;

#[wasm_bindgen]
extern "C" {
    /// A global of windows and workers alike.
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;

    /// `OES_draw_buffers_indexed`
    #[derive(Clone, Debug)]
    type PerTarget;
    #[wasm_bindgen(method, js_name = enableiOES)]
    fn enable(this: &PerTarget, capability: u32, target: u32);
    #[wasm_bindgen(method, js_name = disableiOES)]
    fn disable(this: &PerTarget, capability: u32, target: u32);
    #[wasm_bindgen(method, js_name = blendEquationSeparateiOES)]
    fn blend_equation(this: &PerTarget, target: u32, colour: u32, alpha: u32);
    #[wasm_bindgen(method, js_name = blendFuncSeparateiOES)]
    fn blend_function(this: &PerTarget, target: u32, a: u32, b: u32, c: u32, d: u32);
    #[wasm_bindgen(method, js_name = colorMaskiOES)]
    fn colour_mask(this: &PerTarget, target: u32, r: bool, g: bool, b: bool, a: bool);

    /// `WEBGL_polygon_mode`
    #[derive(Clone, Debug)]
    type PolygonMode;
    #[wasm_bindgen(method, js_name = polygonModeWEBGL)]
    fn set(this: &PolygonMode, face: u32, mode: u32);

    /// `EXT_polygon_offset_clamp`
    #[derive(Clone, Debug)]
    type PolygonOffsetClamp;
    #[wasm_bindgen(method, js_name = polygonOffsetClampEXT)]
    fn set(this: &PolygonOffsetClamp, slope: f32, units: f32, clamp: f32);

    /// `EXT_clip_control`
    #[derive(Clone, Debug)]
    type ClipControl;
    #[wasm_bindgen(method, js_name = clipControlEXT)]
    fn set(this: &ClipControl, origin: u32, depth: u32);

    /// `WEBGL_provoking_vertex`
    #[derive(Clone, Debug)]
    type ProvokingVertex;
    #[wasm_bindgen(method, js_name = provokingVertexWEBGL)]
    fn set(this: &ProvokingVertex, convention: u32);
}

/// What glow hides of one WebGL2 context.
#[derive(Clone, Debug)]
pub struct Platform {
    raw: WebGl2RenderingContext,
    loss: Rc<LossWatch>,
    guards_polygon_mode: bool,
    clip_control: Option<ClipControl>,
    per_target: Option<PerTarget>,
    polygon_offset_clamp: Option<PolygonOffsetClamp>,
    provoking_vertex: Option<ProvokingVertex>,
}

/// Remembers a loss. A restored context calls itself healthy, but has none of its old objects.
#[derive(Debug)]
struct LossWatch {
    seen: Rc<Cell<bool>>,
    canvas: Option<EventTarget>,
    listener: Closure<dyn Fn()>,
}

impl LossWatch {
    const EVENT: &str = "webglcontextlost";

    fn new(raw: &WebGl2RenderingContext) -> Self {
        let seen = Rc::new(Cell::new(raw.is_context_lost()));
        let flag = Rc::clone(&seen);
        let listener = Closure::<dyn Fn()>::new(move || flag.set(true));
        let canvas = raw.canvas().map(JsCast::unchecked_into::<EventTarget>).filter(|canvas| {
            let callback = listener.as_ref().unchecked_ref();
            canvas.add_event_listener_with_callback(Self::EVENT, callback).is_ok()
        });
        Self { seen, canvas, listener }
    }
}

impl Drop for LossWatch {
    fn drop(&mut self) {
        let callback = self.listener.as_ref().unchecked_ref();
        if let Some(canvas) = &self.canvas
            && let Err(error) = canvas.remove_event_listener_with_callback(Self::EVENT, callback)
        {
            log::warn!("could not stop watching for a lost context: {error:?}");
        }
    }
}

/// Enables an extension, if the context has it.
fn extension<T: JsCast>(raw: &WebGl2RenderingContext, name: &str) -> Option<T> {
    Some(raw.get_extension(name).ok()??.unchecked_into())
}

impl Platform {
    /// Takes the context that the host's `glow::Context` was made from. After a lost context is
    /// restored, make a new platform and a new blitter.
    ///
    /// The crate enables each extension that it uses, or whose state could disturb it. WebGL
    /// refuses to read such state until then, and the host may enable the extension at any time.
    pub fn from_webgl2(context: &WebGl2RenderingContext) -> Self {
        Self {
            raw: context.clone(),
            loss: Rc::new(LossWatch::new(context)),
            guards_polygon_mode: true,
            clip_control: extension(context, "EXT_clip_control"),
            per_target: extension(context, "OES_draw_buffers_indexed"),
            polygon_offset_clamp: extension(context, "EXT_polygon_offset_clamp"),
            provoking_vertex: extension(context, "WEBGL_provoking_vertex"),
        }
    }

    /// Promises that the host never draws with the line mode of `WEBGL_polygon_mode`.
    ///
    /// That mode would leave our triangles unfilled, and WebGL cannot read or reset it without
    /// enabling the extension, for which Chromium logs a warning. After this call the crate leaves
    /// the extension alone.
    #[must_use]
    pub fn without_polygon_mode(self) -> Self {
        Self { guards_polygon_mode: false, ..self }
    }

    /// A portable platform keeps only the calls that undo what a host has set.
    pub(crate) fn suiting(&self, driver: &crate::gl::Driver) -> Self {
        match driver.is_portable {
            true => Self { per_target: None, polygon_offset_clamp: None, ..self.clone() },
            false => self.clone(),
        }
    }

    /// Enables an extension that the context lists, and says whether it can be used.
    pub(crate) fn provides(&self, wanted: &Extension) -> bool {
        let enable = |name: &&str| extension::<JsValue>(&self.raw, listed_as(name)).is_some();
        let is_left_alone = wanted.names[0] == POLYGON_MODE && !self.guards_polygon_mode;
        wanted.core[0] == (3, 0) || (!is_left_alone && wanted.names.iter().any(enable))
    }

    /// Enables an extension for shaders, and says whether there is one of that name.
    pub(crate) fn has_shader_extension(&self, _: &glow::Context, name: &str) -> bool {
        extension::<JsValue>(&self.raw, listed_as(name)).is_some()
    }

    /// `getError` tells of a loss only once, and the host may have asked first.
    ///
    /// # Safety
    /// None here: only the native platform calls GL for this.
    pub(crate) unsafe fn is_lost(&self, _: Option<glow::Sampler>) -> bool {
        self.loss.seen.get() || self.raw.is_context_lost()
    }

    /// A monotonic clock.
    pub(crate) fn now(&self) -> Duration {
        Duration::try_from_secs_f64(milliseconds() / 1e3).unwrap_or_default()
    }

    /// Null on a lost context.
    fn parameter(&self, query: u32) -> JsValue {
        self.raw.get_parameter(query).unwrap_or(JsValue::NULL)
    }
}

/// A JavaScript number or boolean as an integer, and anything else as 0.
#[expect(clippy::cast_possible_truncation, reason = "GL's integers are whole and fit")]
fn integer(value: &JsValue) -> i64 {
    value.as_f64().map_or(value.is_truthy().into(), |number| number as i64)
}

fn object<T: JsCast>(name: &Name) -> Option<&T> {
    name.is_object().then(|| name.unchecked_ref())
}

/// # Safety
/// For every method: `gl` was made from this platform's context.
impl Platform {
    /// `glGetString`, or `None` on a lost context.
    pub(crate) unsafe fn string(&self, name: u32) -> Option<String> {
        const UNMASKED_RENDERER_WEBGL: u32 = 0x9246;
        let plain = self.parameter(name).as_string()?;
        // Chromium and Safari name the driver only through an extension, which Firefox deprecates.
        let masked = plain == "WebKit WebGL"
            && extension::<JsValue>(&self.raw, "WEBGL_debug_renderer_info").is_some();
        if masked { self.parameter(UNMASKED_RENDERER_WEBGL).as_string() } else { Some(plain) }
    }

    /// One integer, enum, boolean or mask. glow's integer getters read every boolean as 0.
    pub(crate) unsafe fn number(&self, _: &glow::Context, query: u32) -> u32 {
        u32::try_from(integer(&self.parameter(query)) & 0xFFFF_FFFF).unwrap_or(0)
    }

    /// A parameter of the sampler on the active unit, if there is one.
    pub(crate) unsafe fn sampler_parameter(&self, _: &glow::Context, name: u32) -> Option<i32> {
        let sampler = self.parameter(glow::SAMPLER_BINDING);
        integer(&self.raw.get_sampler_parameter(object(&sampler)?, name)).try_into().ok()
    }

    /// The object that `query` names. A deleted program is none: it ends once another is used. So is a
    /// deleted array or volume, which Chromium can go on reporting.
    pub(crate) unsafe fn bound(&self, _: &glow::Context, query: u32, _: BindPoint) -> Name {
        let (raw, name) = (&self.raw, self.parameter(query));
        let is_deleted = match query {
            glow::CURRENT_PROGRAM => object(&name)
                .is_some_and(|it| raw.get_program_parameter(it, glow::DELETE_STATUS).is_truthy()),
            glow::TEXTURE_BINDING_2D_ARRAY | glow::TEXTURE_BINDING_3D => {
                object(&name).is_some_and(|it| !raw.is_texture(Some(it)))
            }
            _ => false,
        };
        if is_deleted { JsValue::NULL } else { name }
    }

    /// Binds what `bound` returned.
    pub(crate) unsafe fn bind(&self, _: &glow::Context, point: BindPoint, name: &Name) {
        let raw = &self.raw;
        match point {
            BindPoint::Buffer(target) => raw.bind_buffer(target, object(name)),
            BindPoint::Framebuffer(target) => raw.bind_framebuffer(target, object(name)),
            BindPoint::Texture(target) => raw.bind_texture(target, object(name)),
            BindPoint::Renderbuffer => raw.bind_renderbuffer(glow::RENDERBUFFER, object(name)),
            BindPoint::Sampler => raw.bind_sampler(0, object(name)),
            BindPoint::VertexArray => raw.bind_vertex_array(object(name)),
            BindPoint::Program => raw.use_program(object(name)),
            BindPoint::Feedback => {
                raw.bind_transform_feedback(glow::TRANSFORM_FEEDBACK, object(name))
            }
        }
    }

    pub(crate) unsafe fn has_active_query(&self, target: u32) -> bool {
        self.raw.get_query(target, glow::CURRENT_QUERY).is_object()
    }

    /// The transform feedback object that is bound.
    pub(crate) unsafe fn feedback(&self, _: &glow::Context) -> Name {
        self.parameter(glow::TRANSFORM_FEEDBACK_BINDING)
    }

    /// Binds a new transform feedback object.
    pub(crate) unsafe fn bind_idle_feedback(&self, _: &glow::Context) {
        let idle = self.raw.create_transform_feedback();
        self.raw.bind_transform_feedback(glow::TRANSFORM_FEEDBACK, idle.as_ref());
    }

    /// Deletes that new object, and binds what `feedback` returned before it.
    pub(crate) unsafe fn replace_idle_feedback(&self, gl: &glow::Context, hosts: &Name) {
        let idle = unsafe { self.feedback(gl) };
        unsafe { self.bind(gl, BindPoint::Feedback, hosts) };
        self.raw.delete_transform_feedback(object(&idle).filter(|_| idle != *hosts));
    }

    /// The status of the buffer bound to `target`. WebGL2 maps none.
    pub(crate) unsafe fn buffer_status(&self, _: &glow::Context, target: u32) -> BufferStatus {
        let size = integer(&self.raw.get_buffer_parameter(target, glow::BUFFER_SIZE));
        BufferStatus { size: size.try_into().unwrap_or(0), mapped: false }
    }

    /// Reads the start of the buffer bound to `target`, or leaves `bytes` alone if GL refuses.
    pub(crate) unsafe fn read_buffer(&self, gl: &glow::Context, target: u32, bytes: &mut [u8]) {
        unsafe { gl.get_buffer_sub_data(target, 0, bytes) }
    }

    /// WebGL2 lacks this call and the empty ones below, and lists no extension for them.
    pub(crate) unsafe fn copy_image(&self, _: [(Texture, u32, [i32; 4]); 2], _: [i32; 3]) {}

    pub(crate) unsafe fn storage_range(&self, _: &glow::Context) -> (Name, [i64; 2]) {
        (JsValue::NULL, [0; 2])
    }

    pub(crate) unsafe fn bind_storage_range(&self, _: &glow::Context, _: &Name, _: [i64; 2]) {}

    pub(crate) unsafe fn texture_view(
        &self,
        _: (glow::Texture, u32, u32),
        _: glow::Texture,
        _: [std::ops::Range<u32>; 2],
    ) {
    }

    pub(crate) unsafe fn buffer_texture(&self, _: u32, _: glow::Buffer, _: [i32; 2]) {}

    pub(crate) unsafe fn set_sample_mask(&self, _: u32) {}

    pub(crate) unsafe fn draw_with_base_vertex(&self, _: [u32; 2], _: [i32; 4]) {}

    pub(crate) unsafe fn set_pixel_transfer(&self, _: u32, _: f32) {}

    pub(crate) unsafe fn set_bounding_box(&self, _: [f32; 8]) {}

    pub(crate) unsafe fn label(&self, _: Object, _: &str) {}

    pub(crate) unsafe fn push_group(&self, _: &glow::Context, _: &str) -> bool {
        false
    }

    pub(crate) unsafe fn pop_group(&self) {}

    /// The most samples that a renderbuffer of `format` can have. glow would panic unless it were
    /// told how many counts there are, which WebGL2 does not say.
    pub(crate) unsafe fn most_samples(&self, _: &glow::Context, target: u32, format: u32) -> u32 {
        let counts = self.raw.get_internalformat_parameter(target, format, glow::SAMPLES).ok();
        let first = counts.and_then(|counts| web_sys::js_sys::Reflect::get_u32(&counts, 0).ok());
        first.map_or(0, |first| integer(&first).try_into().unwrap_or(0))
    }

    /// Whether this is Firefox, and transform feedback is active.
    pub(crate) fn has_feedback_that_fails_links(&self) -> bool {
        // Chromium would answer the second question only after every link that is under way.
        self.parameter(glow::VENDOR) == "Mozilla"
            && self.parameter(glow::TRANSFORM_FEEDBACK_ACTIVE).is_truthy()
    }

    /// Sets the enum that `query` reads.
    pub(crate) unsafe fn set_mode(&self, gl: &glow::Context, query: u32, mode: u32) {
        let number = |query| unsafe { self.number(gl, query) };
        match (query, &self.clip_control, &self.provoking_vertex) {
            (glow::CLIP_ORIGIN, Some(clip), _) => clip.set(mode, number(glow::CLIP_DEPTH_MODE)),
            (glow::CLIP_DEPTH_MODE, Some(clip), _) => clip.set(number(glow::CLIP_ORIGIN), mode),
            (glow::PROVOKING_VERTEX, _, Some(provoking)) => provoking.set(mode),
            _ => {}
        }
    }

    pub(crate) unsafe fn set_clip(&self, _: &glow::Context, [origin, depth]: [u32; 2]) {
        self.clip_control.as_ref().inspect(|clip| clip.set(origin, depth));
    }

    pub(crate) unsafe fn set_polygon_mode(&self, [both, _]: [u32; 2]) {
        extension::<PolygonMode>(&self.raw, "WEBGL_polygon_mode")
            .inspect(|extension| extension.set(glow::FRONT_AND_BACK, both));
    }

    pub(crate) unsafe fn viewport(&self, gl: &glow::Context) -> [f32; 4] {
        let mut viewport = [0; 4];
        unsafe { gl.get_parameter_i32_slice(glow::VIEWPORT, &mut viewport) };
        viewport.map(|number| number as f32)
    }

    pub(crate) unsafe fn set_viewport(&self, gl: &glow::Context, viewport: [f32; 4]) {
        unsafe { super::set_whole_viewport(gl, viewport) }
    }

    pub(crate) unsafe fn set_scissor_box(&self, _: &glow::Context, [x, y, w, h]: [i32; 4]) {
        self.raw.scissor(x, y, w, h);
    }

    pub(crate) unsafe fn set_scissor_test(&self, gl: &glow::Context, enabled: bool) {
        unsafe { set_enabled(gl, glow::SCISSOR_TEST, enabled) }
    }

    pub(crate) unsafe fn set_polygon_offset(
        &self,
        _: &glow::Context,
        [slope, units, clamp]: [f32; 3],
    ) {
        match &self.polygon_offset_clamp {
            Some(extension) => extension.set(slope, units, clamp),
            None => self.raw.polygon_offset(slope, units),
        }
    }

    /// WebGL2 tells only of target 0. With no advanced equations, no other is asked for.
    pub(crate) unsafe fn is_blend_enabled(&self, _: &glow::Context, _: u32) -> bool {
        self.raw.is_enabled(glow::BLEND)
    }

    /// Like `set_blend` and `set_colour_mask`, it sets every target where targets cannot differ.
    pub(crate) unsafe fn set_blend_enabled(&self, gl: &glow::Context, target: u32, enabled: bool) {
        match &self.per_target {
            Some(extension) if enabled => extension.enable(glow::BLEND, target),
            Some(extension) => extension.disable(glow::BLEND, target),
            None => unsafe { set_enabled(gl, glow::BLEND, enabled) },
        }
    }

    /// `equations` are colour and alpha; `factors` are source and destination of each.
    pub(crate) unsafe fn set_blend(
        &self,
        _: &glow::Context,
        target: u32,
        equations: [u32; 2],
        factors: [u32; 4],
    ) {
        let ([colour, alpha], [a, b, c, d]) = (equations, factors);
        if let Some(extension) = &self.per_target {
            extension.blend_equation(target, colour, alpha);
            extension.blend_function(target, a, b, c, d);
        } else {
            self.raw.blend_equation_separate(colour, alpha);
            self.raw.blend_func_separate(a, b, c, d);
        }
    }

    pub(crate) unsafe fn set_colour_mask(
        &self,
        _: &glow::Context,
        target: u32,
        [r, g, b, a]: [bool; 4],
    ) {
        match &self.per_target {
            Some(extension) => extension.colour_mask(target, r, g, b, a),
            None => self.raw.color_mask(r, g, b, a),
        }
    }
}
