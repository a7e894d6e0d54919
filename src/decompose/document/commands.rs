//! Gives a step its command. What is forbidden, an example, output or another way to do it never runs.

use super::inline;
use super::phrases::{Phrase, Wording};
use super::shell::{self, Doubt, Script, Shell};
use super::step::{Form, Step};
use super::text::{Text, field, sentences};
use super::tree::{Code, Item, Node};
use crate::plan::Span;

/// What the words before a block make of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Use {
    #[default]
    Run,
    /// Only in some cases.
    Conditional,
    /// One for each system or tool.
    Variant,
    Alternative,
    Example,
    Output,
    Forbidden,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Lead {
    usage: Use,
    pub says_run: bool,
    /// It says how to undo the work, or what to do if that fails.
    pub is_undoing: bool,
}

impl Lead {
    pub fn of(paragraph: &str) -> Self {
        let sentences = sentences(paragraph);
        let Some(&last) = sentences.last() else { return Self::default() };
        let (whole, wording) = (Wording::of(paragraph), Wording::of(last));
        let lower = last.to_lowercase();
        let says_run = lower
            .split(|c: char| !c.is_alphabetic())
            .any(|word| matches!(word, "run" | "running" | "execute" | "command" | "commands"));
        // "Do not run `x`" forbids its own code, and not the block after the next sentence.
        let forbids_block = |sentence: &&str| {
            Wording::of(sentence).has(Phrase::Forbids) && (!sentence.contains('`') || sentence.ends_with(':'))
        };
        let is_output = (wording.opens(Phrase::Output) || wording.ends(Phrase::Output) && wording.words <= 4)
            && !says_run
            || [
                "should see",
                "will see",
                "should print",
                "should show",
                "output should",
                "output will",
                "output like",
                "following output",
                "output similar",
                "output looks",
                "should return",
                "should output",
            ]
            .iter()
            .any(|words| lower.contains(words));
        let is_undoing = whole.opens(Phrase::Undoing)
            || wording.opens(Phrase::Undoing)
            || wording.is(Phrase::Recovery)
            || field(paragraph).is_some_and(|(label, _)| Wording::of(label).is(Phrase::Recovery));
        let is_conditional = [whole, wording]
            .into_iter()
            .chain(field(last).map(|(_, value)| Wording::of(value)))
            .any(|wording| wording.opens(Phrase::Condition));
        let usage = match () {
            () if sentences.iter().any(forbids_block) || wording.is_ban() && !lower.contains(" run ") => Use::Forbidden,
            () if is_output => Use::Output,
            () if whole.opens(Phrase::Alternative)
                || wording.opens(Phrase::Alternative)
                || wording.ends(Phrase::Alternative) =>
            {
                Use::Alternative
            }
            () if wording.opens_or_ends(Phrase::Example)
                || lower.contains("look like")
                || lower.contains("looks like")
                || lower.contains("look something") =>
            {
                Use::Example
            }
            () if wording.has(Phrase::Choice)
                || names_variant(last) && (wording.opens(Phrase::Variant) || wording.opens(Phrase::Opening)) =>
            {
                Use::Variant
            }
            () if is_undoing || is_conditional || lower.contains("possible to") => Use::Conditional,
            () => Use::Run,
        };
        Self { usage, says_run, is_undoing }
    }

    pub fn is_forbidden(self) -> bool {
        self.usage == Use::Forbidden
    }

    /// Whether a paragraph and its shell block are a step of their own.
    pub fn allows_step(self, asks: bool, has_step_above: bool) -> bool {
        match self.usage {
            Use::Run | Use::Conditional => true,
            Use::Example => asks,
            Use::Variant => asks || !has_step_above,
            Use::Alternative | Use::Output | Use::Forbidden => false,
        }
    }
}

/// "On macOS", "Debian and Ubuntu", "Install with yarn", but not "Install npm packages".
pub fn names_variant(label: &str) -> bool {
    let name = label.split(':').next().unwrap_or_default().to_lowercase();
    let wording = Wording::of(&name);
    let is_set_off =
        [" on ", " for ", " with ", " using ", " via "].iter().any(|link| format!(" {name}").contains(link));
    wording.words <= 5 && (wording.opens(Phrase::Variant) || wording.ends(Phrase::Variant) && is_set_off)
}

