//! The blocks of a document, as CommonMark finds them.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::breaks::{opens_field, starts_anew};
use super::source::Source;
use super::text::Text;
use crate::decompose::lexicon::Lexicon;
use crate::plan::Span;

/// Lists and quotations nested deeper than this join the one around them.
const DEEPEST: usize = 24;

#[derive(Debug)]
pub enum Node {
    Heading {
        level: usize,
        text: Text,
    },
    Paragraph(Text),
    Item(Item),
    Code(Code),
    /// A quotation or an admonition.
    Quote(Vec<Node>),
    /// A table or HTML, which gives no task.
    Markup,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Checkbox {
    Open,
    /// Done or dropped.
    Ticked,
}

#[derive(Debug)]
pub struct Item {
    pub number: Option<usize>,
    pub checkbox: Option<Checkbox>,
    pub text: Text,
    pub body: Vec<Node>,
}

#[derive(Debug)]
pub struct Code {
    /// In lower case. Empty for a bare or an indented block.
    pub language: String,
    pub text: String,
    pub span: Span,
}

impl Node {
    pub fn item(&self) -> Option<&Item> {
        if let Self::Item(item) = self { Some(item) } else { None }
    }

    pub fn paragraph(&self) -> Option<&Text> {
        if let Self::Paragraph(text) = self { Some(text) } else { None }
    }

    pub fn code(&self) -> Option<&Code> {
        if let Self::Code(code) = self { Some(code) } else { None }
    }

    /// The words of a paragraph or an item.
    pub fn text(&self) -> Option<&Text> {
        self.paragraph().or(self.item().map(|item| &item.text))
    }
}

/// The node and all that it holds, in written order.
pub fn visit<'d>(node: &'d Node, each: &mut dyn FnMut(&'d Node)) {
    each(node);
    if let Node::Item(Item { body, .. }) | Node::Quote(body) = node {
        body.iter().for_each(|inner| visit(inner, each));
    }
}

pub fn parse(lexicon: &Lexicon, source: &Source) -> Vec<Node> {
    let mut builder = TreeBuilder {
        lexicon,
        source,
        nodes: Vec::new(),
        outer: Vec::new(),
        too_deep: 0,
        numbers: Vec::new(),
        text: None,
        code: None,
        skip_to: 0,
        at_line_start: true,
    };
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_HEADING_ATTRIBUTES;
    for (event, range) in Parser::new_ext(&source.copy, options).into_offset_iter() {
        builder.take(event, range);
    }
    builder.nodes
}

struct TreeBuilder<'s> {
    lexicon: &'s Lexicon,
    source: &'s Source,
    /// Of the innermost open item or quotation.
    nodes: Vec<Node>,
    outer: Vec<Vec<Node>>,
    too_deep: usize,
    /// The next number of each open list.
    numbers: Vec<Option<usize>>,
    text: Option<Text>,
    code: Option<Code>,
    /// Words before this place have been taken as something else.
    skip_to: usize,
    at_line_start: bool,
}

