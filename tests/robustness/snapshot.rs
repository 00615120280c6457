//! Reads GL state by a list of its own, from the specification's state tables.

use std::collections::BTreeMap;

use stencilblit::State;
use stencilblit::glow::{self, *};

use crate::scramble::{PACK_REVERSE_ROW_ORDER_ANGLE, Props, UNITS};

/// By query and index: the group that the documentation files it under, if any, and its value.
pub type Snapshot = BTreeMap<(u32, u32), (State, [i64; 4])>;

#[rustfmt::skip]
const INTEGERS: &[(State, &[u32])] = &[
    (State::FRAMEBUFFERS, &[READ_FRAMEBUFFER_BINDING, DRAW_FRAMEBUFFER_BINDING]),
    (State::RENDERBUFFER, &[RENDERBUFFER_BINDING]),
    (State::TEXTURES, &[ACTIVE_TEXTURE]),
    (State::UNPACK, &[PIXEL_UNPACK_BUFFER_BINDING, UNPACK_ALIGNMENT, UNPACK_ROW_LENGTH, UNPACK_IMAGE_HEIGHT, UNPACK_SKIP_ROWS, UNPACK_SKIP_PIXELS, UNPACK_SKIP_IMAGES]),
    (State::PACK, &[PIXEL_PACK_BUFFER_BINDING, PACK_ALIGNMENT, PACK_ROW_LENGTH, PACK_SKIP_ROWS, PACK_SKIP_PIXELS]),
    (State::PROGRAM, &[CURRENT_PROGRAM, VERTEX_ARRAY_BINDING, TRANSFORM_FEEDBACK_PAUSED]),
    (State::VIEWPORT, &[VIEWPORT]),
    (State::SCISSOR, &[SCISSOR_BOX]),
    (State::DEPTH_STENCIL_MASKS, &[DEPTH_WRITEMASK, STENCIL_WRITEMASK, STENCIL_BACK_WRITEMASK]),
    (State::COLOUR, &[COLOR_WRITEMASK, BLEND_EQUATION_RGB, BLEND_EQUATION_ALPHA, BLEND_SRC_RGB, BLEND_DST_RGB, BLEND_SRC_ALPHA, BLEND_DST_ALPHA]),
    (State::DEPTH_STENCIL_TESTS, &[
        STENCIL_FUNC, STENCIL_VALUE_MASK, STENCIL_FAIL, STENCIL_PASS_DEPTH_FAIL, STENCIL_PASS_DEPTH_PASS,
        STENCIL_BACK_FUNC, STENCIL_BACK_VALUE_MASK, STENCIL_BACK_FAIL, STENCIL_BACK_PASS_DEPTH_FAIL, STENCIL_BACK_PASS_DEPTH_PASS,
    ]),
    (State::empty(), &[
        ARRAY_BUFFER_BINDING, COPY_READ_BUFFER_BINDING, COPY_WRITE_BUFFER_BINDING, UNIFORM_BUFFER_BINDING, TRANSFORM_FEEDBACK_BUFFER_BINDING,
        TRANSFORM_FEEDBACK_BINDING, TRANSFORM_FEEDBACK_ACTIVE, CULL_FACE_MODE, FRONT_FACE, DEPTH_FUNC, DEPTH_RANGE, POLYGON_OFFSET_FACTOR,
        POLYGON_OFFSET_UNITS, SAMPLE_COVERAGE_VALUE, SAMPLE_COVERAGE_INVERT, BLEND_COLOR, COLOR_CLEAR_VALUE, DEPTH_CLEAR_VALUE, STENCIL_CLEAR_VALUE, LINE_WIDTH,
    ]),
];

fn group_of(capability: u32) -> State {
    match capability {
        BLEND | DITHER => State::COLOUR,
        DEPTH_TEST | STENCIL_TEST => State::DEPTH_STENCIL_TESTS,
        SCISSOR_TEST => State::SCISSOR,
        CULL_FACE
        | RASTERIZER_DISCARD
        | SAMPLE_COVERAGE
        | SAMPLE_ALPHA_TO_COVERAGE
        | CLIP_DISTANCE0..=CLIP_DISTANCE7 => State::RASTERIZER,
        _ => State::empty(),
    }
}

