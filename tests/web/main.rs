//! What only a browser can show. `ci/hosts` runs this and the other suites in each browser.
#![cfg(target_family = "wasm")]

#[cfg(feature = "pipeline")]
mod frames;

use harness::calls::Calls;
use harness::{Context, Rig, Span, Via, each_route, test};
use stencilblit::glow::{self, HasContext};
use stencilblit::*;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(module = "/tests/web/host.js")]
extern "C" {
    type Host;
    #[wasm_bindgen(constructor)]
    fn new(context: &JsValue) -> Host;
    #[wasm_bindgen(method)]
    fn disturb(this: &Host, on: bool);
    #[wasm_bindgen(method)]
    fn reset(this: &Host);
    #[wasm_bindgen(method)]
    fn remember(this: &Host);
    #[wasm_bindgen(method)]
    fn changes(this: &Host) -> Vec<String>;
    #[wasm_bindgen(method, js_name = useDeletedProgram)]
    fn use_deleted_program(this: &Host);

    type Names;
    #[wasm_bindgen(js_name = watchExtensions)]
    fn watch_extensions(context: &JsValue) -> Names;
    #[wasm_bindgen(method)]
    fn includes(this: &Names, name: &str) -> bool;

    #[wasm_bindgen(js_name = isChromium)]
    fn is_chromium() -> bool;

    #[wasm_bindgen(js_name = loseAndRestore)]
    async fn lose_and_restore(context: &JsValue);
}

const PACKED: TextureDescription =
    TextureDescription::new(Target::D2, DepthStencilFormat::Depth24PlusStencil8, [9, 5, 1]);

/// Runs each copy amid the host's worst state, and hands `look` the names of what it changed.
fn disturb_around(rig: &mut Rig, look: fn(Vec<String>)) {
    let host = Host::new(&rig.context.raw);
    rig.around = Box::new(move |_, blitter, call| {
        host.disturb(true);
        host.remember();
        call(blitter);
        look(host.changes());
        host.disturb(false);
    });
}

#[test]
fn state_set_outside_glow_neither_matters_nor_changes() {
    for operation in Operation::ALL {
        each_route(operation, &Options::default(), |rig, storage| {
            disturb_around(rig, |changes| assert_eq!(changes, [""; 0]));
            for target in rig.targets(storage) {
                let layers = [(Target::D2Array, 2), (Target::Cube, 6)];
                let layers = layers.iter().find(|pair| pair.0 == target).map_or(1, |pair| pair.1);
                let description = TextureDescription::new(target, storage.format(), [9, 9, layers]);
                let mut subject = rig.subject(description);
                let span = || Span::whole(&description, operation.aspect(), 0).padded(4, [1, 1]);
                for via in Via::BOTH {
                    match operation {
                        Operation::WriteStencil | Operation::WriteDepth => {
                            rig.write(&mut subject, &span(), via)
                        }
                        Operation::ReadStencil | Operation::ReadDepth => {
                            rig.read(&subject, &span(), via)
                        }
                        Operation::CopyTexture => {
                            let (source, all) = (rig.subject(description), Place::default());
                            rig.copy((Some(&source), all), (&mut subject, all), description.size);
                        }
                    }
                    rig.verify(&subject);
                }
            }
        });
    }
}

#[test]
fn a_new_blitter_leaves_state_alone() {
    let context = Context::open();
    let host = Host::new(&context.raw);
    host.disturb(true);
    host.remember();
    let made = unsafe { Blitter::new(context.gl(), context.platform(), Options::default()) };
    let mut blitter = made.unwrap();
    assert_eq!(host.changes(), [""; 0]);
    // The route checks passed in spite of that state. Only Chromium tells the driver's real name.
    let capabilities = blitter.capabilities();
    assert!(capabilities.route(Operation::WriteStencil, PACKED.storage).is_some());
    assert!(
        !is_chromium() || capabilities.driver().starts_with("ANGLE"),
        "{}",
        capabilities.driver()
    );
    unsafe { blitter.destroy(context.gl()) };
}

