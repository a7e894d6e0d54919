//! Trains the tagger on `assets/tagger/cases`, writes `assets/tagger/model.bin`, and prints the accuracy on the cases
//! that are set aside. Run it from the project's root: `cargo run --release --example train-tagger`.

// The library keeps these modules private, so they are compiled again here, and only part of them is used.
#[allow(dead_code, unused_imports)]
#[path = "../decompose"]
mod decompose {
    pub mod date;
    #[path = "lexicon/verbs.rs"]
    pub mod lexicon;
    pub mod tagger;
    pub mod jottings {
        pub mod link;
    }
}

use std::{fs, io};

use decompose::tagger::training::accuracy::Accuracy;
use decompose::tagger::training::cases::Case;
use decompose::tagger::training::perceptron::train;

fn main() -> io::Result<()> {
    let mut files =
        fs::read_dir("assets/tagger/cases")?.map(|file| Ok(file?.path())).collect::<io::Result<Vec<_>>>()?;
    files.sort();
    let mut cases = Vec::new();
    for file in files {
        cases.extend(Case::all_in(&fs::read_to_string(file)?));
    }
    let (set_aside, learnt): (Vec<&Case>, Vec<&Case>) = cases.iter().partition(|case| case.is_set_aside());
    let model = train(&learnt);
    fs::write("assets/tagger/model.bin", &model)?;
    println!("Trained on {} cases. On those set aside:\n\n{}", learnt.len(), Accuracy::of(&model, &set_aside));
    Ok(())
}
