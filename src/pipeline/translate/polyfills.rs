//! Operations that WGSL defines and GLSL does not, that naga gets wrong, or that ES 3.00 lacks.
//!
//! In each body the arguments are `a` to `d`. `T` is the type of `a`, and `U`, `I` and `F` are
//! `u32`, `i32` and `f32` with as many components.

use naga::{BinaryOperator, Expression, Handle, MathFunction, Scalar, ScalarKind};

use super::calls::{Call, Site, spell};
use super::{Capabilities, Unsupported, walk};

const BASE_CLAMP_TO_EDGE: &str = "
    fn f(texture: texture_2d<f32>, filters: sampler, at: vec2f) -> vec4f {
        let edge = 0.5 / vec2f(textureDimensions(texture));
        return textureSampleLevel(texture, filters, clamp(at, edge, 1.0 - edge), 0.0);
    }";

pub fn choose(site: &Site<'_>, capabilities: &Capabilities) -> Result<Option<Call>, Unsupported> {
    let kind = |expression| site.type_of(expression).scalar_kind();
    let expression = site.expression();
    let mut body = None;
    if let Expression::ImageSample { image, sampler, coordinate, clamp_to_edge, gather, .. } =
        *expression
    {
        if gather.is_some() {
            capabilities.require_es31("textureGather")?;
        }
        // naga drops the clamp.
        let call = || Call::new(BASE_CLAMP_TO_EDGE.into(), vec![image, sampler, coordinate]);
        return Ok(clamp_to_edge.then(call));
    } else if let Expression::Binary { op, left, right } = *expression {
        // WGSL has already refused a constant divisor of 0, or a constant shift of 32.
        body = binary(op, kind(left)).filter(|_| !is_constant(site, right));
    } else if let Expression::As { expr, target } = *expression {
        body = match (kind(expr), target) {
            (Some(ScalarKind::Float), Scalar::I32) => {
                Some("return I(clamp(a, F(-2147483648.0), F(2147483520.0)));".into())
            }
            (Some(ScalarKind::Float), Scalar::U32) => {
                Some("return U(clamp(a, F(0), F(4294967040.0)));".into())
            }
            _ => None,
        };
    } else if let Expression::Math { fun, arg, .. } = *expression {
        body = match (fun, kind(arg)) {
            // naga's own substitute fails on negative numbers.
            (MathFunction::Frexp, _) => capabilities.require_es31("frexp").map(|()| None)?,
            // naga goes through `int`.
            (MathFunction::Abs, Some(ScalarKind::Uint)) => Some("return a;".into()),
            // naga leaves out the outer parentheses.
            (MathFunction::Pack4xU8, _) => Some("return pack4xU8(a);".into()),
            (MathFunction::Pack4xU8Clamp, _) => Some("return pack4xU8Clamp(a);".into()),
            _ => missing_from_es30(fun).filter(|_| capabilities.glsl < 310),
        };
    }
    Ok(body.map(|body| call(site, &body)))
}

/// Whether a module calls a function that is built into ES 3.10 and only imitated here.
pub fn gains_from_es31(module: &naga::Module) -> bool {
    let entry_points = module.entry_points.iter().map(|entry| &entry.function);
    let functions = module.functions.iter().map(|(_, function)| function).chain(entry_points);
    functions.flat_map(|function| function.expressions.iter()).any(|(_, expression)| {
        matches!(*expression, Expression::Math { fun, .. } if missing_from_es30(fun).is_some())
    })
}

fn is_constant(site: &Site<'_>, expression: Handle<Expression>) -> bool {
    use Expression::{Compose, Constant, Literal, Splat, ZeroValue};
    let expression = &site.expressions[expression];
    matches!(expression, Literal(_) | Constant(_) | ZeroValue(_) | Splat { .. } | Compose { .. })
        && walk::operands(expression).into_iter().all(|part| is_constant(site, part))
}

#[rustfmt::skip]
fn binary(op: BinaryOperator, kind: Option<ScalarKind>) -> Option<String> {
    use BinaryOperator::*;
    let undefined = match kind? {
        ScalarKind::Uint => "b == T(0)",
        ScalarKind::Sint => "(b == T(0)) | ((U(a) == U(0x80000000)) & (b == T(-1)))",
        ScalarKind::Float | ScalarKind::Bool | ScalarKind::AbstractInt | ScalarKind::AbstractFloat => return None,
    };
    Some(match op {
        Divide => format!("return a / select(b, T(1), {undefined});"),
        Modulo => format!("return a % select(b, T(1), {undefined});"),
        ShiftLeft => "return a << (b & U(31));".into(),
        ShiftRight => "return a >> (b & U(31));".into(),
        Add | Subtract | Multiply | Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual
        | And | ExclusiveOr | InclusiveOr | LogicalAnd | LogicalOr => return None,
    })
}