#[test]
fn a_host_can_keep_the_polygon_mode_extension_disabled() {
    let context = Context::open();
    let (gl, asked_for) = (context.gl(), watch_extensions(&context.raw));
    let texture = harness::allocate(gl, &PACKED, false);
    let copy = Span::whole(&PACKED, Aspect::Stencil, 0).write(&PACKED);
    let default = || Platform::from_webgl2(&context.raw);
    let exists = gl.supported_extensions().contains("WEBGL_polygon_mode");
    for (platform, is_asked_for) in [(default().without_polygon_mode(), false), (default(), exists)]
    {
        unsafe {
            let mut blitter = Blitter::new(gl, &platform, Options::portable()).unwrap();
            blitter.write(gl, &copy, texture, Source::Bytes(&harness::noise(1, 45))).unwrap();
            blitter.destroy(gl);
        }
        assert_eq!(asked_for.includes("WEBGL_polygon_mode"), is_asked_for);
    }
}

/// This also shows that the comparison sees a change.
#[test]
fn with_the_restore_off_the_browser_s_own_parameters_stay_reset() {
    let mut rig = Rig::new(Options { restore_state: false, ..Options::default() });
    // The harness expects default state, which this blitter does not leave.
    let host = Host::new(&rig.context.raw);
    host.reset();
    let mut subject = rig.subject(PACKED);
    rig.around = Box::new(move |context, blitter, call| {
        let flip = "UNPACK_FLIP_Y_WEBGL";
        context.raw.pixel_storei(0x9240, 1);
        host.remember();
        blitter.take_changed_state();
        call(blitter);
        assert!(host.changes().iter().any(|name| name == flip));
        assert!(blitter.take_changed_state().contains(State::UNPACK));
        host.reset();
    });
    rig.write(&mut subject, &Span::whole(&PACKED, Aspect::Stencil, 0), Via::Bytes);
    rig.finish(subject);
}

#[test]
fn a_deleted_program_that_was_current_becomes_none() {
    let mut rig = Rig::new(Options::portable());
    let mut subject = rig.subject(PACKED);
    Host::new(&rig.context.raw).use_deleted_program();
    rig.write(&mut subject, &Span::whole(&PACKED, Aspect::Stencil, 0), Via::Bytes);
    assert!(rig.context.raw.get_parameter(glow::CURRENT_PROGRAM).unwrap().is_null());
    rig.finish(subject);
}

fn write(rig: &mut Rig, texture: Texture, source: Source<'_>) -> Result<(), ErrorKind> {
    let copy = Span::whole(&PACKED, Aspect::Stencil, 0).write(&PACKED);
    let outcome = unsafe { rig.blitter.write(rig.context.gl(), &copy, texture, source) };
    outcome.map_err(|error| error.kind().clone())
}

#[test]
fn a_repeated_small_copy_asks_the_browser_little() {
    // Otherwise a timing would choose.
    let forced_routes = vec![(Route::PackedBlit, PACKED.storage)];
    let mut rig = Rig::new(Options { forced_routes, ..Options::default() });
    let (subject, calls) = (rig.subject(PACKED), Calls::new(&rig.context.raw));
    let read = Span::whole(&PACKED, Aspect::Stencil, 0).read(&PACKED);
    let (data, mut seen) = (harness::noise(1, 45), [0; 45]);
    let [_, [writing, reading]] = [(); 2].map(|()| {
        write(&mut rig, subject.texture, Source::Bytes(&data)).unwrap();
        let writing = calls.take_waits();
        unsafe {
            rig.blitter.read(rig.context.gl(), &read, subject.texture, Sink::Bytes(&mut seen))
        }
        .unwrap();
        [writing, calls.take_waits()]
    });
    assert_eq!(seen[..], data);
    let samples = rig.blitter.capabilities().features().contains(Features::STENCIL_TEXTURING);
    assert!(writing.len() <= 5, "{writing:?}");
    assert!(reading.len() <= if samples { 23 } else { 43 }, "{reading:?}");
}

