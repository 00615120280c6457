//! A seeded generator of WGSL that grows one construct at a time. Whatever its size, the result must
//! be linked or refused, and never take the process down.

use harness::pipeline::json::{Refusal, with_descriptor};
use harness::pipeline::{Rig, each_device, words_target};
use stencilblit::glow::{self, HasContext};
use stencilblit::pipeline::{Error, Features, Unsupported, WgslError};

use super::fragment;

const DECLARATIONS: &str = "
    @group(0) @binding(0) var<uniform> u: vec4u;
    @group(0) @binding(1) var t: texture_2d<f32>;
    @group(0) @binding(2) var s: sampler;
    @group(0) @binding(3) var<storage, read_write> words: array<u32>;
    @group(0) @binding(4) var<storage, read_write> counts: array<atomic<u32>, 64>;
    var<private> x: u32;
    var<private> v: vec4f;
    var<private> m: mat4x4f;
    var<private> list: array<vec4f, 2000>;
    const zeros = array<vec4f, 2000>();
    fn copy() { x = u.x; }";

/// `#` stands for a number that differs between neighbours. Each changes what the shader returns.
const STATEMENTS: [&str; 20] = [
    "loop { break; }",
    "for (var i = 0u; i < u.x; i++) { x += i; }",
    "for (var i = 0u; i < 16; i++) { if x == i { x = u.y; } }",
    "for (var i = 0u; i < 32; i++) { v = sin(v * f32(i)) + v.yzwx; }",
    "if u.x == # { x = 1u; }",
    "if x == # { discard; } v.x = dpdx(v.y);",
    "switch x { case 1u: { x = u.y; } case 2u: { x = #; } default: {} }",
    "x = #u;",
    "x = select(u.x, #u, v.x > #.0 || v.y < 1);",
    "x += countLeadingZeros(x) / x;",
    "x ^= u32(sin(f32(u.x + #) * v.x));",
    "m = m * m + mat4x4f(v, v, v, v); v = m[1];",
    "copy();",
    "list = zeros; v = list[x];",
    "list[x + #] = v; v = list[u.x];",
    "v += textureSample(t, s, v.xy);",
    "v += textureLoad(t, vec2(x, #), x);",
    "words[x + #] = x;",
    "if u.x == # { words[#] = 1; }",
    "x = atomicAdd(&counts[#], 1);",
];

/// Makes a module in which some construct occurs the given number of times.
struct Construct {
    name: String,
    wgsl: Box<dyn Fn(usize) -> String>,
}

fn repeat(count: usize, text: &str) -> String {
    (1..=count).map(|index| text.replace('#', &index.to_string())).collect()
}

fn module(declarations: &str, body: &str) -> String {
    let body = format!("x = u32(at.x); v = at; {body} return vec4(x) + bitcast<vec4u>(v);");
    fragment(&[DECLARATIONS, declarations].concat(), &body)
}

/// `statements` stand a few times in one function. Each further function calls the one before twice.
fn inlined(statements: String, random: &mut fastrand::Rng) -> Construct {
    let copies = random.usize(1..=20);
    let name = format!("{copies} times `{statements}`, inlined");
    let wgsl = move |count: usize| {
        let (calls, rest) = (count / copies, count % copies);
        let mut functions = format!("fn f0() {{ {} }}", repeat(copies, &statements));
        let mut body = repeat(rest, &statements);
        for bit in (0..usize::BITS).take_while(|bit| calls >> bit > 0) {
            if bit > 0 {
                functions += &format!("fn f{bit}() {{ f{0}(); f{0}(); }}", bit - 1);
            }
            if calls >> bit & 1 == 1 {
                body += &format!("f{bit}();");
            }
        }
        module(if calls > 0 { &functions } else { "" }, &body)
    };
    Construct { name, wgsl: Box::new(wgsl) }
}

