//! The master parser `Structured`: `if`, `else`, `while` and `break`, after which the warp runs together again.

use super::{Expression, InstructionParser, MasterParser};
use crate::assemble::directives::without_semicolon;
use crate::assemble::formula::{self, Node, Shape};
use crate::assemble::lexical::{Head, word_length};
use crate::assemble::scopes::ScopeKind;
use crate::assemble::{Assembler, Result};
use crate::source::{Rewrite, Text};
use crate::target::Target;

pub(super) struct Structured;

#[derive(Default)]
struct Blocks {
    open: Vec<Block>,
    /// Numbers the labels, so that each block has its own.
    count: u32,
}

#[derive(Clone, Copy)]
struct Block {
    number: u32,
    is_loop: bool,
    /// The label that the threads which fail the latest test go to. An `else` has none.
    failed: Option<u32>,
    /// The scope of the branch or the body that is being read.
    scope: u32,
}

impl MasterParser for Structured {
    fn parse(&self, assembler: &mut Assembler) {
        while let Some(line) = assembler.next_line() {
            let text = without_semicolon(line.text());
            let head = Head::of(&text);
            let rest = text.slice(head.end..text.len()).trimmed();
            let (guard, keyword) = (text.slice(head.guard.clone()), text.slice(head.mnemonic.start..head.end));
            let run: fn(&mut Assembler, Text<'_>, Text<'_>) -> Result = match keyword.as_str() {
                "if" => |assembler, keyword, test| start(assembler, keyword, test, false),
                "while" => |assembler, keyword, test| start(assembler, keyword, test, true),
                "else" => otherwise,
                "break" => leave,
                // With more after it, it may be a register's name.
                "end" if rest.is_empty() => |assembler, keyword, _| end(assembler, keyword),
                _ if is_foreign_end(&text) => |assembler, keyword, _| {
                    assembler.report(keyword.error("a block is closed by `end` alone"));
                    end(assembler, keyword)
                },
                "elif" | "elseif" | "elsif" => |_, keyword, _| Err(keyword.error("this is written `else if`")),
                _ => {
                    assembler.parse_line(&line);
                    continue;
                }
            };
            let keyword = if keyword.is_empty() { text } else { keyword };
            assembler.attempt(|assembler| match (keyword.as_str(), head.mnemonic.start) {
                (_, 0) => run(assembler, keyword, rest),
                ("break", _) if head.control.is_empty() && rest.is_empty() => {
                    leave_if(assembler, keyword, Some(guard.slice(1..guard.len())))
                }
                _ => Err(text
                    .slice(0..head.mnemonic.start)
                    .trimmed()
                    .error(format!("this cannot stand before `{keyword}`"))),
            });
        }
    }
}

/// Whether a line closes a block as other languages do.
fn is_foreign_end(line: &str) -> bool {
    matches!(line, "}" | "endif" | "endwhile" | "end if" | "end while")
}

/// The open blocks, less those that the end of a macro, a loop or a kernel has cut short.
fn blocks(assembler: &mut Assembler) -> &mut Blocks {
    while let Some(&Block { scope, .. }) = assembler.state::<Blocks>().open.last()
        && assembler.scopes.open.binary_search_by_key(&scope, |open| open.id).is_err()
    {
        assembler.state::<Blocks>().open.pop();
    }
    assembler.state()
}

fn new_label(assembler: &mut Assembler) -> u32 {
    let blocks = blocks(assembler);
    blocks.count += 1;
    blocks.count
}

/// Takes the block that a keyword goes on with, and closes its branch.
fn close_branch(
    assembler: &mut Assembler,
    keyword: Text<'_>,
    suits: fn(&Block) -> bool,
    opener: &str,
) -> Result<Block> {
    let scope = assembler.scopes.current();
    let block = blocks(assembler).open.pop_if(|block| block.scope == scope && suits(block)).ok_or_else(|| {
        let error = keyword.error(format!("`{keyword}` has no {opener} before it"));
        error.with_note("a block ends in the macro, unrolled loop or `!Scope` in which it starts")
    })?;
    assembler.close_block(&keyword.span());
    Ok(block)
}

