//! Rewrites each texture function for its variable from `textures`, and keeps each texel that is
//! loaded or stored inside its texture.

use naga::BinaryOperator::{Add, Divide, Less, ShiftRight, Subtract};
use naga::MathFunction::{Max, Min};
use naga::{
    DerivativeAxis, Expression, ImageDimension, ImageQuery, Literal, SampleLevel, Scalar,
    Statement, VectorSize,
};

use super::bounds::below;
use super::builder::Builder;
use super::hidden::{Hidden, Query};
use super::textures::{Image, Textures, Usage, Variable};
use super::walk::{self, Value};
use super::{Driver, Unsupported, gather};
use crate::gl::Compilers;
use crate::shader::wgsl::interface::view_dimension;

/// naga leaves the clamp out of `textureSampleBaseClampToEdge`.
const CLAMP_TO_EDGE: &str = "fn f(at: vec2f, size: vec2u) -> vec2f {
    let edge = 0.5 / vec2f(size);
    return clamp(at, edge, 1.0 - edge);
}";

/// A variable, and the expression that names it.
struct Texture {
    image: Value,
    variable: Variable,
}

impl Texture {
    fn new(
        builder: &mut Builder<'_>,
        textures: &mut Textures,
        [image, sampler]: [Option<Value>; 2],
        usage: impl FnOnce(Image) -> Option<Usage>,
    ) -> Option<Self> {
        let [texture, sampler] =
            [image, sampler].map(|each| walk::global(builder.expression(each?)));
        let usage = usage(Image::of(builder.module, texture?)?);
        let variable = textures.variable(builder.module, texture?, sampler, usage)?;
        Some(Self { image: builder.global(variable.handle), variable })
    }

    fn ask(&self, builder: &mut Builder<'_>, query: ImageQuery) -> Value {
        builder.emit(Expression::ImageQuery { image: self.image, query })
    }

    /// The size of a mip level, in the dimensions of the variable. It is worked out from the first
    /// level's, because llvmpipe's `textureSize` takes one level for neighbouring invocations.
    fn size(&self, builder: &mut Builder<'_>, level: Option<Value>) -> Value {
        let size = self.ask(builder, ImageQuery::Size { level: None });
        let Some(level) = level.filter(|level| !is_zero(builder, *level)) else { return size };
        let (level, most, one) =
            (builder.convert(level, Scalar::U32), builder.uint(31), builder.uint(1));
        let level = builder.math(Min, level, &[most]);
        let [level, one] = [level, one].map(|each| builder.splat_like(each, size));
        let size = builder.binary(ShiftRight, size, level);
        builder.math(Max, size, &[one])
    }

    /// For a mutable texture the hidden uniform can be too high, so the size limits the count too.
    fn levels(&self, builder: &mut Builder<'_>, hidden: &mut Hidden) -> Value {
        let Image { dim, arrayed, .. } = self.variable.original;
        let size = self.size(builder, None);
        let mut longest = builder.member(size, 0);
        for axis in 1..if dim == ImageDimension::D3 { 3 } else { 2 } {
            let side = builder.member(size, axis);
            longest = builder.math(Max, longest, &[side]);
        }
        // GLSL ES 3.00 has no exact `log2`, so take the float's exponent.
        let float = builder.convert(longest, Scalar::F32);
        let bits = builder.bitcast(float, Scalar::U32.to_inner_scalar());
        let exponent = builder.with_uint(ShiftRight, bits, 23);
        let whole_chain = builder.with_uint(Subtract, exponent, 126);
        let query = Query::Levels(self.variable.binding, view_dimension(dim, arrayed));
        let most = hidden.read(builder, query);
        builder.math(Min, whole_chain, &[most])
    }

    /// An unsigned texel coordinate in the dimensions of the variable, and the layer if it is not
    /// part of that.
    fn address(
        &self,
        builder: &mut Builder<'_>,
        (coordinate, layer): (Value, Option<Value>),
    ) -> (Value, Option<Value>) {
        let at = builder.convert(coordinate, Scalar::U32);
        let (size, last) = match layer {
            Some(layer) if self.variable.original.is_storage_array() => {
                (VectorSize::Tri, builder.convert(layer, Scalar::U32))
            }
            None if self.variable.original.dim == ImageDimension::D1 => {
                (VectorSize::Bi, builder.uint(0))
            }
            _ => return (at, layer),
        };
        (builder.vector(size, Scalar::U32, vec![at, last]), None)
    }
}