/// What is remembered of a texture must not outlive it, nor cover another description.
#[test]
fn a_texture_that_was_right_once_is_still_refused_when_it_is_wrong() {
    let mut rig = Rig::new(Options::default());
    let subject = rig.subject(PACKED);
    let (texture, bytes) = (subject.texture, Source::Bytes(&[0; 45]));
    assert_eq!(write(&mut rig, texture, bytes), Ok(()));
    let float = TextureDescription { storage: Storage::Depth32FStencil8, ..PACKED };
    let copy = Span::whole(&float, Aspect::Stencil, 0).write(&float);
    let error = unsafe { rig.blitter.write(rig.context.gl(), &copy, texture, bytes) }.unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::WrongStorage { .. }), "{error}");
    subject.delete(rig.gl());
    assert_eq!(write(&mut rig, texture, bytes), Err(ErrorKind::NoSuchTexture));
}

/// WebGL keeps index buffers from every other use.
fn index_buffer(gl: &glow::Context, size: i32) -> glow::Buffer {
    unsafe {
        let buffer = gl.create_buffer().unwrap();
        gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(buffer));
        gl.buffer_data_size(glow::ELEMENT_ARRAY_BUFFER, size, glow::STATIC_DRAW);
        buffer
    }
}

#[test]
fn an_index_buffer_is_refused() {
    let mut rig = Rig::new(Options::default());
    let (subject, buffer) = (rig.subject(PACKED), index_buffer(rig.gl(), 64));
    let outcome = write(&mut rig, subject.texture, Source::Buffer(buffer));
    assert_eq!(outcome, Err(ErrorKind::NoSuchBuffer));
    rig.finish(subject);
}

/// The patch's own tests show that a copy through host memory is right.
#[cfg(feature = "wgpu-types")]
#[test]
fn wgpu_s_index_buffer_is_refused_only_when_it_is_short_or_deleted() {
    let mut rig = Rig::new(Options::default());
    let (subject, raw) = (rig.subject(PACKED), index_buffer(rig.gl(), 64));
    let (gl, image) = (rig.context.gl(), (subject.texture, PACKED));
    let mut read = |offset| {
        let sink =
            wgpu::Buffer { raw: Some(raw), target: glow::ELEMENT_ARRAY_BUFFER, data: &mut [] };
        let region = (Aspect::Stencil.into(), Layout { offset, ..Layout::new(9, 5) }, PACKED.size);
        unsafe { wgpu::read(&mut rig.blitter, gl, &image, sink, [region]) }
    };
    assert_eq!(read(19), Ok(()));
    assert_eq!(read(20), Err(ErrorKind::DataTooShort { needed: 65, size: 64 }.into()));
    unsafe { gl.delete_buffer(raw) };
    assert_eq!(read(0), Err(ErrorKind::NoSuchBuffer.into()));
}

#[test]
fn a_lost_context_is_reported_even_after_the_host_has_polled_its_error() {
    let mut rig = Rig::new(Options::default());
    let subject = rig.subject(PACKED);
    rig.gl().lose_context();
    assert_ne!(unsafe { rig.gl().get_error() }, glow::NO_ERROR);
    for _ in 0..2 {
        let outcome = write(&mut rig, subject.texture, Source::Bytes(&[0; 45]));
        assert_eq!(outcome, Err(ErrorKind::ContextLost));
    }
    let platform = Platform::from_webgl2(&rig.context.raw);
    let late = unsafe { Blitter::new(rig.gl(), &platform, Options::default()) };
    assert_eq!(*late.unwrap_err().kind(), ErrorKind::ContextLost);
}

#[test]
async fn after_a_restore_the_old_blitter_stays_lost_and_a_new_one_works() {
    let mut old = Rig::new(Options::default());
    lose_and_restore(&old.context.raw).await;
    old.blitter.abandon();
    let (stale, raw) = (old.context.platform(), &old.context.raw);
    assert!(!raw.is_context_lost());
    let refused = unsafe { Blitter::new(old.gl(), stale, Options::default()) };
    assert_eq!(*refused.unwrap_err().kind(), ErrorKind::ContextLost);

    let mut new = Rig::on(Context::on(raw.clone()), Options::default());
    let mut subject = new.subject(PACKED);
    new.write(&mut subject, &Span::whole(&PACKED, Aspect::Stencil, 0), Via::Bytes);
    new.verify(&subject);

    lose_and_restore(&new.context.raw).await;
    let texture = harness::allocate(new.gl(), &PACKED, false);
    assert_eq!(write(&mut new, texture, Source::Bytes(&[0; 45])), Err(ErrorKind::ContextLost));
}
