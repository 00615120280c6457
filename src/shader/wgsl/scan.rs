//! Limits that must hold before naga parses: one pass over the tokens, with no recursion.

use std::collections::{HashMap, HashSet};

use super::{WgslError, within};

const MAX_BYTES: usize = 1 << 20;
/// Braces come on top of this, and naga stops those at 127. WebAssembly has no thread to move to, and
/// usually 1 MiB of stack.
const MAX_DEPTH: usize = if cfg!(target_family = "wasm") { 128 } else { 1024 };
/// Braces and the `else`s between them, each of which naga makes a block. A browser's call stack can end
/// before 240 of them.
const MAX_BLOCKS: usize = if cfg!(target_family = "wasm") { 144 } else { usize::MAX };
/// naga recurses along declarations that name each other, and a browser's own call stack ends before 4,000 frames.
const MAX_DECLARATIONS: usize = if cfg!(target_family = "wasm") { 1024 } else { 4096 };
/// WGSL promises 2,048 private ones. None can name another, so naga does not recurse along them.
const MAX_VARIABLES: usize = 4096;
/// naga's time grows with the square of a function's length.
const MAX_FUNCTION_TOKENS: usize = 1 << 17;
const MAX_CONSTANT_TOKENS: usize = 1 << 22;
const MAX_CONSTANT_CHAIN: usize = 64;

/// Refuses a source past a limit. Returns its tokens, and whether naga will need a large stack.
pub fn check(source: &str) -> Result<(Vec<&str>, bool), WgslError> {
    within("bytes of source", source.len(), MAX_BYTES)?;
    let tokens = tokens(source);
    let Measures { depth, braces, blocks, declarations, variables } = measure(&tokens);
    within("nesting depth", depth, MAX_DEPTH)?;
    within("nested blocks", blocks, MAX_BLOCKS)?;
    within("module-scope declarations", declarations, MAX_DECLARATIONS)?;
    within("module-scope variables", variables, MAX_VARIABLES)?;
    check_constants(&tokens)?;
    within("tokens in one function", most_in_a_body(&tokens, |_| true), MAX_FUNCTION_TOKENS)?;
    // The translation may nest all that follows a jump one level deeper.
    let jumps = most_in_a_body(&tokens, |token| matches!(token, "break" | "continue" | "return"));
    Ok((tokens, depth + braces + jumps > 24 || declarations > 128))
}

/// Where one of the tokens of `source` starts in it.
pub fn offset(source: &str, token: &str) -> usize {
    token.as_ptr().addr() - source.as_ptr().addr()
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || character == '_'
        || !(character.is_ascii() || is_blank(character))
}

fn is_blank(character: char) -> bool {
    character.is_whitespace() || matches!(character, '\u{200e}' | '\u{200f}')
}

fn is_line_break(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Words, numbers and single punctuation marks, without comments.
fn tokens(mut rest: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut open_comments = 0_usize;
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        if rest.starts_with("/*") {
            open_comments += 1;
            length = 2;
        } else if open_comments > 0 {
            if rest.starts_with("*/") {
                open_comments -= 1;
                length = 2;
            }
        } else if rest.starts_with("//") {
            length = rest.find(is_line_break).unwrap_or(rest.len());
        } else if !is_blank(first) {
            if is_word(first) {
                let mut may_have_point = first.is_ascii_digit();
                let mut in_token =
                    |next| is_word(next) || (next == '.' && std::mem::take(&mut may_have_point));
                length = rest.find(|next| !in_token(next)).unwrap_or(rest.len());
            }
            tokens.push(&rest[..length]);
        }
        rest = &rest[length..];
    }
    tokens
}

/// A run of links of one kind, as in `a.b.c`, `a + b + c` or `else if`s. Each link makes the syntax
/// tree one level deeper.
#[derive(Clone, Copy, Default)]
struct Chain {
    current: usize,
    longest: usize,
}

/// The kinds of link, by falling precedence. A link ends the current runs of the kinds before it.
const ACCESS: usize = 0;
const OPERATOR: usize = 1;
const ELSE: usize = 2;

/// What is known of the syntax tree inside one pair of brackets.
#[derive(Default)]
struct Level {
    /// The chains of the current statement or argument.
    chains: [Chain; 3],
    /// The depth of its deepest part in brackets.
    inner: usize,
    /// The depth of the deepest statement or argument before it.
    finished: usize,
    /// Each `<` may have opened a template list, in which a comma ends nothing.
    angles: usize,
}

impl Level {
    fn depth(&self) -> usize {
        let links: usize = self.chains.iter().map(|chain| chain.longest).sum();
        self.finished.max(links + self.inner)
    }

    fn link(&mut self, kind: usize) {
        self.chains[..kind].iter_mut().for_each(|chain| chain.current = 0);
        let chain = &mut self.chains[kind];
        chain.current += 1;
        chain.longest = chain.longest.max(chain.current);
    }

    fn finish(&mut self) {
        *self = Self { finished: self.depth(), ..Self::default() };
    }
}

