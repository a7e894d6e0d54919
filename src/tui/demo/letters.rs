//! Large letters, for a headline that is read from the back of a room.

/// Each letter's five rows, from the top.
#[rustfmt::skip]
fn shape(letter: char) -> Option<&'static str> {
    Some(match letter.to_ascii_uppercase() {
        'A' => ".##. #..# #### #..# #..#", 'B' => "###. #..# ###. #..# ###.", 'C' => ".### #... #... #... .###",
        'D' => "###. #..# #..# #..# ###.", 'E' => "#### #... ###. #... ####", 'F' => "#### #... ###. #... #...",
        'G' => ".### #... #.## #..# .###", 'H' => "#..# #..# #### #..# #..#", 'I' => "### .#. .#. .#. ###",
        'J' => "...# ...# ...# #..# .##.", 'K' => "#..# #.#. ##.. #.#. #..#", 'L' => "#... #... #... #... ####",
        'M' => "#...# ##.## #.#.# #...# #...#", 'N' => "#..# ##.# #.## #..# #..#", 'O' => ".##. #..# #..# #..# .##.",
        'P' => "###. #..# ###. #... #...", 'Q' => ".##. #..# #..# #.#. .#.#", 'R' => "###. #..# ###. #.#. #..#",
        'S' => ".### #... .##. ...# ###.", 'T' => "##### ..#.. ..#.. ..#.. ..#..", 'U' => "#..# #..# #..# #..# .##.",
        'V' => "#...# #...# #...# .#.#. ..#..", 'W' => "#...# #...# #.#.# ##.## #...#", 'X' => "#..# #..# .##. #..# #..#",
        'Y' => "#...# .#.#. ..#.. ..#.. ..#..", 'Z' => "#### ..#. .#.. #... ####",
        '0' => "### #.# #.# #.# ###", '1' => ".#. ##. .#. .#. ###", '2' => "##. ..# .#. #.. ###",
        '3' => "##. ..# .#. ..# ##.", '4' => "#.# #.# ### ..# ..#", '5' => "### #.. ##. ..# ##.",
        '6' => ".## #.. ### #.# ###", '7' => "### ..# .#. .#. .#.", '8' => "### #.# ### #.# ###",
        '9' => "### #.# ### ..# ##.",
        ' ' => ".. .. .. .. ..", '.' => ". . . . #", ':' => ". # . # .", '!' => "# # # . #", '-' => "... ... ### ... ...",
        '?' => "##. ..# .#. ... .#.", ',' => ".. .. .. .# #.",
        _ => return None,
    })
}

pub const HEIGHT: u16 = 3;

/// `None` if a letter has no shape, or the words are wider than `columns`.
pub fn rows(words: &str, columns: u16) -> Option<Vec<String>> {
    let mut dots = vec![Vec::new(); 6];
    for letter in words.chars().take(columns.into()) {
        for (row, shape) in dots.iter_mut().zip(shape(letter)?.split(' ')) {
            row.extend(shape.chars().map(|dot| dot == '#').chain([false]));
        }
    }
    let width = dots[0].len();
    let cell = |pair: &[Vec<bool>], column: usize| match (pair[0][column], pair[1].get(column) == Some(&true)) {
        (true, true) => '█',
        (true, false) => '▀',
        (false, true) => '▄',
        (false, false) => ' ',
    };
    (width <= columns.into())
        .then(|| dots.chunks(2).map(|pair| (0..width).map(|column| cell(pair, column)).collect()).collect())
}
