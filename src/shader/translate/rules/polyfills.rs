//! Operations that WGSL defines and GLSL does not, that naga gets wrong, or that an older GLSL lacks.
//! Each becomes a call to a function that is written here in WGSL.
//!
//! In each body the arguments are `a` to `d`. `T` is the type of `a`, and `U`, `I` and `F` are
//! `u32`, `i32` and `f32` with as many components.

use naga::{BinaryOperator, Expression, Literal, MathFunction, Scalar, ScalarKind, TypeInner};

use super::Driver;
use super::builder::Builder;
use super::walk::{self, Value};

#[rustfmt::skip]
pub fn binary(builder: &mut Builder<'_>, op: BinaryOperator, left: Value, right: Value) -> Option<Value> {
    use BinaryOperator::*;
    let symbol = match op {
        Divide => "/", Modulo => "%", ShiftLeft => "<<", ShiftRight => ">>",
        Add | Subtract | Multiply | Equal | NotEqual | Less | LessEqual | Greater | GreaterEqual
        | And | InclusiveOr | ExclusiveOr | LogicalAnd | LogicalOr => return None,
    };
    let kind = builder.type_of(left).scalar_kind()?;
    let all_constants = |test: fn(&Literal) -> bool| builder.literals(right).is_some_and(|all| all.iter().all(test));
    let body = match (op, kind) {
        // naga writes these operands more than once, so a chain would double at each link.
        (Modulo, ScalarKind::Float) => {
            builder.name(left);
            builder.name(right);
            return None;
        }
        (ShiftLeft | ShiftRight, _) if !all_constants(|each| matches!(each, Literal::U32(..32))) => {
            format!("return a {symbol} (b & U(31));")
        }
        (Divide | Modulo, _) if all_constants(|each| !matches!(each, Literal::U32(0) | Literal::I32(0 | -1))) => {
            return None;
        }
        (Divide | Modulo, ScalarKind::Uint) => format!("return a {symbol} select(T(b), T(1), T(b) == T(0));"),
        (Divide | Modulo, ScalarKind::Sint) => format!(
            "let overflows = (U(a) == U(0x80000000)) & (T(b) == T(-1));
            return a {symbol} select(T(b), T(1), (T(b) == T(0)) | overflows);"
        ),
        _ => return None,
    };
    Some(call(builder, &body, "T", vec![left, right]))
}

/// A float beyond an integer type's range is clamped to the furthest float within that range.
pub fn conversion(builder: &mut Builder<'_>, expr: Value, target: Scalar) -> Option<Value> {
    let (body, result) = match (builder.type_of(expr).scalar()?, target) {
        (Scalar::F32, Scalar::I32) => {
            ("return I(clamp(a, F(-2147483648.0), F(2147483520.0)));", "I")
        }
        (Scalar::F32, Scalar::U32) => ("return U(clamp(a, F(0), F(4294967040.0)));", "U"),
        _ => return None,
    };
    Some(call(builder, body, result, vec![expr]))
}

/// What decides how a function is written.
#[derive(Clone, Copy)]
struct Dialect {
    /// The bit functions, `frexp` and `ldexp` of GLSL ES 3.10.
    has_es31: bool,
    /// Desktop GLSL before 4.20 lacks some of the 2x16 functions.
    has_2x16: bool,
}

pub fn math(
    builder: &mut Builder<'_>,
    driver: &Driver,
    fun: MathFunction,
    arguments: Vec<Value>,
) -> Option<Value> {
    let dialect = Dialect {
        has_es31: driver.glsl >= 310,
        has_2x16: driver.desktop_glsl.is_none_or(|version| version >= 420),
    };
    let (arg, others) = (arguments[0], &arguments[1..]);
    if fun == MathFunction::Frexp && !dialect.has_es31 {
        return frexp(builder, arg);
    }
    if fun == MathFunction::SmoothStep && edges_rise(builder, arg, others[0]) {
        return None;
    }
    let (body, result) = match (fun, builder.type_of(arg).scalar()?) {
        // naga takes an unsigned number through `int`.
        (MathFunction::Abs, Scalar::U32) => return Some(arg),
        (MathFunction::Atan2, _) if driver.faults.bad_atan2 => (ATAN2.into(), "T"),
        _ => substitute(fun, dialect)?,
    };
    Some(call(builder, &body, result, arguments))
}