pub fn take(gl: &glow::Context, props: &Props) -> Snapshot {
    let (mut snapshot, extras) = (Snapshot::new(), &props.extras);
    let get = |query| {
        let mut values = [0; 4];
        unsafe { gl.get_parameter_i64_slice(query, &mut values) };
        values
    };
    let optional = [
        (extras.storage_buffers, State::empty(), SHADER_STORAGE_BUFFER_BINDING),
        (extras.reverse_rows, State::PACK, PACK_REVERSE_ROW_ORDER_ANGLE),
        (extras.polygon_mode.is_some(), State::RASTERIZER, POLYGON_MODE),
        (extras.clip_control.is_some(), State::empty(), CLIP_ORIGIN),
        (extras.clip_control.is_some(), State::empty(), CLIP_DEPTH_MODE),
    ];
    let optional =
        optional.into_iter().filter_map(|(has, group, query)| has.then_some((group, query)));
    let integers = INTEGERS
        .iter()
        .flat_map(|&(group, queries)| queries.iter().map(move |&query| (group, query)));
    snapshot
        .extend(integers.chain(optional).map(|(group, query)| ((query, 0), (group, get(query)))));
    unsafe {
        let enabled = |capability| {
            ((capability, 0), (group_of(capability), [gl.is_enabled(capability).into(); 4]))
        };
        snapshot.extend(extras.capabilities().into_iter().map(enabled));

        let uniforms = [UNIFORM_BUFFER_BINDING, UNIFORM_BUFFER_START, UNIFORM_BUFFER_SIZE]
            .into_iter()
            .flat_map(|query| [(query, 0), (query, 1)]);
        let blending = [BLEND_SRC_RGB, BLEND_DST_RGB]
            .map(|query| (query, 1))
            .into_iter()
            .filter(|_| extras.blend_function_at.is_some());
        let storage = [
            SHADER_STORAGE_BUFFER_BINDING,
            SHADER_STORAGE_BUFFER_START,
            SHADER_STORAGE_BUFFER_SIZE,
        ]
        .map(|query| (query, 0))
        .into_iter()
        .filter(|_| extras.storage_buffers);
        for (query, index) in uniforms.chain(blending).chain(storage) {
            snapshot.insert(
                (query, index + 1),
                (State::empty(), [gl.get_parameter_indexed_i64(query, index); 4]),
            );
        }
        if let Some(enabled_at) = extras.enabled_at {
            snapshot.insert((BLEND, 2), (State::COLOUR, [enabled_at(BLEND, 1).into(); 4]));
        }
        if let Some(get_at) = extras.integers_at {
            let mut mask = [0; 4];
            get_at(COLOR_WRITEMASK, 1, mask.as_mut_ptr());
            snapshot.insert((COLOR_WRITEMASK, 2), (State::empty(), mask.map(i64::from)));
        }

        let active = gl.get_parameter_i32(ACTIVE_TEXTURE).cast_unsigned();
        for unit in 0..UNITS {
            gl.active_texture(TEXTURE0 + unit);
            let group = if unit == 0 { State::TEXTURES } else { State::empty() };
            let queries = [
                SAMPLER_BINDING,
                TEXTURE_BINDING_2D,
                TEXTURE_BINDING_2D_ARRAY,
                TEXTURE_BINDING_CUBE_MAP,
                TEXTURE_BINDING_3D,
            ];
            let queries = queries
                .into_iter()
                .chain(extras.cube_arrays.then_some(TEXTURE_BINDING_CUBE_MAP_ARRAY));
            snapshot.extend(queries.map(|query| ((query, unit), (group, get(query)))));
        }
        gl.active_texture(active);

        // The references read back clamped to the draw framebuffer's stencil bits.
        let bound = gl.get_parameter_framebuffer(DRAW_FRAMEBUFFER_BINDING);
        gl.bind_framebuffer(DRAW_FRAMEBUFFER, Some(props.framebuffer));
        assert_eq!(gl.check_framebuffer_status(DRAW_FRAMEBUFFER), FRAMEBUFFER_COMPLETE);
        snapshot.extend(
            [STENCIL_REF, STENCIL_BACK_REF]
                .map(|query| ((query, 0), (State::DEPTH_STENCIL_TESTS, get(query)))),
        );
        gl.bind_framebuffer(DRAW_FRAMEBUFFER, bound);
        assert_eq!(gl.get_error(), NO_ERROR, "a GL error is pending, or the snapshot raised one");
    }
    snapshot
}

/// Asserts that nothing outside `allowed` differs.
#[track_caller]
pub fn assert_same(before: &Snapshot, after: &Snapshot, allowed: State) {
    let changed =
        before.iter().filter(|&(key, value)| after[key] != *value && !allowed.intersects(value.0));
    let changed: Vec<_> = changed
        .map(|(key, value)| format!("{key:x?}: {value:?} became {:?}", after[key].1))
        .collect();
    assert!(changed.is_empty(), "{changed:#?}");
}
