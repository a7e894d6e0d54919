//! Gives a step its command. What is forbidden, an example, output or another way to do it never runs.

use std::collections::BTreeSet;

use super::blank::{blanks, stand_in};
use super::inline;
use super::lead::{Lead, Use, forbids_block, is_offer, names_folder};
use super::phrases::{Phrase, Wording};
use super::shell::{self, Doubt, Script, Shell};
use super::step::{Form, Step};
use super::syntax::commands;
use super::text::{Text, code_spans, code_within, sentences};
use super::title::Labelled;
use super::tree::{Code, Item, Node};
use crate::plan::Span;

pub fn has_inline_command(words: &str) -> bool {
    words.contains('`') && sentences(words).into_iter().any(|sentence| !inline::commands(sentence).is_empty())
}

fn warns(text: &Text) -> bool {
    let wording = Wording::of(&text.plain);
    wording.opens(Phrase::Warning) || wording.has(Phrase::GoAhead) || text.plain.contains('⚠')
}

/// "Look at the output before you continue", "If it is not 3, stop and call the DBA". A failure stops the run anyway.
fn asks_for_check(step: &Step) -> bool {
    let asks = |sentence: &str, is_lead: bool| {
        let wording = Wording::of(sentence);
        // In the step's own words, "Before you continue, …" is about that step.
        let holds = wording.has(Phrase::Hold) && !(is_lead && wording.opens(Phrase::Hold));
        (holds || wording.opens(Phrase::Condition) && wording.has(Phrase::Halt)) && !wording.has(Phrase::Failure)
    };
    let texts = step.text.map(|text| (text, true)).into_iter().chain(step.details().map(|text| (text, false)));
    texts.into_iter().any(|(text, is_lead)| sentences(&text.plain).into_iter().any(|sentence| asks(sentence, is_lead)))
}

/// Makes a command wait for approval where the command before it has a result for a person to judge.
pub fn hold_after_checks(steps: &[Step], commands: &mut [StepCommands]) {
    for (before, pair) in steps.windows(2).enumerate() {
        let runs = !commands[before].parts.is_empty() && commands[before].doubt().is_none();
        if runs && asks_for_check(&pair[0]) && !super::cleanup::runs_always(&pair[1]) {
            commands[before + 1].caution.get_or_insert(Caution::AfterCheck);
        }
    }
}

/// Why a command waits for a person's approval.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caution {
    Conditional,
    /// The step has work by hand before its command.
    WorkByHand,
    /// Its text warns, or asks for a go-ahead.
    Warning,
    /// The step before it has a result for a person to judge.
    AfterCheck,
    NeedsTerminal,
    StandIn(String),
    /// Its sentence names a folder to run it in.
    Elsewhere,
    /// It is a whole item, with no backticks.
    Unmarked,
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
    /// Whether a block of other code, which a person has to put in place, has come so far.
    follows_edit: bool,
    pub caution: Option<Caution>,
    pub alternative: Option<String>,
    pub output: String,
    /// The starts of the blocks that were taken, as commands or as their output.
    pub used: BTreeSet<usize>,
    /// The starts of the shell blocks that are rightly left as notes.
    pub explained: Vec<usize>,
}

impl StepCommands {
    pub fn of(step: &Step) -> Self {
        let mut commands = Self { has_block: step.has_shell_block(), ..Self::default() };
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
        let unmarked = inline::unmarked_command(Labelled::of(step.words).words);
        if let Some(command) =
            unmarked.filter(|_| commands.parts.is_empty() && matches!(step.form, Form::Item | Form::Checkbox))
        {
            commands.parts.push(Script::inline(command));
            commands.caution = Some(Caution::Unmarked);
        }
        let stand_in =
            commands.parts.iter().find_map(|part| stand_in(&part.text)).filter(|word| blanks(word).next().is_none());

        let warning = (!commands.parts.is_empty() && step.text.into_iter().chain(step.details()).any(warns))
            .then_some(Caution::Warning);
        let terminal =
            commands.parts.iter().any(|part| shell::needs_terminal(&part.text)).then_some(Caution::NeedsTerminal);
        let occasional = step.place.is_occasional.then_some(Caution::Conditional);
        commands.caution = stand_in
            .map(|word| Caution::StandIn(word.into()))
            .or(commands.caution)
            .or(occasional)
            .or(terminal)
            .or(warning);
        commands
    }

    /// With no plain command, a conditional one waits for approval, and a doubtful one is left to a person.
    fn fall_back(&mut self) {
        let is_single = self.conditional.len() == 1 && self.doubtful.is_empty();
        for (mut script, span) in self.doubtful.drain(..).chain(self.conditional.drain(..)) {
            script.doubt = script.doubt.or((!is_single).then_some(Doubt::OneOfSeveral));
            self.caution = Some(Caution::Conditional);
            self.used.insert(span.0);
            self.parts.push(script);
        }
    }

