//! Formulas in C's notation: the integers in braces, and the statements of the `Expression` parser.

mod evaluate;

use super::Result;
use super::arguments::{parse_integer, quoted_length};
use super::lexical::is_name_byte;
use crate::diagnostic::{Diagnostic, shorten};
use crate::source::Text;

/// It bounds the depth of the tree, and so of every recursion over it.
const MOST_NODES: usize = 500;
const DEEPEST: usize = 64;

/// With how tightly each binds. One that starts another comes after it.
const OPERATORS: [(&str, u8); 18] = [
    ("||", 1),
    ("&&", 2),
    ("<<", 8),
    (">>", 8),
    ("==", 6),
    ("!=", 6),
    ("<=", 7),
    (">=", 7),
    ("|", 3),
    ("^", 4),
    ("&", 5),
    ("<", 7),
    (">", 7),
    ("+", 9),
    ("-", 9),
    ("*", 10),
    ("/", 10),
    ("%", 10),
];

#[derive(Clone, Debug)]
pub(super) struct Node<'a> {
    /// A slice of the text that was parsed.
    pub text: &'a str,
    pub shape: Shape<'a>,
}

#[derive(Clone, Debug)]
pub(super) enum Shape<'a> {
    Integer(i128),
    Float,
    Quoted,
    Name,
    /// `|x|` has the operator `|`.
    Unary(u8, Box<Node<'a>>),
    Binary(&'static str, Box<[Node<'a>; 2]>),
    Choice(Box<[Node<'a>; 3]>),
    Call(&'a str, Vec<Node<'a>>),
    Index(Box<[Node<'a>; 2]>),
    /// Something with a dotted suffix.
    Member,
}

/// Reads all of a text as one formula.
pub(super) fn parse(text: Text<'_>) -> Result<Node<'_>> {
    match parse_start(text)? {
        (node, rest) if rest.is_empty() => Ok(node),
        (_, rest) => Err(rest.error(format!("expected an operator, found `{}`", shorten(&rest)))),
    }
}

/// Reads the formula that a text starts with, and gives what follows it.
pub(super) fn parse_start(text: Text<'_>) -> Result<(Node<'_>, Text<'_>)> {
    let mut parser = Parser { text, at: 0, nodes: 0, depth: 0 };
    let node = parser.formula()?;
    Ok((node, text.slice(parser.at..text.len()).trimmed()))
}

struct Parser<'a> {
    text: Text<'a>,
    /// The end of the last token.
    at: usize,
    nodes: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        self.text.as_str()[self.at..].trim_ascii_start()
    }

    /// Where the next token starts.
    fn start(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        if found {
            self.at = self.start() + token.len();
        }
        found
    }

    fn expect(&mut self, token: &str) -> Result {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        match self.rest().chars().next() {
            Some(found) => {
                self.text.part(&self.rest()[..found.len_utf8()]).error(format!("expected {what}, found `{found}`"))
            }
            None => self.text.error(format!("this expression ends where it needs {what}")),
        }
    }

    fn node(&mut self, start: usize, shape: Shape<'a>) -> Result<Node<'a>> {
        self.nodes += 1;
        if self.nodes > MOST_NODES {
            return Err(self.text.error(format!("an expression can have at most {MOST_NODES} values and operators")));
        }
        Ok(Node { text: &self.text.as_str()[start..self.at], shape })
    }

    fn nested(&mut self, read: fn(&mut Self) -> Result<Node<'a>>) -> Result<Node<'a>> {
        if self.depth == DEEPEST {
            return Err(self.text.error(format!("an expression can nest at most {DEEPEST} deep")));
        }
        self.depth += 1;
        let node = read(self);
        self.depth -= 1;
        node
    }

    fn formula(&mut self) -> Result<Node<'a>> {
        let (start, test) = (self.start(), self.binary(0)?);
        if !self.eat("?") {
            return Ok(test);
        }
        let yes = self.enclosed(":")?;
        let no = self.nested(Self::formula)?;
        self.node(start, Shape::Choice(Box::new([test, yes, no])))
    }

    fn enclosed(&mut self, closer: &str) -> Result<Node<'a>> {
        let node = self.nested(Self::formula)?;
        self.expect(closer).map(|()| node)
    }

    /// Reads operators that bind more tightly than `floor`.
    fn binary(&mut self, floor: u8) -> Result<Node<'a>> {
        let (start, mut left) = (self.start(), self.unary()?);
        loop {
            let rest = self.rest();
            match OPERATORS.iter().find(|(operator, _)| rest.starts_with(operator)) {
                Some(&(operator, strength)) if strength > floor => {
                    self.eat(operator);
                    let right = self.binary(strength)?;
                    left = self.node(start, Shape::Binary(operator, Box::new([left, right])))?;
                }
                _ => return Ok(left),
            }
        }
    }

    fn unary(&mut self) -> Result<Node<'a>> {
        let start = self.start();
        let Some(&operator @ (b'-' | b'+' | b'~' | b'!' | b'|')) = self.rest().as_bytes().first() else {
            return self.postfix();
        };
        self.at = start + 1;
        let operand = self.nested(Self::unary)?;
        if operator == b'|' {
            self.expect("|")?;
        }
        self.node(start, Shape::Unary(operator, Box::new(operand)))
    }

    fn postfix(&mut self) -> Result<Node<'a>> {
        let (start, mut node) = (self.start(), self.primary()?);
        loop {
            let shape = if self.eat("[") {
                Shape::Index(Box::new([node, self.enclosed("]")?]))
            } else if self.text[self.at..].starts_with('.') {
                self.at += 1;
                self.word();
                Shape::Member
            } else {
                return Ok(node);
            };
            node = self.node(start, shape)?;
        }
    }

    fn word(&mut self) -> &'a str {
        let start = self.at;
        self.at += self.text[start..].bytes().take_while(|&byte| is_name_byte(byte)).count();
        &self.text.as_str()[start..self.at]
    }

    fn primary(&mut self) -> Result<Node<'a>> {
        for (opener, closer) in [("(", ")"), ("{", "}")] {
            if self.eat(opener) {
                return self.enclosed(closer);
            }
        }
        self.at = self.start();
        let start = self.at;
        let shape = match self.rest().as_bytes() {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => self.number()?,
            quoted @ [b'"', ..] => {
                self.at += quoted_length(quoted).ok_or_else(|| self.text.error("a string has no closing quote"))?;
                Shape::Quoted
            }
            [first, ..] if is_name_byte(*first) => {
                let name = self.word();
                if self.eat("(") { Shape::Call(name, self.arguments()?) } else { Shape::Name }
            }
            _ => return Err(self.expected("a value")),
        };
        self.node(start, shape)
    }

    fn arguments(&mut self) -> Result<Vec<Node<'a>>> {
        let mut arguments = vec![self.nested(Self::formula)?];
        while self.eat(",") {
            arguments.push(self.nested(Self::formula)?);
        }
        self.expect(")").map(|()| arguments)
    }

    fn number(&mut self) -> Result<Shape<'a>> {
        let start = self.at;
        let is_hex = self.word().starts_with("0x");
        while matches!(self.text.as_bytes()[self.at.saturating_sub(1)..], [b'e' | b'E', b'+' | b'-', ..] if !is_hex)
            || self.text[self.at..].starts_with('.')
        {
            self.at += 1;
            self.word();
        }
        let written = self.text.slice(start..self.at);
        match parse_integer(&written) {
            Some(value) => evaluate::fit(Some(value), written).map(Shape::Integer),
            None if written.trim_end_matches('f').parse::<f64>().is_ok() => Ok(Shape::Float),
            None => Err(written.error(format!("`{}` is not a decimal or hex number", shorten(&written)))),
        }
    }
}
