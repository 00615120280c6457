//! The fragment stage's inputs, outputs and targets.

use naga::BuiltIn;

use super::Error;
use super::vertex::check_inter_stage;
use crate::shader::wgsl::interface::{EntryPoint, Ports};
use crate::webgpu::{
    BlendFactor, BlendOperation, BlendState, ColorFormat, ColorTargetState, ColorWrites, Features,
    Limits, RenderPipelineDescriptor, Stage, require,
};

pub fn check_inputs(
    vertex: &EntryPoint,
    fragment: &EntryPoint,
    limits: &Limits,
) -> Result<(), Error> {
    let built_ins = fragment.inputs.built_ins.iter();
    let reserved = built_ins.map(|each| u32::from(!matches!(each, BuiltIn::Position { .. }))).sum();
    let limit = limits.max_inter_stage_shader_variables;
    check_inter_stage(Stage::Fragment, &fragment.inputs, limit, reserved)?;
    for input in &fragment.inputs.varyings {
        let location = input.location;
        let output = vertex.outputs.at(location).ok_or(Error::MissingVertexOutput { location })?;
        require!(
            (output.scalar, output.components) == (input.scalar, input.components),
            Error::InterStageTypeMismatch { location }
        );
        require!(
            output.interpolation == input.interpolation,
            Error::InterpolationMismatch { location }
        );
    }
    Ok(())
}

pub fn check_outputs(
    descriptor: &RenderPipelineDescriptor<'_>,
    EntryPoint { outputs, .. }: &EntryPoint,
    features: Features,
    limits: &Limits,
) -> Result<(), Error> {
    let count = descriptor.fragment.map_or(0, |fragment| fragment.targets.len());
    let limit = limits.max_color_attachments;
    require!(count <= limit as usize, Error::TooManyTargets { count, limit });
    for location in outputs.varyings.iter().map(|output| output.location) {
        require!(location < limit, Error::OutputLocationTooLarge { location, limit });
    }

    for (target, state) in descriptor.targets() {
        check_target(target, state, outputs, features)?;
        if let Some(blend) = &state.blend {
            let format = state.format;
            require!(format.is_blendable(features), Error::NotBlendable { target, format });
            check_blend(target, blend, outputs, features)?;
            require!(count == 1 || !blend.is_dual_source(), Error::DualSourceTargetCount { count });
        }
    }
    let bytes = ColorFormat::bytes_per_sample(descriptor.targets().map(|(_, state)| state.format));
    let limit = limits.max_color_attachment_bytes_per_sample;
    require!(bytes <= limit.into(), Error::TooManyBytesPerSample { bytes, limit });

    let has_depth = descriptor.depth_stencil.is_some_and(|state| state.format.has_depth());
    require!(has_depth || !outputs.has(BuiltIn::FragDepth), Error::FragDepthWithoutDepth);
    require!(
        !(descriptor.multisample.alpha_to_coverage_enabled && outputs.has(BuiltIn::SampleMask)),
        Error::AlphaToCoverageWithSampleMask
    );
    Ok(())
}

fn check_target(
    target: u32,
    &ColorTargetState { format, write_mask, .. }: &ColorTargetState,
    outputs: &Ports,
    features: Features,
) -> Result<(), Error> {
    require!(format.is_renderable(features), Error::NotRenderable { target, format });
    require!(
        ColorWrites::ALL.contains(write_mask),
        Error::InvalidWriteMask { target, mask: write_mask.bits() }
    );
    let Some(output) = outputs.at(target) else {
        return if write_mask.is_empty() { Ok(()) } else { Err(Error::MissingOutput { target }) };
    };
    let (shader, components) = (output.kind(), output.components);
    require!(shader == format.kind(), Error::OutputTypeMismatch { target, format, shader });
    require!(
        components >= format.shape().components,
        Error::OutputTooNarrow { target, format, components }
    );
    Ok(())
}

fn check_blend(
    target: u32,
    blend: &BlendState,
    outputs: &Ports,
    features: Features,
) -> Result<(), Error> {
    use BlendFactor::*;
    for (component, state) in [("color", blend.color), ("alpha", blend.alpha)] {
        require!(
            !matches!(state.operation, BlendOperation::Min | BlendOperation::Max)
                || (state.src_factor, state.dst_factor) == (One, One),
            Error::MinMaxFactors { target, component }
        );
    }
    if blend.is_dual_source() {
        require!(
            features.contains(Features::DUAL_SOURCE_BLENDING),
            Error::DualSourceFeature { target }
        );
        require!(
            outputs.varyings.iter().any(|output| output.is_second_source),
            Error::MissingSecondSource { target }
        );
    }
    let alpha = [SrcAlpha, OneMinusSrcAlpha, SrcAlphaSaturated, Src1Alpha, OneMinusSrc1Alpha];
    let reads_alpha =
        alpha.contains(&blend.color.src_factor) || alpha.contains(&blend.color.dst_factor);
    require!(
        !reads_alpha || outputs.at(target).is_none_or(|output| output.components == 4),
        Error::BlendReadsMissingAlpha { target }
    );
    Ok(())
}