pub fn has_inline_command(words: &str) -> bool {
    words.contains('`') && sentences(words).into_iter().any(|sentence| !inline::commands(sentence).is_empty())
}

/// Why a command waits for a person's approval.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caution {
    Conditional,
    /// The step has work by hand before its command.
    WorkByHand,
    /// A warning stands above its block.
    Warning,
    StandIn(String),
}

/// The commands of one step.
#[derive(Default)]
pub struct StepCommands {
    parts: Vec<Script>,
    /// Scripts that run only in some cases, kept in case the step has no others.
    conditional: Vec<(Script, Span)>,
    /// Scripts that might be the step's own, likewise.
    doubtful: Vec<(Script, Span)>,
    /// Whether the step has a shell block, which outranks a command that is only shown in a sentence.
    has_block: bool,
    pub caution: Option<Caution>,
    pub alternative: Option<String>,
    pub output: String,
    /// The blocks that were taken, as commands or as their output.
    pub used: Vec<Span>,
    /// Shell blocks that are rightly left as notes.
    pub explained: Vec<Span>,
}

impl StepCommands {
    pub fn of(step: &Step) -> Self {
        let has_block =
            step.body.iter().any(|node| matches!(node, Node::Code(code) if Script::of(code, false).is_some()));
        let mut commands = Self { has_block, ..Self::default() };
        let outer = if step.place.is_variant { Use::Variant } else { Use::Run };
        if let Some(text) = step.text {
            commands.paragraph(text, step.body.first().copied(), outer);
        }
        let mut lead = step.text.map_or(step.words, |text| &text.plain);
        if step.text.is_none() && step.form == Form::Prose {
            lead = "";
        }
        commands.blocks(&step.body, Lead::of(lead), outer);
        if commands.parts.is_empty() {
            commands.fall_back();
        }
        if commands.caution.is_none() {
            let stand_in = commands.parts.iter().find_map(|part| shell::stand_in(&part.text));
            commands.caution = stand_in.map(|word| Caution::StandIn(word.to_owned()));
        }
        commands
    }

    /// With no plain command, a conditional one waits for approval, and a doubtful one is left to a person.
    fn fall_back(&mut self) {
        let is_single = self.conditional.len() == 1 && self.doubtful.is_empty();
        for (mut script, span) in self.doubtful.drain(..).chain(self.conditional.drain(..)) {
            script.doubt = script.doubt.or((!is_single).then_some(Doubt::OneOfSeveral));
            self.caution = Some(Caution::Conditional);
            self.used.push(span);
            self.parts.push(script);
        }
    }

    /// `outer` is the use of the item that holds the blocks.
    fn blocks(&mut self, nodes: &[&Node], mut lead: Lead, outer: Use) {
        for (at, node) in nodes.iter().enumerate() {
            match node {
                Node::Paragraph(text) => {
                    self.paragraph(text, nodes.get(at + 1).copied(), outer);
                    lead = Lead::of(&text.plain);
                }
                Node::Code(code) => {
                    self.block(code, Lead { usage: if outer == Use::Run { lead.usage } else { outer }, ..lead })
                }
                Node::Item(Item { text, body, .. }) => {
                    let own = Lead::of(&text.plain);
                    let inherited = [outer, lead.usage]
                        .into_iter()
                        .find(|usage| !matches!(usage, Use::Run | Use::Output))
                        .unwrap_or(Use::Run);
                    let label = text
                        .plain
                        .split_once(':')
                        .map(|(label, _)| Lead::of(label).usage)
                        .filter(|&usage| usage == Use::Variant);
                    self.paragraph(text, body.first(), label.unwrap_or(inherited));
                    self.blocks(&body.iter().collect::<Vec<_>>(), own, inherited);
                }
                // A warning can forbid the block below it. Commands inside one are asides.
                Node::Quote(inner) => {
                    if let Some(Node::Paragraph(text)) = inner.last()
                        && Lead::of(&text.plain).is_forbidden()
                    {
                        lead.usage = Use::Forbidden;
                    }
                    if matches!(inner.first(), Some(Node::Paragraph(text)) if Wording::of(&text.plain).opens(Phrase::Warning))
                    {
                        self.caution = Some(Caution::Warning);
                    }
                }
                Node::Heading { .. } | Node::Markup => {}
            }
        }
    }

