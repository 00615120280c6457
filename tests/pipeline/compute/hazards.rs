//! Each dispatch sees what came before it, however its resources reach it.

use super::*;

const STORED: &str = " to: texture_storage_2d<rgba8unorm, write>";
const LOADED: &str = " t: texture_2d<f32>";
/// Appends the red of `t` to the decimal digits of `out[0]`.
const APPEND: &str = "out[0] = out[0] * 10 + u32(round(textureLoad(t, vec2(0), 0).r * 255));";

/// A buffer of four bytes is too short for GL's uniform blocks, so the shader reads a copy.
#[test]
fn a_copied_uniform_is_never_stale() {
    with_compute(|rig| {
        let step = single(rig, &[OUT], "out[0] += 1;");
        let append = single(rig, &[OUT, "<uniform> digit: u32"], "out[0] = out[0] * 10 + digit;");
        let (out, digit) = (buffer(rig, &[0_u32]), buffer(rig, &[1_u32]));
        let pair = [(&append, &[out.into(), digit.into()][..]), (&step, &[digit.into()])];
        run_steps(rig, &pair.repeat(3));
        assert_eq!(words(rig, out), [123]);
    });
}

/// A layer of a mutable texture is both read and written through copies.
#[test]
fn a_view_that_stands_in_is_never_stale() {
    with_compute(|rig| {
        let append = single(rig, &[OUT, LOADED], APPEND);
        let body = "textureStore(to, vec2(0), vec4(f32(last % 10 + 1) / 255));";
        let store = single(rig, &[STORED, "<storage> last: u32"], body);
        let array =
            TextureDescriptor::new(ColorFormat::Rgba8Unorm, [1, 1, 2], TextureUsages::all());
        for made in [texture(rig, array), mutable(rig, array)] {
            fill(rig, made, |_| vec![1; 4]);
            let (out, layer) = (buffer(rig, &[0_u32]), BindingResource::from(image(made, 0, 1)));
            let pair =
                [(&append, &[out.into(), layer.clone()][..]), (&store, &[layer, out.into()])];
            run_steps(rig, &pair.repeat(3));
            assert_eq!(words(rig, out), [123]);
            assert_eq!([0, 1].map(|layer| read(rig, made, 0, layer)[0]), [[1; 4], [4; 4]]);
        }
    });
}

#[test]
fn a_dispatch_waits_for_a_pass_or_a_copy_into_a_texture_that_it_has_read_before() {
    with_compute(|rig| {
        let (append, format) = (single(rig, &[OUT, LOADED], APPEND), ColorFormat::Rgba8Unorm);
        let [made, other] =
            [(); 2].map(|()| texture(rig, TextureDescriptor::new(format, [1; 3], ORDINARY)));
        let out = buffer(rig, &[0_u32]);
        for digit in 1..=6 {
            let target = if digit < 4 { made } else { other };
            let clear = Operations::clear([f64::from(digit) / 255.0; 4]);
            run_empty(rig, pass([attachment(target, [0, 0], format, clear)], None));
            if target != made {
                let [from, to] = [other, made].map(|texture| TexelCopyTexture {
                    texture,
                    mip: 0,
                    origin: [0; 3],
                });
                unsafe {
                    rig.device.copy_color(rig.gl, &ColorCopy::new(from, to, [1; 3]).unwrap())
                }
                .unwrap();
            }
            run_steps(rig, &[(&append, &[out.into(), image(made, 0, 0).into()])]);
        }
        assert_eq!(words(rig, out), [123_456]);
    });
}

/// The drivers here are right without barriers, so this looks at the calls.
#[test]
#[cfg(not(target_family = "wasm"))]
fn a_barrier_parts_each_write_from_what_comes_before_and_after() {
    use harness::spy::{self, Access};
    let test = |rig: &mut Rig<'_>| {
        let (write, idle) = (single(rig, &[OUT], "out[0] += 1;"), single(rig, &[], ""));
        let (out, ones) = (buffer(rig, &[0_u32]), buffer(rig, &[1_u32; 3]));
        let accesses = spy::accesses(|| {
            compute(rig, |encoder| unsafe {
                set(encoder, &write, &[out.into()]);
                encoder.dispatch_workgroups([1; 3]).unwrap();
                encoder.dispatch_workgroups([1; 3]).unwrap();
                encoder.dispatch_workgroups_indirect(&ones, 0).unwrap();
                encoder.set_pipeline(&idle).unwrap();
                encoder.dispatch_workgroups([1; 3]).unwrap();
            })
        });
        let letter = |access| match access {
            Access::Barrier(stencilblit::glow::ALL_BARRIER_BITS) => Some('|'),
            Access::Dispatch => Some('d'),
            _ => None,
        };
        // The third is the check of the counts.
        assert_eq!(String::from_iter(accesses.into_iter().filter_map(letter)), "|d|d|d|d|d|");
        assert_eq!(words(rig, out), [3]);
    };
    spy::each_device(|_| {}, |rig| run_or_refuse(rig, test));
}

/// A layer of a mutable texture is copied in the middle of the pass.
#[test]
fn a_pass_neither_depends_on_the_state_of_draws_nor_changes_it() {
    use stencilblit::glow::{self, HasContext};
    let switches = [glow::BLEND, glow::CULL_FACE, glow::RASTERIZER_DISCARD, glow::SCISSOR_TEST];
    with_compute(|rig| {
        let (gl, append, out) =
            (rig.gl, single(rig, &[OUT, LOADED], APPEND), buffer(rig, &[0_u32]));
        let made =
            mutable(rig, TextureDescriptor::new(ColorFormat::Rgba8Unorm, [1, 1, 2], ORDINARY));
        fill(rig, made, |[_, _, layer, _]| vec![[3, 7][layer as usize]; 4]);
        unsafe { gl.scissor(0, 0, 0, 0) };
        switches.iter().for_each(|each| unsafe { gl.enable(*each) });
        let [first, second] = [0, 1].map(|layer| [out.into(), image(made, 0, layer).into()]);
        run_steps(rig, &[(&append, &first), (&append, &second)]);
        assert_eq!(switches.map(|each| unsafe { gl.is_enabled(each) }), [true; 4]);
        switches.iter().for_each(|each| unsafe { gl.disable(*each) });
        assert_eq!(words(rig, out), [37]);
    });
}