#[rustfmt::skip]
fn missing_from_es30(function: MathFunction) -> Option<String> {
    use MathFunction::*;
    // Folds `step` over the bits of `source`: `low` counts up, and `high` down.
    let fold = |source: &str, start: &str, step: &str| {
        format!(
            "let bits = {source};
            var n = U({start});
            for (var i = 0u; i < 32u; i++) {{
                let low = U(i);
                let high = U(31u - i);
                n = {step};
            }}
            return T(n);"
        )
    };
    let find = |source, start, at, answer| {
        fold(source, start, &format!("select(n, {answer}, ((bits >> {at}) & U(1)) == U(1))"))
    };
    let pack = |bytes| {
        format!(
            "let v = (vec4u(vec4i(floor(0.5 + {bytes}))) & vec4u(255)) << vec4u(0, 8, 16, 24);
            return v.x | v.y | v.z | v.w;"
        )
    };
    let unpack =
        |vector, word| format!("({vector}(vec4u({word}) << vec4u(24, 16, 8, 0)) >> vec4u(24))");
    let dot = |vector| format!("return dot({}, {});", unpack(vector, "a"), unpack(vector, "b"));
    Some(match function {
        CountOneBits => fold("U(a)", "0", "n + ((bits >> low) & U(1))"),
        ReverseBits => fold("U(a)", "0", "n | (((bits >> low) & U(1)) << high)"),
        CountLeadingZeros => find("U(a)", "32", "low", "high"),
        CountTrailingZeros => find("U(a)", "32", "high", "high"),
        FirstLeadingBit => find("U(select(a, ~a, a < T(0)))", "0xffffffff", "low", "low"),
        FirstTrailingBit => find("U(a)", "0xffffffff", "high", "high"),
        ExtractBits => "
            let offset = min(b, 32u);
            let count = min(c, 32u - offset);
            if count == 0u { return T(0); }
            return (a << U(32u - offset - count)) >> U(32u - count);"
            .into(),
        InsertBits => "
            let offset = min(c, 32u);
            let count = min(d, 32u - offset);
            if count == 0u { return a; }
            let mask = T(U((0xffffffffu >> (32u - count)) << offset));
            return (a & ~mask) | ((b << U(offset)) & mask);"
            .into(),
        // In two steps, since the whole power may not be a float when the product is.
        Ldexp => "
            let power = clamp(b, I(-252), I(254));
            let first = power >> U(1);
            return a * bitcast<F>((first + 127) << U(23))
                * bitcast<F>((power - first + 127) << U(23));"
            .into(),
        Pack4x8unorm => pack("255.0 * saturate(a)"),
        Pack4x8snorm => pack("127.0 * clamp(a, F(-1), F(1))"),
        Unpack4x8snorm => "return max(unpack4x8snorm(a), vec4f(-1));".into(),
        Unpack4xI8 => format!("return {};", unpack("vec4i", "a")),
        Unpack4xU8 => format!("return {};", unpack("vec4u", "a")),
        Dot4I8Packed => dot("vec4i"),
        Dot4U8Packed => dot("vec4u"),
        Abs | Min | Max | Clamp | Saturate | Cos | Cosh | Sin | Sinh | Tan | Tanh | Acos | Asin
        | Atan | Atan2 | Asinh | Acosh | Atanh | Radians | Degrees | Ceil | Floor | Round | Fract
        | Trunc | Modf | Frexp | Exp | Exp2 | Log | Log2 | Pow | Dot | Outer | Cross | Distance
        | Length | Normalize | FaceForward | Reflect | Refract | Sign | Fma | Mix | Step | Sqrt
        | SmoothStep | InverseSqrt | Inverse | Transpose | Determinant | QuantizeToF16
        | Pack2x16snorm | Pack2x16unorm | Pack2x16float | Pack4xI8 | Pack4xU8 | Pack4xI8Clamp
        | Pack4xU8Clamp | Unpack4x8unorm | Unpack2x16snorm | Unpack2x16unorm | Unpack2x16float => return None,
    })
}

fn call(site: &Site<'_>, body: &str) -> Call {
    let arguments = walk::operands(site.expression());
    let first = site.type_of(arguments[0]);
    let size = first.vector_size_and_scalar().and_then(|(size, _)| size);
    let like = |of: Scalar| spell(&size.map_or(of.to_inner_scalar(), |n| of.to_inner_vector(n)));
    let [unsigned, signed, float] = [Scalar::U32, Scalar::I32, Scalar::F32].map(like);
    let parameters = arguments.iter().zip('a'..);
    let parameters: String =
        parameters.map(|(each, name)| format!("{name}: {},", spell(site.type_of(*each)))).collect();
    let (first, result) = (spell(first), spell(site.type_of(site.handle)));
    let wgsl = format!(
        "alias T = {first}; alias U = {unsigned}; alias I = {signed}; alias F = {float};
        fn f({parameters}) -> {result} {{ {body} }}"
    );
    Call::new(wgsl, arguments)
}