fn open_branch(assembler: &mut Assembler, keyword: Text<'_>, block: Block) {
    let scope = assembler.open_scope(ScopeKind::Branch, keyword.span());
    blocks(assembler).open.push(Block { scope, ..block });
}

/// Emits statements, in which `#` stands for a block's number.
fn emit(assembler: &mut Assembler, keyword: Text<'_>, number: u32, statements: &[&str]) {
    for statement in statements {
        assembler.attempt(|assembler| assembler.emit(keyword, &statement.replace('#', &format!("${number}"))));
    }
}

/// Emits statements that run where a test gives `wanted`. A test that is not a predicate is computed into a new one.
fn emit_if(assembler: &mut Assembler, keyword: Text<'_>, test: Text<'_>, wanted: bool, statements: &[String]) {
    assembler.open_scope(ScopeKind::Branch, keyword.span());
    assembler.attempt(|assembler| {
        if test.is_empty() {
            return Err(keyword.error(format!("`{keyword}` needs a test, such as `P0` or `i < n`")));
        }
        if test.ends_with(['{', ':']) {
            let error =
                test.slice(test.len() - 1..test.len()).error("a block needs nothing to open it, and `end` closes it");
            return Err(error);
        }
        assembler.expand(test, |assembler, test| {
            let (predicate, holds) = predicate(assembler, test)?;
            let sign = if holds == wanted { "" } else { "!" };
            statements.iter().try_for_each(|statement| assembler.emit(test, &format!("@{sign}{predicate} {statement}")))
        })
    });
    assembler.close_block(&keyword.span());
}

/// A predicate, and what it holds where the test passes.
fn predicate(assembler: &mut Assembler, test: Text<'_>) -> Result<(String, bool)> {
    let (mut node, mut holds) = (formula::parse(test)?, true);
    while let Shape::Unary(b'!', operand) = node.shape {
        (node, holds) = (*operand, !holds);
    }
    let test = test.part(node.text);
    match node.shape {
        Shape::Name if *test == *"true" && assembler.names.find(&test).is_none() => Ok(("PT".into(), holds)),
        Shape::Integer(value) => Ok(("PT".into(), holds == (value != 0))),
        Shape::Name | Shape::Index(_) => match assembler.predicate(test) {
            Ok(_) => Ok((test.to_string(), holds)),
            Err(_) => {
                Err(test.error("a test is a predicate or a comparison").with_help(format!("perhaps `{test} != 0`")))
            }
        },
        _ => {
            assembler.emit(test, "!Reg pred test$")?;
            compute(assembler, test, &node).map(|()| ("test$".into(), holds))
        }
    }
}

/// Computes a test into `test$`. Each further comparison of a chain of `&&` and `||` joins it by one more instruction.
fn compute(assembler: &mut Assembler, test: Text<'_>, node: &Node<'_>) -> Result {
    let is_chain = |node: &Node<'_>| matches!(node.shape, Shape::Binary("&&" | "||", _));
    let is_computed = |node: &Node<'_>| matches!(node.shape, Shape::Binary(..));
    let (last, joined) = match &node.shape {
        Shape::Binary(operator @ ("&&" | "||"), sides)
            if sides.iter().any(is_chain) || sides.iter().all(is_computed) =>
        {
            let first = usize::from(is_chain(&sides[1]));
            compute(assembler, test, &sides[first])?;
            if is_chain(&sides[1 - first]) {
                let error = test.part(node.text).error("a test has one predicate to work in, and this needs two");
                return Err(error.with_help("assign one side to a predicate first"));
            }
            (&sides[1 - first], format!(" {operator} test$"))
        }
        _ => (node, String::new()),
    };
    let last = test.part(last.text);
    let mut assignment = Rewrite::new(last);
    assignment.replace(0..0, "test$ = (");
    assignment.replace(last.len()..last.len(), format_args!("){joined}"));
    Expression.parse(assembler, assignment.text())
}