fn is_zero(builder: &Builder<'_>, value: Value) -> bool {
    matches!(builder.literals(value).as_deref(), Some([Literal::I32(0) | Literal::U32(0)]))
}

pub fn sample(
    builder: &mut Builder<'_>,
    textures: &mut Textures,
    hidden: &mut Hidden,
    driver: &Driver,
    expression: Expression,
) -> Result<Option<Value>, Unsupported> {
    if let Expression::ImageSample { image, sampler, gather: Some(_), depth_ref, .. } = expression
        && let Err(missing) = driver.require_es31_or_desktop("textureGather on a cube", 400)
    {
        let usage = |image| Some(Usage::of(image, false, depth_ref.is_some()));
        let texture = Texture::new(builder, textures, [Some(image), Some(sampler)], usage);
        let texture = texture
            .filter(|each| each.variable.original.dim == ImageDimension::D2)
            .ok_or(missing)?;
        let size = texture.size(builder, None);
        if depth_ref.is_some() {
            return Ok(gather::comparisons(builder, &expression, size, |builder, each| {
                sample_in_glsl(builder, textures, driver, each)
            }));
        }
        let Variable { binding, original: Image { dim, arrayed, .. }, .. } = texture.variable;
        let modes =
            hidden.read(builder, Query::AddressModes(binding, view_dimension(dim, arrayed)));
        return Ok(gather::texels(builder, &expression, [size, modes], |builder, each| {
            load(builder, textures, hidden, driver, &each)
        }));
    }
    Ok(sample_in_glsl(builder, textures, driver, expression))
}

fn sample_in_glsl(
    builder: &mut Builder<'_>,
    textures: &mut Textures,
    driver: &Driver,
    mut expression: Expression,
) -> Option<Value> {
    #[rustfmt::skip]
    let Expression::ImageSample {
        image, sampler, gather, coordinate, offset, level, depth_ref, clamp_to_edge, ..
    } = &mut expression else { return None };
    let (gathers, compares) = (gather.is_some(), depth_ref.is_some());
    let usage = |image| Some(Usage::of(image, gathers, compares));
    let texture = Texture::new(builder, textures, [Some(*image), Some(*sampler)], usage)?;
    let Image { dim, arrayed, class } = texture.variable.original;
    *image = texture.image;
    *offset = offset.map(|offset| spell_out(builder, offset));
    if dim == ImageDimension::D1 {
        let middle = builder.emit(Expression::Literal(Literal::F32(0.5)));
        *coordinate = builder.vector(VectorSize::Bi, Scalar::F32, vec![*coordinate, middle]);
    }
    if std::mem::take(clamp_to_edge) {
        let size = texture.size(builder, None);
        *coordinate = builder.call(CLAMP_TO_EDGE.into(), vec![*coordinate, size]);
    }
    if let SampleLevel::Exact(level) = level {
        // A depth texture's level is an integer.
        *level = builder.convert(*level, Scalar::F32);
    } else if *level == SampleLevel::Auto && compares && arrayed && offset.is_some() {
        // Core GLSL takes an offset here only together with gradients.
        let (ctrl, expr) = (naga::DerivativeControl::None, *coordinate);
        let [x, y] = [DerivativeAxis::X, DerivativeAxis::Y]
            .map(|axis| builder.emit(Expression::Derivative { axis, ctrl, expr }));
        *level = SampleLevel::Gradient { x, y };
    } else if (*level, dim, arrayed) == (SampleLevel::Zero, ImageDimension::D2, false)
        && compares
        && !gathers
        && driver.faults.compilers.contains(Compilers::DIRECT3D)
    {
        // There a comparison takes the implicit level, unless it has gradients. naga gives arrays and
        // cubes these itself.
        let ty = builder.type_handle(*coordinate);
        let zero = builder.emit(Expression::ZeroValue(ty));
        *level = SampleLevel::Gradient { x: zero, y: zero };
    }
    let texel = builder.emit(expression);
    let is_red = class.is_depth() && !compares && !gathers;
    Some(if is_red { builder.member(texel, 0) } else { texel })
}

/// naga looks up the type of a splat in a texel offset in the wrong table, and panics.
fn spell_out(builder: &mut Builder<'_>, offset: Value) -> Value {
    let mut expression = builder.expression(offset).clone();
    if let Expression::Splat { size, value } = expression {
        return builder.vector(size, Scalar::I32, vec![value; size as usize]);
    }
    let parts = walk::operands_mut(&mut expression);
    parts.into_iter().for_each(|part| *part = spell_out(builder, *part));
    builder.emit(expression)
}