/// Folds the angle into the first eighth of a turn, and unfolds it again.
const ATAN2: &str = "
    let low = atan(min(abs(a), abs(b)) / max(max(abs(a), abs(b)), F(0x1p-120)));
    let quarter = select(low, radians(90.0) - low, abs(a) > abs(b));
    let half = select(quarter, radians(180.0) - quarter, b < F(0));
    return select(half, -half, a < F(0));";

fn edges_rise(builder: &Builder<'_>, low: Value, high: Value) -> bool {
    let edges = builder.literals(low).zip(builder.literals(high));
    edges.is_some_and(|(lows, highs)| lows.iter().all(|low| highs.iter().all(|high| low < high)))
}

/// Whether a module calls a function that is built into ES 3.10 and only imitated in 3.00.
pub fn gains_from_es31(module: &naga::Module) -> bool {
    walk::expressions(module).any(|expression| {
        let Expression::Math { fun, .. } = *expression else {
            return matches!(expression, Expression::ImageSample { gather: Some(_), .. });
        };
        let [old, new] =
            [false, true].map(|has_es31| substitute(fun, Dialect { has_es31, has_2x16: true }));
        old != new || fun == MathFunction::Frexp
    })
}

/// naga's own substitute fails on negative numbers.
fn frexp(builder: &mut Builder<'_>, arg: Value) -> Option<Value> {
    let (size, scalar) = builder.type_of(arg).vector_size_and_scalar()?;
    let result = naga::PredeclaredType::FrexpResult { size, scalar };
    let ty = *builder.module.special_types.predeclared_types.get(&result)?;
    let fields = "let bits = bitcast<U>(a); let power = I((bits >> U(23)) & U(255));";
    let parts = [
        ("select(bitcast<F>((bits & U(0x807fffff)) | U(0x3f000000)), a, power == I(0))", "F"),
        ("select(power - 126, I(0), power == I(0))", "I"),
    ];
    let components = parts.map(|(part, result)| {
        call(builder, &format!("{fields} return {part};"), result, vec![arg])
    });
    Some(builder.emit(Expression::Compose { ty, components: components.into() }))
}

/// A body that counts the set bits of `bits` into `n`, and returns the expression `result`.
fn count_ones(bits: &str, result: &str) -> String {
    format!(
        "var n = {bits};
        n -= (n >> U(1)) & U(0x55555555);
        n = (n & U(0x33333333)) + ((n >> U(2)) & U(0x33333333));
        n = (n + (n >> U(4))) & U(0x0f0f0f0f);
        n = (n * 0x01010101) >> U(24);
        return T({result});"
    )
}

/// Sets `s` to `bits` with every bit below the highest set too.
fn smear(bits: &str) -> String {
    let steps = [1, 2, 4, 8, 16].map(|by| format!("s |= s >> U({by});"));
    format!("var s = {bits}; {}", steps.concat())
}

