//! Whether a descriptor is valid, against Dawn's answers.

use harness::pipeline::json;
use serde_json::Value;
use stencilblit::pipeline::{
    Device, DeviceDescriptor, Error, Features, Limits, Unsupported, validate,
};

use crate::refusals;

#[derive(serde::Deserialize)]
pub struct Case {
    valid: bool,
    features: Vec<String>,
    wgsl: String,
    descriptor: Value,
}

fn features(names: &[String]) -> Features {
    let flag = |name: &String| Features::from_name(&name.to_uppercase().replace('-', "_"));
    names.iter().map(|name| flag(name).unwrap_or_else(|| panic!("no feature {name}"))).collect()
}

/// A device must agree with the pure check. It may find a valid pipeline unsupported, but the
/// driver must take every shader that it is given.
pub fn run(file: &str, cases: &[Case]) {
    let context = harness::Context::open();
    let gl = context.gl();
    let mut devices = std::collections::HashMap::new();
    let (mut wrong, mut refused) = (Vec::new(), Vec::new());
    for (line, case) in (1..).zip(cases) {
        let features = features(&case.features);
        let device = devices.entry(features).or_insert_with(|| {
            let descriptor = DeviceDescriptor { features, ..Default::default() };
            unsafe { Device::new(gl, context.platform(), descriptor) }.unwrap()
        });
        let outcome = json::with_descriptor(&case.wgsl, features, &case.descriptor, |descriptor| {
            let pure = validate(descriptor, features, &Limits::default());
            match (unsafe { device.create_render_pipeline(gl, descriptor) }, &pure) {
                (Ok(pipeline), Ok(groups)) => assert_eq!(pipeline.bind_group_layouts(), groups),
                (Err(Error::Unsupported(error)), Ok(_))
                    if !matches!(error, Unsupported::Internal(_)) =>
                {
                    refused.push(format!("line {line}: {error}"))
                }
                (Err(Error::Invalid(error)), Err(same)) => assert_eq!(&error, same),
                (created, _) => {
                    let (created, pure) = (created.map(drop), pure.as_ref().map(drop));
                    wrong.push(format!("line {line}: {created:?}, but {pure:?}"));
                }
            }
            pure
        });
        let (valid, reason) = match outcome {
            Ok(Ok(_)) => (true, "valid".to_owned()),
            Ok(Err(error)) => (false, error.to_string()),
            Err(refusal) => (false, refusal.to_string()),
        };
        if valid != case.valid {
            wrong.push(format!("line {line}: Dawn disagrees with: {reason}"));
        }
    }
    devices.into_values().for_each(|device| unsafe { device.destroy(gl) });
    assert!(wrong.is_empty(), "{} of {} cases:\n{}", wrong.len(), cases.len(), wrong.join("\n"));
    refusals::check(file, &context, false, &refused);
}
