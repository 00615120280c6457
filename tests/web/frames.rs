//! A steady frame asks nothing that makes Chromium wait for its GPU process.

use std::collections::{BTreeMap, HashSet};

use harness::calls::Calls;
use harness::frames::{Player, Scene};
use harness::{Context, test};
use stencilblit::glow::HasContext;
use stencilblit::pipeline::{
    ColorCopy, ColorFormat, TexelCopyTexture, TextureDescriptor, TextureUsages,
};

/// Each frame ends with a copy between two new textures for each pair of formats in `copies`.
fn expect_no_wait(scene: &Scene, copies: &[[ColorFormat; 2]], restore_state: bool) {
    let context = Context::open();
    let (gl, calls) = (context.gl(), Calls::new(&context.raw));
    let mut player = Player::new(&context, scene, restore_state);
    let end = |format, mip, layers| {
        let usage = TextureUsages::COPY_SRC | TextureUsages::COPY_DST;
        let descriptor = TextureDescriptor {
            mips: 2,
            ..TextureDescriptor::new(format, [16, 16, layers], usage)
        };
        let texture = unsafe { player.device.create_texture(gl, &descriptor) }.unwrap();
        TexelCopyTexture { texture, mip, origin: [1, 2, layers - 1] }
    };
    let copy =
        |&[from, to]: &[_; 2]| ColorCopy::new(end(from, 1, 2), end(to, 0, 1), [4, 4, 1]).unwrap();
    let copies: Vec<_> = copies.iter().map(copy).collect();

    player.play(0..scene.frame.start);
    let [_, _, waits] = [(); 3].map(|()| {
        player.play(scene.frame.clone());
        copies.iter().for_each(|copy| unsafe { player.device.copy_color(gl, copy) }.unwrap());
        calls.take_waits()
    });
    let colours: HashSet<_> = player.picture().chunks(4).map(<[u8]>::to_vec).collect();
    assert!(colours.len() > 2 * scene.frame.len(), "the frame has {} colours", colours.len());

    let mut counts = BTreeMap::<_, u32>::new();
    waits.into_iter().for_each(|call| *counts.entry(call).or_default() += 1);
    assert!(counts.is_empty(), "a steady frame waits for {counts:?}");
}

#[test]
fn the_watch_tells_calls_that_wait_from_those_that_do_not() {
    let context = Context::open();
    let (gl, calls) = (context.gl(), Calls::new(&context.raw));
    unsafe {
        gl.get_parameter_i32(stencilblit::glow::ACTIVE_TEXTURE);
        gl.get_parameter_i32(stencilblit::glow::DEPTH_FUNC);
        gl.flush();
        gl.get_error();
    }
    assert_eq!(calls.take_waits(), ["getParameter DEPTH_FUNC", "getError"]);
}

#[test]
fn a_frame_of_passes_never_waits() {
    expect_no_wait(&Scene::of_passes(), &[], true);
}

#[test]
fn a_frame_of_draws_never_waits() {
    expect_no_wait(&Scene::of_draws(), &[], true);
}

/// A copy to or from sRGB takes pixel transfers, and Chromium waits when it is asked for their state.
#[test]
fn without_the_restore_a_frame_with_copied_views_never_waits() {
    expect_no_wait(&Scene::of_copied_views(), &[], false);
}

#[test]
fn a_frame_with_colour_copies_never_waits() {
    use ColorFormat::{R32Uint, Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float};
    let same = [Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float, R32Uint].map(|format| [format; 2]);
    let mixed = [[Rgba8Unorm, Rgba8UnormSrgb], [Rgba8UnormSrgb, Rgba8Unorm]];
    expect_no_wait(&Scene::of_draws(), &same, true);
    expect_no_wait(&Scene::of_draws(), &mixed, false);
}
