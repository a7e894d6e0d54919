//! A cell as a size, with its unit in the cell or in the heading.

use std::collections::HashMap;

use crate::plan::{Amount, Millis, Size};

const LONGEST_SIZE: usize = 48;
const HEDGES: &str = "about approx around roughly ca est takes maybe working business calendar full man person of";
const NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SizeError {
    NotASize,
    NoUnit,
    /// "1,500" or "1:30".
    Ambiguous,
}

/// What a bare number counts, such as half days.
#[derive(Clone, Copy, Debug)]
pub struct Unit {
    pub count: f64,
    pub length: Millis,
}

impl Unit {
    pub fn named(word: &str) -> Option<Self> {
        Millis::unit(word).map(|length| Self { count: 1.0, length })
    }

    fn times(self, number: f64) -> Amount {
        Amount::of(self.count * number, self.length)
    }
}

/// What the lines around a table say of its sizes: "Estimates are in days", "S = 1d, M = 3d".
#[derive(Default)]
pub struct Legend {
    pub unit: Option<Unit>,
    named: HashMap<String, Size>,
}

impl Legend {
    pub fn of<'a>(lines: impl Iterator<Item = &'a str>) -> Self {
        let mut legend = Self::default();
        for line in lines.map(str::to_lowercase) {
            let words: Vec<&str> = line
                .split(|c: char| !c.is_alphanumeric())
                .filter(|word| !HEDGES.split(' ').any(|hedge| hedge == *word))
                .collect();

            // "in days" or "(days)", and not "in 3 days".
            let after_cue = words.windows(2).filter(|pair| matches!(pair[0], "in" | "are")).map(|pair| pair[1]);
            let unit = after_cue
                .chain(line.split(['(', ')']).skip(1))
                .filter(|word| word.len() > 2 && word.ends_with('s'))
                .find_map(Unit::named);
            legend.unit = legend.unit.or(unit);
            let parts: Vec<&str> = line.split(['=', '≈', ':']).map(str::trim).collect();
            for (index, pair) in parts.windows(2).enumerate() {
                let name = pair[0].rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
                // Before the next sign stands the next name.
                let words =
                    if index + 2 < parts.len() { pair[1].trim_end_matches(char::is_alphanumeric) } else { pair[1] };
                let words = words.split([',', ';', ')', '|', '·']).next().unwrap_or_default();
                legend.named.extend(
                    size(words, None, None)
                        .ok()
                        .filter(|_| name.chars().all(char::is_alphabetic))
                        .map(|size| (name.to_owned(), size)),
                );
            }
        }
        legend
    }

    pub fn size(&self, name: &str) -> Option<Size> {
        self.named.get(&name.to_lowercase()).copied()
    }
}

impl DecimalMark {
    fn of(sign: char) -> Self {
        if sign == ',' { Self::Comma } else { Self::Point }
    }

    /// The mark of the numbers that can be read in only one way, if they agree.
    pub fn used_in<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Self> {
        let numbers = cells.flat_map(numbers).filter(|number| !may_be_thousands(number));
        let mut marks = numbers.filter_map(|number| number.chars().rfind(|c| !c.is_ascii_digit())).map(Self::of);
        let first = marks.next()?;
        marks.all(|mark| mark == first).then_some(first)
    }
}

fn numbers(cell: &str) -> impl Iterator<Item = &str> {
    cell.split(|c: char| !c.is_ascii_digit() && c != '.' && c != ',').map(|number| number.trim_end_matches(['.', ',']))
}

fn may_be_thousands(number: &str) -> bool {
    number
        .split_once(['.', ','])
        .is_some_and(|(whole, rest)| (1..=3).contains(&whole.len()) && !whole.starts_with('0') && rest.len() == 3)
}