/// The body and the result type of the function that stands for `fun`, if it needs one.
///
/// GLSL ES gives the bit counts and the unpacking functions `lowp` or `mediump` results, which naga
/// lets spread into the arithmetic around them. A function's result, or a `let`, is `highp` again.
#[rustfmt::skip]
fn substitute(fun: MathFunction, Dialect { has_es31, has_2x16 }: Dialect) -> Option<(String, &'static str)> {
    use MathFunction::*;
    const BELOW_LOWEST_BIT: &str = "~U(a) & (U(a) - 1)";
    let pack8 = |bytes| format!(
        "let v = (vec4u(vec4i(floor(0.5 + {bytes}))) & vec4u(255)) << vec4u(0, 8, 16, 24);
        return v.x | v.y | v.z | v.w;"
    );
    let pack16 = |halves| format!("let v = vec2u(vec2i(floor(0.5 + {halves}))); return (v.x & 0xffff) | (v.y << 16);");
    let unpack8 = |vector, word| format!("({vector}(vec4u({word}) << vec4u(24, 16, 8, 0)) >> vec4u(24))");
    let dot = |vector| format!("return dot({}, {});", unpack8(vector, "a"), unpack8(vector, "b"));
    // Rounds to the nearest float with a 10-bit fraction, ties to even.
    let rounded = "let bits = bitcast<U>(a); let near = (bits + 0xfff + ((bits >> U(13)) & U(1))) & U(0xffffe000);
        let is_tiny = abs(a) < F(0x1p-14);";
    Some(match fun {
        // GLSL leaves it undefined unless the edges rise.
        SmoothStep => ("let t = saturate((c - a) / (b - a)); return t * t * (3 - 2 * t);".into(), "T"),
        // naga leaves out the outer parentheses.
        Pack4xU8 => ("return pack4xU8(a);".into(), "u32"),
        Pack4xU8Clamp => ("return pack4xU8Clamp(a);".into(), "u32"),

        // A literal has no precision, and Mesa then computes in 16 bits.
        ExtractBits if has_es31 => ("return extractBits(a, b, c);".into(), "T"),
        InsertBits if has_es31 => ("return insertBits(a, b, c, d);".into(), "T"),
        CountOneBits if has_es31 => ("return countOneBits(a);".into(), "T"),
        FirstTrailingBit if has_es31 => ("let n = firstTrailingBit(I(a)); return T(n);".into(), "T"),
        CountTrailingZeros if has_es31 => ("let n = firstTrailingBit(I(a)); return T(min(U(n), U(32)));".into(), "T"),
        FirstLeadingBit if has_es31 => ("let n = firstLeadingBit(a); return select(n, ~T(0), a == T(0));".into(), "T"),
        CountLeadingZeros if has_es31 => ("let n = firstLeadingBit(U(a)); return T(select(31 - n, U(32), a == T(0)));".into(), "T"),
        CountOneBits => (count_ones("U(a)", "n"), "T"),
        FirstTrailingBit => (count_ones(BELOW_LOWEST_BIT, "select(n, ~U(0), a == T(0))"), "T"),
        CountTrailingZeros => (count_ones(BELOW_LOWEST_BIT, "n"), "T"),
        FirstLeadingBit => (smear("U(select(a, ~a, a < T(0)))") + &count_ones("s", "n - 1"), "T"),
        CountLeadingZeros => (smear("U(a)") + &count_ones("~s", "n"), "T"),

        // GLSL's own functions compute in `mediump`, which is too coarse for a multiple of 1/255.
        Pack4x8unorm => (pack8("255.0 * saturate(a)"), "u32"),
        Pack4x8snorm => (pack8("127.0 * clamp(a, F(-1), F(1))"), "u32"),
        Unpack4x8unorm => (format!("return vec4f({}) / 255;", unpack8("vec4u", "a")), "vec4f"),
        Unpack4x8snorm => (format!("return max(vec4f({}) / 127, vec4f(-1));", unpack8("vec4i", "a")), "vec4f"),

        Unpack2x16float if has_2x16 => ("return unpack2x16float(a);".into(), "vec2f"),
        QuantizeToF16 if has_2x16 => ("return quantizeToF16(a);".into(), "T"),
        Pack2x16snorm | Pack2x16unorm | Pack2x16float | Unpack2x16snorm if has_2x16 => return None,
        Pack2x16unorm => (pack16("65535.0 * saturate(a)"), "u32"),
        Pack2x16snorm => (pack16("32767.0 * clamp(a, F(-1), F(1))"), "u32"),
        Unpack2x16snorm => ("return max(unpack2x16snorm(a), vec2f(-1));".into(), "vec2f"),
        QuantizeToF16 => (format!("{rounded} return select(bitcast<F>(near), round(a * 0x1p24) * 0x1p-24, is_tiny);"), "T"),
        Pack2x16float => (format!(
            "{rounded}
            let size = select(((near & U(0x7fffffff)) >> U(13)) - (112 << 10), U(round(abs(a) * 0x1p24)), is_tiny);
            let v = min(size, U(0x7c00)) | ((bits >> U(16)) & U(0x8000));
            return v.x | (v.y << 16);"
        ), "u32"),
        Unpack2x16float => ("
            let size = vec2(a, a >> 16) & vec2u(0x7fff);
            let normal = bitcast<vec2f>((size + (112 << 10)) << vec2u(13));
            let value = select(normal, vec2f(size) * 0x1p-24, size < vec2u(0x400));
            return bitcast<vec2f>(bitcast<vec2u>(value) | (vec2(a << 16, a) & vec2u(0x80000000)));".into(), "vec2f"),

        ReverseBits | Ldexp | Unpack4xI8 | Unpack4xU8 | Dot4I8Packed | Dot4U8Packed if has_es31 => return None,
        ReverseBits => {
            let swaps = [(1, 0x5555_5555), (2, 0x3333_3333), (4, 0x0f0f_0f0f), (8, 0x00ff_00ff), (16, 0xffff)];
            let swaps = swaps.map(|(by, low)| format!("n = ((n >> U({by})) & U({low})) | ((n & U({low})) << U({by}));"));
            (format!("var n = U(a); {} return T(n);", swaps.concat()), "T")
        }
        ExtractBits => ("
            let offset = min(b, 32u);
            let count = min(c, 32u - offset);
            return select((a << U((32u - offset - count) & 31)) >> U((32u - count) & 31), T(0), count == 0u);".into(), "T"),
        InsertBits => ("
            let offset = min(c, 32u);
            let count = min(d, 32u - offset);
            let mask = T(U(select((0xffffffffu >> ((32u - count) & 31)) << (offset & 31), 0u, count == 0u)));
            return (a & ~mask) | ((b << U(offset & 31)) & mask);".into(), "T"),
        // In two steps, since the whole power may not be a float when the product is.
        Ldexp => ("
            let power = clamp(b, I(-252), I(254));
            let first = power >> U(1);
            return a * bitcast<F>((first + 127) << U(23)) * bitcast<F>((power - first + 127) << U(23));".into(), "T"),
        Unpack4xI8 => (format!("return {};", unpack8("vec4i", "a")), "vec4i"),
        Unpack4xU8 => (format!("return {};", unpack8("vec4u", "a")), "vec4u"),
        Dot4I8Packed => (dot("vec4i"), "i32"),
        Dot4U8Packed => (dot("vec4u"), "u32"),

        Abs | Min | Max | Clamp | Saturate | Cos | Cosh | Sin | Sinh | Tan | Tanh | Acos | Asin | Atan
        | Atan2 | Asinh | Acosh | Atanh | Radians | Degrees | Ceil | Floor | Round | Fract | Trunc
        | Modf | Frexp | Exp | Exp2 | Log | Log2 | Pow | Dot | Outer | Cross | Distance | Length
        | Normalize | FaceForward | Reflect | Refract | Sign | Fma | Mix | Step | Sqrt | InverseSqrt
        | Inverse | Transpose | Determinant | Pack4xI8 | Pack4xI8Clamp | Unpack2x16unorm => return None,
    })
}

/// The WGSL for a scalar or vector type, or for one like it of another scalar.
fn spell(ty: &TypeInner, scalar: Option<Scalar>) -> String {
    let scalar = match scalar.or(ty.scalar()) {
        Some(Scalar::I32) => "i32",
        Some(Scalar::U32) => "u32",
        _ => "f32",
    };
    ty.components().map_or(scalar.to_owned(), |size| format!("vec{size}<{scalar}>"))
}

fn call(builder: &mut Builder<'_>, body: &str, result: &str, arguments: Vec<Value>) -> Value {
    let types: Vec<_> = arguments.iter().map(|argument| builder.type_of(*argument)).collect();
    let [first, unsigned, signed, float] =
        [None, Some(Scalar::U32), Some(Scalar::I32), Some(Scalar::F32)]
            .map(|each| spell(&types[0], each));
    let parameters: String =
        types.iter().zip('a'..).map(|(ty, name)| format!("{name}: {},", spell(ty, None))).collect();
    let wgsl = format!(
        "alias T = {first}; alias U = {unsigned}; alias I = {signed}; alias F = {float};
        fn f({parameters}) -> {result} {{ {body} }}"
    );
    builder.call(wgsl, arguments)
}