/// In both texts, what stands between two `$` is repeated, and `COUNT` is how often.
fn written_out(declarations: String, body: String) -> Construct {
    let name = format!("`{declarations} {body}`");
    let wgsl = move |count: usize| {
        let expand = |text: &str| {
            let text = text.replace("COUNT", &count.to_string());
            let parts = text.split('$').enumerate();
            parts
                .map(|(at, part)| repeat(if at % 2 == 1 { count } else { 1 }, part))
                .collect::<String>()
        };
        module(&expand(&declarations), &expand(&body))
    };
    Construct { name, wgsl: Box::new(wgsl) }
}

fn constructs(seed: u64) -> Vec<Construct> {
    let random = &mut fastrand::Rng::with_seed(seed);
    let mut all = Vec::from(STATEMENTS.map(|statement| inlined(statement.into(), random)));
    for _ in 0..4 {
        let mix = [(); 3].map(|()| STATEMENTS[random.usize(..STATEMENTS.len())]).concat();
        all.push(inlined(mix, random));
    }
    let depth = random.usize(1..=24);
    let nested =
        (1..=depth).map(|at| format!("struct S{at} {{ a: S{} }}", at - 1)).collect::<String>();
    let structs = format!("alias S0 = u32; {nested} struct T {{ all: array<S{depth}, COUNT> }}");
    let (storage, path) = ("@group(0) @binding(5) var<storage>", ".a".repeat(depth));
    let fields = "struct S { $a#: u32,$ }";
    #[rustfmt::skip]
    let others = [
        ("", "switch x { $case #u: { x = # * 7 % 1001; }$ default: {} }"),
        ("", "switch x { case $#u,$ 0u: { x = 1; } default: {} }"),
        ("", "$if x == # { return vec4(#u); }$"),
        ("", "loop { $if x == # { break; }$ x = 1; }"),
        ("", "for (var i = 0u; i < u.x; i++) { $if x == # { continue; } x += i;$ }"),
        ("", "$var a# = u.x;$ x += a1;"),
        ("", "$x ^= u32(v.x * #);$"),
        ("fn f($a#: u32,$) -> u32 { return a1; }", "x = f($#,$);"),
        ("$fn add#() { x += #; }$", "$add#();$"),
        ("$var<private> a#: vec4u;$", "$a# = u;$ x = a1.x;"),
        ("const table = array<u32, COUNT>($#,$);", "x = table[x];"),
        ("var<private> many: array<mat4x4f, COUNT>;", "many[x][1] = v; v = many[u.x][1];"),
        ("struct P { a: mat2x2f } @group(0) @binding(5) var<uniform> p: array<P, COUNT>;", "let all = p; v.x = all[x].a[0].x;"),
        (fields, "var own: S; own.a1 = x; let other = own; x = other.a1;"),
        (&format!("{fields} {storage} b: S;"), "x = b.a1;"),
        (&format!("{structs} {storage} b: T;"), &format!("x = b.all[x]{path};")),
        (&format!("{structs} {storage} b: array<T>;"), &format!("x = b[u.x].all[x]{path};")),
    ];
    all.extend(others.map(|(declarations, body)| written_out(declarations.into(), body.into())));
    all
}

impl Construct {
    /// Only Mesa's compiler lists each element of a buffer, and not of one that is read through a texture.
    fn can_grow(&self, rig: &Rig<'_>) -> bool {
        let is_mesa = unsafe { rig.gl.get_parameter_string(glow::VERSION) }.contains("Mesa");
        !self.name.contains("COUNT> } @group") || (is_mesa && rig.has_es31())
    }
}

/// Whether the module translates. It must be refused only for its size, or for what the context lacks.
fn is_accepted(rig: &Rig<'_>, construct: &Construct, count: usize) -> bool {
    let (wgsl, translator) = ((construct.wgsl)(count), rig.device.translator());
    match with_descriptor(&wgsl, Features::empty(), &words_target(), |each| {
        translator.translate(each)
    }) {
        Ok(Ok(_)) => true,
        Ok(Err(Error::Unsupported(error))) if !matches!(error, Unsupported::Internal(_)) => false,
        Err(Refusal::Wgsl(WgslError::TooComplex { .. })) => false,
        // naga has limits of its own.
        Err(Refusal::Wgsl(WgslError::Invalid(_))) if count > 1024 => false,
        other => panic!("{count} of {}: {:?}", construct.name, other.map(|each| each.map(drop))),
    }
}