pub fn size(cell: &str, unit: Option<Unit>, mark: Option<DecimalMark>) -> Result<Size, SizeError> {
    if cell.len() > LONGEST_SIZE {
        return Err(SizeError::NotASize);
    }
    // An East Asian keyboard types "１．５" as wide signs, which lie at a fixed distance from the ASCII ones.
    let narrow = |c: char| if ('！'..='～').contains(&c) { char::from((c as u32 - 0xfee0) as u8) } else { c };
    let cell = &cell.chars().map(narrow).collect::<String>();
    let mut words = cell.trim_matches(['~', '≈', '?', ' ']).trim_end_matches('.').to_lowercase();
    if let Some((count, unit)) =
        words.parse::<f64>().ok().filter(|count| count.is_finite() && words.contains('e')).zip(unit)
    {
        return if count < 0.0 { Err(SizeError::NotASize) } else { Ok(unit.times(count).into()) };
    }
    if words.contains(':') {
        return clock(&words, unit.map(|unit| unit.length));
    }
    for number in numbers(cell).filter(|number| number.contains(['.', ','])) {
        let is_thousands = may_be_thousands(number)
            && mark.ok_or(SizeError::Ambiguous)? != DecimalMark::of(if number.contains(',') { ',' } else { '.' });
        let plain = if is_thousands { number.replace(['.', ','], "") } else { number.replace(',', ".") };
        words = words.replacen(number, &plain, 1);
    }
    let words = in_digits(&words);
    // "1h15" leaves out the minutes' unit.
    let has_minutes = words
        .split_once('h')
        .is_some_and(|(_, minutes)| minutes.trim().len() == 2 && minutes.trim().parse::<u8>().is_ok());
    if let Ok(size) = if has_minutes { format!("{words}m").parse() } else { words.parse() } {
        return Ok(size);
    }
    // With any unit after it, a bare number or range is a size.
    format!("{words}s")
        .parse::<Size>()
        .ok()
        .filter(|_| !words.contains(char::is_alphabetic))
        .ok_or(SizeError::NotASize)?;
    let unit = unit.ok_or(SizeError::NoUnit)?;
    let (least, most) = words.split_once(['-', '–']).unwrap_or((&words, &words));
    let amount = |count: &str| count.trim().parse().map(|count| unit.times(count)).or(Err(SizeError::NotASize));
    Ok(Size::between(amount(least)?, amount(most)?))
}

/// "about half a day" as "0.5 day".
fn in_digits(words: &str) -> String {
    let spelled = [
        ("half an ", "0.5 "),
        ("half a ", "0.5 "),
        ("half-", "0.5 "),
        ("half ", "0.5 "),
        ("1/2", "½"),
        ("a couple", "2"),
        ("all day", "1d"),
        ("-day", " day"),
        ("-hour", " hour"),
        ("-week", " week"),
    ];
    let words = spelled.iter().fold(words.to_owned(), |words, (from, to)| words.replace(from, to));
    let words = words.replace(" ½", ".5").replace('½', ".5").replace('¼', ".25").replace('¾', ".75").replace('—', "-");
    let word = |word: &str| match (word.trim_end_matches(['.', ',']), NUMBERS.iter().position(|name| *name == word)) {
        (_, Some(index)) => (index + 1).to_string(),
        ("a" | "an", _) => "1".into(),
        ("to", _) => "-".into(),
        (word, _) if word == "and" || HEDGES.split(' ').any(|hedge| hedge == word) => String::new(),
        (word, _) => word.into(),
    };
    words.split_whitespace().map(word).collect::<Vec<_>>().join(" ").trim().into()
}

/// "1:30:00", or "1:30" under a heading that names hours or minutes.
fn clock(words: &str, unit: Option<Millis>) -> Result<Size, SizeError> {
    let parts: Vec<u16> = words.split(':').map(str::parse).collect::<Result<_, _>>().or(Err(SizeError::NotASize))?;
    let units: &[Millis] = match (parts.len(), unit) {
        (3, _) | (2, Some(Millis::HOUR)) => &[Millis::HOUR, Millis::MINUTE, Millis::SECOND],
        (2, Some(Millis::MINUTE)) => &[Millis::MINUTE, Millis::SECOND],
        (2, _) => return Err(SizeError::Ambiguous),
        _ => return Err(SizeError::NotASize),
    };
    let amounts = parts.iter().zip(units).map(|(count, unit)| Amount::of((*count).into(), *unit));
    Ok(amounts.fold(Amount::default(), |sum, part| sum + part).into())
}
