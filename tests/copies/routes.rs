//! Which routes each driver reaches. The other tests run whatever is reached, so this one keeps a
//! route from dropping out of them unnoticed.

use harness::excuses::{has_no_copy, is_direct3d, is_mesa_software, may_fail};
use harness::{Context, Rig};
use stencilblit::{
    Capabilities, DepthStencilFormat, ErrorKind, Features, Operation, Options, Route, Storage,
    Survey, Trial,
};

fn capabilities(options: Options) -> Capabilities {
    Rig::new(options).blitter.capabilities().clone()
}

#[test]
fn every_route_that_the_driver_has_can_be_forced() {
    let mut missing = Vec::new();
    for route in Route::ALL {
        let forced = capabilities(Options::default().force(route));
        for &storage in route.storages() {
            let (has, taken) = (
                forced.features().contains(route.needs(storage)),
                forced.route(route.operation(), storage) == Some(route),
            );
            assert!(has || !taken, "{route:?} on {storage:?} without its features");
            if has && !taken && !may_fail(&forced, route, storage) {
                missing.push((route, storage));
            }
        }
    }
    assert_eq!(missing, []);
}

#[test]
fn the_blit_outside_the_specification_is_the_default_on_mesa_software_alone() {
    let default = capabilities(Options::default());
    let expected =
        is_mesa_software(&default) && default.features().contains(Features::TEXTURE_STENCIL8);
    for storage in [Storage::Depth24Stencil8, Storage::Depth32FStencil8] {
        assert_eq!(
            default.route(Operation::WriteStencil, storage) == Some(Route::StencilBlit),
            expected
        );
    }
}

#[test]
fn an_unmeasured_driver_takes_the_direct_routes_wherever_it_has_them() {
    let options = Options { ignore_driver_table: true, time_routes: false, ..Options::default() };
    let unmeasured = capabilities(options);
    for route in [
        Route::DirectBitPlanes,
        Route::DirectDepthDraw,
        Route::StencilCompute,
        Route::DepthCompute,
        Route::Blit,
    ] {
        for &storage in route.storages() {
            let has = unmeasured.features().contains(route.needs(storage));
            let taken = unmeasured.route(route.operation(), storage);
            assert_eq!(taken.is_none(), has_no_copy(&unmeasured, storage), "{storage:?}");
            assert!(
                has == (taken == Some(route)) || may_fail(&unmeasured, route, storage),
                "{route:?} on {storage:?}"
            );
        }
    }
}

#[test]
fn without_storage_buffers_no_timing_takes_a_stencil_texture_off_the_plain_upload() {
    let hidden_features = Features::FRAGMENT_STORAGE_BUFFERS;
    let timed =
        capabilities(Options { ignore_driver_table: true, hidden_features, ..Options::default() });
    let has_textures = timed.features().contains(Features::TEXTURE_STENCIL8);
    let route = timed.route(Operation::WriteStencil, Storage::Stencil8);
    let works = has_textures && !may_fail(&timed, Route::StencilUpload, Storage::Stencil8);
    assert_eq!(route == Some(Route::StencilUpload), works);
}

#[test]
fn portable_options_leave_only_the_core_routes() {
    let portable = capabilities(Options::portable().force(Route::StencilBlit));
    for (operation, storage) in Operation::ALL
        .into_iter()
        .flat_map(|operation| Storage::ALL.map(|storage| (operation, storage)))
    {
        let applies = operation.fallback().storages().contains(&storage);
        let expected = match operation.fallback() {
            Route::DepthUpload if is_direct3d(&portable) => Route::DepthDraw,
            fallback => fallback,
        };
        let exists = applies && !has_no_copy(&portable, storage);
        assert_eq!(portable.route(operation, storage), exists.then_some(expected));
    }
    assert_eq!(portable.storage(DepthStencilFormat::Stencil8), Storage::Depth24Stencil8);
    assert_eq!(portable.storage(DepthStencilFormat::Depth16Unorm), Storage::Depth16);
}

#[test]
fn every_format_can_be_prepared() {
    for options in [Options::default(), Options::portable()] {
        let mut rig = Rig::new(options);
        for storage in Storage::ALL {
            let outcome = unsafe { rig.blitter.prepare(rig.context.gl(), storage) };
            assert_eq!(
                outcome.is_err(),
                has_no_copy(rig.blitter.capabilities(), storage),
                "{storage:?}"
            );
        }
    }
}

