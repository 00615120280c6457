//! Copies are right under any GL state, and put it back.

use harness::{Around, Context, Rig, Span, Subject, Via, int, read_buffer};
use stencilblit::glow::{self, HasContext};
use stencilblit::{
    Aspect, Blitter, DepthStencilFormat, Options, Route, Source, State, Target, Texture,
    TextureDescription,
};

use crate::scramble::{Dice, PROP_BYTES, Props, scramble, texture_parameters};
use crate::sequences::{any_options, any_step, any_subjects, sequences};
use crate::snapshot::{assert_same, take};

/// Calls `visit` with each parameter of each texture bound in turn, and returns the values that
/// they had before.
fn each_parameter(
    gl: &glow::Context,
    props: &Props,
    textures: &[(u32, glow::Texture)],
    mut visit: impl FnMut(&[u32]) -> Option<i32>,
) -> Vec<i32> {
    let mut before = Vec::new();
    for &(target, texture) in textures {
        unsafe {
            gl.bind_texture(target, Some(texture));
            for (name, choices) in texture_parameters(&props.extras) {
                before.push(gl.get_tex_parameter_i32(target, name));
                visit(choices)
                    .into_iter()
                    .for_each(|value| gl.tex_parameter_i32(target, name, value));
            }
        }
    }
    before
}

/// Scrambles all state and the parameters of `subjects` before each call, and compares after it.
pub fn hostile(context: &Context, subjects: &[Subject], seed: u64, restores: bool) -> Around {
    let (props, mut dice) = (Props::new(context), Dice(Some(fastrand::Rng::with_seed(seed))));
    let texture = |subject: &Subject| match subject.texture {
        Texture::Texture(texture) => Some((subject.description.gl_target(), texture)),
        Texture::Renderbuffer(_) => None,
    };
    let textures: Vec<_> = subjects.iter().filter_map(texture).collect();
    scramble(context.gl(), &props, &mut Dice(None));

    Box::new(move |context, blitter, call| {
        let gl = context.gl();
        let mut originals =
            each_parameter(gl, &props, &textures, |choices| Some(int(dice.of(choices))))
                .into_iter();
        let scrambled = each_parameter(gl, &props, &textures, |_| None);
        scramble(gl, &props, &mut dice);
        let before = take(gl, &props);
        let pending =
            dice.of(&[None, Some(glow::INVALID_ENUM)]).inspect(|_| unsafe { gl.cull_face(0) });
        blitter.take_changed_state();

        call(blitter);

        let changed = blitter.take_changed_state();
        assert_eq!(changed.is_empty(), restores);
        assert_same(&before, &take(gl, &props), changed);
        assert_eq!([blitter.take_host_error(), blitter.take_host_error()], [pending, None]);
        scramble(gl, &props, &mut Dice(None));
        assert_eq!(
            each_parameter(gl, &props, &textures, |_| originals.next()),
            scrambled,
            "texture parameters"
        );
        for buffer in [props.buffer, props.captured] {
            assert!(
                read_buffer(gl, buffer, PROP_BYTES.len()) == PROP_BYTES,
                "a bound buffer was written"
            );
        }
    })
}

fn copies_under_any_state(restore_state: bool) {
    sequences(crate::setting("STENCILBLIT_STEPS", 1000).div_ceil(40), |setup, steps| {
        let random = &mut fastrand::Rng::with_seed(setup);
        let mut rig = Rig::new(Options { restore_state, ..any_options(random) });
        // Without the restore, making the blitter leaves state of its own.
        scramble(rig.gl(), &Props::new(&rig.context), &mut Dice(None));
        let mut subjects = any_subjects(&mut rig, random);
        rig.around = hostile(&rig.context, &subjects, setup, restore_state);
        steps.iter().for_each(|&step| any_step(&mut rig, &mut subjects, step));
    });
}

#[test]
fn the_bytes_are_right_and_all_state_comes_back() {
    copies_under_any_state(true);
}

#[test]
fn without_the_restore_only_the_reported_state_differs() {
    copies_under_any_state(false);
}

