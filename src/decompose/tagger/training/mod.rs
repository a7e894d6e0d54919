//! Trains the model and measures it. `examples/train-tagger.rs` is the command.

pub mod accuracy;
pub mod cases;
pub mod perceptron;
mod variation;