    fn paragraph(&mut self, text: &Text, next: Option<&Node>, outer: Use) {
        if !text.plain.contains('`') {
            return;
        }
        let block = if let Some(Node::Code(code)) = next { Script::of(code, true) } else { None };
        let sentences = sentences(&text.plain);
        for (at, sentence) in sentences.iter().enumerate() {
            let leads_to_block = block.is_some() && at + 1 == sentences.len();
            let wording = Wording::of(sentence);
            let is_conditional = wording.opens_or_ends(Phrase::Condition) || Lead::of(sentence).is_undoing;
            let usage = if outer == Use::Run && is_conditional { Use::Conditional } else { outer };
            for command in inline::commands(sentence) {
                let is_repeated = self.has_block && !command.is_explicit
                    || block.as_ref().is_some_and(|block| block.text.contains(command.text));
                if leads_to_block || is_repeated {
                    continue;
                }
                let before = sentence.split_once(command.text).map_or("", |(before, _)| before);
                let is_after_work = at > 0 || before.contains(" then ") || before.contains(" and run");
                if self.parts.is_empty() && is_after_work && Wording::of(sentences[0]).opens(Phrase::ByHand) {
                    self.caution = Some(Caution::WorkByHand);
                }
                self.add(Script::inline(command.text), text.span, usage);
            }
        }
    }

    fn block(&mut self, code: &Code, lead: Lead) {
        match Script::of(code, lead.says_run && self.parts.is_empty()) {
            Some(script) if lead.usage != Use::Output || code.text.starts_with("$ ") => {
                self.add(script, code.span, lead.usage)
            }
            _ if lead.usage == Use::Output && !self.parts.is_empty() => {
                self.output += &code.text;
                self.used.push(code.span);
            }
            _ if lead.usage == Use::Output => self.explained.push(code.span),
            _ => {}
        }
    }

    fn add(&mut self, mut script: Script, span: Span, usage: Use) {
        match usage {
            Use::Run => {
                self.output += &script.output;
                self.alternative = self.alternative.take().or(script.alternative.take());
                self.used.push(span);
                self.parts.push(script);
            }
            Use::Conditional => self.conditional.push((script, span)),
            Use::Variant => self.doubtful.push((Script { doubt: Some(Doubt::OneOfSeveral), ..script }, span)),
            Use::Example | Use::Output if self.parts.is_empty() => {
                self.doubtful.push((Script { doubt: Some(Doubt::Example), ..script }, span))
            }
            Use::Alternative
                if self.parts.len() == 1
                    && self.alternative.is_none()
                    && script.doubt.is_none()
                    && !script.text.contains('\n') =>
            {
                self.alternative = Some(script.text);
                self.used.push(span);
            }
            Use::Alternative => {}
            Use::Example | Use::Output | Use::Forbidden => self.explained.push(span),
        }
    }

    /// All its parts as one script.
    pub fn script(&self) -> Option<String> {
        let parts: Vec<&str> = self.parts.iter().map(|part| &*part.text).collect();
        (!parts.is_empty()).then(|| parts.join("\n"))
    }

    pub fn doubt(&self) -> Option<&Doubt> {
        self.parts.iter().find_map(|part| part.doubt.as_ref())
    }

    /// A script of several lines always has one, so that it stops at the first command that fails.
    pub fn shell(&self, script: &str) -> Option<Shell> {
        let named = |shell| self.parts.iter().any(|part| part.shell == Some(shell)).then_some(shell);
        let needed =
            self.parts.iter().any(|part| part.shell.is_none() && shell::needs_bash(&part.text)).then_some(Shell::Bash);
        named(Shell::Zsh)
            .or(named(Shell::Bash))
            .or(needed)
            .or(named(Shell::Sh))
            .or(script.contains('\n').then_some(Shell::Sh))
    }
}