#[test]
fn a_survey_times_every_right_route_and_its_options_pin_any_that_is_clearly_faster() {
    let (survey, too_large) = {
        let Rig { blitter, context, .. } = &mut Rig::on(Context::open(), Options::default());
        unsafe {
            (
                blitter.survey(context.gl(), [48, 40]).unwrap(),
                blitter.survey(context.gl(), [u32::MAX, 1]).unwrap_err(),
            )
        }
    };
    assert!(matches!(too_large.kind(), ErrorKind::Unsupported(_)));
    assert_eq!(
        survey.trials.len(),
        Route::ALL.iter().map(|route| route.storages().len()).sum::<usize>()
    );

    let (options, report) = (survey.options(), survey.to_string());
    let pinned = capabilities(options.clone());
    for trial in survey.trials.iter().filter(|trial| !has_no_copy(&pinned, trial.storage)) {
        let job = |trial: &Trial| (trial.route.operation(), trial.storage);
        let mut rivals = survey.trials.iter().filter(|rival| job(rival) == job(trial));
        let usual = rivals.clone().find(|rival| rival.chosen).unwrap();
        assert!(usual.outcome.is_ok(), "{usual:?}\n{report}");
        // What is not pinned, a new blitter may time again and choose differently.
        let forced =
            rivals.find(|rival| options.forced_routes.contains(&(rival.route, rival.storage)));
        if let Some(forced) = forced {
            assert_eq!(pinned.route(trial.route.operation(), trial.storage), Some(forced.route));
            let (best, usual) = (forced.time().unwrap(), usual.time().unwrap());
            assert!(best * 3 < usual * 2, "{forced:?} is no clear win\n{report}");
        }
        if let Some((taken, time)) = forced.unwrap_or(usual).time().zip(trial.time()) {
            assert!(taken * 2 <= time * 3, "{trial:?} is passed over\n{report}");
        }
        let has_row = report.contains(&format!("| {:?} | {:?} |", trial.storage, trial.route));
        assert_eq!(has_row, trial.is_available(), "{trial:?}\n{report}");
        assert!(has_row || report.contains(&format!(" {:?}", trial.route)), "{trial:?}\n{report}");
    }
    assert!(report.contains(pinned.driver()));
}

#[test]
fn a_survey_ranks_no_routes_that_its_clock_did_not_tell_apart() {
    let (capabilities, storage) = (capabilities(Options::portable()), Storage::Depth24Stencil8);
    let ranking = |micros: [u64; 2]| {
        let routes = [Route::BitPlanes, Route::PackedBlit].into_iter().zip(micros);
        let trials = routes.map(|(route, micros)| {
            let outcome = Ok(std::time::Duration::from_micros(micros));
            Trial { route, storage, chosen: route == Route::BitPlanes, outcome }
        });
        let survey =
            Survey { capabilities: capabilities.clone(), size: [1; 2], trials: trials.collect() };
        let is_forced = !survey.options().forced_routes.is_empty();
        assert_eq!(survey.to_string().contains("clearly faster"), is_forced);
        assert!(!survey.to_string().contains("0.000 ms"));
        ([0, 1].map(|index| survey.is_fastest(&survey.trials[index])), is_forced)
    };
    assert_eq!(ranking([0, 0]), ([false, false], false));
    assert_eq!(ranking([1000, 0]), ([true, false], false));
    assert_eq!(ranking([1000, 920]), ([true, true], false));
    assert_eq!(ranking([1000, 800]), ([false, true], false));
    assert_eq!(ranking([1000, 600]), ([false, true], true));
}

#[test]
fn a_trial_refuses_texels_that_do_not_fill_its_image() {
    let Rig { blitter, context, .. } = &mut Rig::on(Context::open(), Options::portable());
    let (route, storage) = (Route::BitPlanes, Storage::Depth24Stencil8);
    let mut trial =
        |texels| unsafe { blitter.trial_with(context.gl(), route, storage, [5, 3], texels) };
    assert!(trial(&[0; 15]).unwrap().time().is_some());
    assert_eq!(
        *trial(&[0; 14]).unwrap_err().kind(),
        ErrorKind::DataTooShort { needed: 15, size: 14 }
    );
}