impl TreeBuilder<'_> {
    fn span(&self, range: &Range<usize>) -> Span {
        let length = self.source.copy[range.clone()].trim_end().len();
        Span(self.source.place(range.start), self.source.place(range.start + length))
    }

    fn take(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::Start(Tag::List(first)) => {
                self.end_paragraph();
                self.numbers.push(first.and_then(|number| number.try_into().ok()));
            }
            Event::End(TagEnd::List(_)) => _ = self.numbers.pop(),
            Event::Start(Tag::Item | Tag::BlockQuote(_)) => {
                self.end_paragraph();
                if self.outer.len() < DEEPEST {
                    self.outer.push(std::mem::take(&mut self.nodes));
                } else {
                    self.too_deep += 1;
                }
            }
            Event::End(end @ (TagEnd::Item | TagEnd::BlockQuote(_))) => self.end_container(end, &range),
            Event::Start(Tag::CodeBlock(kind)) => {
                self.end_paragraph();
                let info = if let CodeBlockKind::Fenced(info) = &kind { &**info } else { "" };
                let language = info.trim_start_matches("{code-block}").trim_start_matches(['{', '.', ' ']);
                let language = language.split([' ', ',', '{', '}', ':']).next().unwrap_or_default().to_lowercase();
                self.code = Some(Code { language, text: String::new(), span: self.span(&range) });
            }
            Event::End(TagEnd::CodeBlock) => self.nodes.extend(self.code.take().map(Node::Code)),
            Event::Text(text) if self.code.is_some() => self.code.iter_mut().for_each(|code| code.text += &text),
            Event::Start(Tag::Table(_) | Tag::HtmlBlock) => {
                self.end_paragraph();
                self.nodes.push(Node::Markup);
                self.skip_to = range.end;
            }
            Event::End(TagEnd::Heading(level)) => {
                self.nodes.extend(self.text.take().map(|text| Node::Heading { level: level as usize, text }));
            }
            Event::Start(Tag::Paragraph | Tag::Heading { .. }) | Event::End(TagEnd::Paragraph) | Event::Rule => {
                self.end_paragraph();
            }
            _ if range.start < self.skip_to => {}
            Event::Start(Tag::Image { .. }) => self.skip_to = range.end,
            Event::SoftBreak | Event::HardBreak => {
                self.text.iter_mut().for_each(|text| text.plain.push(' '));
                self.at_line_start = true;
            }
            inline => self.inline(inline, range),
        }
    }

    fn inline(&mut self, event: Event, range: Range<usize>) {
        let rest = &self.source.copy[range.start..];
        if std::mem::take(&mut self.at_line_start) {
            if rest.starts_with("$ ") || rest.starts_with("$\u{a0}") {
                return self.prompt_lines(range.start);
            }
            let is_in_item = self.text.is_some() && !self.numbers.is_empty();
            if opens_field(rest) || is_in_item && starts_anew(self.lexicon, &self.source.copy[..range.start], rest) {
                self.end_paragraph();
                self.at_line_start = false;
            }
        }
        let span = Span(self.source.place(range.start), self.source.place(range.end));
        let text = self.text.get_or_insert_with(|| Text::empty(span.0));
        text.span.1 = text.span.1.max(span.1);
        match event {
            Event::Text(words) => {
                text.plain.extend(words.chars().map(|c| {
                    if c == '`' {
                        '\''
                    } else if c.is_whitespace() {
                        ' '
                    } else {
                        c
                    }
                }));
            }
            Event::Code(code) if code.contains('`') => text.plain.extend(["`` ", &code, " ``"]),
            Event::Code(code) => text.plain.extend(["`", &code, "`"]),
            // "<version>" is a blank, though it looks like a tag.
            Event::InlineHtml(tag) if !is_markup(&tag) => text.plain += &tag.replace(['`', '\n'], " "),
            Event::Start(Tag::Link { dest_url, .. }) => {
                text.is_link |= text.plain.is_empty() && self.source.copy[range.end..].starts_with('\n');
                if rest.starts_with("[]") {
                    text.plain += &dest_url.replace('`', "'");
                } else if dest_url.contains("://") {
                    text.links.push(dest_url.to_string());
                }
            }
            Event::Start(Tag::Strong) if text.bold.end == 0 => text.bold.start = text.plain.len(),
            Event::End(TagEnd::Strong) if text.bold.end == 0 => text.bold.end = text.plain.len(),
            Event::Start(Tag::Strikethrough) => text.is_struck |= text.plain.len() <= "[ ] ".len(),
            _ => {}
        }
    }

    /// Lines that open with "$ " are a shell block, even with no fence.
    fn prompt_lines(&mut self, start: usize) {
        self.end_paragraph();
        let (mut end, mut text, mut goes_on) = (start, String::new(), true);
        for line in self.source.copy[start..].split_inclusive('\n') {
            if !goes_on && !line.trim_start().starts_with("$ ") {
                break;
            }
            text += &line.trim_start().replace('\u{a0}', " ");
            (end, goes_on) = (end + line.len(), line.trim_end().ends_with('\\'));
        }
        self.nodes.push(Node::Code(Code { language: "console".into(), text, span: self.span(&(start..end)) }));
        self.skip_to = end;
    }

    fn end_paragraph(&mut self) {
        self.at_line_start = true;
        if let Some(mut text) = self.text.take().filter(|text| !text.plain.trim().is_empty()) {
            text.plain.truncate(text.plain.trim_end().len());
            text.bold.end = text.bold.end.min(text.plain.len());
            self.nodes.push(Node::Paragraph(text));
        }
    }

    fn end_container(&mut self, end: TagEnd, range: &Range<usize>) {
        self.end_paragraph();
        if self.too_deep > 0 {
            self.too_deep -= 1;
            return;
        }
        let mut body = std::mem::replace(&mut self.nodes, self.outer.pop().unwrap_or_default());
        if end != TagEnd::Item {
            return self.nodes.push(Node::Quote(body));
        }
        let next = self.numbers.last_mut().and_then(Option::as_mut);
        let number = next.map(|next| std::mem::replace(next, *next + 1));
        let has_words = matches!(body.first(), Some(Node::Paragraph(_) | Node::Heading { .. }));
        let mut text = match has_words.then(|| body.remove(0)) {
            Some(Node::Paragraph(text) | Node::Heading { text, .. }) => text,
            _ => Text::empty(self.source.place(range.start)),
        };
        let checkbox = take_checkbox(&mut text);
        self.nodes.push(Node::Item(Item { number, checkbox, text, body }));
    }
}

fn is_markup(tag: &str) -> bool {
    const TAGS: [&str; 16] =
        ["a", "b", "i", "u", "br", "em", "strong", "kbd", "code", "span", "sub", "sup", "img", "small", "del", "!--"];
    let name = tag.trim_start_matches(['<', '/']).split([' ', '>', '/', '\n']).next().unwrap_or_default();
    TAGS.contains(&name) || name.starts_with("!--")
}

/// `[ ]`, and `[~]` or `[/]` for work in hand, are open. `[x]` is done, and `[-]` is dropped.
fn take_checkbox(text: &mut Text) -> Option<Checkbox> {
    let open =
        ["[ ]*", "[ ]", "[]", "[~]", "[/]", "[>]", "[?]", "[!]", "☐", "⬜", "🔲"].map(|mark| (mark, Checkbox::Open));
    let ticked =
        ["[x]*", "[x]", "[X]", "[-]", "[✓]", "[✔]", "[✅]", "☑", "✅", "✓", "✔"].map(|mark| (mark, Checkbox::Ticked));
    let (rest, checkbox) =
        open.iter().chain(&ticked).find_map(|&(mark, checkbox)| Some((text.plain.strip_prefix(mark)?, checkbox)))?;
    text.drop_front(text.plain.len() - rest.trim_start_matches([' ', '\u{fe0f}']).len());
    Some(checkbox)
}
