//! A cell as a size, with its unit in the cell or in the heading.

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

pub fn size(cell: &str, unit: Option<Millis>, mark: Option<DecimalMark>) -> Result<Size, SizeError> {
    if cell.len() > LONGEST_SIZE {
        return Err(SizeError::NotASize);
    }
    let mut words = cell.trim_matches(['~', '≈', '?', ' ']).trim_end_matches('.').to_lowercase();
    if let Some((count, unit)) =
        words.parse::<f64>().ok().filter(|count| count.is_finite() && words.contains('e')).zip(unit)
    {
        return if count < 0.0 { Err(SizeError::NotASize) } else { Ok(Amount::of(count, unit).into()) };
    }
    if words.contains(':') {
        return clock(&words, unit);
    }
    for number in numbers(cell).filter(|number| number.contains(['.', ','])) {
        let is_thousands = may_be_thousands(number)
            && mark.ok_or(SizeError::Ambiguous)? != DecimalMark::of(if number.contains(',') { ',' } else { '.' });
        let plain = if is_thousands { number.replace(['.', ','], "") } else { number.replace(',', ".") };
        words = words.replacen(number, &plain, 1);
    }
    let words = in_digits(&words);
    if let Ok(size) = words.parse() {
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
    let amount = |count: &str| count.trim().parse().map(|count| Amount::of(count, unit)).or(Err(SizeError::NotASize));
    Ok(Size::between(amount(least)?, amount(most)?))
}

/// "about half a day" as "0.5 day".
fn in_digits(words: &str) -> String {
    let spelled = [("half an ", "0.5 "), ("half a ", "0.5 "), ("half-", "0.5 "), ("half ", "0.5 "), ("1/2", "½")];
    let words = spelled.iter().fold(words.to_owned(), |words, (from, to)| words.replace(from, to));
    let words = words.replace(" ½", ".5").replace('½', ".5").replace('—', "-");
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
