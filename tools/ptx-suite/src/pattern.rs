//! Turns patterns of PTX operations into kernels in which no operation can be optimised away.

use std::fmt::Write;

/// One choice of a pattern's alternatives.
pub struct Operation {
    /// The pattern's line in its file. Each pattern makes one kernel.
    pattern: usize,
    text: String,
}

/// Every operation that a file of patterns stands for.
pub fn expand(file: &str) -> Vec<Operation> {
    let mut patterns: Vec<(usize, String)> = Vec::new();
    for (index, line) in file.lines().enumerate() {
        match patterns.last_mut() {
            _ if line.is_empty() || line.starts_with('#') => {}
            Some((_, text)) if line.starts_with(' ') => text.push_str(&line[1..]),
            _ => patterns.push((index + 1, line.to_owned())),
        }
    }
    let choose = |(pattern, text): (usize, String)| {
        choices(&mut text.chars(), false).into_iter().map(move |text| Operation { pattern, text })
    };
    patterns.into_iter().flat_map(choose).collect()
}

/// Multiplies out `<a|b>`, reading to the end of the text or, if `nested`, to the closing `>`.
fn choices(text: &mut std::str::Chars, nested: bool) -> Vec<String> {
    let (mut done, mut open) = (Vec::new(), vec![String::new()]);
    while let Some(character) = text.next() {
        match character {
            '<' => {
                let tails = choices(text, true);
                open = open.iter().flat_map(|head| tails.iter().map(move |tail| format!("{head}{tail}"))).collect();
            }
            '|' if nested => done.append(&mut std::mem::replace(&mut open, vec![String::new()])),
            '>' if nested => break,
            _ => open.iter_mut().for_each(|head| head.push(character)),
        }
    }
    done.append(&mut open);
    done
}

const PROLOGUE: &str = "(.param .u64 data, .param .u64 handle, .param .align 16 .b8 values[256]) {
.reg .b64 %global, %generic, %local, %handle, %uniform; .reg .b32 %shared, %block, %lane;
.local .align 16 .b8 frame[256];
ld.param.u64 %uniform, [data]; ld.param.u64 %handle, [handle]; mov.u32 %lane, %tid.x;
mad.wide.u32 %generic, %lane, 64, %uniform; cvta.to.global.u64 %global, %generic;
mov.u32 %block, tile; mad.lo.u32 %shared, %lane, 64, %block;
mov.u64 %local, frame; mad.wide.u32 %local, %lane, 16, %local;
";

/// A PTX module of the operations, and the line that each is on.
pub fn module(target: &str, name: &str, operations: &[Operation]) -> (String, Vec<usize>) {
    let mut text = format!(".version 8.8\n.target {target}\n.address_size 64\n");
    text += ".shared .align 1024 .b8 tile[16384];\n.const .align 16 .b8 table[1024];\n";
    let (mut lines, mut line) = (Vec::new(), text.lines().count());
    for kernel in operations.chunk_by(|a, b| a.pattern == b.pattern) {
        write!(text, ".visible .entry {name}_{}{PROLOGUE}", kernel[0].pattern).expect("a String takes any text");
        line += PROLOGUE.lines().count();
        let mut registers = Registers::default();
        for operation in kernel {
            text += &registers.line(&operation.text);
            line += 1;
            lines.push(line);
        }
        text += "ret; }\n";
        line += 1;
    }
    (text, lines)
}

/// Hands out one kernel's registers, with the loads that fill them and the stores that keep them alive.
#[derive(Default)]
struct Registers {
    count: usize,
    before: String,
    after: String,
    /// The last operation's results. Reading them next makes ptxas show its shortest latencies.
    results: Vec<(usize, String)>,
    written: Vec<(usize, String)>,
}