    /// `outer` is the use of the item that holds the blocks.
    fn blocks(&mut self, nodes: &[&Node], mut lead: Lead, outer: Use) {
        for (at, node) in nodes.iter().enumerate() {
            match node {
                Node::Paragraph(text) => {
                    // A command on a line of its own is a block in all but name.
                    let usage = if outer == Use::Run && text.plain.starts_with('`') { lead.usage } else { outer };
                    self.paragraph(text, nodes.get(at + 1).copied(), usage);
                    if let Some(part) = self.parts.last_mut()
                        && text.plain.contains(" above")
                        && Wording::of(&text.plain).has(Phrase::Forbids)
                    {
                        part.doubt = Some(Doubt::Forbidden);
                    }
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
                    if forbids_block(node) {
                        lead.usage = Use::Forbidden;
                    }
                    if matches!(inner.first(), Some(Node::Paragraph(text)) if warns(text)) {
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
        let block = next.and_then(Node::code).and_then(|code| Script::of(code, true));
        let sentences = sentences(&text.plain);
        for (at, sentence) in sentences.iter().enumerate() {
            let leads_to_block = block.is_some() && at + 1 == sentences.len();
            // "(log in first if needed)" sets no condition on the command, though "(if needed)" does.
            let aside = sentence.trim_end_matches('.').strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
            let main = aside
                .filter(|(_, aside)| !Wording::of(aside).opens(Phrase::Condition))
                .map_or(*sentence, |(main, _)| main);
            let is_conditional = Wording::of(main).opens_or_ends(Phrase::Condition) || Lead::of(sentence).is_undoing;
            let is_conditional = is_conditional || is_offer(sentence);
            let usage = if outer == Use::Run && is_conditional { Use::Conditional } else { outer };
            for command in inline::commands(sentence) {
                let is_repeated = self.has_block && !command.is_explicit
                    || block.as_ref().is_some_and(|block| block.text.contains(command.text));
                if leads_to_block || is_repeated {
                    continue;
                }
                let before = sentence.split_once(command.text).map_or("", |(before, _)| before);
                let is_after_work = at > 0 || before.contains(" then ") || before.contains(" and run");
                let skips_command = code_spans(before)
                    .map(|span| code_within(&before[span]))
                    .any(|code| code.contains(' ') && shell::opens_with_program(code));
                if self.parts.is_empty()
                    && (skips_command || is_after_work && Wording::of(sentences[0]).opens(Phrase::ByHand))
                {
                    self.caution = Some(Caution::WorkByHand);
                }
                if usage == Use::Run && names_folder(sentence) && !sentence.contains("`cd ") {
                    self.caution = Some(Caution::Elsewhere);
                }
                // In the middle of a sentence, a command with a blank mostly shows the form of one.
                let ends_sentence = sentence.trim_end_matches(['.', '`']).ends_with(command.text);
                let blank = blanks(command.text).next().filter(|_| !ends_sentence && !command.is_explicit);
                let script = Script::inline(command.text);
                let doubt = blank.map(|(_, blank)| Doubt::Blank(blank.into())).or(script.doubt.clone());
                self.add(Script { doubt, ..script }, text.span, usage);
            }
        }
    }

    fn block(&mut self, code: &Code, lead: Lead) {
        let is_first = self.parts.is_empty() && self.conditional.is_empty() && self.doubtful.is_empty();
        match Script::of(code, lead.says_run && is_first) {
            Some(mut script) if lead.usage != Use::Output || code.text.starts_with("$ ") => {
                // A program such as `echo` or `sed` is the way to fill the file, and anything else goes into it.
                let first = commands(&script.text).next().unwrap_or_default();
                let is_setting = ["export ", "alias ", "source ", "eval "].iter().any(|word| first.starts_with(word));
                if lead.fills_file && !code.text.starts_with("$ ") && (is_setting || !shell::opens_with_program(first))
                {
                    script.doubt = Some(Doubt::FileContents);
                }
                if is_first && lead.usage == Use::Run && self.follows_edit {
                    self.caution = Some(Caution::WorkByHand);
                } else if is_first && lead.usage == Use::Run && lead.names_folder && !script.text.contains("cd ") {
                    self.caution = Some(Caution::Elsewhere);
                }
                self.add(script, code.span, lead.usage)
            }
            _ if lead.usage == Use::Output && !self.parts.is_empty() => {
                self.output += &code.text;
                self.used.insert(code.span.0);
            }
            _ if lead.usage == Use::Output => self.explained.push(code.span.0),
            _ => {
                self.follows_edit |=
                    !code.language.is_empty() && !["image", "text", "mermaid"].contains(&&*code.language)
            }
        }
    }

    fn add(&mut self, mut script: Script, span: Span, usage: Use) {
        match usage {
            Use::Run => {
                self.output += &script.output;
                self.alternative = self.alternative.take().or(script.alternative.take());
                self.used.insert(span.0);
                self.parts.push(script);
            }
            Use::Suspect => {
                self.used.insert(span.0);
                self.parts.push(Script { doubt: Some(Doubt::Forbidden), ..script });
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
                self.used.insert(span.0);
            }
            Use::Alternative => {}
            Use::Example | Use::Output | Use::Forbidden => self.explained.push(span.0),
        }
    }

    /// All its parts as one script.
    pub fn script(&self) -> Option<String> {
        let parts: Vec<&str> = self.parts.iter().map(|part| &*part.text).collect();
        (!parts.is_empty()).then(|| parts.join("\n"))
    }

    /// The script, if it is meant for a shell and not for a file.
    pub fn typed_script(&self) -> Option<String> {
        self.script().filter(|_| self.doubt() != Some(&Doubt::FileContents))
    }

    /// Leaves the step to a person if it has a blank that is no parameter.
    pub fn doubt_blanks_but(&mut self, is_declared: &dyn Fn(&str) -> bool) {
        let open =
            |script: &str| blanks(script).find(|(_, blank)| !is_declared(blank)).map(|(_, blank)| blank.to_owned());
        self.alternative.take_if(|other| open(other).is_some());
        for part in self.parts.iter_mut().filter(|part| part.doubt.is_none()) {
            part.doubt = open(&part.text).map(Doubt::Blank);
        }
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