/// A coordinate, layer, level or sample that is out of range means the last one.
pub fn load(
    builder: &mut Builder<'_>,
    textures: &mut Textures,
    hidden: &mut Hidden,
    driver: &Driver,
    expression: &Expression,
) -> Option<Value> {
    let Expression::ImageLoad { image, coordinate, array_index, sample, level } = *expression
    else {
        return None;
    };
    // Where `texelFetch` reads the wrong level, the slot's nearest sampler reads the texel's centre.
    let samples = level.is_some_and(|level| {
        driver.faults.misplaced_fetch
            || (driver.faults.shares_fetch_level && builder.literals(level).is_none())
    });
    let sampler = samples.then(|| textures.nearest_sampler(builder.module));
    let sampler = sampler.map(|sampler| builder.global(sampler));
    let texture = Texture::new(builder, textures, [Some(image), sampler], |_| Some(Usage::Plain))?;
    let (coordinate, array_index) = texture.address(builder, (coordinate, array_index));
    let mut bound = |index: Option<Value>, query| {
        let index = index?;
        if is_zero(builder, index) {
            return Some(index);
        }
        let count = count(builder, &texture, hidden, query);
        Some(below(builder, index, count))
    };
    let level = bound(level, ImageQuery::NumLevels);
    let sample = bound(sample, ImageQuery::NumSamples);
    let array_index = bound(array_index, ImageQuery::NumLayers);
    let size = texture.size(builder, level);
    let (image, coordinate) = (texture.image, below(builder, coordinate, size));
    let read = if let Some((sampler, level)) = sampler.zip(level) {
        let [corner, size, level] =
            [coordinate, size, level].map(|each| builder.convert(each, Scalar::F32));
        let half = builder.emit(Expression::Literal(Literal::F32(0.5)));
        let half = builder.splat_like(half, corner);
        let centre = builder.binary(Add, corner, half);
        let (coordinate, level) = (builder.binary(Divide, centre, size), SampleLevel::Exact(level));
        let (gather, offset, depth_ref, clamp_to_edge) = Default::default();
        Expression::ImageSample {
            image,
            sampler,
            gather,
            coordinate,
            array_index,
            offset,
            level,
            depth_ref,
            clamp_to_edge,
        }
    } else {
        Expression::ImageLoad { image, coordinate, array_index, sample, level }
    };
    let texel = builder.emit(read);
    Some(if texture.variable.original.class.is_depth() { builder.member(texel, 0) } else { texel })
}

/// A store out of range does nothing.
pub fn store(
    builder: &mut Builder<'_>,
    textures: &mut Textures,
    image: Value,
    address: (Value, Option<Value>),
    value: Value,
) {
    let Some(texture) = Texture::new(builder, textures, [Some(image), None], |_| None) else {
        return;
    };
    let (coordinate, array_index) = texture.address(builder, address);
    let size = texture.size(builder, None);
    let argument = builder.binary(Less, coordinate, size);
    let is_inside =
        builder.emit(Expression::Relational { fun: naga::RelationalFunction::All, argument });
    let store = Statement::ImageStore { image: texture.image, coordinate, array_index, value };
    builder.when(is_inside, |builder| builder.push(store));
}

pub fn query(
    builder: &mut Builder<'_>,
    textures: &mut Textures,
    hidden: &mut Hidden,
    image: Value,
    query: ImageQuery,
) -> Option<Value> {
    let texture = Texture::new(builder, textures, [Some(image), None], |_| None)?;
    Some(count(builder, &texture, hidden, query))
}

fn count(
    builder: &mut Builder<'_>,
    texture: &Texture,
    hidden: &mut Hidden,
    query: ImageQuery,
) -> Value {
    let original = texture.variable.original;
    match query {
        ImageQuery::Size { level } => {
            let size = texture.size(builder, level);
            if original.dim == ImageDimension::D1 {
                return builder.member(size, 0);
            }
            if original.is_storage_array() { builder.shorten(size, VectorSize::Bi) } else { size }
        }
        ImageQuery::NumLayers if original.is_storage_array() => {
            let size = texture.size(builder, None);
            builder.member(size, 2)
        }
        ImageQuery::NumLayers => texture.ask(builder, query),
        ImageQuery::NumLevels => texture.levels(builder, hidden),
        ImageQuery::NumSamples => hidden.read(builder, Query::Samples(texture.variable.binding)),
    }
}