fn start(assembler: &mut Assembler, keyword: Text<'_>, test: Text<'_>, is_loop: bool) -> Result {
    let (number, target) = (new_label(assembler), assembler.target());
    assembler.open_scope(ScopeKind::Block("end"), keyword.span());
    let entry: &[&str] = match (target, is_loop) {
        (Target::Sm75, _) => &["!Reg barrier sync#", "BMOV.32.CLEAR RZ, sync#", "BSSY sync#, !end#"],
        _ if !target.is_fermi() => &["!Reg barrier sync#", "BSSY sync#, !end#"],
        (_, true) => &["PBK !end#"],
        (_, false) => &["SSY !end#"],
    };
    emit(assembler, keyword, number, entry);
    assembler.enter_region(number);
    if is_loop {
        emit(assembler, keyword, number, &["!Label loop#"]);
    }
    let exit = if is_loop && target.is_fermi() { "BRK".into() } else { format!("BRA !next${number}") };
    emit_if(assembler, keyword, test, false, &[exit]);
    open_branch(assembler, keyword, Block { number, is_loop, failed: Some(number), scope: 0 });
    Ok(())
}

/// The test after an `if`, if anything follows a keyword.
fn test_after<'a>(keyword: Text<'_>, rest: Text<'a>) -> Result<Option<Text<'a>>> {
    match rest.split_at(word_length(&rest)) {
        ("", "") => Ok(None),
        ("if", test) => Ok(Some(rest.part(test).trimmed())),
        _ => Err(rest.error(format!("only `if` and a test can follow `{keyword}`"))),
    }
}

fn otherwise(assembler: &mut Assembler, keyword: Text<'_>, rest: Text<'_>) -> Result {
    let test = test_after(keyword, rest)?;
    let block = close_branch(assembler, keyword, |block| !block.is_loop && block.failed.is_some(), "`if`")?;
    let done = if assembler.target().is_fermi() { "NOP.S" } else { "BRA !join#" };
    emit(assembler, keyword, block.number, &[done]);
    block.failed.into_iter().for_each(|failed| emit(assembler, keyword, failed, &["!Label next#"]));
    let failed = test.map(|test| {
        let failed = new_label(assembler);
        emit_if(assembler, keyword, test, false, &[format!("BRA !next${failed}")]);
        failed
    });
    open_branch(assembler, keyword, Block { failed, ..block });
    Ok(())
}

fn end(assembler: &mut Assembler, keyword: Text<'_>) -> Result {
    let block = close_branch(assembler, keyword, |_| true, "`if` or `while`")?;
    if block.is_loop {
        emit(assembler, keyword, block.number, &["BRA !loop#"]);
    }
    block.failed.into_iter().for_each(|failed| emit(assembler, keyword, failed, &["!Label next#"]));
    let exit: &[&str] = match (assembler.target().is_fermi(), block.is_loop) {
        (true, true) => &["!Label end#"],
        (true, false) => &["NOP.S", "!Label end#"],
        (false, _) => &["!Label join#", "BSYNC sync#", "!Label end#"],
    };
    emit(assembler, keyword, block.number, exit);
    let outer = blocks(assembler).open.last().map_or(0, |outer| outer.number);
    assembler.enter_region(outer);
    assembler.close_block(&keyword.span());
    Ok(())
}

fn leave(assembler: &mut Assembler, keyword: Text<'_>, rest: Text<'_>) -> Result {
    leave_if(assembler, keyword, test_after(keyword, rest)?)
}

fn leave_if(assembler: &mut Assembler, keyword: Text<'_>, test: Option<Text<'_>>) -> Result {
    let is_fermi = assembler.target().is_fermi();
    let open = &blocks(assembler).open;
    let position =
        open.iter().rposition(|block| block.is_loop).ok_or_else(|| keyword.error("`break` is outside any `while`"))?;
    // Fermi's `BRK` unwinds the stack by itself. Later, a thread must leave the barrier of each `if` that it jumps out of.
    let mut statements = vec!["BRK".to_string()];
    if !is_fermi {
        statements = open[position + 1..].iter().rev().map(|block| format!("BREAK sync${}", block.number)).collect();
        statements.push(format!("BRA !join${}", open[position].number));
    }
    match test {
        Some(test) => emit_if(assembler, keyword, test, true, &statements),
        None => statements.iter().try_for_each(|statement| assembler.emit(keyword, statement))?,
    }
    Ok(())
}