#[test]
fn each_construct_links_when_small_and_is_refused_when_huge() {
    each_device(|rig| {
        let seed = u64::from(rig.portable);
        for construct in constructs(seed) {
            let name = &construct.name;
            let needs_storage = ["words[", "counts["].iter().any(|each| name.contains(each));
            if needs_storage && !rig.has_es31() {
                assert!(!is_accepted(rig, &construct, 2), "{name}");
            } else if rig.is_softpipe() && name.contains("list") {
                // It has too few registers for two such arrays, and a store to one takes a branch for each index.
                assert!(!is_accepted(rig, &construct, 64), "{name}");
            } else if !rig.portable {
                rig.create(&(construct.wgsl)(1), words_target());
            }
            // Repeated text soon passes the limit on bytes, so only the slow test grows it.
            if !name.contains('$') && construct.can_grow(rig) {
                assert!(!is_accepted(rig, &construct, 1 << 23), "{name}");
            }
        }
    });
}

#[test]
fn a_buffer_that_is_a_long_array_of_structs_is_accepted() {
    let wgsl = "struct S { a: vec4f, b: vec4f } @group(0) @binding(0) var<storage> all: array<S, 4000000>;";
    stencilblit::pipeline::ShaderModule::new(wgsl, Features::empty()).unwrap();
}

/// The processor time that the process has had, in seconds, and the most memory, in MB.
#[cfg(target_os = "linux")]
fn usage() -> (f64, u64) {
    let read = |name| std::fs::read_to_string(format!("/proc/self/{name}")).unwrap();
    let (stat, status) = (read("stat"), read("status"));
    let times = stat.rsplit_once(") ").unwrap().1.split(' ').skip(11).take(2);
    let ticks: f64 = times.map(|each| each.parse::<f64>().unwrap()).sum();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    (ticks / 100.0, peak.trim_end_matches("kB").trim().parse::<u64>().unwrap() * 1024 / 1_000_000)
}

/// This looks for growth into minutes. The slowest link takes about 15 s on a busy machine, and such
/// a time can nearly double from run to run.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "takes minutes; ci/glsl runs it"]
fn each_construct_links_at_its_limit_in_40_s_and_1_gb() {
    let seed = std::env::var("STENCILBLIT_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut too_costly = Vec::new();
    each_device(|rig| {
        let mut grown = constructs(seed);
        grown.retain(|construct| !rig.portable && construct.can_grow(rig));
        for construct in &grown {
            // Doubles the count until it is refused, and then closes in to a sixteenth.
            let (mut accepted, mut refused, mut slowest) = (0_usize, None::<usize>, 0_f64);
            while refused.is_none_or(|refused| refused - accepted > 1 + accepted / 16) {
                let count = refused.map_or(2 * accepted + 1, |refused| accepted.midpoint(refused));
                let (start, _) = usage();
                match is_accepted(rig, construct, count) {
                    true => accepted = count,
                    false => refused = Some(count),
                }
                slowest = slowest.max(usage().0 - start);
            }
            assert!(accepted > 0, "{}", construct.name);
            let (start, _) = usage();
            match rig.try_create(&(construct.wgsl)(accepted), words_target()) {
                // The device measures how deeply branches may nest.
                Ok(_) | Err(Error::Unsupported(Unsupported::Limit { .. })) => {}
                Err(error) => panic!("{accepted} of {}: {error:.300}", construct.name),
            }
            let (end, peak) = usage();
            // ANGLE compiles on in the background, until the program is deleted.
            unsafe { rig.device.trim(rig.gl) };
            let seconds = slowest.max(end - start);
            let line =
                format!("{seconds:5.2} s {peak:4} MB {accepted:6} of {:.90}", construct.name);
            println!("{line}");
            too_costly.extend((seconds > 40.0 || peak > 1000).then_some(line));
        }
    });
    assert!(too_costly.is_empty(), "{too_costly:#?}");
}