#[test]
fn making_preparing_and_destroying_a_blitter_are_as_careful() {
    let mut rig = Rig::new(Options::default());
    let (gl, props) = (rig.context.gl(), Props::new(&rig.context));
    let storage = PACKED.storage;
    for seed in 0..12 {
        scramble(gl, &props, &mut Dice(Some(fastrand::Rng::with_seed(seed))));
        let before = take(gl, &props);
        unsafe {
            let mut blitter = Blitter::new(gl, rig.context.platform(), Options::default()).unwrap();
            assert_eq!(blitter.capabilities(), rig.blitter.capabilities());
            blitter.prepare(gl, storage).unwrap();
            blitter.destroy(gl);
            rig.blitter.trim(gl);
        }
        assert_same(&before, &take(gl, &props), State::empty());
    }
}

/// The software drivers ignore this state where phones and browsers do not, so bytes cannot show it.
#[test]
fn state_that_only_other_drivers_heed_is_reset_too() {
    let mut watched = crate::faults::Watched::new(Options::portable(), |_| {});
    let mut job = watched.job(stencilblit::Operation::WriteStencil, PACKED, Via::Bytes);
    let mut settled =
        vec![(glow::DITHER, 0), (glow::DEPTH_WRITEMASK, 1), (glow::UNPACK_IMAGE_HEIGHT, 0)];
    settled.extend(
        Props::new(&watched.rig.context).extras.clip_distances.then_some((glow::CLIP_DISTANCE3, 0)),
    );
    harness::spy::with(|spy| spy.settled = settled);
    let mut around = hostile(&watched.rig.context, &[], 9, true);
    for _ in 0..12 {
        around(&watched.rig.context, &mut watched.blitter, &mut |blitter| {
            job.run(&watched.gl, blitter).unwrap()
        });
    }
    harness::spy::with(|spy| assert_eq!(spy.unsettled, [0_u32; 0]));
}

const PACKED: TextureDescription =
    TextureDescription::new(Target::D2, DepthStencilFormat::Depth24PlusStencil8, [9, 5, 1]);

#[test]
fn a_batch_of_different_routes_restores_once_and_survives_an_error() {
    let mut rig = Rig::new(Options::portable());
    let mut subjects = [rig.subject(PACKED), rig.subject(PACKED)];
    let (span, data, mut seen) =
        (Span::whole(&PACKED, Aspect::Stencil, 0), harness::noise(1, 45), [0; 45]);
    let whole = (&PACKED, Aspect::All.into());
    let across = stencilblit::TextureCopy::new(whole, whole, PACKED.size).unwrap();
    let [first, second] = subjects.each_ref().map(|subject| subject.texture);
    hostile(&rig.context, &subjects, 7, true)(
        &rig.context,
        &mut rig.blitter,
        &mut |blitter| unsafe {
            let outcome = blitter.batch(rig.context.gl(), |batch| {
                batch.read(&span.read(&PACKED), first, stencilblit::Sink::Bytes(&mut seen))?;
                batch.write(&span.write(&PACKED), first, Source::Bytes(&data))?;
                assert!(batch.write(&span.write(&PACKED), first, Source::Bytes(&[])).is_err());
                batch.copy(&across, first, second)?;
                batch.read(&span.read(&PACKED), second, stencilblit::Sink::Bytes(&mut seen))
            });
            assert_eq!(outcome, Ok(()));
        },
    );
    assert_eq!(seen[..], data);
    subjects[0].model.write(&span, &data);
    subjects[1].model = subjects[0].model.clone();
    subjects.into_iter().for_each(|subject| rig.finish(subject));
}

#[test]
fn a_deleted_program_that_was_current_becomes_none() {
    let mut rig = Rig::new(Options::default().force(Route::BitPlanes));
    let mut subject = rig.subject(PACKED);
    rig.around = Box::new(|context, blitter, call| unsafe {
        let (gl, program) =
            (context.gl(), harness::program(context.gl(), "#version 300 es\nvoid main() {}"));
        gl.use_program(Some(program));
        gl.delete_program(program);
        call(blitter);
        assert_eq!(gl.get_parameter_program(glow::CURRENT_PROGRAM), None);
    });
    rig.write(&mut subject, &Span::whole(&PACKED, Aspect::Stencil, 0), Via::Bytes);
    rig.finish(subject);
}
