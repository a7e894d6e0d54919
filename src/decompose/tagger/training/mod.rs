//! Trains the model and measures it. `src/train/main.rs` is the command.

pub mod accuracy;
pub mod cases;
pub mod perceptron;
mod variation;