#[derive(Default)]
struct Measures {
    /// An upper bound on the depth of the syntax tree, without its braces.
    depth: usize,
    /// How deeply braces nest.
    braces: usize,
    /// The same, where each `else if` before a brace counts too.
    blocks: usize,
    /// Those at module scope, other than variables.
    declarations: usize,
    variables: usize,
}

fn measure(tokens: &[&str]) -> Measures {
    let (mut level, mut outer) = (Level::default(), Vec::new());
    let (mut measures, mut braces, mut elses) = (Measures::default(), 0_usize, 0);
    for (index, &token) in tokens.iter().enumerate() {
        let (previous, next) = (tokens[..index].last().copied(), tokens.get(index + 1).copied());
        match token {
            "(" | "[" | "{" => {
                elses += level.chains[ELSE].current;
                outer.push((std::mem::take(&mut level), token == "{"));
                braces += usize::from(token == "{");
            }
            ")" | "]" | "}" => {
                let (before, was_brace) = outer.pop().unwrap_or_default();
                let inner = level.depth() + usize::from(!was_brace);
                (level, braces) = (before, braces - usize::from(was_brace));
                elses -= level.chains[ELSE].current;
                level.inner = level.inner.max(inner);
                match token {
                    "]" => level.link(ACCESS),
                    "}" if next != Some("else") => level.finish(),
                    _ => {}
                }
            }
            "," if level.angles > 0 => {}
            "," | ";" => level.finish(),
            "." => level.link(ACCESS),
            "else" => level.link(ELSE),
            "<" | ">" | "=" | "+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "!" | "~" => {
                level.link(OPERATOR);
                if token == ">" {
                    level.angles = level.angles.saturating_sub(1);
                } else if token == "<" && previous != Some("<") && !matches!(next, Some("<" | "="))
                {
                    level.angles += 1;
                }
            }
            "alias" | "const" | "fn" | "override" | "struct" if outer.is_empty() => {
                measures.declarations += 1
            }
            "var" if outer.is_empty() => measures.variables += 1,
            _ => {}
        }
        measures.depth = measures.depth.max(outer.len() - braces + level.depth());
        measures.braces = measures.braces.max(braces);
        measures.blocks = measures.blocks.max(braces + elses);
    }
    measures
}

/// The most tokens of one kind between two braces.
fn most_in_a_body(tokens: &[&str], is_counted: fn(&str) -> bool) -> usize {
    let (mut starts, mut count) = (Vec::new(), 0);
    let counts = tokens.iter().filter_map(|token| {
        count += usize::from(is_counted(token));
        starts.extend((*token == "{").then_some(count));
        starts.pop_if(|_| *token == "}").map(|start| count - start)
    });
    counts.max().unwrap_or(0)
}

/// naga copies a constant wherever it is named, so arrays of arrays of constants can double with
/// each line. This bounds the size of the source once every copy is made.
fn check_constants(tokens: &[&str]) -> Result<(), WgslError> {
    let types = tokens.windows(2).filter(|pair| matches!(pair[0], "struct" | "alias"));
    let aggregates: HashSet<_> = types.map(|pair| pair[1]).chain(["array"]).collect();
    // A member may have the name of a constant.
    let names = tokens.iter().zip([""].iter().chain(tokens));
    let tokens: Vec<_> =
        names.map(|(token, before)| if *before == "." { "" } else { *token }).collect();
    let value_size = |sizes: [&Sizes<'_>; 2], value: &[&str]| {
        let parts = value.iter().map(|token| size_of(sizes, token));
        match value.iter().any(|token| aggregates.contains(token)) {
            true => parts.fold(0, usize::saturating_add),
            // Arithmetic folds to a value that is no larger than its largest operand.
            false => parts.max().unwrap_or(1),
        }
    };

    // Module-scope constants may be declared in any order, so repeat until no size grows. Those of a
    // function follow what they use.
    let mut global = Sizes::new();
    for _ in 0..MAX_CONSTANT_CHAIN {
        let (mut local, mut braces, mut total, mut grew) = (Sizes::new(), 0_usize, 0_usize, false);
        for statement in tokens.split(|token| *token == ";") {
            for token in statement {
                total = total.saturating_add(size_of([&global, &local], token));
                braces =
                    (braces + usize::from(*token == "{")).saturating_sub((*token == "}").into());
                if *token == "}" && braces == 0 {
                    local = Sizes::new();
                }
            }
            let start = statement.iter().position(|token| *token == "const");
            let Some([_, name, value @ ..]) = start.map(|start| &statement[start..]) else {
                continue;
            };
            let size = value_size([&global, &local], value);
            if size > size_of([&global, &local], name) {
                if braces == 0 { &mut global } else { &mut local }.insert(name, size);
                grew |= braces == 0;
            }
        }
        within("tokens once constants are expanded", total, MAX_CONSTANT_TOKENS)?;
        if !grew {
            return Ok(());
        }
    }
    Err(WgslError::TooComplex { measure: "constants in a chain", limit: MAX_CONSTANT_CHAIN })
}

/// How many tokens each constant stands for.
type Sizes<'a> = HashMap<&'a str, usize>;

fn size_of(scopes: [&Sizes<'_>; 2], token: &str) -> usize {
    scopes.iter().filter_map(|sizes| sizes.get(token)).fold(1, |most, size| most.max(*size))
}
