use serde::Deserialize;

/// A class of words or phrases. `grammar.toml` lists the members of each, and says what it is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    Determiner,
    Pronoun,
    Person,
    Preposition,
    Particle,
    Be,
    Auxiliary,
    Modal,
    Able,
    Not,
    Question,
    Conjunction,
    Adverb,
    Filler,
    Interjection,
    Courtesy,
    SignOff,
    Tail,
    Request,
    Help,
    Want,
    Hold,
    Undone,
    Forbid,
    Untouched,
    Meddling,
    Hard,
    PlanNoun,
    Role,
    Honorific,
    TeamName,
    GivenName,
    Software,
    Audience,
    Stative,
    Passing,
    PhaseVerb,
    LightVerb,
    AskingVerb,
    ElaboratingVerb,
    Means,
    Unspecified,
    LastingVerb,
    RunningVerb,
    Compounding,
    OneBack,
    ManyBack,
    AllBack,
    Previous,
    Whole,
    Result,
    Done,
    Success,
    Failure,
    Calm,
    Then,
    Always,
    First,
    Foremost,
    Beforehand,
    Finally,
    AtEnd,
    Meanwhile,
    Apart,
    Together,
    Each,
    Independent,
    Exclusive,
    InOrder,
    Also,
    Specifically,
    Optional,
    Otherwise,
    Fallback,
    Day,
    After,
    Until,
    Before,
    Alongside,
    NotWith,
    If,
    Unless,
    Needs,
    Precedes,
    StepFollows,
    StepLeads,
    Reason,
    Listing,
    Uses,
    Step,
    Phase,
    PhaseName,
    Background,
    Excluded,
    Placeholder,
    Existing,
    Record,
    Trifle,
    Fault,
    Groundwork,
    Advice,
    Irreversible,
    Roughly,
    Takes,
    Timing,
    Owned,
    Vague,
    DataLayer,
    LogicLayer,
    ApiLayer,
    ScreenLayer,
    InnerTest,
    OuterTest,
    RehearsalPlace,
    Environment,
    Foreign,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cues(u128);

impl Cues {
    pub const fn of(cues: &[Cue]) -> Self {
        let (mut bits, mut index) = (0, 0);
        while index < cues.len() {
            bits |= 1 << cues[index] as u8;
            index += 1;
        }
        Self(bits)
    }

    pub fn has(self, any_of: impl Into<Self>) -> bool {
        self.0 & any_of.into().0 != 0
    }

    pub fn add(&mut self, cues: impl Into<Self>) {
        self.0 |= cues.into().0;
    }

    pub fn remove(&mut self, cues: impl Into<Self>) {
        self.0 &= !cues.into().0;
    }
}

impl From<Cue> for Cues {
    fn from(cue: Cue) -> Self {
        Self::of(&[cue])
    }
}

impl<const N: usize> From<[Cue; N]> for Cues {
    fn from(cues: [Cue; N]) -> Self {
        Self::of(&cues)
    }
}