impl Registers {
    fn line(&mut self, operation: &str) -> String {
        let mut code = String::new();
        for statement in operation.split(';') {
            let opcode = statement.split_whitespace().find(|word| !word.starts_with('@')).unwrap_or_default();
            let widths: Vec<_> = opcode.split('.').filter_map(width_of).collect();
            let mut parts = statement.split('$');
            code += parts.next().unwrap_or_default();
            for part in parts {
                let (name, rest) = part.split_at(part.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(part.len()));
                code += &self.operand(name, &widths);
                code += rest;
            }
            code.push(';');
        }
        self.results = std::mem::take(&mut self.written);
        format!("{}{code} {}\n", std::mem::take(&mut self.before), std::mem::take(&mut self.after))
    }

    fn operand(&mut self, name: &str, widths: &[usize]) -> String {
        let (letters, count) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
        let Ok(count) = count.parse() else { return self.register(letters, widths) };
        format!("{{{}}}", (0..count).map(|_| self.register(letters, widths)).collect::<Vec<_>>().join(","))
    }

    fn register(&mut self, letters: &str, widths: &[usize]) -> String {
        let written = letters.ends_with(|c: char| c.is_ascii_uppercase());
        let width = match letters.chars().last().map(|c| c.to_ascii_lowercase()) {
            Some('p') => 1,
            Some('b') => 8,
            Some('h') => 16,
            Some('r') => 32,
            Some('d') => 64,
            Some('q') => 128,
            _ => *if written { widths.first() } else { widths.last() }.expect("`$x` needs a typed operation"),
        };
        let read = !written || letters.starts_with('m');
        let uniform = letters.starts_with('u');
        let result = self.results.iter().position(|(other, _)| *other == width).filter(|_| !written && !uniform);
        if let Some(index) = result {
            return self.results.swap_remove(index).1;
        }
        self.count += 1;
        let (register, offset) = (format!("%v{}", self.count), self.count * 16);
        let load = |width| match uniform {
            true => format!("ld.param.b{width} {register}, [values+{}]; ", offset % 256),
            false => format!("ld.volatile.global.b{width} {register}, [%global+{offset}]; "),
        };
        let store = |width| format!("st.volatile.global.b{width} [%global+{offset}], {register}; ");
        let (load, store) = match width {
            1 => (
                format!(
                    ".reg .b32 {register}; {}.reg .pred {register}p; setp.gt.s32 {register}p, {register}, 3; ",
                    load(32)
                ),
                format!("@{register}p st.volatile.global.b32 [%global+{offset}], %lane; "),
            ),
            _ => (format!(".reg .b{width} {register}; {}", load(width)), store(width)),
        };
        let (register, declaration) = match width {
            1 => (format!("{register}p"), format!(".reg .pred {register}p; ")),
            _ => (register.clone(), format!(".reg .b{width} {register}; ")),
        };
        self.before += if read { &load } else { &declaration };
        if written && uniform {
            // ptxas keeps a value in uniform registers when it ends as part of an address.
            let address = match width {
                1 => format!("selp.b32 {register}a, 0x44, 0x98, {register}"),
                _ => format!("cvt.u32.u{width} {register}a, {register}"),
            };
            self.after += &format!(".reg .b32 {register}a; {address}; st.volatile.shared.b32 [{register}a], %lane; ");
        } else if written {
            self.after += &store;
            self.written.push((width, register.clone()));
        }
        register
    }
}

/// The bits in a register that holds a PTX type, if `word` is one.
fn width_of(word: &str) -> Option<usize> {
    Some(match word {
        "pred" => 1,
        "e2m1x2" => 8,
        "s8" | "u8" | "b8" | "s16" | "u16" | "b16" | "f16" | "bf16" => 16,
        "e4m3x2" | "e5m2x2" | "e2m3x2" | "e3m2x2" | "ue8m0x2" => 16,
        "s32" | "u32" | "b32" | "f32" | "tf32" | "f16x2" | "bf16x2" | "s16x2" | "u16x2" => 32,
        "s64" | "u64" | "b64" | "f64" | "f32x2" => 64,
        "b128" => 128,
        _ => return None,
    })
}
